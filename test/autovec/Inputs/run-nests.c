/// \file
/// Runs generated kernels on random data, and compares them with their
/// references. For each it prints the seed, and then "ok", "untested" or what
/// went wrong.
///
/// The reference runs first, and traps on undefined behaviour, which discards
/// the trial. What it touched is then laid against a guard page, and is made
/// read-only unless it was written.

#include "check.h"
#include "nests.h"
#include "traps.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { Trials = 30, Capacity = 1 << 19, Margin = 512, MaxTouches = 40000 };

typedef enum { Ties, Small, Positive, Extreme, Rare, Zeros, Ramp } Flavour;

/// Memory that one or more arrays point into. Offsets are in bytes.
typedef struct {
  char Original[Capacity], Wanted[Capacity], *Guarded;
  Array Type;
  Flavour Values;
  int Usual;
  /// The part that exists.
  long Begin, End;
  bool IsWritten;
  /// Where in Guarded that part begins.
  char *Got;
  /// So that an index that strays does not reach another buffer.
  char Gap[sizeof(void *) == 8 ? 1 << 30 : 1 << 24];
} Buffer;

static Buffer *Buffers;
static int NumBuffers, Touches;

#define PICK(...)                                                              \
  ((const double[]){                                                           \
      __VA_ARGS__})[randomBits() % (sizeof((double[]){__VA_ARGS__}) / 8)]

static double randomValue(const Buffer *B, long Index) {
  switch (B->Values) {
  case Ties:
    return randomInt(-3, 3);
  case Small:
  case Extreme:
    return randomInt(-100, 100) + randomInt(0, 6) / 7.0;
  case Positive:
    return randomInt(1, 90) + randomInt(0, 6) / 7.0;
  case Rare:
    return randomInt(0, 60) ? B->Usual : PICK(0, -1, 77, 99, -99);
  case Zeros:
    return PICK(0.0, -0.0);
  case Ramp:
    return B->Usual * (Index / 3 % 1000);
  }
}

static void fill(Buffer *B, long Begin, long End) {
  int Size = B->Type.Size;
  for (long At = Begin; At < End; At += Size) {
    bool IsExtreme = B->Values == Extreme && !randomInt(0, 7);
    double Value = randomValue(B, (At - Capacity / 4) / Size);
    if (B->Type.Kind != Real) {
      uint64_t Top = (uint64_t)1 << (8 * Size - 1);
      uint64_t Bits = IsExtreme ? Top * randomInt(0, 1) - randomInt(0, 1)
                                : (uint64_t)(int64_t)Value;
      memcpy(B->Original + At, &Bits, Size);
      continue;
    }
    if (IsExtreme)
      Value = PICK(NAN, NAN, INFINITY, -INFINITY, -0.0, 0.0, 1e30, 1e-40);
    if (Size == sizeof(float))
      *(float *)(B->Original + At) = Value;
    else
      *(double *)(B->Original + At) = Value;
  }
  memcpy(B->Wanted + Begin, B->Original + Begin, End - Begin);
}

/// Grows the buffer by whole elements until it includes the range.
static void include(Buffer *B, long Begin, long End) {
  Begin &= -B->Type.Size;
  End = (End + B->Type.Size - 1) & -B->Type.Size;
  if (Begin < B->Begin) {
    fill(B, Begin, B->Begin);
    B->Begin = Begin;
  }
  if (End > B->End) {
    fill(B, B->End, End);
    B->End = End;
  }
}

void *touch(const void *Address, size_t Bytes, int Writes) {
  uintptr_t Offset = (uintptr_t)Address - (uintptr_t)Buffers[0].Wanted;
  uintptr_t Index = Offset / sizeof(Buffer), At = Offset % sizeof(Buffer);
  if (++Touches > MaxTouches || Index >= NumBuffers || At < Margin ||
      At > Capacity - Margin)
    abandon();
  include(&Buffers[Index], At, At + Bytes);
  Buffers[Index].IsWritten |= Writes;
  return (void *)Address;
}

typedef struct {
  int N, M, K;
  Buffer *Home[MaxArrays];
  long Offset[MaxArrays];
} Arguments;

/// Bytes may alias any integer. They would expose the payload of a NaN.
static bool mayShare(Array A, Array Owner) {
  return !A.IsRestrict && !Owner.IsRestrict &&
         (A.Kind == Real) == (Owner.Kind == Real) &&
         (A.Rank == Owner.Rank || A.Size == 1);
}

static Arguments chooseArguments(const Kernel *K) {
  Arguments Args = {.N = randomInt(0, PICK(4, 20, 70, 70, 150, 150, 600)),
                    .M = randomInt(0, PICK(3, 9, 9, 20)),
                    .K = PICK(0, 1, 1, 1, 2, 3, 4, 7, 16, 33, -1)};
  bool Overlap = !randomInt(0, 2);
  NumBuffers = Touches = 0;
  for (int I = 0; K->Arrays[I].Size; ++I) {
    Array A = K->Arrays[I];
    Buffer *B = NULL;
    for (int J = 0; Overlap && J < NumBuffers; ++J)
      if (mayShare(A, Buffers[J].Type) && randomInt(0, 1))
        B = &Buffers[J];
    long At = Capacity / 4;
    if (B) {
      int Reach = PICK(1, 4, 17, 70, Args.N + 1);
      At += A.Size * (randomInt(0, 5) ? randomInt(-Reach, Reach)
                                      : Args.N - randomInt(0, 1));
      include(B, At, At);
    } else {
      B = &Buffers[NumBuffers++];
      B->Type = A;
      B->Values = PICK(Ties, Ties, Small, Small, Small, Positive, Positive,
                       Extreme, Rare, Rare, Zeros, Ramp);
      B->Usual = PICK(-2, -1, 0, 1, 1, 5);
      B->Begin = B->End = At;
      B->IsWritten = false;
    }
    Args.Home[I] = B;
    Args.Offset[I] = At;
  }
  return Args;
}

/// Returns zero, or what stopped the kernel. Leaves its errno.
static int call(Code *Build, const Arguments *Args, bool IsReference) {
  char *A[MaxArrays] = {0};
  for (int I = 0; I < MaxArrays && Args->Home[I]; ++I) {
    Buffer *B = Args->Home[I];
    A[I] = (IsReference ? B->Wanted : B->Got - B->Begin) + Args->Offset[I];
  }
  errno = 0;
  return attempt((Nest *)Build, Args->N, Args->M, Args->K, A[0], A[1], A[2],
                 A[3], A[4], A[5], A[6], A[7], A[8], A[9], A[10], A[11]);
}

static void protect(const Buffer *B, bool MayWrite) {
  protectPages(B->Got, B->End - B->Begin, MayWrite);
}

/// The bytes beside the buffer's part, on the side that has no guard page.
static char *marginOf(const Buffer *B) {
  return B->Got == B->Guarded ? B->Got + B->End - B->Begin : B->Got - Margin;
}

static void layOut(Buffer *B) {
  long Bytes = B->End - B->Begin;
  B->Got = randomInt(0, 2) ? B->Guarded + Capacity - Bytes : B->Guarded;
  memcpy(B->Got, B->Original + B->Begin, Bytes);
  memset(marginOf(B), '#', Margin);
}

static bool isNaN(const char *Element, Array Type) {
  return Type.Kind == Real &&
         (Type.Size == sizeof(float) ? isnan(*(const float *)Element)
                                     : isnan(*(const double *)Element));
}

/// What differs from the reference's results, if anything. NaNs are all alike.
static const char *differenceIn(const Buffer *B, int Number) {
  static char Text[80];
  for (int I = 0; I < Margin; ++I)
    if (marginOf(B)[I] != '#')
      return "a stray store";
  int Size = B->Type.Size;
  if (!memcmp(B->Got, B->Wanted + B->Begin, B->End - B->Begin))
    return NULL;
  for (long At = B->Begin; At < B->End; At += Size) {
    const char *Got = B->Got + At - B->Begin, *Wanted = B->Wanted + At;
    uint64_t GotBits = 0, WantedBits = 0;
    memcpy(&GotBits, Got, Size);
    memcpy(&WantedBits, Wanted, Size);
    if (GotBits == WantedBits ||
        (isNaN(Got, B->Type) && isNaN(Wanted, B->Type)))
      continue;
    sprintf(Text, "A%d[%ld] is %#" PRIx64 ", not %#" PRIx64, Number,
            (At - Capacity / 4) / Size, GotBits, WantedBits);
    return Text;
  }
  return NULL;
}

/// Follows a run of the reference, and returns what went wrong, if anything.
static const char *runVectorized(const Kernel *K, const Arguments *Args) {
  int WantedErrno = errno;
  for (Buffer *B = Buffers; B != Buffers + NumBuffers; ++B) {
    layOut(B);
    if (!B->IsWritten)
      protect(B, false);
  }
  int Signal = call(K->Vectorized, Args, false);
  const char *Problem = Signal                 ? nameOfTrap(Signal)
                        : errno != WantedErrno ? "errno differs"
                                               : NULL;
  for (Buffer *B = Buffers; B != Buffers + NumBuffers; ++B)
    if (!B->IsWritten)
      protect(B, true);
  for (int I = 0; !Problem && K->Arrays[I].Size; ++I)
    Problem = differenceIn(Args->Home[I], I);
  return Problem;
}

static void test(const Kernel *K) {
  printf("%d ", K->Seed);
  seedRandom(K->Seed);
  bool RanLong = false;
  for (int Trial = 0; Trial < Trials; ++Trial) {
    Arguments Args = chooseArguments(K);
    if (call(K->Reference, &Args, true))
      continue;
    RanLong |= Args.N >= 32 && Touches >= 32;
    const char *Problem = runVectorized(K, &Args);
    if (!Problem)
      continue;
    printf("%s, with N=%d M=%d K=%d and arrays at", Problem, Args.N, Args.M,
           Args.K);
    for (int I = 0; K->Arrays[I].Size; ++I)
      printf(" %c%+ld", (int)('a' + (Args.Home[I] - Buffers)),
             Args.Offset[I] - Capacity / 4);
    puts("");
    return;
  }
  puts(RanLong ? "ok" : "untested");
}

int main(void) {
  catchTraps();
  Buffers = reserve(MaxArrays * sizeof(Buffer));
  for (int I = 0; I < MaxArrays; ++I)
    Buffers[I].Guarded = GUARDED(char, Capacity);
  for (const Kernel *K = Kernels; K->Reference; ++K)
    test(K);
}
