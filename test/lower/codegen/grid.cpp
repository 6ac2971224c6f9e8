// A block is a grid of registers, and unroll pragmas take effect.
// RUN: %cxx %{avx512} -O2 -S %s -o - | FileCheck %s

#include <algorithm>
#include <complex>
#include <ripple.h>

// 24 accumulators stay in registers, and each operand is loaded once.
// CHECK-LABEL:    outerProducts:
// CHECK:          Inner Loop Header
// CHECK-NOT:      {{rsp|vperm}}
// CHECK-COUNT-24: vfmadd{{.*}}%zmm
// CHECK-NOT:      {{rsp|vperm|vfmadd}}
// CHECK:          j{{[a-z]+}} .LBB
extern "C" void outerProducts(const float *A, const float *B, float *C, int K) {
  ripple_block_t BS = ripple_set_block_shape(0, 64, 6);
  size_t X = ripple_id(BS, 0), Y = ripple_id(BS, 1);
  float Sum = 0;
#pragma nounroll
  for (int I = 0; I < K; ++I)
    Sum += A[6 * I + Y] * B[64 * I + X];
  C[64 * Y + X] = Sum;
}

// CHECK-LABEL: minMax:
// CHECK-NOT:   {{call|gather|rsp}}
// CHECK:       vpmaxsd {{.*}}%zmm
// CHECK-NEXT:  vpminsd {{.*}}%zmm
// CHECK-NOT:   {{call|gather|rsp}}
extern "C" void minMax(int *A, const int *Low, const int *High) {
  size_t V = ripple_id(ripple_set_block_shape(0, 16), 0);
  A[V] = std::min(std::max(A[V], Low[V]), High[V]);
}

// CHECK-LABEL: complexSquare:
// CHECK:       vmulpd {{.*}}%zmm
extern "C" void complexSquare(double *Real, double *Imaginary) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  std::complex<double> Z(Real[V], Imaginary[V]);
  Z = Z * Z;
  Real[V] = Z.real();
  Imaginary[V] = Z.imag();
}

// CHECK-LABEL:   unrolledByThree:
// CHECK:         Inner Loop Header
// CHECK-COUNT-3: vpabsd {{.*}}%zmm
// CHECK-NOT:     vpabsd
// CHECK:         .Lfunc_end
extern "C" void unrolledByThree(int *A) {
  ripple_block_t BS = ripple_set_block_shape(0, 16);
  ripple_parallel(BS, 0);
#pragma unroll 3
  for (int I = 0; I < 48000; ++I)
    A[I] = std::abs(A[I]);
}

// CHECK-LABEL:   innerLoopUnrolled:
// CHECK:         Inner Loop Header
// CHECK-COUNT-5: vpmulld {{.*}}%zmm
// CHECK-NOT:     vpmulld
// CHECK:         .Lfunc_end
extern "C" void innerLoopUnrolled(int *A, const int *B) {
  ripple_block_t BS = ripple_set_block_shape(0, 16);
  ripple_parallel(BS, 0);
  for (int I = 0; I < 16; ++I)
#pragma unroll 5
    for (int K = 0; K < 1000; ++K)
      A[I] *= B[K];
}
