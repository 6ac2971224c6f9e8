// A kernel changes nothing in the plain functions of its file.
// DEFINE: %{flags} =
// DEFINE: %{same} = %cc -O2 %{flags} -S -emit-llvm -DKERNEL %s -o %t.ours && \
// DEFINE:   clang -O2 %{flags} -S -emit-llvm %s -o %t.plain && \
// DEFINE:   llvm-diff %t.ours %t.plain byHand gathered sum fewRows
// REDEFINE: %{flags} = %{avx2}
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512}
// RUN: %{same}
// REDEFINE: %{flags} = %{neon}
// RUN: %{same}
// REDEFINE: %{flags} = %{sve256}
// RUN: %{same}

#ifdef KERNEL
#include <ripple.h>

void kernel(float *A, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 256);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I)
    A[I] *= 2;
}
#endif

typedef float Floats __attribute__((vector_size(32)));
typedef int Ints __attribute__((vector_size(32)));
typedef _Bool Bools __attribute__((ext_vector_type(8)));
typedef short Shorts __attribute__((ext_vector_type(8)));
typedef int Indices __attribute__((ext_vector_type(8)));

void byHand(Floats *Out, const Floats *In, int N) {
  Ints Less = In[0] < In[1];
  for (int I = 0; I < N; ++I)
    Out[I] = (Floats)((Ints)Out[I] & Less);
}

Shorts gathered(Bools Mask, const Indices *At, short *From) {
  return __builtin_masked_gather(Mask, *At, From);
}

int sum(const int *A, int N) {
  int Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum += A[I];
  return Sum;
}

void fewRows(Floats *Rows, unsigned N) {
  for (unsigned I = 0; I < N % 4; ++I)
    Rows[I] += Rows[I + 4];
}
