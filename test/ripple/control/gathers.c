// Tables in registers, paired gathers and narrowed indices give what the
// sequential program gives, and touch nothing that it does not.
// RUN: %run-everywhere --like-sequential %s --levels=2 \
// RUN:   --targets=x86,neon,sve256,sve512,sme
// RUN: %run-everywhere --like-sequential %s --levels=0 --targets=avx2,sve
// RUN: %run-everywhere --like-sequential %s --levels=2 --targets=sse2 \
// RUN:   -march=native

#include "loops.h"

#define TIMES4(F, K) F(K), F(K + 1), F(K + 2), F(K + 3)
#define TIMES16(F, K)                                                          \
  TIMES4(F, K), TIMES4(F, K + 4), TIMES4(F, K + 8), TIMES4(F, K + 12)
#define TIMES64(F, K)                                                          \
  TIMES16(F, K), TIMES16(F, K + 16), TIMES16(F, K + 32), TIMES16(F, K + 48)
#define TIMES256(F)                                                            \
  TIMES64(F, 0), TIMES64(F, 64), TIMES64(F, 128), TIMES64(F, 192)
#define BYTE(K) ((K) * 37 % 256)
#define SIGNED(K) ((K) * 251 % 1009 - 500)

static const int SmallNumbers[] = {TIMES256(BYTE)};
static const unsigned char Bytes[] = {TIMES256(BYTE)};
static const signed char Few[] = {-3, 9, -128, 127, 5};
static const short Shorts[] = {TIMES16(SIGNED, 0), TIMES4(SIGNED, 16), 1};
static const float Floats[] = {TIMES16(SIGNED, 0), 7, 8, 9};
static const double Doubles[3][4] = {
    {TIMES4(SIGNED, 0)}, {TIMES4(SIGNED, 4)}, {TIMES4(SIGNED, 8)}};
static const struct {
  short Tag;
  int Value;
} Records[] = {{1, -2}, {3, 400}, {-5, 6}};
int Changing[8];

#define TABLES(Name, Lanes)                                                    \
  LOOP(Name) {                                                                 \
    for (int I = 0; I < 8; ++I)                                                \
      Changing[I] = N - 1000 * I;                                              \
    OVER(Lanes);                                                               \
    for (int I = 0; I < N; ++I) {                                              \
      unsigned Key = 41 * (A[I] + 20) + B[I] + 20;                             \
      Out[I] = SmallNumbers[Key % 256] + 3 * Bytes[Key % 256] + Few[Key % 5] + \
               Shorts[Key % 21] + Changing[Key % 8] + Records[Key % 3].Tag +   \
               Records[Key % 3].Value + (int)Doubles[N % 3][Key % 4];          \
      if (A[I] > 1)                                                            \
        Out[I] += Floats[A[I] - 2];                                            \
    }                                                                          \
    return 0;                                                                  \
  }
TABLES(tablesInSix, 6)
TABLES(tablesInMany, 32)

LOOP(localTable) {
  int Table[11];
  for (int I = 0; I < 11; ++I)
    Table[I] = I * N;
  OVER(16);
  for (int I = 0; I < N; ++I)
    if (A[I] >= -5 && A[I] <= 5)
      Out[I] = (Table + 5)[A[I]];
  return 0;
}

// The inactive lanes point far outside, and the last pair ends the array.
LOOP(neighbours) {
  const short *Halves = (const short *)B;
  const unsigned char *Quarters = (const unsigned char *)B;
  OVER(16);
  for (int I = 0; I < N; ++I) {
    int At = A[I] > 12 ? N - 2 - (A[I] - 13) : 100000 * (A[I] - 13);
    if (At >= 0) {
      int Byte = 4 * At + 4;
      Out[I] = B[At + 1] - 3 * B[At] + Quarters[Byte] + 5 * Quarters[Byte + 1] +
               7 * Quarters[Byte + 2] + 9 * Quarters[Byte + 3] +
               Halves[2 * At + 3] - Halves[2 * At + 2];
    }
  }
  return 0;
}

// Only some of the lanes that read an element may read the next.
LOOP(neighbourUnderOwnMask) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    int At = N - 1 - (A[I] + 20) % N, Sum = B[At];
    if (At + 1 < N)
      Sum += 3 * B[At + 1];
    Out[I] = Sum;
  }
  return 0;
}

LOOP(storeBetweenNeighbours) {
  OVER(16);
  for (int I = 0; I < N / 2; ++I) {
    int At = 2 * (I ^ (I + 1 < N / 2 || I % 2)), *Same = Out + (A[0] > 99);
    int First = Out[At];
    Same[At + 1] = A[I];
    Out[At] = First + Out[At + 1];
  }
  return 0;
}

// Indices that are wrong if they are given the other sign, or may not wrap.
LOOP(hugeIndices) {
  const int *Below = (const int *)((uintptr_t)B - 4 * 0xffffff00ULL);
  const int *Above = (const int *)((uintptr_t)B + 4 * 0x7fffff00ULL);
  const int *Far = (const int *)((uintptr_t)B - (4ULL << 40));
  OVER(16);
  for (int I = 0; I < N; ++I) {
    unsigned At = (A[I] + 20) % N, High = At + 0xffffff00;
    Out[I] = Below[High] + 3 * Above[(int)At - 0x7fffff00] +
             5 * B[High + 0x100] + 7 * Far[At + (1ULL << 40)];
  }
  return 0;
}

LOOP(pointerInEachLane) {
  OVER(8);
  for (int I = 0; I < N; ++I) {
    const int *From = A[I] > 10 ? &A[N - 1] : A[I] > 5 ? &B[I / 2] : NULL;
    if (From)
      Out[I] = *From;
  }
  return 0;
}

/// A register of the longs takes only a few of the bytes.
LOOP(bytesToLongs) {
  unsigned char Bytes[700];
  unsigned long Longs[100];
  for (int I = 0; I < 700; ++I)
    Bytes[I] = (unsigned char)(37 * I);
  OVER(32);
  for (int I = 0; I < N; ++I)
    Longs[I] = Bytes[7 * (A[I] + 20)];
  for (int I = 0; I < N; ++I)
    Out[I] = (int)Longs[I];
  return 0;
}
