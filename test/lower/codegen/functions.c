// The functions of <ripple.h> become the instructions that exist for them.
// RUN: %cc %{avx512} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,X86 \
// RUN:   --implicit-check-not=call --implicit-check-not=rsp
// RUN: %cc %{neon} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,NEON

#include <ripple.h>
#include <ripple_math.h>

#ifdef __AVX512F__
#define BYTES 64
#else
#define BYTES 16
#endif
#define LANES(T)                                                               \
  ripple_block_t B = ripple_set_block_shape(0, BYTES / sizeof(T));             \
  size_t V = ripple_id(B, 0)

// CHECK-LABEL: saturate:
// X86: vpaddusb {{.*}}zmm
// NEON: uqadd v{{[0-9]+}}.16b
void saturate(uint8_t *P, const uint8_t *Q) {
  LANES(uint8_t);
  P[V] = ripple_add_sat(P[V], Q[V]);
}

// CHECK-LABEL: total:
// X86: vpaddd {{.*}}mm
// NEON: addv s{{[0-9]+}}, v{{[0-9]+}}.4s
int total(const int *P) {
  LANES(int);
  return ripple_reduceadd(1, P[V]);
}

static size_t swapped(size_t K, size_t N) { return K ^ 1; }

// CHECK-LABEL: shuffle:
// X86: {{vpermilps|vpshufd|vshufps}} {{.*}}zmm
// NEON: rev64 v{{[0-9]+}}.4s
void shuffle(float *P) {
  LANES(float);
  P[V] = ripple_shuffle(P[V], swapped);
}

// CHECK-LABEL: permute:
// X86: {{vpermd|vpermps}} {{.*}}zmm
// NEON: tbl v
void permute(int *P, const int *Index) {
  LANES(int);
  P[V] = ripple_permute(P[V], Index[V]);
}

// CHECK-LABEL: compress:
// X86: vpcompressd {{.*}}zmm
void compress(int *P) {
  LANES(int);
  P[V] = ripple_compress(P[V] > 0, P[V]);
}

// CHECK-LABEL: root:
// X86: vsqrtps {{.*}}zmm
// NEON: fsqrt v{{[0-9]+}}.4s
void root(float *P) {
  LANES(float);
  P[V] = sqrtf(P[V]);
}

typedef float Native __attribute__((vector_size(BYTES)));
float square(float);
static inline Native ripple_ew_square(Native X) { return X * X; }

// The conversions and the candidate leave nothing behind.
// CHECK-LABEL: native:
// X86: vmulps %zmm0, %zmm0, %zmm0
// X86-NEXT: ret
// NEON: fmul v0.4s, v0.4s, v0.4s
// NEON-NEXT: ret
Native native(Native X) {
  LANES(float);
  return ripple_to_vec(BYTES / 4, square(vec_to_ripple(B, X)));
}
