// Target intrinsics work in the same function as block code.
// RUN: %run-everywhere %s --targets=avx2,neon,sve,sme

#include "check.h"
#include <ripple.h>

#if defined(__ARM_FEATURE_SVE)
#include <arm_sve.h>
typedef svint32_t Native;
#define SPLAT(X) svdup_s32(X)
#define ADD(X, Y) svadd_s32_x(svptrue_b32(), X, Y)
#define FIRST(X) svlastb_s32(svptrue_pat_b32(SV_VL1), X)
#elif defined(__aarch64__)
#include <arm_neon.h>
typedef int32x4_t Native;
#define SPLAT(X) vdupq_n_s32(X)
#define ADD(X, Y) vaddq_s32(X, Y)
#define FIRST(X) vgetq_lane_s32(X, 0)
#else
#include <immintrin.h>
typedef __m256i Native;
#define SPLAT(X) _mm256_set1_epi32(X)
#define ADD(X, Y) _mm256_add_epi32(X, Y)
#define FIRST(X) _mm256_extract_epi32(X, 0)
#endif

KERNEL static int sumOfMaxima(const int *In, int *Out, int N) {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  Native Sum = SPLAT(100);
  ripple_parallel(BS, 0);
  for (int I = 0; I < N; ++I) {
    Sum = ADD(Sum, SPLAT(ripple_reducemax(1, In[I])));
    if (In[I] > 0)
      Out[I] = In[I] + FIRST(ADD(Sum, Sum));
  }
  return FIRST(Sum);
}

int main(void) {
  const int In[7] = {3, 0, -2, 7, 0, 0, 5};
  int Out[7] = {0};
  CHECK_EQ(sumOfMaxima(In, Out, 7), 112);
  CHECK_INTS(Out, 217, 0, 0, 221, 0, 0, 229);
}
