// With SSE4A and no SSE4.1, bytes are not widened by `extrq`, in any code.

// RUN: %cc -O2 -march=amdfam10 -S %s -o - | FileCheck %s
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
// CHECK:       extrq
__m128i asked(__m128i X) { return _mm_extracti_si64(X, 5, 3); }
