// Kernels that the back end crashed on for some CPU or flag.

// RUN: %run-everywhere %s --levels=2 --targets=avx512 -march=native
// RUN: %run-everywhere %s --levels=2 --targets=neon,sve256 -mstrict-align
// DEFINE: %{compile} = %cc -O2 -c %s -o %t.o --target=x86_64-linux-gnu
// RUN: %{compile} -march=icelake-server
// RUN: %{compile} -march=icelake-server -mprefer-vector-width=512
// RUN: %{compile} -march=sapphirerapids %always
// RUN: %{compile} -march=znver4
// RUN: %{compile} -march=znver5 %always

#include "check.h"

#include <string.h>

/// The offsets of the lanes are products that IFMA could compute.
KERNEL void strideAtRunTime(int *A, int N) {
  N %= 30;
  for (int K = 0; K < N; ++K)
    for (int I = 0; I < N; ++I) {
      int S = A[I * N];
      for (int J = 0; J < 200; ++J)
        S = S / 3 + J / 8;
      for (int J = 0; J < N; ++J)
        A[I * N + J] = S / 8 + A[K * N + J] / 2 + A[I * N + K] / 4;
    }
}

/// The last few bytes fill less than a register.
KERNEL size_t dropZeros(const unsigned char *In, unsigned char *Out, int N) {
  unsigned char *Next = Out;
  for (int I = 0; I < N; ++I)
    if (In[I] != 0)
      *Next++ = In[I];
  return Next - Out;
}

KERNEL void fillGaps(unsigned char *Out, const unsigned char *In, int N) {
  for (int I = 0; I < N; ++I)
    if (Out[I] == 0)
      Out[I] = *In++;
}

KERNEL int findUnaligned(const unsigned char *A, int N) {
  for (int I = 0; I < N; ++I) {
    unsigned Word;
    memcpy(&Word, A + 4 * I, 4);
    if (!Word)
      return I;
  }
  return -1;
}

int main(void) {
  int One[1] = {8};
  strideAtRunTime(One, 1);
  CHECK_EQ(One[0], 10);

  enum { N = 300 };
  unsigned char Bytes[N], Packed[N];
  for (int I = 0; I < N; ++I)
    Bytes[I] = I % 3;
  CHECK_EQ(dropZeros(Bytes, Packed, N), 200);
  fillGaps(Bytes, Packed, N);
  for (int I = 0; I < N; ++I)
    CHECK_EQ(Bytes[I], I % 3 ? I % 3 : 1 + I / 3 % 2);
  memset(Bytes + 201, 0, 4);
  CHECK_EQ(findUnaligned(Bytes + 1, 70), 50);
}
