/// \file
/// How the Ripple headers declare a function for each element type.
///
/// A construct is a function with no body, which the plugin knows by its symbol
/// and replaces. The rest is macros and thin wrappers around constructs.

#ifndef LANEWISE_RIPPLE_INTERNAL_DECLARE_H
#define LANEWISE_RIPPLE_INTERNAL_DECLARE_H

// A missing file ends the compilation, where #error would let a flood follow.
#ifndef __clang__
#include <Ripple needs the Lanewise plugin: compile with lanewise-cc>
#elif __SIZEOF_POINTER__ != 8 && !defined(__wasm32__)
#include <Ripple needs a 64-bit target, or WebAssembly>
#endif

#include <stddef.h>
#include <stdint.h>

/// Editors get `__RIPPLE__` from the build's flags, but never load the plugin.
#if __has_attribute(ripple_vector_candidate)
#define __RIPPLE_HAS_PLUGIN 1
#else
#define __RIPPLE_HAS_PLUGIN 0
#endif

/// An editor may be built on an older Clang, which has only to parse this.
#if __clang_major__ < 18
#define __RIPPLE_OLD_CLANG 1
#define __RIPPLE_ELEMENTS(Vector) 1
#else
#define __RIPPLE_OLD_CLANG 0
#define __RIPPLE_ELEMENTS(Vector) __builtin_vectorelements(Vector)
#endif

/// Whether `_Float16` is an element type.
#ifdef __FLT16_MANT_DIG__
#define __has_Float16__ 1
#else
#define __has_Float16__ 0
#endif

/// Whether `__bf16` is an element type.
#if (defined(__SSE2__) || defined(__aarch64__) || defined(__riscv)) &&         \
    !__RIPPLE_OLD_CLANG
#define __has_bf16__ 1
#else
#define __has_bf16__ 0
#endif
#define __has_soft_bf16__ 0

#ifdef __cplusplus
#define __RIPPLE_BOOL bool
#define __RIPPLE_OVERLOAD
#define __RIPPLE_DEFAULT(value) = value
#else
#define __RIPPLE_BOOL _Bool
#define __RIPPLE_OVERLOAD __attribute__((__overloadable__))
#define __RIPPLE_DEFAULT(value)
#endif

/// Ends the declaration of a construct. The error is raised only by a call that
/// reaches the code generator, so editors need no plugin.
#define __RIPPLE_CONSTRUCT(name)                                               \
  __asm__("lanewise." name) __attribute__((                                    \
      __nothrow__,                                                             \
      __error__("Ripple needs the Lanewise plugin: compile with lanewise-cc "  \
                "or lanewise-c++")))

/// Starts a wrapper. Having no lines of its own, it takes those of its caller
/// in diagnostics and in the debugger.
#define __RIPPLE_WRAPPER                                                       \
  __inline__ __attribute__((__always_inline__, __nodebug__, __nothrow__,       \
                            __no_instrument_function__))

/// Follows a wrapper's parameters, so that it suits Arm's streaming mode too.
#ifdef __aarch64__
#define __RIPPLE_ANY_MODE __arm_streaming_compatible
#else
#define __RIPPLE_ANY_MODE
#endif

// The lists of element types. Each applies `each(type, suffix, ...)`, where the
// suffix completes a symbol and starts with `s` for a signed integer.

#ifdef __CHAR_UNSIGNED__
#define __RIPPLE_CHAR(each, ...) each(char, "u_plain", __VA_ARGS__)
#else
#define __RIPPLE_CHAR(each, ...) each(char, "s_plain", __VA_ARGS__)
#endif

#if __has_Float16__
#define __RIPPLE_F16(each, ...) each(_Float16, "f16", __VA_ARGS__)
#else
#define __RIPPLE_F16(each, ...)
#endif

#if __has_bf16__
#define __RIPPLE_BF16(each, ...) each(__bf16, "bf16", __VA_ARGS__)
#else
#define __RIPPLE_BF16(each, ...)
#endif

// clang-format off
#define __RIPPLE_INTEGERS(each, ...)                                           \
  __RIPPLE_CHAR(each, __VA_ARGS__)                                             \
  each(signed char, "s_char", __VA_ARGS__)                                     \
  each(unsigned char, "u_char", __VA_ARGS__)                                   \
  each(short, "s_short", __VA_ARGS__)                                          \
  each(unsigned short, "u_short", __VA_ARGS__)                                 \
  each(int, "s_int", __VA_ARGS__)                                              \
  each(unsigned, "u_int", __VA_ARGS__)                                         \
  each(long, "s_long", __VA_ARGS__)                                            \
  each(unsigned long, "u_long", __VA_ARGS__)                                   \
  each(long long, "s_llong", __VA_ARGS__)                                      \
  each(unsigned long long, "u_llong", __VA_ARGS__)

#define __RIPPLE_FLOATS(each, ...)                                             \
  __RIPPLE_F16(each, __VA_ARGS__)                                              \
  __RIPPLE_BF16(each, __VA_ARGS__)                                             \
  each(float, "f32", __VA_ARGS__)                                              \
  each(double, "f64", __VA_ARGS__)
// clang-format on

#define __RIPPLE_NUMBERS(each, ...)                                            \
  __RIPPLE_INTEGERS(each, __VA_ARGS__) __RIPPLE_FLOATS(each, __VA_ARGS__)

/// Stands for every pointer type in the parameters of a construct.
typedef const volatile void *__ripple_pointer;

/// A parameter for each dimension. In C++ they have default values.
#define __RIPPLE_PER_DIMENSION(T, value)                                       \
  T __RIPPLE_DEFAULT(value), T __RIPPLE_DEFAULT(value),                        \
      T __RIPPLE_DEFAULT(value), T __RIPPLE_DEFAULT(value),                    \
      T __RIPPLE_DEFAULT(value), T __RIPPLE_DEFAULT(value),                    \
      T __RIPPLE_DEFAULT(value), T __RIPPLE_DEFAULT(value),                    \
      T __RIPPLE_DEFAULT(value), T __RIPPLE_DEFAULT(value)

/// One argument and then one per dimension, the missing ones being `v`.
#define __RIPPLE_PAD(v, ...)                                                   \
  __RIPPLE_ELEVEN(__VA_ARGS__, v, v, v, v, v, v, v, v, v, v, v)
#define __RIPPLE_ELEVEN(x, a, b, c, d, e, f, g, h, i, j, ...)                  \
  x, a, b, c, d, e, f, g, h, i, j
#define __RIPPLE_FIRST(first, ...) first
#define __RIPPLE_APPLY(macro, ...) macro(__VA_ARGS__)

#ifdef __cplusplus
extern "C++" {
template <class T> struct __ripple_identity {
  typedef T type;
};
}
#else
/// The type of the value of `x`: unqualified, and a pointer for an array.
#define __RIPPLE_TYPE(x) __typeof__((void)0, (x))
#endif

#endif
