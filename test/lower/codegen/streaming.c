// Streaming code keeps masks in predicates, narrows as it stores, and with SME2
// moves several registers at once.
// RUN: %run-everywhere %s --targets=every-sme --levels=2

// RUN: %cc %{sme} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,SME
// RUN: %cc %{sme2} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,SME2
// RUN: %cc %{sve512} -O2 -S %s -o - | FileCheck %s --check-prefixes=CHECK,SME
// RUN: %cc %{sme} -O2 -ffast-math -w -S %s -o - | FileCheck %s --check-prefix=FAST
// RUN: %cc %{nosve} -O2 -c %s -o %t.o
// RUN: %python %root/test/support/streaming_only.py %t.o

// A sanitizer must see each access, in a form that it knows.
// DEFINE: %{ir} = %cc %{sme2} -O2 -fno-vectorize -S -emit-llvm %s -o -
// RUN: %{ir} -fsanitize=address | not grep 'sve.ld1.pn'
// RUN: %{ir} -fsanitize=memory | FileCheck %s --check-prefix=MSAN
// MSAN: __msan_

#include "check.h"
#include <math.h>
#include <ripple.h>

#define LANE(Count) ripple_id(ripple_set_block_shape(0, Count), 0)

// CHECK-LABEL: {{^}}narrow:
// CHECK-NOT:   {{uzp1|cmpne}}
// CHECK:       st1b { z{{[0-9]+}}.s }
KERNEL void narrow(const int *In, int8_t *Out, size_t N) {
  size_t V = LANE(16);
  if (V < N)
    Out[V] = In[V] >> 3;
}

// A NaN and the sign of a zero pass through, as they would not through fmaxnm.
// CHECK-LABEL: {{^}}compare:
// CHECK-NOT:   {{cmpne|fmax|fmin}}
// CHECK:       ret
// FAST-LABEL:  {{^}}compare:
// FAST-NOT:    fcmg
// FAST:        fminnm
KERNEL void compare(float *Values, float Min, float Max) {
  size_t V = LANE(32);
  float X = Values[V];
  X = X < Min ? Min : X;
  Values[V] = Max < X ? Max : X;
}

// CHECK-LABEL: {{^}}clamp:
// SME-NOT:     vlx
// SME2:        whilelo pn{{.*}}, vlx4
// SME2:        ld1w { z{{.*}} }, pn
// SME2:        fclamp
// SME2:        st1w { z{{.*}} }, pn
KERNEL void clamp(float *Values, size_t N, float Min, float Max) {
  size_t V = LANE(64);
  if (V < N)
    Values[V] = fminf(fmaxf(Values[V], Min), Max);
}

// CHECK-LABEL: {{^}}copy:
// SME2:        ld1h { z{{.*}} }, pn
// SME2:        st1h { z{{.*}} }, pn
KERNEL void copy(const short *In, short *Out) {
  size_t V = LANE(7 * 32);
  Out[V] = In[V];
}

// No access may move past one that overlaps it.
// CHECK-LABEL: {{^}}inTurn:
// CHECK-NOT:   pn
// CHECK:       ret
KERNEL void inTurn(const long *In, long *Out) {
  size_t V = LANE(8);
  for (int I = 0; I < 32; I += 8)
    Out[I + V] = In[I + V] + 1;
}

/// The vectors are live across a call that leaves streaming mode.
KERNEL void calling(float *Values, float (*Function)(float)) {
  size_t V = LANE(32);
  float X = Values[V];
  if (X > 9)
    Values[V] = X + Function(4);
}

int main(void) {
  for (int N = 0; N <= 64; ++N) {
    int *In = GUARDED(int, N);
    int8_t *Out = GUARDED(int8_t, N < 16 ? N : 16);
    float *Values = GUARDED(float, N);
    for (int I = 0; I < N; ++I) {
      In[I] = -1000 * I;
      Values[I] = I == 5 ? NAN : I;
    }
    narrow(In, Out, N);
    clamp(Values, N, 3, 50);
    for (int I = 0; I < N; ++I) {
      CHECK(I >= 16 || Out[I] == (int8_t)(-125 * I));
      CHECK_EQ(Values[I], I < 3 || I == 5 ? 3 : (I > 50 ? 50 : I));
    }
  }

  float Values[32] = {-0.0F, NAN, -1, 7, 99};
  compare(Values, 0, 10);
  CHECK(signbit(Values[0]) && isnan(Values[1]));
  calling(Values, sqrtf);
  CHECK_INTS(Values + 2, 0, 7, 12);

  short *In = GUARDED(short, 7 * 32), *Out = GUARDED(short, 7 * 32);
  for (int I = 0; I < 7 * 32; ++I)
    In[I] = I;
  copy(In, Out);
  CHECK_ARRAY_EQ(Out, In, 7 * 32);

  long Chain[40] = {0};
  inTurn(Chain, Chain + 8);
  for (int I = 0; I < 40; ++I)
    CHECK_EQ(Chain[I], I / 8);
}
