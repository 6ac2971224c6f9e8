/// \file
/// The general matrix product of BLAS, for row-major floats.

#ifndef LANEWISE_EXAMPLES_SGEMM_H
#define LANEWISE_EXAMPLES_SGEMM_H

#include <stddef.h>

/// C = Alpha * A * B + Beta * C, where A is M x K, B is K x N and C is M x N.
/// A stride is the number of floats from one row to the next.
///
/// If Beta is 0 then C is not read, and if Alpha is 0 then A and B are not.
/// Threads may call it at once.
void sgemm(size_t M, size_t N, size_t K, float Alpha, const float *A,
           size_t StrideA, const float *B, size_t StrideB, float Beta, float *C,
           size_t StrideC);

#endif
