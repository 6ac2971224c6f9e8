/// \file
/// Runs a kernel beside an unoptimized twin, on memory that may overlap.

#ifndef LANEWISE_TEST_TWINS_H
#define LANEWISE_TEST_TWINS_H

#include "check.h"
#include <string.h>

/// O, P, A and B have Length elements, and overlap unless Q is `restrict`. G
/// has M, and then a guard page. Each of the 16 numbers of N is at most Most.
#define PARAMETERS(T, Q)                                                       \
  (T * Q O, T * Q P, const T *A, const T *B, const T *G, int M, const int *N)
enum { Length = 192, Most = 9, Rounds = 60 };

/// Defines Name, with the rest as its body, and check_Name. By itself,
/// `optnone` would switch contraction back on.
#define TWINS(Name, T, Q, ...)                                                 \
  KERNEL T Name PARAMETERS(T, Q) { __VA_ARGS__ }                               \
  __attribute__((optnone, noinline)) static T twin_##Name PARAMETERS(T, Q) {   \
    _Pragma("STDC FP_CONTRACT OFF") __VA_ARGS__                                \
  }                                                                            \
  __attribute__((optnone, noinline)) static void check_##Name(void) {          \
    compare_##T(#Name, Name, twin_##Name, sizeof #Q == 1);                     \
  }

#define DEFINE_COMPARE(T)                                                      \
  typedef T(*Kernel_##T) PARAMETERS(T, );                                      \
  __attribute__((optnone, noinline, unused)) static void compare_##T(          \
      const char *Name, Kernel_##T Got, Kernel_##T Want, int MayOverlap) {     \
    static T *Memory[2], *Edge;                                                \
    if (!Edge) {                                                               \
      Memory[0] = GUARDED(T, 4 * Length + 1);                                  \
      Memory[1] = GUARDED(T, 4 * Length + 1);                                  \
      Edge = GUARDED(T, Length) + Length;                                      \
    }                                                                          \
    for (int Round = 0; Round < Rounds; ++Round) {                             \
      int At[4], N[16], M = randomInt(0, Round % 2 ? 17 : Length);             \
      for (int I = 0; I < 4; ++I)                                              \
        At[I] = MayOverlap && Round % 3 && randomInt(0, 2)                     \
                    ? randomInt(0, Round % 3 == 1 ? 4 : 40)                    \
                    : I * Length;                                              \
      for (int I = 0; I < 16; ++I)                                             \
        N[I] = randomInt(-1, Most);                                            \
      for (int I = 0; I < 4 * Length; ++I)                                     \
        Memory[0][I] = Memory[1][I] = (T)(randomInt(-4, 4) * (T)1.3);          \
      for (int I = 1; I <= M; ++I)                                             \
        Edge[-I] = (T)randomInt(-4, 4);                                        \
      for (int Twin = 0; Twin < 2; ++Twin) {                                   \
        T *Base = Memory[Twin];                                                \
        Base[4 * Length] =                                                     \
            (Twin ? Want : Got)(Base + At[0], Base + At[1], Base + At[2],      \
                                Base + At[3], Edge - M, M, N);                 \
      }                                                                        \
      if (memcmp(Memory[0], Memory[1], sizeof(T[4 * Length + 1])) == 0)        \
        continue;                                                              \
      for (int I = 0; I <= 4 * Length; ++I) {                                  \
        T *X = &Memory[0][I], *Y = &Memory[1][I];                              \
        if (memcmp(X, Y, sizeof(T)) != 0 && (*X == *X || *Y == *Y))            \
          CHECK_FAIL("%s, round %d: element %d is %g, not %g", Name, Round, I, \
                     (double)*X, (double)*Y);                                  \
      }                                                                        \
    }                                                                          \
  }

DEFINE_COMPARE(uint8_t)
DEFINE_COMPARE(short)
DEFINE_COMPARE(int)
DEFINE_COMPARE(long)
DEFINE_COMPARE(float)
DEFINE_COMPARE(double)

#endif
