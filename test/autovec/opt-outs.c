// The ways to keep the automatic vectorizer away from code.

// DEFINE: %{compile} = %cc %{avx512} -Rpass=supervectorize -c %s -o %t.o
// RUN: %{compile} -O2 -Xclang -verify
// RUN: %{compile} -O3 -Xclang -verify
// RUN: %{compile} -O2 -fno-slp-vectorize -Xclang -verify
// RUN: %{compile} -O2 -fno-supervectorize -fsupervectorize -Xclang -verify

// DEFINE: %{flags} =
// DEFINE: %{untouched} = %{compile} %{flags} && \
// DEFINE:   clang %{avx512} %{flags} -c %s -o %t.plain && cmp %t.plain %t.o
// REDEFINE: %{flags} = -O1
// RUN: %{untouched}
// REDEFINE: %{flags} = -Os
// RUN: %{untouched}
// REDEFINE: %{flags} = -Oz
// RUN: %{untouched}
// REDEFINE: %{flags} = -O2 -fno-vectorize
// RUN: %{untouched}
// RUN: %{compile} -O2 -fno-supervectorize 2>&1 | count 0

#define STEPS(A, I)                                                            \
  for (A[I] = 0; B[I] > 1 && A[I] < 99; ++A[I])                                \
  B[I] = B[I] * 0.9f - 0.1f

void plain(int *restrict A, float *restrict B, int N) {
  // expected-remark@+1 {{vectorized}}
  for (int I = 0; I < N; ++I)
    STEPS(A, I);
}

void disabled(int *restrict A, float *restrict B, int N) {
#pragma clang loop vectorize(disable)
  for (int I = 0; I < N; ++I)
    STEPS(A, I);
}

void oneLane(int *restrict A, float *restrict B, int N) {
#pragma clang loop vectorize_width(1)
  for (int I = 0; I < N; ++I)
    STEPS(A, I);
}

__attribute__((optnone)) void unoptimized(int *restrict A, float *restrict B,
                                          int N) {
  for (int I = 0; I < N; ++I)
    STEPS(A, I);
}

__attribute__((minsize)) void small(int *restrict A, float *restrict B, int N) {
  for (int I = 0; I < N; ++I)
    STEPS(A, I);
}

// A kernel's code, for one, may not touch the vector registers.
__attribute__((target("general-regs-only"))) int noVectors(const int *A,
                                                           int N) {
  for (int I = 0; I < N; ++I)
    if (A[I])
      return I;
  return -1;
}
