/// \file
/// Checks each style of kernel at ragged sizes or, given LARGE, on a part of a
/// large product.

#include "count.h"
#include "product.h"
#include "quantized.h"
#include "styles.h"

static void runGemms(size_t M, size_t N, size_t K) {
  __typeof__(gemm) *Floats[] = {gemm, gemmWalking, gemmAnnotated, gemmGuarded,
                                gemmUnsigned};
  Product P = makeProduct(M, N, K);
  for (int I = 0; I < 5; ++I) {
    COUNTED(Floats[I](M, N, K, P.Left, P.Right, P.Out, P.Stride, P.Min, P.Max));
    checkProduct(&P);
  }
  __typeof__(gemmInt8) *Bytes[] = {gemmInt8, gemmInt8Stepping};
  Quantized Q = makeQuantized(M, N, K);
  for (int I = 0; I < 2; ++I) {
    COUNTED(Bytes[I](M, N, K, Q.Left, Q.Right, Q.Out, Q.Stride, Q.Min, Q.Max,
                     Q.ZeroPoint));
    checkQuantized(&Q);
  }
}

static void runGemvs(size_t N, size_t K) {
  __typeof__(gemv) *Kernels[] = {gemv, gemvAnnotated};
  Product P = makeProduct(1, N, K);
  for (int I = 0; I < 2; ++I) {
    COUNTED(Kernels[I](N, K, P.X, P.Right, P.Out, P.Min, P.Max));
    checkProduct(&P);
  }
}

int main(void) {
#ifdef LARGE
  runGemms(64, 128, 256);
  runGemvs(128, 1024);
#else
  const size_t Sizes[] = {0, 1, 17, 31, 32, 33, 65}, Depths[] = {0, 1, 7, 35};
  for (int N = 0; N < 7; ++N)
    for (int K = 0; K < 4; ++K) {
      runGemvs(Sizes[N], Depths[K]);
      runGemvs(128 + Sizes[N], Depths[K]);
      for (int M = 0; M < 7; ++M)
        runGemms(Sizes[M], Sizes[N], Depths[K]);
    }
#endif
}
