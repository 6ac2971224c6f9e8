// Streaming code is right or it stops, whatever the flags and the machine.
// REQUIRES: runs-sme
// DEFINE: %{build} = %cc %{neon} -march=armv9.2-a+sve2+sme -static -O2 %s -o %t
// DEFINE: %{bits} = -msve-streaming-vector-bits
// DEFINE: %{runs} = %python %S/Inputs/at_each_length.py sme %t

// RUN: %{build} && %{runs}
// RUN: %{build} -msve-vector-bits=256 -fno-vectorize && %{runs}
// RUN: %{build} %{bits}=512 && %{runs} 512 --needs=512
// RUN: %{build} %{bits}=256 -O0 && %{runs} 256 --needs=256
// RUN: %{build} %{bits}=512+ && %{runs} 512 1024 2048 --needs=512+

// RUN: %{build} -DMATRIX && %{runs}
// RUN: %{build} -DMATRIX -O0 && %{runs}
// RUN: %{build} -DMATRIX -Os && %{runs}
// RUN: %{build} -DMATRIX %{bits}=512 && %{runs} 512 --needs=512
// RUN: %{build} -DMATRIX %{bits}=256 && %{runs} 256 --needs=256
// RUN: %{build} -DMATRIX %{bits}=1024 && %{runs} 1024 --needs=1024

#include <ripple_sme_veclib.h>

// clang-format off
__arm_new("za") __arm_locally_streaming
static void square(float *Values) {
  // clang-format on
  ripple_block_t Tile = ripple_set_block_shape(0, 32, 32);
  size_t Lane = ripple_id(Tile, 0);
#ifdef MATRIX
  // A new ZA is clear already.
  outerProductAccumulate_f32(Values[Lane], Values[Lane]);
  Values[Lane] *= getAccumHorizSlice_f32(Tile, 1);
#else
  Values[Lane] *= Values[Lane];
#endif
}

int main(void) {
  float Values[32];
  for (volatile int I = 0; I < 32; ++I)
    Values[I] = I;
  square(Values);
  for (int I = 0; I < 32; ++I)
    if (Values[I] != I * I)
      return 1;
}
