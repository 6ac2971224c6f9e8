// Fields are accessed together, and arithmetic stays as narrow as its data.
// DEFINE: %{asm} = %cc -O2 -S %s -o -
// DEFINE: %{check} = FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter --check-prefixes=CHECK
// RUN: %{asm} %{avx2} | %{check},X86,AVX2
// RUN: %{asm} -march=znver4 | %{check},X86,VNNI
// RUN: %{asm} %{neon} -march=armv8.6-a | %{check},NEON
// RUN: %{asm} %{sve256} -march=armv9-a+i8mm | %{check},SVE

#include <ripple.h>

#ifdef __AVX512F__
#define BYTES 64
#else
#define BYTES 32
#endif
#define BLOCK ripple_block_t BS = ripple_set_block_shape(0, BYTES)
#define LANE ripple_id(ripple_set_block_shape(0, BYTES), 0)

// CHECK-LABEL: grey:
// AVX2:        vpshufb {{.*}}%ymm
// VNNI:        vperm{{[it]}}2b
// X86-NOT:     vpmulld
// X86:         vpmullw
// NEON:        ld3 {{.*}}.16b
// NEON:        umlal {{.*}}.8h
// SVE:         ld3b
// SVE:         {{mul|mla|mad}} z{{[0-9]+}}.h
void grey(const uint8_t *RGB, uint8_t *Out) {
  int V = LANE;
  Out[V] = (77 * RGB[3 * V] + 150 * RGB[3 * V + 1] + 29 * RGB[3 * V + 2]) >> 8;
}

// On x86 the pixels are never taken apart.
// CHECK-LABEL: blend:
// X86-NOT:     {{vpextrb|vpmulld|vperm|vpunpck|vpmovzx}}
// X86:         vpmulhuw
// X86-NOT:     {{vpextrb|vpmulld|vpunpck|vpmovzx}}
// NEON:        ld4
// NEON-NOT:    .4s
// NEON:        st4
// SVE:         ld4b
// SVE:         st4b
// CHECK:       ret
void blend(const uint8_t *restrict Top, uint8_t *restrict Under) {
  size_t V = LANE;
  int Alpha = Top[4 * V + 3];
  for (size_t C = 0; C < 4; ++C)
    Under[4 * V + C] =
        (Top[4 * V + C] * Alpha + Under[4 * V + C] * (255 - Alpha) + 127) / 255;
}

struct Particle {
  float X, Y;
  int Kind;
  float Unread;
};

// CHECK-LABEL: gaps:
// NEON:        ld4
// NEON:        st2
// SVE:         ld4w
// SVE:         st2w
void gaps(const struct Particle *restrict In, float (*restrict Out)[2]) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[V][0] = In[V].X + In[V].Y;
  Out[V][1] = In[V].Kind;
}

// CHECK-LABEL: tail:
// X86-NOT:     {{vpinsrb \$9|vpextrb \$9}}
// NEON-NOT:    .b }[9]
// SVE:         whilelo
// SVE:         st3b
void tail(const uint8_t *restrict In, uint8_t (*restrict Out)[3], size_t N) {
  size_t V = LANE;
  if (V < N)
    Out[V][0] = Out[V][1] = Out[V][2] = In[V];
}

// CHECK-LABEL: saturate:
// X86:         vpaddusb
// X86:         vpsubusb
// X86:         vpavgb
// NEON-DAG:    uqadd {{.*}}.16b
// NEON-DAG:    uqsub {{.*}}.16b
// NEON-DAG:    urhadd {{.*}}.16b
// SVE-DAG:     uqadd z
// SVE-DAG:     uqsub z
void saturate(const uint8_t *A, const uint8_t *B, uint8_t *Out) {
  size_t V = LANE;
  int Sum = A[V] + B[V];
  Out[V] = Sum > 255 ? 255 : Sum;
  int Difference = A[V] - B[V];
  Out[V + 64] = Difference < 0 ? 0 : Difference;
  Out[V + 128] = (A[V] + B[V] + 1) / 2;
}

// CHECK-LABEL: reload:
// X86-NOT:     vpinsrb
// NEON-NOT:    ld1
// CHECK:       ret
void reload(const uint8_t *A, const uint8_t *B, uint8_t *Out) {
  size_t V = LANE;
  Out[V] = A[V] > B[V] ? A[V] - B[V] : 0;
}

// CHECK-LABEL: samples:
// X86:         vpaddsw
// X86:         vpmulhw
// NEON:        sqadd {{.*}}.8h
// SVE:         sqadd z
void samples(const int16_t *A, const int16_t *B, int16_t *Out) {
  size_t V = LANE;
  int Sum = A[V] + B[V];
  Out[V] = Sum > 32767 ? 32767 : Sum < -32768 ? -32768 : Sum;
  Out[V + 64] = A[V] * B[V] >> 16;
}

#define TOTAL(Name, Left, Right, Term)                                         \
  int Name(const Left *A, const Right *B, int N) {                             \
    BLOCK;                                                                     \
    int Sum = 0;                                                               \
    ripple_parallel_full(BS, 0);                                               \
    for (int I = 0; I < N; ++I)                                                \
      Sum += Term;                                                             \
    return ripple_reduceadd(1, Sum);                                           \
  }

// CHECK-LABEL: mixedDot:
// AVX2:        vpmaddubsw
// VNNI:        vpdpbusd {{.*}}%zmm
// NEON:        usdot v
// SVE:         usdot z
TOTAL(mixedDot, uint8_t, int8_t, A[I] * B[I])

// CHECK-LABEL: signedDot:
// AVX2:        vpmaddwd
// VNNI:        vpdpbusd {{.*}}%zmm
// NEON:        {{[[:space:]]}}sdot v
// SVE:         {{[[:space:]]}}sdot z
TOTAL(signedDot, int8_t, int8_t, A[I] * B[I])

// CHECK-LABEL: shortDot:
// X86:         {{vpmaddwd|vpdpwssd}}
// NEON:        smlal
TOTAL(shortDot, int16_t, int16_t, A[I] * B[I])

// CHECK-LABEL: distance:
// X86:         vpsadbw
// NEON:        uabd {{.*}}.16b
// NEON:        udot v
// SVE:         udot z
TOTAL(distance, uint8_t, uint8_t, __builtin_abs(A[I] - B[I]))

// CHECK-LABEL: filter:
// AVX2:        vpshufb
// VNNI:        vpcompressw
// NEON:        tbl v
// SVE:         compact z
void filter(const int16_t *In, int16_t *Out) {
  Out[LANE] = ripple_compress(In[LANE] > 0, In[LANE]);
}
