/// \file
/// Each GEMM of the tutorial against OpenBLAS, on squares of the given size.

#include "check.h"
#include "timing.h"

#include "listings.c.inc"

#include <cblas.h>
#include <string.h>
#undef I // From <complex.h>.

typedef void Gemm(size_t, size_t, size_t, const float *, const float *,
                  float *);

/// The first version as Clang alone compiles it.
Gemm gemm_clang;

static size_t Size;
static float *A, *B, *C;
static Gemm *Step;

static void withStep(void *Out) { Step(Size, Size, Size, A, B, Out); }

static void withOpenBLAS(void *Out) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, Size, Size, Size, 1, A,
              Size, B, Size, 1, Out, Size);
}

static void measure(const char *Name, Gemm *Version, const float *Want) {
  Step = Version;
  memset(C, 0, Size * Size * sizeof *C);
  withStep(C);
  CHECK_ARRAY_EQ(C, Want, Size * Size);
  Comparison Times = compare(withStep, withOpenBLAS, C);
  printf("  %-24s%6.1f GFLOP/s, %.2f of OpenBLAS\n", Name,
         2e-9 * Size * Size * Size / Times.OurSeconds, Times.Speedup);
}

int main(int Argc, char **Argv) {
  CHECK(Argc == 2 && openblas_get_num_threads() == 1);
  Size = strtoul(Argv[1], NULL, 10);
  size_t Count = Size * Size;
  A = GUARDED_FRONT(float, Count);
  B = GUARDED_FRONT(float, Count);
  C = GUARDED_FRONT(float, Count);
  for (size_t I = 0; I < Count; ++I) {
    A[I] = randomInt(-9, 9);
    B[I] = randomInt(-9, 9);
  }
  float *Want = GUARDED_FRONT(float, Count);
  withOpenBLAS(Want);

  printf("%zu x %zu, OpenBLAS for %s\n", Size, Size, openblas_get_corename());
  // At a larger size, each call takes seconds.
  if (Size <= 256)
    measure("Plain C, under Clang", gemm_clang, Want);
  measure("1. Plain C", gemm_plain, Want);
  measure("2. Rows", gemm_rows, Want);
  measure("3. Tiles", gemm_tiles, Want);
  measure("4. Panels", gemm_panels, Want);
}
