// Blocks convert `_Float16` as scalars do, and without a call for each lane
// even where the target has no instruction for it.
// RUN: %run-everywhere %s --targets=sse2
// RUN: %run-everywhere %s --targets=avx2,neon --levels=2
// RUN: %cc %{sse2} -O2 -S %s -o - | FileCheck %s

#include "check.h"
#include <ripple.h>
#include <ripple_math.h>
#include <string.h>

enum { Count = 1 << 16 };

// CHECK-LABEL: {{^}}convert:
// CHECK-NOT: call
// CHECK: .cfi_endproc
KERNEL void convert(const _Float16 *In, const float *Floats,
                    const double *Doubles, float *Wide, _Float16 *Narrow[3]) {
  ripple_block_t B = ripple_set_block_shape(0, 8);
  ripple_parallel_full(B, 0);
  for (int I = 0; I < Count; ++I) {
    Wide[I] = In[I];
    Narrow[0][I] = (_Float16)Floats[I];
    Narrow[1][I] = (_Float16)Doubles[I];
    Narrow[2][I] = In[I] > 0 ? logf16(In[I]) : floorf16(In[I]);
  }
}

static _Float16 Halves[Count + 1], Narrow[3][Count];
static float Floats[Count], Wide[Count];
static double Doubles[Count];

static void checkSame(double Got, double Want) {
  CHECK_EQ(Got, Want);
  CHECK_EQ(!signbit(Got), !signbit(Want));
}

int main(void) {
  for (int I = 0; I < Count; ++I)
    memcpy(&Halves[I], &(uint16_t){(uint16_t)I}, sizeof(uint16_t));
  // On and around the ties between neighbours, and anywhere.
  for (int I = 0; I < Count; ++I) {
    double Next =
        I % 0x8000 == 0x7bff ? Halves[I] / 65504 * 65536.0 : Halves[I + 1];
    double Tie = (Halves[I] + Next) / 2;
    Floats[I] = (float)(Tie * (1 + randomInt(-1, 1) * 0x1p-23));
    Doubles[I] = Tie * (1 + randomInt(-1, 1) * 0x1p-50);
    if (I % 7 == 0)
      Doubles[I] = Floats[I] = ldexpf((float)Tie, randomInt(-140, 120));
  }

  convert(Halves, Floats, Doubles, Wide,
          (_Float16 *[]){Narrow[0], Narrow[1], Narrow[2]});
  for (int I = 0; I < Count; ++I) {
    checkSame(Wide[I], Halves[I]);
    checkSame(Narrow[0][I], (_Float16)Floats[I]);
    checkSame(Narrow[1][I], (_Float16)Doubles[I]);
    CHECK_NEAR(Narrow[2][I], Halves[I] > 0 ? log(Halves[I]) : floor(Halves[I]),
               0x1p-11);
  }
}
