// With SSE4A and no SSE4.1, bytes are not widened by `extrq`, in any code.

// RUN: %cc -O2 -march=amdfam10 -S %s -o - | FileCheck %s
// RUN: clang -O2 -march=amdfam10 -I %S/../../support -S %s -o %t.s
// RUN: not FileCheck %s < %t.s
// RUN: %cc -O0 -march=btver1 -S %s -o - | FileCheck %s

// Debian 12's QEMU gets these instructions wrong.
// RUN: %cc -O2 -march=amdfam10 %s -o %t %if sse4a %{ && %t %}
// RUN: %cc -O2 -march=amdfam10 -flto -fuse-ld=lld %s -o %t %if sse4a %{ && %t %}

#include "check.h"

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
KERNEL __m128i asked(__m128i X, __m128i Y) {
  return _mm_extracti_si64(X, 5, 3) ^ _mm_inserti_si64(X, Y, 7, 9) ^
         _mm_extract_si64(X, Y) ^ _mm_insert_si64(X, Y);
}

int main(void) {
  // Y asks for 8 bits from bit 4 to be extracted, and 4 at bit 8 inserted.
  __m128i X = {0xABCDEF, 0}, Y = {0x0408, 0x0804};
  CHECK_EQ(asked(X, Y)[0], 0x1D ^ 0xAB11EF ^ 0xDE ^ 0xABC8EF);
}
