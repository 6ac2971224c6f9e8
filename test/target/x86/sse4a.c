// With SSE4A and no SSE4.1, bytes are not widened by `extrq`, in any code.

// RUN: %cc -O2 -march=amdfam10 -S %s -o - | FileCheck %s
// RUN: clang -O2 -march=amdfam10 -S %s -o - | not FileCheck %s
// RUN: %cc -O0 -march=btver1 -S %s -o - | FileCheck %s

#include <ammintrin.h>

typedef unsigned char Bytes __attribute__((vector_size(16)));
typedef unsigned long Words __attribute__((vector_size(128)));

// CHECK-LABEL: widen:
// CHECK-NOT:   extrq
// CHECK:       retq
void widen(Words *To, Bytes From) {
  *To = __builtin_convertvector(From, Words);
}

// CHECK-LABEL: asked:
// CHECK-DAG:   extrq $3, $5, %xmm
// CHECK-DAG:   insertq $9, $7, %xmm
// CHECK-DAG:   extrq %xmm
// CHECK-DAG:   insertq %xmm
__m128i asked(__m128i X, __m128i Y) {
  return _mm_extracti_si64(X, 5, 3) ^ _mm_inserti_si64(X, Y, 7, 9) ^
         _mm_extract_si64(X, Y) ^ _mm_insert_si64(X, Y);
}
