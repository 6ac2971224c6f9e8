/// \file
/// Other ways to write the kernels of examples/kernels.h.

#ifndef LANEWISE_TEST_STYLES_H
#define LANEWISE_TEST_STYLES_H

#ifdef __cplusplus
extern "C" {
#endif

#include "kernels.h"

__typeof__(gemm) gemmWalking, gemmAnnotated, gemmGuarded, gemmUnsigned;
__typeof__(gemmInt8) gemmInt8Stepping;
__typeof__(gemv) gemvAnnotated;

#ifdef __cplusplus
}
#endif

#endif
