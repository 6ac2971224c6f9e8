// What RISC-V V has an instruction for takes that instruction.
// RUN: %cc %{rvv} -O2 -fno-math-errno -fno-length-versions -S %s -o - | FileCheck %s

#include <math.h>
#include <ripple.h>

#define EACH(I, Count, Groups)                                                 \
  ripple_block_t Block =                                                       \
      ripple_set_block_shape(0, Groups * ripple_native_lanes(float));          \
  ripple_parallel(Block, 0);                                                   \
  for (size_t I = 0; I < Count; ++I)

// The tail sets the vector length, and has no mask.
// CHECK-LABEL: scale:
// CHECK:       e32, m8
// CHECK-NOT:   v0.t
// CHECK:       vsetvli zero, {{[at][0-9]}}, e32, m8
// CHECK-NOT:   v0.t
// CHECK:       .Lfunc_end
void scale(float *Y, size_t Count) { EACH(I, Count, 4) Y[I] *= 3; }

// CHECK-LABEL: addPositive:
// CHECK:       vse32.v {{.*}}, v0.t
void addPositive(const float *X, float *Y, size_t Count) {
  EACH(I, Count, 1) if (X[I] > 0) Y[I] += X[I];
}

// CHECK-LABEL: column:
// CHECK:       vlse32.v
// CHECK:       vsse32.v
void column(const float *X, float *restrict Y, size_t Count, size_t Stride) {
  EACH(I, Count, 1) Y[5 * I] = X[I * Stride];
}

// CHECK-LABEL: swapColours:
// CHECK:       vlseg3e8.v
// CHECK:       vsseg3e8.v
void swapColours(const uint8_t *In, uint8_t *restrict Out, size_t Count) {
  EACH(I, Count, 4) {
    Out[3 * I] = In[3 * I + 2];
    Out[3 * I + 1] = In[3 * I + 1] / 2;
    Out[3 * I + 2] = In[3 * I];
  }
}

// CHECK-LABEL: keep:
// CHECK:       vcompress.vm
void keep(const int *In, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[V] = ripple_compress(In[V], In[V] > 0);
}

// CHECK-LABEL: pick:
// CHECK:       vrgather.vv
void pick(const int *In, const int *Which, int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Out[V] = ripple_permute(In[V], Which[V]);
}

// CHECK-LABEL: exponentials:
// CHECK-NOT:   call
// CHECK:       vfm{{add|acc}}
// CHECK-NOT:   call
// CHECK:       .Lfunc_end
void exponentials(float *Y, size_t Count) {
  EACH(I, Count, 1) Y[I] = expf(Y[I]);
}

// The loop over whole blocks does not set the length.
// CHECK-LABEL: columnSums:
// CHECK:       Inner Loop Header: Depth=2
// CHECK-NOT:   vset
// CHECK:       bne
void columnSums(const float *X, float *Y, size_t Rows, size_t Count) {
  EACH(I, Count, 4) {
    float Sum = 0;
    for (size_t Row = 0; Row < Rows; ++Row)
      Sum += X[Row * Count + I];
    Y[I] = Sum;
  }
}

// CHECK-LABEL: plain:
// CHECK:       e32, m8
// CHECK:       vse32.v {{.*}}, v0.t
void plain(const float *X, float *Y, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    if (X[I] > 0)
      Y[I] += X[I];
}
