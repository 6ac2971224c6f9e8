/// \file
/// What generated loop nests share with the program that runs them.
///
/// A kernel is compiled twice. The REFERENCE reports each access, so that the
/// other can be given no more memory than the source is entitled to.

#ifndef LANEWISE_TEST_NESTS_H
#define LANEWISE_TEST_NESTS_H

#include <stddef.h>
#include <stdint.h>

float sqrtf(float), fabsf(float), floorf(float), fminf(float, float);
double sqrt(double), fabs(double), floor(double), fmin(double, double);
float expf(float), logf(float);
double exp(double), log(double);
long lrintf(float), lroundf(float), lrint(double), lround(double);

#ifdef __NO_MATH_ERRNO__
// These would set it all the same, in an order that is then the compiler's.
#define expf floorf
#define logf fabsf
#define exp floor
#define log fabs
#endif

#if defined(__wasm__) || (defined(__riscv) && !defined(__riscv_zfh))
#define _Float16 float
#endif

enum { MaxArrays = 12 };

typedef struct {
  /// Of an element, in bytes. Zero ends the list.
  int Size;
  enum { Signed, Unsigned, Real } Kind;
  int IsRestrict;
  /// Differs between `int` and `long`, even where their sizes do not.
  int Rank;
} Array;

/// Really takes three integers, N, M and K, and then a pointer per array.
typedef void Code(void);

typedef struct {
  int Seed;
  Code *Reference, *Vectorized;
  Array Arrays[MaxArrays + 1];
} Kernel;

/// Generated, and ended by a kernel with no code.
extern const Kernel Kernels[];

void *touch(const void *Address, size_t Bytes, int Writes);

#ifdef REFERENCE
#define NAME(Seed) reference##Seed
#define R(Place) (*(typeof(Place) *)touch(&(Place), sizeof(Place), 0))
#define W(Place) (*(typeof(Place) *)touch(&(Place), sizeof(Place), 1))
#else
#define NAME(Seed) vectorized##Seed
#define R(Place) Place
#define W(Place) Place
#endif

#endif
