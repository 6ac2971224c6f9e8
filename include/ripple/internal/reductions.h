/// \file
/// Reductions and scans. Part of <ripple.h>.
///
/// They combine lanes along the dimensions in `dims`, in no particular order of
/// evaluation. An inactive lane counts as the operation's neutral element.

#ifndef LANEWISE_RIPPLE_INTERNAL_REDUCTIONS_H
#define LANEWISE_RIPPLE_INTERNAL_REDUCTIONS_H

#include "declare.h"

#define __RIPPLE_COMBINE_ONE(T, suffix, function, symbol)                      \
  __RIPPLE_OVERLOAD T function(uint64_t dims, T x)                             \
      __RIPPLE_CONSTRUCT(symbol "." suffix);

// One plain error, where Clang would list every overload.
#define __RIPPLE_COMBINE_WITHOUT_DIMS(function)                                \
  __RIPPLE_OVERLOAD int function(long double x)                                \
      __attribute__((__unavailable__(                                          \
          "give the dimensions first, as in " #function "(1, x)")));

// Declares `T ripple_NAME(dims, T x)`, and in C++ `T ripple_NAME<dims>(T x)`.
#ifdef __cplusplus
#define __RIPPLE_COMBINE(types, name)                                          \
  __RIPPLE_COMBINE_WITHOUT_DIMS(ripple_##name)                                 \
  types(__RIPPLE_COMBINE_ONE, ripple_##name,                                   \
        #name) template <uint64_t Dims, class T>                               \
  __RIPPLE_WRAPPER auto ripple_##name(T x) __RIPPLE_ANY_MODE                   \
      -> decltype(ripple_##name(Dims, x)) {                                    \
    return ripple_##name(Dims, x);                                             \
  }
#else
#define __RIPPLE_COMBINE(types, name)                                          \
  __RIPPLE_COMBINE_WITHOUT_DIMS(ripple_##name)                                 \
  types(__RIPPLE_COMBINE_ONE, ripple_##name, #name)
#endif

/// `ripple_reduceadd(dims, x)` is the sum, with extent 1 along `dims`.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, reduceadd)
/// `ripple_reducemul(dims, x)` is the product.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, reducemul)
/// `ripple_reducemin(dims, x)` is the least value, ignoring quiet NaNs.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, reducemin)
/// `ripple_reducemax(dims, x)` is the greatest value, ignoring quiet NaNs.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, reducemax)
/// `ripple_reduceminimum(dims, x)` is the least value, or NaN if there is one.
__RIPPLE_COMBINE(__RIPPLE_FLOATS, reduceminimum)
/// `ripple_reducemaximum(dims, x)` is the greatest, or NaN if there is one.
__RIPPLE_COMBINE(__RIPPLE_FLOATS, reducemaximum)
/// `ripple_reduceand(dims, x)` is the bitwise AND.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, reduceand)
/// `ripple_reduceor(dims, x)` is the bitwise OR.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, reduceor)
/// `ripple_reducexor(dims, x)` is the bitwise exclusive OR.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, reducexor)

// The rest of this file extends upstream Ripple.

/// `ripple_scanadd(dims, x)` gives each lane the sum of itself and the lanes
/// before it, in flat order over `dims`.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, scanadd)
/// `ripple_scanmul(dims, x)` is the running product.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, scanmul)
/// `ripple_scanmin(dims, x)` is the running minimum, ignoring quiet NaNs.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, scanmin)
/// `ripple_scanmax(dims, x)` is the running maximum, ignoring quiet NaNs.
__RIPPLE_COMBINE(__RIPPLE_NUMBERS, scanmax)
/// `ripple_scanand(dims, x)` is the running bitwise AND.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, scanand)
/// `ripple_scanor(dims, x)` is the running bitwise OR.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, scanor)
/// `ripple_scanxor(dims, x)` is the running bitwise exclusive OR.
__RIPPLE_COMBINE(__RIPPLE_INTEGERS, scanxor)

/// `ripple_any(dims, condition)` is whether it holds in some active lane.
#define ripple_any(dims, ...) (ripple_reduceor(dims, +!!(__VA_ARGS__)) != 0)
/// `ripple_all(dims, condition)` is whether it holds in every active lane.
#define ripple_all(dims, ...) (ripple_reduceand(dims, +!!(__VA_ARGS__)) != 0)
/// `ripple_count(dims, condition)` counts the active lanes where it holds.
#define ripple_count(dims, ...) ripple_reduceadd(dims, +!!(__VA_ARGS__))

#endif
