/// \file
/// Runs an example on an M x N x K product, and then the same job as plain
/// loops. On x86 it prints the speed-up, and on AArch64 each run is counted.
///
/// The command line defines EXAMPLE, as GEMV or GEMM, and SIZES.

#include "count.h"
#include "kernels.h"
#include "product.h"
#include "timing.h"

static void withRipple(void *Data) { EXAMPLE(*(Product *)Data); }

static void withPlainLoops(void *Data) {
  multiplyPlainly(Data, ((Product *)Data)->Out);
}

int main(void) {
  Product P = makeProduct(SIZES);
#ifdef __aarch64__
  COUNTED(withRipple(&P));
  checkProduct(&P);
  COUNTED(withPlainLoops(&P));
#else
  withRipple(&P);
  checkProduct(&P);
  printf("%f\n", compare(withRipple, withPlainLoops, &P).Speedup);
#endif
  checkProduct(&P);
}
