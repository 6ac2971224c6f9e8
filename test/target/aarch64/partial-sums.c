// Without SVE2, a sum that LLVM's vectorizer widens keeps all its terms.

// RUN: clang -O0 -I %root/test/support %s -o %t
// RUN: %t | sort > %t.wanted
// DEFINE: %{run} = %run-everywhere %s --targets=v1,a64fx --levels=2
// RUN: %{run} | sort -u | diff %t.wanted -
// RUN: %{run} -fno-supervectorize | sort -u | diff %t.wanted -
// RUN: %{run} -fno-supervectorize -mllvm -scalable-vectorization=off | sort -u | diff %t.wanted -

// RUN: %cc --target=aarch64-linux-gnu -mcpu=neoverse-v1 -O2 -fno-supervectorize \
// RUN:   -mllvm -scalable-vectorization=off -S %s -o - | FileCheck %s

#include "../../autovec/Inputs/record.h"

#define SUM(Name, Total, Left, Right, Term)                                    \
  KERNEL Total Name(const Left *A, const Right *B, int N) {                    \
    Total Sum = 0;                                                             \
    for (int I = 0; I < N; ++I)                                                \
      Sum += (Term);                                                           \
    return Sum;                                                                \
  }

// CHECK-LABEL: bytes:
// CHECK:       udot
// CHECK:       .size bytes
SUM(bytes, uint64_t, uint8_t, uint8_t, A[I])
SUM(signedProducts, int64_t, int8_t, int8_t, (int64_t)A[I] * B[I])
SUM(mixedProducts, int64_t, uint8_t, int8_t, (int64_t)A[I] * B[I])
SUM(quotients, uint64_t, uint8_t, uint8_t, (uint8_t)(A[I] / (B[I] | 1)))
SUM(shorts, uint32_t, uint16_t, uint8_t, A[I])
SUM(words, int64_t, int32_t, int8_t, (int64_t)A[I] * B[I])

#define ANY(Type) ARRAY(Type, N, randomInt(-30000, 30000))

SCALAR int main(void) {
  FOR_EACH_SIZE(N) {
    RECORD_VALUE(N, bytes(ANY(uint8_t), ANY(uint8_t), N));
    RECORD_VALUE(N, signedProducts(ANY(int8_t), ANY(int8_t), N));
    RECORD_VALUE(N, mixedProducts(ANY(uint8_t), ANY(int8_t), N));
    RECORD_VALUE(N, quotients(ANY(uint8_t), ANY(uint8_t), N));
    RECORD_VALUE(N, shorts(ANY(uint16_t), ANY(uint8_t), N));
    RECORD_VALUE(N, words(ANY(int32_t), ANY(int8_t), N));
  }
}
