// Where packing is refused or switched off, the object is Clang's own.
//
// DEFINE: %{flags} =
// DEFINE: %{same} = clang %{flags} -c %s -o %t.clang.o \
// DEFINE:   && %cc %{flags} -c %s -o %t.o && cmp %t.o %t.clang.o
//
// RUN: %cc %{avx512} -O2 -c %s -o %t.o -Rpass=supervectorize 2>&1 \
// RUN:   | FileCheck %s
// CHECK: packed 4 stores
//
// SSE2 and NEON have no masked store, and that of AVX2 is slow.
// REDEFINE: %{flags} = %{sse2} -O2 -g
// RUN: %{same}
// REDEFINE: %{flags} = %{avx2} -O3
// RUN: %{same}
// REDEFINE: %{flags} = %{neon} -O2
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O2 -fno-slp-vectorize
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O2 -fsanitize=address
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O2 -fsanitize=thread
// RUN: %{same}
// REDEFINE: %{flags} = %{avx512} -O2 -ffp-exception-behavior=strict
// RUN: %{same}

#define FOUR(Do) Do(0) Do(1) Do(2) Do(3)
#define KEEP(J)                                                                \
  if (In[J] > 0)                                                               \
    Out[J] = In[J];

void keep(float *restrict Out, const float *In) { FOUR(KEEP) }

void device(volatile float *restrict Out, const float *In) { FOUR(KEEP) }
