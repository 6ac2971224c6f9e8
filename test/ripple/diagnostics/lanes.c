// A scalar that a reduction would count in every lane is an error, and so is a
// move from a lane that has no value.
// RUN: %cc -c -ferror-limit=0 -Xclang -verify %s -o %t.o
// RUN: %cc -c -O2 -g -ferror-limit=0 -Xclang -verify %s -o %t.o
// clang-format off

#include <ripple.h>

#define OVER(Lanes) \
  ripple_block_t BS = ripple_set_block_shape(0, Lanes); \
  ripple_parallel(BS, 0)
#define LANE(...) ripple_id(ripple_set_block_shape(0, __VA_ARGS__), 0)

int startsAtFive(const int *A, int N) {
  int Sum = 5;
  OVER(8);
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return ripple_reduceadd(1, Sum); // expected-error {{the operand of 'ripple_reduceadd' starts as a scalar, which then counts once for each lane; apply it after the reduction, or pass it through 'ripple_broadcast'}}
}

float startsAsArgument(const float *A, const float *B, float Bias, int N) {
  OVER(8);
  for (int I = 0; I < N; ++I)
    Bias += A[I] * B[I];
  return ripple_reduceadd(1, Bias); // expected-error {{starts as a scalar}}
}

long product(const long *A, int N) {
  long Product = 2;
  OVER(4);
  for (int I = 0; I < N; ++I)
    Product *= A[I];
  return ripple_reducemul(1, Product); // expected-error {{'ripple_reducemul' starts as a scalar}}
}

int withoutAnnotation(const int *A, int N) {
  size_t V = LANE(8);
  int Sum = 5;
  for (int I = 0; I < N; I += 8)
    Sum += A[I + V];
  return ripple_reduceadd(1, Sum); // expected-error {{starts as a scalar}}
}

double plainLoopAfter(const double *Pair, const double *Self, int N) {
  double Energy = 0;
  OVER(4);
  for (int I = 0; I < N; ++I)
    Energy += Pair[I];
  for (int I = 0; I < N; ++I)
    Energy += Self[I]; // expected-error {{this scalar goes into every lane of a value that is then reduced}}
  return ripple_reduceadd(1, Energy); // expected-note {{it is reduced here}}
}

int scalarRemainder(const int *A, int N) {
  size_t V = LANE(8);
  int Sum = 0, I = 0;
  for (; I + 8 <= N; I += 8)
    Sum += A[I + V];
  for (; I < N; ++I)
    Sum = A[I] + Sum; // expected-error {{goes into every lane}}
  return ripple_reduceadd(1, Sum); // expected-note {{reduced here}}
}

int onceForEachRow(const int *A, const int *Bias, int Rows, int N) {
  int Sum = 0;
  for (int Row = 0; Row < Rows; ++Row) {
    OVER(8);
    for (int I = 0; I < N; ++I)
      Sum += A[Row * N + I];
    Sum -= Bias[Row]; // expected-error {{goes into every lane}}
  }
  return ripple_reduceadd(1, Sum); // expected-note {{reduced here}}
}

float mean(const float *A, int N) {
  float Sum = 5;
  OVER(8);
  for (int I = 0; I < N; ++I)
    Sum = __builtin_fmaf(A[I], A[I], Sum);
  return ripple_reduceadd(1, Sum / N); // expected-error {{starts as a scalar}}
}

int countedByBlock(int N) {
  int Count = 0;
  OVER(8);
  for (int I = 0; I < N; ++I)
    ++Count; // expected-error {{so the reduction has no lanes to combine}}
  return ripple_reduceadd(1, Count); // expected-note {{reduced here}}
}

int reducedOnTheWayOut(const int *A, int N) {
  int Sum = 0;
  OVER(8);
  for (int I = 0; I < N; ++I) {
    Sum += A[I];
    if (A[I] == 0)
      return ripple_reduceadd(1, Sum); // expected-error {{sees only the lane that leaves; use 'break'}}
  }
  return -1;
}

static size_t backwards(size_t K, size_t N) { return N - 1 - K; }

void shuffled(const char *In, char *Out) {
  size_t V = LANE(8);
  if (V < 4)
    // expected-error@+2 {{lane 0 of 'ripple_shuffle' reads lane 7, which is not active and has no value; compute the operand ahead of the condition}}
    // expected-note@+1 {{this is done in the active lanes only}}
    Out[V] = ripple_shuffle(In[V], backwards);
}

void rotated(const int *In, int *Out) {
  size_t V = LANE(8);
  if (V % 2 == 0) {
    int Doubled = 2 * In[V]; // expected-note {{active lanes only}}
    Out[V] = ripple_rotate(Doubled, 1); // expected-error {{lane 0 of 'ripple_rotate' reads lane 1}}
  }
}

void permuted(const int *In, int *Out) {
  size_t V = LANE(8);
  if (V >= 6)
    return;
  int Loaded = In[V]; // expected-note {{active lanes only}}
  Out[V] = ripple_permute(Loaded, V + 1); // expected-error {{lane 5 of 'ripple_permute' reads lane 6}}
}
