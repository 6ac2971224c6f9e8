// On Arm, small loops are unrolled, and full tiles get a loop of their own.
// RUN: %run-everywhere %s --targets=neon,sve,sve512,every-sme --levels=2

// DEFINE: %{ir} = %cc %{sve512} -S -emit-llvm %s -o -
// RUN: %{ir} -O2 | FileCheck %s --check-prefixes=CHECK,TUNED
// RUN: %{ir} -O2 -fno-unroll-loops | FileCheck %s --check-prefixes=CHECK,ROLLED
// RUN: %{ir} -Os | FileCheck %s --check-prefixes=CHECK,ROLLED

#include "check.h"
#include <ripple.h>

#define LANE ripple_id(ripple_set_block_shape(0, 16), 0)

#define SUM(Name, Pragma)                                                      \
  KERNEL void Name(const float *In, float *Out, int N) {                       \
    size_t V = LANE;                                                           \
    float Sum = 0;                                                             \
    _Pragma(Pragma) for (int I = 0; I < N; ++I) Sum -= In[16 * I + V];         \
    Out[V] = Sum;                                                              \
  }

// CHECK-LABEL:    define {{.*}} @unasked(
// TUNED-COUNT-17: fsub
// ROLLED:         fsub
// CHECK-NOT:      fsub
SUM(unasked, "")

// CHECK-LABEL: define {{.*}} @never(
// CHECK:       fsub
// CHECK-NOT:   fsub
SUM(never, "nounroll")

// CHECK-LABEL:   define {{.*}} @twice(
// CHECK-COUNT-3: fsub
// CHECK-NOT:     fsub
SUM(twice, "unroll 2")

// Six rows of a full tile, and a loop for the edge.
// CHECK-LABEL:   define {{.*}} @tiles(
// TUNED-COUNT-7: fneg
// ROLLED:        fneg
// CHECK-NOT:     fneg
KERNEL int tiles(float *Rows, int M, int N, long Stride) {
  int V = LANE, Done = 0;
  for (int Top = 0; Top < M; Top += 6)
    for (int Column = 0; Column < N; Column += 16)
      for (int Row = Top; Row < (Top + 6 < M ? Top + 6 : M); ++Row, ++Done)
        if (Column + V < N)
          Rows[Row * Stride + Column + V] = -Rows[Row * Stride + Column + V];
  return Done;
}

// CHECK-LABEL: define {{.*}} @leaving(
/// The edge is a way out, and another depends on the data.
KERNEL int leaving(int *Rows, int M, long Stride, const int *Stop) {
  int V = LANE, Last = -1;
  for (int Top = 0; Top < M; Top += 8)
    for (int Row = 0; Row < 8; ++Row) {
      if (Top + Row >= M || Stop[Top + Row])
        break;
      Rows[(Top + Row) * Stride + V] += Last = Top + Row;
    }
  return Last;
}

/// The row may wrap round within a tile, and be in range again.
KERNEL void nearTheTop(int *Out, size_t Top, size_t Tiles, size_t Bound) {
  size_t V = LANE;
  for (size_t Tile = 0; Tile < Tiles; ++Tile)
    for (size_t Row = 0; Row < 8; ++Row)
      if (8 * Tile + Row + Top < 2 * Bound)
        Out[16 * (8 * Tile + Row) + V] = 1;
}

/// Likewise with signed numbers, which start on either side of zero.
KERNEL void nearZero(int *Out, int Top, int Bound) {
  int V = LANE;
  for (int Row = 0; Row < 24; ++Row)
    if (Top + Row < 2 * Bound)
      Out[16 * Row + V] = 1;
}

/// The index wraps round if it starts high enough.
KERNEL void wrapping(const char *Base, char *Out, unsigned First, unsigned N) {
  size_t V = LANE;
  char Sum = 0;
  for (unsigned I = 0; I < N; ++I)
    Sum += Base[(First + I) * 16 + V];
  Out[V] = Sum;
}

/// Here the lanes too are 32 bits, so one register may straddle the end.
KERNEL void straddling(const char *Base, char *Out, unsigned First, unsigned N,
                       unsigned Stride) {
  unsigned V = LANE;
  char Sum = 0;
  for (unsigned I = 0; I < N; ++I)
    Sum += Base[First + I * Stride + V];
  Out[V] = Sum;
}

static void checkSums(int N) {
  float *In = GUARDED(float, 16 * N), Got[16], Want[16] = {0};
  // The order of the terms shows in the result.
  for (int I = 0; I < 16 * N; ++I)
    Want[I % 16] -= In[I] = randomInt(-99999, 99999) / 7.0F;
  void (*Kernels[])(const float *, float *, int) = {unasked, never, twice};
  for (int I = 0; I < 3; ++I) {
    Kernels[I](In, Got, N);
    CHECK_ARRAY_EQ(Got, Want, 16);
  }
}

static void checkTiles(int M, int N) {
  int Size = M ? (M - 1) * (N + 1) + N : 0;
  float *Rows = GUARDED(float, Size);
  for (int I = 0; I < Size; ++I)
    Rows[I] = I + 1;
  CHECK_EQ(tiles(Rows, M, N, N + 1), M * ((N + 15) / 16));
  for (int I = 0; I < Size; ++I)
    CHECK_EQ(Rows[I], I % (N + 1) == N ? I + 1 : -I - 1);
}

static void checkLeaving(int M, int StopAt) {
  int *Rows = GUARDED(int, 16 * M), *Stop = GUARDED(int, M), Want = -1;
  if (StopAt < M)
    Stop[StopAt] = 1;
  int Last = leaving(Rows, M, 16, Stop);
  for (int I = 0; I < 16 * M; ++I) {
    int Row = I / 16, Skipped = Row >= StopAt && Row / 8 == StopAt / 8;
    CHECK_EQ(Rows[I], Skipped ? 0 : Row);
    Want = Skipped ? Want : Row;
  }
  CHECK_EQ(Last, Want);
}

static void checkWrapping(void) {
  for (size_t Top = -20; Top != 3; ++Top) {
    int Out[16 * 24] = {0};
    nearTheTop(Out, Top, 3, 6);
    for (size_t I = 0; I < 16 * 24; ++I)
      CHECK_EQ(Out[I], I / 16 + Top < 12);
  }
  for (int Top = -40; Top < 20; ++Top)
    for (int Bound = -6; Bound <= 6; Bound += 12) {
      int Out[16 * 24] = {0};
      nearZero(Out, Top, Bound);
      for (int I = 0; I < 16 * 24; ++I)
        CHECK_EQ(Out[I], I / 16 + Top < 2 * Bound);
    }

  // Only the two ends of 4 GiB are used, and what follows is not accessible.
  size_t Span = (size_t)1 << 32, End = 1 << 16;
  char *Base = mmap(NULL, Span + End, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(Base != MAP_FAILED);
  CHECK(mprotect(Base, End, PROT_READ | PROT_WRITE) == 0);
  CHECK(mprotect(Base + Span - End, End, PROT_READ | PROT_WRITE) == 0);
  for (int I = -1000; I < 1000; ++I)
    Base[(unsigned)I] = randomInt(0, 99);
  for (unsigned First = (1U << 28) - 42; First < (1U << 28) + 2; ++First) {
    char Got[16], Want[16] = {0};
    wrapping(Base, Got, First, 40);
    for (unsigned V = 0; V < 16; ++V)
      for (unsigned I = First; I < First + 40; ++I)
        Want[V] += Base[16 * I + V];
    CHECK_ARRAY_EQ(Got, Want, 16);
  }
  for (int First = -140; First < 140; ++First)
    for (int Stride = -3; Stride <= 3; Stride += 3) {
      char Got[16], Want[16] = {0};
      straddling(Base, Got, First, 40, Stride);
      for (int V = 0; V < 16; ++V)
        for (int I = 0; I < 40; ++I)
          Want[V] += Base[(unsigned)(First + I * Stride + V)];
      CHECK_ARRAY_EQ(Got, Want, 16);
    }
}

int main(void) {
  for (int N = 0; N < 35; ++N) {
    checkSums(N);
    checkTiles(N % 14, N);
    checkTiles(13, N);
    checkLeaving(N, 11);
    checkLeaving(19, N);
  }
  checkWrapping();
}
