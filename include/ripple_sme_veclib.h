/// \file
/// Arm's Scalable Matrix Extension, as one accumulator `acc[row][column]` of
/// 32x32 elements of 32 bits. Call from a function that is
/// `__arm_new("za") __arm_locally_streaming`, and compile with
///
///     -march=armv9.2-a+sve2+sme
///
/// The same source runs on every other target, in ordinary vector registers.

#ifndef LANEWISE_RIPPLE_SME_VECLIB_H
#define LANEWISE_RIPPLE_SME_VECLIB_H

#include <ripple.h>
#include <stdbool.h>

// Without SME there is one mode, and a thread's functions share an accumulator
// unless they ask for a new one.
#ifndef __ARM_FEATURE_SME
#define __arm_new(...) __attribute__((__annotate__("lanewise-new-za")))
#define __arm_in(...)
#define __arm_out(...)
#define __arm_inout(...)
#define __arm_preserves(...)
#define __arm_agnostic(...)
#define __arm_streaming
#define __arm_locally_streaming
#ifndef __aarch64__
#define __arm_streaming_compatible
#endif
#endif

// A call that no vector candidate fits would otherwise fail in the linker.
#define __LANEWISE_TAKES(text) __attribute__((__error__(text)))
#define __LANEWISE_PRODUCT __LANEWISE_TAKES("an operand must be a block value")

#ifdef __cplusplus
extern "C" {
#endif

/// Whether this machine has SME, with streaming vectors of 512 bits. Always
/// true on a target without SME.
static inline bool
verify_ripple_sme_api_fixed_vscale(void) __arm_streaming_compatible;

/// Clears the accumulator, given a 32x32 block. The result means nothing.
int32_t zeroAccumulator_i32(ripple_block_t) __arm_streaming __arm_out("za");
/// \copydoc zeroAccumulator_i32
float zeroAccumulator_f32(ripple_block_t) __arm_streaming __arm_out("za");

/// `acc[r][c] += x[c]` for every row r, where x has 32 lanes.
__LANEWISE_TAKES("the operand must have shape 32")
void addHorizToAccumulator_i32(int32_t __x) __arm_streaming __arm_inout("za");

/// `acc[r][c] += left[r] * right[c]`. Both operands have 32 lanes along the
/// same dimension; a scalar stands for 32 copies.
__LANEWISE_PRODUCT
void outerProductAccumulate_f32(
    float __left, float __right) __arm_streaming __arm_inout("za");

#if __has_Float16__ && __has_bf16__
/// `acc[r][c] += left[2*r + j] * right[2*c + j]` for each j below 2, in floats.
/// Both operands have 64 lanes along the same dimension.
__LANEWISE_PRODUCT
void outerProductAccumulate_f16(
    _Float16 __left, _Float16 __right) __arm_streaming __arm_inout("za");
/// \copydoc outerProductAccumulate_f16
__LANEWISE_PRODUCT
void outerProductAccumulate_bf16(
    __bf16 __left, __bf16 __right) __arm_streaming __arm_inout("za");
#endif

/// `acc[r][c] += left[4*r + j] * right[4*c + j]` for each j below 4. Both
/// operands have 128 lanes along the same dimension.
__LANEWISE_PRODUCT
void outerProductAccumulate_i8(
    int8_t __left, int8_t __right) __arm_streaming __arm_inout("za");

/// 32 lanes, of which lane c is `acc[row][c]`. The row is from 0 to 31.
int32_t getAccumHorizSlice_i32(ripple_block_t,
                               uint32_t __row) __arm_streaming __arm_in("za");
/// \copydoc getAccumHorizSlice_i32
float getAccumHorizSlice_f32(ripple_block_t,
                             uint32_t __row) __arm_streaming __arm_in("za");

/// 32 lanes, of which lane r is `acc[r][column]`. The column is from 0 to 31.
int32_t getAccumVertSlice_i32(ripple_block_t,
                              uint32_t __column) __arm_streaming __arm_in("za");
/// \copydoc getAccumVertSlice_i32
float getAccumVertSlice_f32(ripple_block_t,
                            uint32_t __column) __arm_streaming __arm_in("za");

#ifdef __cplusplus
} // extern "C"
#endif

#undef __LANEWISE_PRODUCT
#undef __LANEWISE_TAKES

// Editors have no plugin to teach them the attribute of a candidate.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunknown-attributes"
#ifdef __ARM_FEATURE_SME
#include "ripple/internal/sme_za.h"
#else
#include "ripple/internal/sme_portable.h"
#endif
#pragma clang diagnostic pop

#endif
