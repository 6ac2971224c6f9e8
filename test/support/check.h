/// \file
/// What a self-checking program needs, in C or C++: checks, memory next to
/// guard pages, seeded random numbers, and a way to mark a kernel.

#ifndef LANEWISE_TEST_CHECK_H
#define LANEWISE_TEST_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef __wasm__
#include <sys/mman.h>
#include <unistd.h>
#endif

/// Comes first in the definition of a function under test, which then stays a
/// function, and runs in streaming mode on the `sme` target.
#ifdef __ARM_FEATURE_SME
#define KERNEL __arm_locally_streaming __attribute__((noinline))
#else
#define KERNEL __attribute__((noinline))
#endif

/// Whether `_Float16` can be used.
#if defined(__x86_64__) || defined(__aarch64__) || defined(__riscv_zfh)
#define HAS_HALVES 1
#else
#define HAS_HALVES 0
#endif

/// Ends the program with a message in the style of printf.
#define CHECK_FAIL(...)                                                        \
  (fprintf(stderr, "%s:%d: ", __FILE__, __LINE__),                             \
   fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))

#define CHECK(Cond) ((Cond) ? (void)0 : CHECK_FAIL("failed: %s", #Cond))

/// For numbers of any type. A NaN equals a NaN.
#define CHECK_EQ(Got, Want) CHECK_NEAR(Got, Want, 0)

/// Allows a difference of Tolerance times the larger of 1 and |Want|.
#define CHECK_NEAR(Got, Want, Tolerance)                                       \
  checkNear(Got, Want, Tolerance, #Got, -1, __FILE__, __LINE__)

#define CHECK_ARRAY_EQ(Got, Want, Count) CHECK_ARRAY_NEAR(Got, Want, Count, 0)

#define CHECK_ARRAY_NEAR(Got, Want, Count, Tolerance)                          \
  do {                                                                         \
    for (long At_ = 0, End_ = (long)(Count); At_ < End_; ++At_)                \
      checkNear((Got)[At_], (Want)[At_], Tolerance, #Got, At_, __FILE__,       \
                __LINE__);                                                     \
  } while (0)

/// The array begins with these numbers.
#define CHECK_INTS(Array, ...)                                                 \
  do {                                                                         \
    const int Ints_[] = {__VA_ARGS__};                                         \
    CHECK_ARRAY_EQ(Array, Ints_, sizeof Ints_ / sizeof *Ints_);                \
  } while (0)

/// Count zeroed elements that end where an inaccessible page begins. They last
/// as long as the program.
#define GUARDED(Type, Count) ((Type *)mapGuarded(sizeof(Type) * (Count), 0))

/// Likewise, beginning where an inaccessible page ends.
#define GUARDED_FRONT(Type, Count)                                             \
  ((Type *)mapGuarded(sizeof(Type) * (Count), 1))

// A long double holds every 64-bit integer on all our targets.
static inline void checkNear(long double Got, long double Want,
                             long double Tolerance, const char *What,
                             long Index, const char *File, int Line) {
  if (Got == Want || (__builtin_isnan(Got) && __builtin_isnan(Want)))
    return;
  long double Scale = __builtin_fabsl(Want) > 1 ? __builtin_fabsl(Want) : 1;
  if (!__builtin_isinf(Want) &&
      __builtin_fabsl(Got - Want) <= Tolerance * Scale)
    return;
  fprintf(stderr, "%s:%d: %s", File, Line, What);
  if (Index >= 0)
    fprintf(stderr, "[%ld]", Index);
#ifdef __wasm__
  fprintf(stderr, " is %.17g, not %.17g\n", (double)Got, (double)Want);
#else
  fprintf(stderr, " is %.20Lg, not %.20Lg\n", Got, Want);
#endif
  exit(1);
}

#ifdef __wasm__
/// Only the end of memory traps, so it guards the latest array. The addresses
/// have their top bit set, which shows up any that is taken to have a sign.
static inline void *mapGuarded(size_t Bytes, int AtFront) {
  const size_t Page = 65536, Half = 32768;
  size_t Pages = (Bytes + Page - 1) / Page;
  // When it starts, the allocator takes all the memory that there is.
  void *volatile First = malloc(1);
  free(First);
  if (__builtin_wasm_memory_size(0) < Half)
    __builtin_wasm_memory_grow(0, Half - __builtin_wasm_memory_size(0));
  size_t Start = __builtin_wasm_memory_grow(0, Pages);
  CHECK(Start != (size_t)-1);
  return (char *)(Start * Page) + (AtFront ? 0 : Pages * Page - Bytes);
}
#else
static inline void *mapGuarded(size_t Bytes, int AtFront) {
  size_t Page = (size_t)sysconf(_SC_PAGESIZE);
  size_t Usable = (Bytes + Page - 1) / Page * Page;
  // Wide enough that a block of lanes cannot reach across.
  size_t Guard = 16 * Page;
  char *Map = (char *)mmap(NULL, Usable + (2 * Guard), PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(Map != MAP_FAILED);
  CHECK(Usable == 0 ||
        mprotect(Map + Guard, Usable, PROT_READ | PROT_WRITE) == 0);
  return Map + Guard + (AtFront ? 0 : Usable - Bytes);
}
#endif

/// Folds memory into a hash, by which two programs can compare their results.
static inline uint64_t hashBytes(uint64_t Hash, const void *Data,
                                 size_t Bytes) {
  for (size_t I = 0; I < Bytes; ++I)
    Hash = (Hash ^ ((const unsigned char *)Data)[I]) * 0x100000001b3U + 1;
  return Hash;
}

static uint64_t RandomState = 1;

static inline void seedRandom(uint64_t Seed) { RandomState = Seed; }

/// The next number of a sequence that is the same in every run.
static inline uint32_t randomBits(void) {
  RandomState = (RandomState * 6364136223846793005U) + 1442695040888963407U;
  return (uint32_t)(RandomState >> 32);
}

/// From Low to High, both included.
static inline int randomInt(int Low, int High) {
  return (int)(Low + (randomBits() % ((int64_t)High - Low + 1)));
}

#endif
