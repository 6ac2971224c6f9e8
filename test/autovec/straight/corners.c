// Kernels that the packing of straight-line code, or a transform after it, could
// easily get wrong.

// RUN: %run-everywhere %s --levels=2,3 --targets=x86,neon,sve256
// RUN: %run-everywhere %s --levels=2,3 --targets=x86,neon,sve256 %always

#include "check.h"

/// Two look-ups become one, whose index no instruction of the source uses.
KERNEL void eitherEntry(int *restrict Out, int *restrict Marks,
                        const int *restrict Table, const int8_t *restrict First,
                        const int8_t *restrict Second,
                        const uint8_t *restrict C) {
  for (int I = 0; I < 32; ++I) {
    int Entry = 0;
    if (C[I] > 9) {
      Entry = Table[First[I]];
      Marks[I] = 1;
    } else {
      Entry = Table[Second[I]];
    }
    Out[I] = Entry + (C[I] * C[I + 32]) + C[I + 33] + C[I + 34] + C[I + 35] +
             C[I + 36];
  }
}

static void testEitherEntry(void) {
  static int Table[512], Out[32], Marks[32];
  static int8_t First[32], Second[32];
  static uint8_t C[96];
  for (int I = 0; I < 512; ++I)
    Table[I] = I;
  for (int I = 0; I < 32; ++I)
    First[I] = -5, Second[I] = -7, C[I] = I % 2 * 20;
  eitherEntry(Out, Marks, Table + 256, First, Second, C);
  CHECK_INTS(Out, 249, 251);
}

/// Two bits of the result are read, but all of the amount.
KERNEL void shiftByLane(const uint16_t *restrict In, int *restrict Out,
                        unsigned Step, unsigned Count) {
  for (unsigned I = 0; I < Count; ++I)
    Out[I] = (In[I] << (I * Step >> 14 & 7)) & 3;
}

static void testShiftByLane(void) {
  uint16_t In[64];
  int Out[64];
  for (int I = 0; I < 64; ++I)
    In[I] = 255;
  shiftByLane(In, Out, 1 << 14, 64);
  CHECK_INTS(Out, 3, 2, 0, 0, 0, 0, 0, 0, 3);
}

/// Each int is read before a float takes its place, and must not be read again.
KERNEL void convertInPlace(float *Out, const int *In, long Count) {
  int First = In[0], Second = In[1], Third = In[2];
  for (long I = 3; I < Count; ++I) {
    int Own = In[I];
    Out[I] = Own - First + Second - Third;
    First = Second, Second = Third, Third = Own;
  }
}

static void testConvertInPlace(void) {
  int *volatile Numbers = GUARDED(int, 200);
  for (int I = 0; I < 200; ++I)
    Numbers[I] = 3 * I;
  convertInPlace((float *)Numbers, Numbers, 200);
  for (int I = 3; I < 200; ++I)
    CHECK_EQ(((volatile float *)Numbers)[I], 6);
}

#define FOUR_TAPS(At, Weights)                                                 \
  (((At)[0] * (Weights)[0] + (At)[1] * (Weights)[1] + (At)[2] * (Weights)[2] + \
    (At)[3] * (Weights)[3] + 64) >>                                            \
   7)

/// The code of the first filter, which gets two versions, loads the weights of the second.
KERNEL void twoFilters(uint8_t *restrict Out, uint8_t *restrict Middle,
                       const uint8_t *restrict In, const int16_t *Weights,
                       int Rows) {
  if (Rows <= 0)
    return;
  for (int X = 0; X < 16; ++X)
    Middle[X] = FOUR_TAPS(In + X, Weights);
  int Later[] = {Weights[4], Weights[5], Weights[6], Weights[7]};
  for (long Y = 0; Y < Rows; ++Y)
    for (int X = 0; X < 16; ++X)
      Out[64 * Y + X] = FOUR_TAPS(Middle + 64 * Y + X, Later);
}

static void testTwoFilters(void) {
  static uint8_t Out[64], Middle[64], In[64] = {10, 20, 30, 40, 50, 60, 70, 80};
  const int16_t Weights[] = {0, 256, 0, 0, 0, 64, 0, 0};
  twoFilters(Out, Middle, In, Weights, 1);
  CHECK_INTS(Out, 30, 40, 50);
}

typedef struct {
  uint8_t *Pixels;
  long Stride;
} Frame;

/// What `Current` holds on entry must not be followed ahead of the checks.
KERNEL Frame *replaceFrame(Frame **Current, Frame **Next, Frame *Fresh,
                           const uint8_t *In) {
  Frame *Old = *Current;
  *Next = Fresh;
  uint8_t *Out = (*Current)->Pixels;
  long Stride = (*Current)->Stride;
  for (int Y = 0; Y < 8; ++Y, Out += Stride, In += 8)
    for (int X = 0; X < 8; ++X)
      Out[X] = (Out[X] + In[X] + 1) >> 1;
  return Old;
}

static void testReplaceFrame(void) {
  uint8_t Pixels[64] = {0}, In[64] = {[63] = 100};
  Frame Fresh = {Pixels, 8}, *Slot = NULL;
  CHECK(!replaceFrame(&Slot, &Slot, &Fresh, In));
  CHECK_EQ(Pixels[63], 50);
}

/// The store is split between the arms, but the division must not be.
KERNEL void divideInArm(int *restrict Out, int *restrict Some,
                        int *restrict Others, const int *restrict C, int N,
                        int K) {
  for (int I = 0; I < 16; ++I) {
    int Less = 2, *To = Others;
    if (C[I]) {
      Out[I] = N;
      Less = 1, To = Some;
    }
    To[I] = N / (K - Less);
  }
}

static void testDivideInArm(void) {
  static int Out[16], Some[16], Others[16], C[16];
  divideInArm(Out, Some, Others, C, 8, 1);
  CHECK_EQ(Others[3], -8);
}

/// Each index is a choice between the two before, which must not be followed to
/// the start.
KERNEL void swapIndices(int *restrict Sums, int *restrict Log,
                        const int *restrict C) {
  int Own = 0, Other = 1;
  for (int I = 0; I < 60; ++I) {
    if (C[I]) {
      int Old = Own;
      Own = Other, Other = Old;
      Log[I] = I;
    }
    Sums[Own] += C[I];
  }
}

static void testSwapIndices(void) {
  int Sums[2] = {0}, Log[60], C[60] = {1, 2, 0, 4};
  swapIndices(Sums, Log, C);
  CHECK_INTS(Sums, 2, 5);
}

/// The cycle has two ways in, so it is no loop, and the arm is no plain arm.
KERNEL void backIntoArm(int *A, const int *B, int N) {
  A[0] = B[0] + 1, A[1] = B[1] + 1, A[2] = B[2] + 1, A[3] = B[3] + 1;
  if (B[4] > N) {
    A[12] = B[3];
  Again:
    A[4] += B[5], A[5] += B[6], A[6] += B[7], A[7] += B[8];
  }
  A[8] ^= A[4], A[9] += B[9], A[10] += B[10], A[11] += B[11];
  if (N-- > 0)
    goto Again;
}

static void testBackIntoArm(void) {
  int A[13] = {0}, B[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  backIntoArm(A, B, 1);
  CHECK_INTS(A, 1, 2, 3, 4, 10, 12, 14, 16, 15, 18, 20, 22, 3);
}

int main(void) {
  testEitherEntry();
  testShiftByLane();
  testConvertInPlace();
  testTwoFilters();
  testReplaceFrame();
  testDivideInArm();
  testSwapIndices();
  testBackIntoArm();
}
