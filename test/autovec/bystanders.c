// A function that is not vectorized stays as Clang has it, even beside one that
// is.
// RUN: %cc %{avx2} -O2 -S -emit-llvm -Rpass=supervectorize %s -o %t.ours 2>&1 \
// RUN:   | FileCheck %s
// RUN: clang %{avx2} -O2 -S -emit-llvm %s -o %t.plain
// RUN: llvm-diff %t.ours %t.plain byHand gathered

void carried(float *restrict A, float *restrict B, const float *C, int N) {
  // CHECK: bystanders.c:[[@LINE+1]]:{{.*}}remark:
  for (int I = 1; I < N; ++I) {
    A[I] = B[I - 1] + C[I];
    B[I] = C[I] * C[I];
  }
}

typedef float Floats __attribute__((vector_size(32)));
typedef int Ints __attribute__((vector_size(32)));
typedef _Bool Bools __attribute__((ext_vector_type(8)));

void byHand(Floats *Out, Floats Left, Floats Right, int N) {
  Ints Less = Left < Right;
  for (int I = 0; I < N; ++I)
    Out[I] = (Floats)((Ints)Out[I] & Less);
}

typedef short Shorts __attribute__((ext_vector_type(8)));
typedef int Indices __attribute__((ext_vector_type(8)));

Shorts gathered(Bools Mask, Indices At, short *From) {
  return __builtin_masked_gather(Mask, At, From);
}
