/// \file
/// The two GEMM examples of the SME library, on a machine that has no SME.

#include "product.h"
#include "quantized.h"
#include "timing.h"

typedef struct {
  Quantized Bytes;
  Product Floats;
} Operands;

static void multiplyBytes(void *Data) { GEMM_INT8(((Operands *)Data)->Bytes); }

static void multiplyFloats(void *Data) { GEMM(((Operands *)Data)->Floats); }

int main(void) {
  for (size_t Size = 256; Size <= 512; Size *= 2) {
    Operands O = {makeQuantized(Size, Size, Size),
                  makeProduct(Size, Size, Size)};
    Comparison Times = compare(multiplyBytes, multiplyFloats, &O);
    checkQuantized(&O.Bytes);
    checkProduct(&O.Floats);
    double Billions = 1e-9 * Size * Size * Size;
    printf("  %4zu cubed: INT8 %.1f, FP32 %.1f billion multiply-adds a second: "
           "%.2fx\n",
           Size, Billions / Times.OurSeconds, Billions / Times.PeerSeconds,
           Times.Speedup);
  }
}
