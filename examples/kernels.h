/// \file
/// Matrix kernels on the packed layouts of Arm's KleidiAI.
///
/// The right matrix, K x N, is packed in panels of 32 columns. A panel holds 32
/// biases, and then its 32 values for each k in turn. The left matrix, M x K,
/// is packed likewise in panels of 32 rows, with no biases. Padding is zero.

#ifndef LANEWISE_EXAMPLES_KERNELS_H
#define LANEWISE_EXAMPLES_KERNELS_H

#include <stddef.h>

/// Out = clamp(bias + X * Right), where X is K plain floats. Any target.
void gemv(size_t N, size_t K, const float *X, const float *Right, float *Out,
          float Min, float Max);

/// Out = clamp(bias + Left * Right), in rows that are Stride floats apart. SME.
void gemm(size_t M, size_t N, size_t K, const float *Left, const float *Right,
          float *Out, size_t Stride, float Min, float Max);

#endif
