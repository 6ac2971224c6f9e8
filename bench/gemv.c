/// \file
/// The GEMV example against OpenBLAS, on square matrices of the given size.
/// OpenBLAS gets the faster of its two layouts, and does no bias or clamp.

#include "kernels.h"
#include "product.h"
#include "timing.h"

#include <cblas.h>
#undef I // From <complex.h>.

typedef struct {
  Product P;
  float *Unpacked;
  enum CBLAS_ORDER Order;
} Operands;

static void withRipple(void *Data) { GEMV(((Operands *)Data)->P); }

static void withOpenBLAS(void *Data) {
  const Operands *O = Data;
  int Size = O->P.N;
  cblas_sgemv(O->Order, CblasTrans, Size, Size, 1, O->Unpacked, Size, O->P.X, 1,
              0, O->P.Out, 1);
}

static Comparison compareInOrder(Operands *O, enum CBLAS_ORDER Order) {
  const Product *P = &O->P;
  O->Order = Order;
  for (size_t First = 0; First < P->N; First += 32)
    for (size_t I = 0; I < P->K; ++I)
      for (size_t Column = First; Column < First + 32; ++Column)
        O->Unpacked[Order == CblasRowMajor ? I * P->N + Column
                                           : Column * P->K + I] =
            *rightAt(P, I, Column);

  withRipple(O);
  checkProduct(P);
  memset(P->Out, 0, P->N * sizeof(float));
  withOpenBLAS(O);
  for (size_t I = 0; I < P->N; ++I)
    P->Out[I] = fminf(fmaxf(P->Out[I] + *biasAt(P, I), P->Min), P->Max);
  checkProduct(P);

  return compare(withRipple, withOpenBLAS, O);
}

int main(int Argc, char **Argv) {
  CHECK(Argc == 2 && openblas_get_num_threads() == 1);
  size_t Size = wholePanels(strtoul(Argv[1], NULL, 10));
  Operands O = {.P = makeProduct(1, Size, Size),
                .Unpacked = GUARDED_FRONT(float, Size *Size)};
  Comparison ByRows = compareInOrder(&O, CblasRowMajor);
  Comparison ByColumns = compareInOrder(&O, CblasColMajor);
  Comparison Times = ByRows.Speedup < ByColumns.Speedup ? ByRows : ByColumns;

  double Gigaflops = 2e-9 * Size * Size;
  printf("  %5zu: Ripple %5.1f GFLOP/s, OpenBLAS (%s) %5.1f GFLOP/s: %.2fx\n",
         Size, Gigaflops / Times.OurSeconds, openblas_get_corename(),
         Gigaflops / Times.PeerSeconds, Times.Speedup);
}
