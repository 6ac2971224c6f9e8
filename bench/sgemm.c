/// \file
/// The SGEMM example against OpenBLAS, on square matrices of the given sizes.
/// Both start from the same row-major matrices, so any packing is timed.

#include "sgemm.h"
#include "check.h"
#include "timing.h"

#include <cblas.h>
#include <string.h>
#undef I // From <complex.h>.

typedef struct {
  size_t Size;
  float *A, *B, *C;
} Operands;

static void withRipple(void *Data) {
  const Operands *O = Data;
  size_t N = O->Size;
  sgemm(N, N, N, 1, O->A, N, O->B, N, 0, O->C, N);
}

static void withOpenBLAS(void *Data) {
  const Operands *O = Data;
  int N = O->Size;
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, O->A, N,
              O->B, N, 0, O->C, N);
}

/// Small integers, so that sums are exact in any order.
static float *randomMatrix(size_t Size) {
  float *Values = GUARDED_FRONT(float, Size *Size);
  for (size_t I = 0; I < Size * Size; ++I)
    Values[I] = randomInt(-4, 4);
  return Values;
}

int main(int Argc, char **Argv) {
  CHECK(openblas_get_num_threads() == 1);
  for (int Arg = 1; Arg < Argc; ++Arg) {
    size_t Size = strtoul(Argv[Arg], NULL, 10);
    Operands O = {Size, randomMatrix(Size), randomMatrix(Size),
                  randomMatrix(Size)};
    Operands Peer = O;
    Peer.C = randomMatrix(Size);
    withRipple(&O);
    withOpenBLAS(&Peer);
    CHECK_ARRAY_EQ(O.C, Peer.C, Size * Size);

    Comparison Times = compare(withRipple, withOpenBLAS, &O);
    double Gigaflops = 2e-9 * Size * Size * Size;
    printf("  %5zu: Ripple %5.1f GFLOP/s, OpenBLAS (%s) %5.1f GFLOP/s: %.2fx\n",
           Size, Gigaflops / Times.OurSeconds, openblas_get_corename(),
           Gigaflops / Times.PeerSeconds, Times.Speedup);
  }
}
