// An access that is contiguous along a later dimension is a transposition in
// registers, and neither a gather nor a scatter.
// RUN: %run-everywhere %s --levels=2
// RUN: %cc %{avx512} -O2 -S -emit-llvm -Rpass-missed=ripple %s -o - 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark

#include "check.h"
#include <ripple.h>

// CHECK-LABEL:    @square(
// CHECK-COUNT-64: shufflevector
// CHECK-NOT:      shufflevector
// CHECK:          ret void
KERNEL void square(const float *In, float *Out) {
  ripple_block_t Block = ripple_set_block_shape(0, 16, 16);
  size_t X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  Out[16 * X + Y] = In[16 * Y + X];
}

KERNEL void byStore(const int *In, int *Out, int Rows, int Columns,
                    int Stride) {
  ripple_block_t Block = ripple_set_block_shape(0, 8, 5);
  int X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  if (Y < Rows && X < Columns && In[Y * Columns + X] % 7)
    Out[X * Stride + Y] = In[Y * Columns + X];
}

KERNEL void byLoad(const int *In, int *Out, unsigned Rows, unsigned Columns) {
  ripple_block_t Block = ripple_set_block_shape(0, 5, 8);
  unsigned X = ripple_id(Block, 0), Y = ripple_id(Block, 1);
  if (X < Rows && Y < Columns)
    Out[Y * Rows + X] = In[X * Columns + Y];
}

KERNEL void interleave(const short *In, short *Out, size_t Count) {
  ripple_block_t Block = ripple_set_block_shape(0, 16, 2);
  size_t Y = ripple_id(Block, 1);
  ripple_parallel(Block, 0);
  for (size_t I = 0; I < Count; ++I)
    Out[2 * I + Y] = In[Y * Count + I];
}

static void checkRagged(int Rows, int Columns) {
  int *In = GUARDED(int, Rows *Columns), *Out = GUARDED(int, Rows *Columns);
  for (int I = 0; I < Rows * Columns; ++I)
    In[I] = I + 1;
  byLoad(In, Out, Rows, Columns);
  for (int I = 0; I < Rows * Columns; ++I)
    CHECK_EQ(Out[I], In[I % Rows * Columns + I / Rows]);

  // Where the columns overlap, the last lane in flat order wins.
  for (int Stride = -6; Stride <= 6; ++Stride) {
    int Got[100] = {0}, Want[100] = {0};
    byStore(In, Got + 50, Rows, Columns, Stride);
    for (volatile int I = 0; I < Rows * Columns; ++I)
      if (In[I] % 7)
        Want[50 + I % Columns * Stride + I / Columns] = In[I];
    CHECK(__builtin_memcmp(Got, Want, sizeof Got) == 0);
  }
}

int main(void) {
  float *In = GUARDED(float, 256), *Out = GUARDED(float, 256);
  for (int I = 0; I < 256; ++I)
    In[I] = I;
  square(In, Out);
  for (int I = 0; I < 256; ++I)
    CHECK_EQ(Out[I], I % 16 * 16 + I / 16);

  for (int Rows = 0; Rows <= 5; ++Rows)
    for (int Columns = 0; Columns <= 8; ++Columns)
      checkRagged(Rows, Columns);

  for (int Count = 0; Count < 35; ++Count) {
    short *Planes = GUARDED(short, 2 * Count),
          *Pairs = GUARDED(short, 2 * Count);
    for (int I = 0; I < 2 * Count; ++I)
      Planes[I] = I;
    interleave(Planes, Pairs, Count);
    for (int I = 0; I < 2 * Count; ++I)
      CHECK_EQ(Pairs[I], I % 2 * Count + I / 2);
  }
}
