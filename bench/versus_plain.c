/// \file
/// Runs an example on an M x N x K product, and then the same job as plain
/// loops. Each run is counted or, given TIMED, it prints the speed-up and the
/// example's seconds.
///
/// The command line defines EXAMPLE, as GEMV, GEMM or GEMM_INT8, and SIZES.

#include "count.h"
#include "kernels.h"
#include "product.h"
#include "quantized.h"
#include "timing.h"

#ifdef QUANTIZED
#define Product Quantized
#define makeProduct makeQuantized
#define checkProduct checkQuantized
#define multiplyPlainly multiplyQuantizedPlainly
#endif

static void withRipple(void *Data) { EXAMPLE(*(Product *)Data); }

static void withPlainLoops(void *Data) {
  multiplyPlainly(Data, ((Product *)Data)->Out);
}

int main(void) {
  Product P = makeProduct(SIZES);
#ifndef TIMED
  COUNTED(withRipple(&P));
  checkProduct(&P);
  COUNTED(withPlainLoops(&P));
#else
  withRipple(&P);
  checkProduct(&P);
  Comparison Times = compare(withRipple, withPlainLoops, &P);
  printf("%f %g\n", Times.Speedup, Times.OurSeconds);
#endif
  checkProduct(&P);
}
