// A compressing loop writes exactly what its source does, however it is spelled
// and however many elements it keeps.

// RUN: %run-everywhere %s --levels=2 --targets=x86,neon,sve,sve256 %always
// RUN: %cc %{avx2} -O2 -Rpass=supervectorize -c %s -o %t.o 2>&1 | FileCheck %s

#include "check.h"

#define BRANCH(Out)                                                            \
  if (In[I] > Least)                                                           \
    Out[Kept++] = In[I];
#define COUNT(Out) Out[Kept] = In[I], Kept += In[I] > Least;
#define POINTER(Out) *Out = In[I], Out += In[I] > Least;

/// \p Spare is 1 if a last element that is dropped is written all the same.
#define FILTER(Name, Type, Step, Spare)                                        \
  KERNEL long Name(const Type *In, int N, Type Least, Type *Start) {           \
    Type *Out = Start;                                                         \
    int Kept = 0;                                                              \
    for (int I = 0; I < N; ++I) {                                              \
      Step(Out)                                                                \
    }                                                                          \
    return Kept + (Out - Start);                                               \
  }                                                                            \
  static void Name##Check(int N, int Least) {                                  \
    Type *In = GUARDED(Type, N), Want[Most];                                   \
    int Kept = 0;                                                              \
    for (int I = 0; I < N; ++I) {                                              \
      Want[Kept] = In[I] = randomInt(1, 100);                                  \
      Kept += In[I] > Least;                                                   \
    }                                                                          \
    int Written = Kept + (Spare && N != 0 && In[N - 1] <= Least);              \
    Type *Out = GUARDED(Type, Written);                                        \
    CHECK_EQ(Name(In, N, Least, Out), Kept);                                   \
    CHECK_ARRAY_EQ(Out, Want, Written);                                        \
    CHECK_EQ(Name(In, N, Least, In), Kept);                                    \
    CHECK_ARRAY_EQ(In, Want, Kept);                                            \
  }

enum { Most = 400 };

// CHECK: :[[@LINE+1]]:{{.*}} a compressing store
FILTER(bytes, int8_t, BRANCH, 0)
// CHECK: :[[@LINE+1]]:{{.*}} a compressing store
FILTER(shorts, int16_t, COUNT, 1)
// CHECK: :[[@LINE+1]]:{{.*}} a compressing store
FILTER(throughPointer, uint16_t, POINTER, 1)
FILTER(floats, float, POINTER, 1)
FILTER(doubles, double, BRANCH, 0)

KERNEL long dropSpaces(const char *restrict In, char *restrict Out) {
  long Kept = 0;
  for (; *In; ++In) {
    Out[Kept] = *In;
    Kept += *In != ' ';
  }
  return Kept;
}

KERNEL long keepWhileSmall(const int *restrict In, int N, int *restrict Out) {
  long Kept = 0;
  int I = 0;
  do {
    Out[Kept] = In[I];
    Kept += In[I] > 50;
  } while ((In[I] != 100) & (++I < N));
  return Kept;
}

static void checkExits(int N) {
  char *Text = GUARDED(char, N + 1), Letters[Most];
  int *In = GUARDED(int, N + 1), Want[Most + 1];
  int Kept = 0;
  for (int I = 0; I < N; ++I) {
    Want[Kept] = In[I] = randomInt(1, 99);
    Letters[Kept] = Text[I] = In[I] > 50 ? In[I] : ' ';
    Kept += In[I] > 50;
  }
  int Written = Kept + (N != 0 && In[N - 1] <= 50);
  char *Short = GUARDED(char, Written);
  CHECK_EQ(dropSpaces(Text, Short), Kept);
  CHECK_ARRAY_EQ(Short, Letters, Written);
  Want[Kept++] = In[N] = 100;
  int *Out = GUARDED(int, Kept);
  CHECK_EQ(keepWhileSmall(In, 2 * Most, Out), Kept);
  CHECK_ARRAY_EQ(Out, Want, Kept);
}

// Its elements lie closer together than those of an array of its integer.
typedef struct __attribute__((packed)) {
  unsigned Value : 24;
} Sample;

KERNEL long keepOdd(const int *In, int N, Sample *restrict Out) {
  long Kept = 0;
  for (int I = 0; I < N; ++I)
    if (In[I] & 1)
      Out[Kept++].Value = In[I];
  return Kept;
}

static void checkSamples(int N) {
  int *In = GUARDED(int, N);
  for (int I = 0; I < N; ++I)
    In[I] = I;
  Sample *Out = GUARDED(Sample, N / 2);
  CHECK_EQ(keepOdd(In, N, Out), N / 2);
  for (int I = 0; I < N / 2; ++I)
    CHECK_EQ((int)Out[I].Value, 2 * I + 1);
}

int main(void) {
  for (int N = 0; N < Most; N += 7) {
    checkExits(N);
    checkSamples(N);
  }
  const int Limits[] = {0, 10, 50, 90, 100};
  for (int N = 0; N < Most; N += N < 20 ? 1 : 13)
    for (int I = 0; I < 5; ++I) {
      bytesCheck(N, Limits[I]);
      shortsCheck(N, Limits[I]);
      throughPointerCheck(N, Limits[I]);
      floatsCheck(N, Limits[I]);
      doublesCheck(N, Limits[I]);
    }
}
