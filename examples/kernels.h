/// \file
/// Matrix kernels on the packed layouts of Arm's KleidiAI.
///
/// The right matrix, K x N, is packed in panels of 32 columns. A panel holds 32
/// biases, and then its 32 values for each k in turn. The left matrix, M x K,
/// is packed likewise in panels of 32 rows, with no biases. Padding is zero.
///
/// An 8-bit panel takes k in groups of four, and holds the four bytes of each
/// row or column together. A right one starts with 32 biases of 32 bits, and
/// ends with 32 float scales.
///
/// Unpacked matrices are row-major, with rows that are Stride elements apart.

#ifndef LANEWISE_EXAMPLES_KERNELS_H
#define LANEWISE_EXAMPLES_KERNELS_H

#include <stddef.h>
#include <stdint.h>

/// The rows or columns of a packed matrix, padding included.
static inline size_t wholePanels(size_t Size) { return (Size + 31) / 32 * 32; }

/// Out = clamp(bias + X * Right), where X is K plain floats.
void gemv(size_t N, size_t K, const float *X, const float *Right, float *Out,
          float Min, float Max);

/// Out = clamp(bias + Left * Right).
void gemm(size_t M, size_t N, size_t K, const float *Left, const float *Right,
          float *Out, size_t Stride, float Min, float Max);

/// Out = clamp(round((bias + Left * Right) * scale) + ZeroPoint). Ties go to
/// even.
void gemmInt8(size_t M, size_t N, size_t K, const int8_t *Left,
              const int8_t *Right, int8_t *Out, size_t Stride, int32_t Min,
              int32_t Max, int32_t ZeroPoint);

/// Writes wholePanels(M) * K floats.
void packLeft(size_t M, size_t K, const float *Left, size_t Stride,
              float *Packed);

/// Writes wholePanels(N) * (K + 1) floats.
void packRight(size_t N, size_t K, const float *Right, size_t Stride,
               const float *Biases, float *Packed);

/// Writes wholePanels(M) * 4 * ceil(K / 4) bytes.
void packLeftInt8(size_t M, size_t K, const int8_t *Left, size_t Stride,
                  int8_t *Packed);

/// Writes wholePanels(N) * 4 * (ceil(K / 4) + 2) bytes, at a multiple of 4. The
/// packed biases make up for LeftZeroPoint, and the scales include Multiplier.
void packRightInt8(size_t N, size_t K, const int8_t *Right, size_t Stride,
                   const int32_t *Biases, const float *Scales,
                   int32_t LeftZeroPoint, float Multiplier, int8_t *Packed);

#endif
