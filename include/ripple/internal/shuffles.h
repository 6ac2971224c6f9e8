/// \file
/// The functions that move values between lanes. Part of <ripple.h>.
///
/// Lanes are numbered in flat order, and n is their number.

#ifndef LANEWISE_RIPPLE_INTERNAL_SHUFFLES_H
#define LANEWISE_RIPPLE_INTERNAL_SHUFFLES_H

#include "declare.h"

/// Stands for an index function, which maps two integers to an integer.
typedef void (*__ripple_index_function)(void);

#define __RIPPLE_SHUFFLE(T, suffix, single, pair)                              \
  __RIPPLE_OVERLOAD T single(T x, __ripple_index_function)                     \
      __RIPPLE_CONSTRUCT("shuffle." suffix);                                   \
  __RIPPLE_OVERLOAD T pair(T a, T b, __ripple_index_function)                  \
      __RIPPLE_CONSTRUCT("shuffle_pair." suffix);
#define __RIPPLE_MOVE(T, suffix, function, symbol)                             \
  __RIPPLE_OVERLOAD T function(T x, int64_t)                                   \
      __RIPPLE_CONSTRUCT(symbol "." suffix);
#define __RIPPLE_PACK(T, suffix, function, symbol)                             \
  __RIPPLE_OVERLOAD T function(__RIPPLE_BOOL condition, T x)                   \
      __RIPPLE_CONSTRUCT(symbol "." suffix);

/// `ripple_shuffle(x, fn)` gives lane k the value of lane `fn(k, n)`.
/// `ripple_shuffle_pair(a, b, fn)` counts on from `a` into `b`. The function is
/// run at compile time. The forms that end in `_p` are for pointers.
__RIPPLE_NUMBERS(__RIPPLE_SHUFFLE, __ripple_shuffle, __ripple_shuffle_pair)
void *__ripple_shuffle_p(__ripple_pointer p, __ripple_index_function)
    __RIPPLE_CONSTRUCT("shuffle.ptr");
void *__ripple_shuffle_pair_p(__ripple_pointer a, __ripple_pointer b,
                              __ripple_index_function)
    __RIPPLE_CONSTRUCT("shuffle_pair.ptr");

// These four extend upstream Ripple.

/// `ripple_permute(x, index)` gives each lane the value of lane `index` mod n.
__RIPPLE_NUMBERS(__RIPPLE_MOVE, ripple_permute, "permute")
/// `ripple_rotate(x, amount)` gives lane k that of lane (k + amount) mod n.
__RIPPLE_NUMBERS(__RIPPLE_MOVE, ripple_rotate, "rotate")
/// `ripple_compress(condition, x)` moves the values of the active lanes where
/// the condition holds to the front, in order. The other lanes get 0.
__RIPPLE_NUMBERS(__RIPPLE_PACK, ripple_compress, "compress")
/// `ripple_expand(condition, x)` deals the values at the front, in order, to
/// the active lanes where the condition holds. The other lanes get 0.
__RIPPLE_NUMBERS(__RIPPLE_PACK, ripple_expand, "expand")

#ifdef __cplusplus

/// Calls a lambda given only its type. Unlike the lambda's own conversion to a
/// pointer, the address of this function is a constant in every standard.
template <class Lambda>
__attribute__((__nodebug__)) size_t __ripple_call_lambda(size_t k, size_t n) {
  static_assert(__is_empty(Lambda),
                "an index function is a function or a lambda with no captures");
  alignas(Lambda) char no_state = 0;
  return static_cast<size_t>(reinterpret_cast<Lambda &>(no_state)(k, n));
}

template <class Lambda>
__RIPPLE_WRAPPER __ripple_index_function __ripple_address(const Lambda &)
    __RIPPLE_ANY_MODE {
  return reinterpret_cast<__ripple_index_function>(
      &__ripple_call_lambda<Lambda>);
}

template <class Function>
__RIPPLE_WRAPPER __ripple_index_function __ripple_address(Function *fn)
    __RIPPLE_ANY_MODE {
  return reinterpret_cast<__ripple_index_function>(fn);
}

// The default for Fn picks among overloads and deduces template arguments.

/// Gives lane k the value of lane `fn(k, n)`. `fn` is run at compile time.
template <class T, class Fn = size_t (*)(size_t, size_t)>
__RIPPLE_WRAPPER auto ripple_shuffle(T x, Fn fn) __RIPPLE_ANY_MODE
    -> decltype(__ripple_shuffle(x, nullptr)) {
  return __ripple_shuffle(x, __ripple_address(fn));
}

/// Like ripple_shuffle, with the lanes of `b` numbered on from those of `a`.
template <class T, class Fn = size_t (*)(size_t, size_t)>
__RIPPLE_WRAPPER auto ripple_shuffle_pair(T a, T b, Fn fn) __RIPPLE_ANY_MODE
    -> decltype(__ripple_shuffle_pair(a, b, nullptr)) {
  return __ripple_shuffle_pair(a, b, __ripple_address(fn));
}

/// ripple_shuffle for pointers.
template <class T, class Fn = size_t (*)(size_t, size_t)>
__RIPPLE_WRAPPER T *ripple_shuffle_p(T *p, Fn fn) __RIPPLE_ANY_MODE {
  return reinterpret_cast<T *>(
      __ripple_shuffle_p(__ripple_pointer(p), __ripple_address(fn)));
}

/// ripple_shuffle_pair for pointers.
template <class T, class Fn = size_t (*)(size_t, size_t)>
__RIPPLE_WRAPPER T *ripple_shuffle_pair_p(T *a, T *b, Fn fn) __RIPPLE_ANY_MODE {
  return reinterpret_cast<T *>(__ripple_shuffle_pair_p(
      __ripple_pointer(a), __ripple_pointer(b), __ripple_address(fn)));
}

#else

#define ripple_shuffle(x, fn) __ripple_shuffle(x, (__ripple_index_function)(fn))
#define ripple_shuffle_pair(a, b, fn)                                          \
  __ripple_shuffle_pair(a, b, (__ripple_index_function)(fn))
/// ripple_shuffle for pointers.
#define ripple_shuffle_p(p, fn)                                                \
  (__extension__(__RIPPLE_TYPE(p)) __ripple_shuffle_p(                         \
      (__ripple_pointer)(p), (__ripple_index_function)(fn)))
/// ripple_shuffle_pair for pointers.
#define ripple_shuffle_pair_p(a, b, fn)                                        \
  (__extension__(__typeof__(1 ? (a) : (b)))                                    \
       __ripple_shuffle_pair_p((__ripple_pointer)(a), (__ripple_pointer)(b),   \
                               (__ripple_index_function)(fn)))

#endif

#endif
