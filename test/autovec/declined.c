// Each loop that is declined gets its reason, and the file is left exactly as
// Clang would have it.

// RUN: %cc %{avx512} -O2 -Rpass=supervectorize -Rpass-missed=supervectorize \
// RUN:   -c %s -o %t.o -Xclang -verify

// DEFINE: %{flags} =
// DEFINE: %{same} = clang %{flags} -c %s -o %t.plain && \
// DEFINE:   lanewise-cc %{flags} -c %s -o %t.ours && cmp %t.plain %t.ours
// REDEFINE: %{flags} = %{sse2} -O2
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O3
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O2 -g
// RUN: %{same}
// REDEFINE: %{flags} = --target=aarch64-linux-gnu -mcpu=neoverse-v2 -O3
// RUN: %{same}

void opaque(int);

struct Node {
  struct Node *Next;
};

void carriedThroughMemory(float *A, const float *restrict B, int N) {
  // expected-remark@+1 {{the load of 'A[I - 1]' on line 28 depends on the store to 'A[I]' on line 28 in an earlier iteration}}
  for (int I = 2; I < N; ++I)
    A[I] = A[I - 2] * A[I - 1] + B[I];
}

unsigned carriedInARegister(const unsigned char *Text, int N) {
  unsigned Hash = 0;
  // expected-remark@+1 {{this needs a value from the iteration before}}
  for (int I = 0; I < N; ++I)
    Hash = (Hash ^ Text[I]) * 16777619;
  return Hash;
}

void calls(const int *A, int N) {
  // expected-remark@+1 {{the call of 'opaque' on line 42 may have side effects}}
  for (int I = 0; I < N; ++I)
    opaque(A[I]);
}

void device(volatile int *Port, const int *A, int N) {
  // expected-remark@+1 {{the store to 'Port[I]' on line 48 is volatile or atomic}}
  for (int I = 0; I < N; ++I)
    Port[I] = A[I];
}

int length(const struct Node *List) {
  int Count = 0;
  // expected-remark@+1 {{this needs a value from the iteration before}}
  for (; List; List = List->Next)
    ++Count;
  return Count;
}

void easyForLLVM(float *restrict A, const float *B, int N) {
  // LLVM takes this one, so nothing is said against it.
  for (int I = 0; I < N; ++I)
    A[I] += B[I];
}

void slowerAsVectors(long *restrict A, const long *B, int N) {
  long Total = 0;
  // expected-remark-re@+1 {{would not pay: its predicted gain is {{[0-9.]+}}x, and 1.25x is needed}}
  for (int I = 0; I < N; ++I) {
    Total += B[B[I]];
    A[B[I]] = Total / B[I];
  }
}
