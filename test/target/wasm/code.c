// What WebAssembly has an instruction for takes that instruction, and none that
// an engine may compute as it likes.
// RUN: %cc %{wasm} -O2 -S %s -o - | FileCheck %s --implicit-check-not="{{call[[:space:]]}}"
// RUN: %cc %{relaxed} -O2 -S %s -o - | FileCheck %s --implicit-check-not=relaxed_

#include <math.h>
#include <ripple.h>

#define LANE(Count) ripple_id(ripple_set_block_shape(0, Count), 0)

// CHECK-LABEL: dot:
// CHECK:       i32x4.dot_i16x8_s
int dot(const int8_t *X, const int8_t *Y, int Count) {
  int Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += X[I] * Y[I];
  return Sum;
}

// CHECK-LABEL: pick:
// CHECK:       i8x16.swizzle
void pick(const int *In, const int *Which, int *Out) {
  size_t V = LANE(4);
  Out[V] = ripple_permute(In[V], Which[V]);
}

// CHECK-LABEL: bitsOf:
// CHECK-COUNT-2: i8x16.bitmask
uint64_t bitsOf(const char *Text) {
  return ripple_to_bits(Text[LANE(32)] == '"');
}

// CHECK-LABEL: clamp:
// CHECK:       f32x4.min
void clamp(float *Y, float Most) {
  size_t V = LANE(4);
  Y[V] = fminf(Y[V] * Y[V] + 1, Most);
}

// CHECK-LABEL: choose:
// CHECK:       v128.store
void choose(float *Y, const float *X) {
  size_t V = LANE(4);
  Y[V] = X[V] < Y[V] ? X[V] : Y[V];
}

// An index wraps round where an address does, so it needs no test.
// CHECK-LABEL: shifted:
// CHECK-NOT:   br_if
// CHECK:       v128.load
// CHECK-NOT:   br_if
// CHECK:       end_function
void shifted(float *Y, const float *X, size_t From) {
  size_t V = LANE(4);
  Y[V] = X[From + V];
}

typedef struct {
  char Low, High;
  int Scale;
} Padded;

static int spanOf(Padded Range) {
  return (Range.High - Range.Low) * Range.Scale;
}

// Here even a small struct is passed in memory, padding and all.
// CHECK-LABEL: spans:
// CHECK:       i32x4.mul
void spans(const char *Ends, int *Scales) {
  size_t V = LANE(4);
  Padded Range = {Ends[V], Ends[V + 4], Scales[V]};
  Scales[V] = spanOf(Range);
}
