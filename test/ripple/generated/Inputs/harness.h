/// \file
/// Runs generated kernels and their references on the same memory, and compares
/// all that they leave behind.

#ifndef LANEWISE_TEST_HARNESS_H
#define LANEWISE_TEST_HARNESS_H

#include "check.h"
#include <inttypes.h>
#include <ripple.h>
#include <string.h>
#ifndef __wasm__
#include <sys/wait.h>
#endif

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
#if HAS_HALVES
typedef _Float16 f16;
#else
// No kernel with halves is run here.
typedef float f16;
#endif
typedef float f32;
typedef double f64;

/// Whatever the optimizer does to a kernel, it does not do to its reference.
#define REFERENCE __attribute__((noinline, optnone))

#ifdef __ARM_FEATURE_SME
#define OWNS_ZA __arm_new("za")
#else
#define OWNS_ZA
#endif

enum { MaxArrays = 64, MaxBytes = 1 << 20, SecondsPerKernel = 60 };

enum Contents { Integers, Floats, Permutation };

struct Array {
  enum Contents Holds;
  int ElementSize;
  long Count;
  /// Null for random contents.
  const void *Initial;
};

struct Run {
  const i64 *Parameters;
  const struct Array *Arrays;
};

typedef u64 Function(void **Arrays, const i64 *Parameters);

struct Case {
  const char *Name;
  Function *Kernel, *Reference;
  int ArrayCount, RunCount;
  const struct Run *Runs;
};

/// Tells which calls were made, but not in which order.
static u64 Notes;

// Weak, so that they stay calls.
__attribute__((weak)) void note(u64 X) { Notes += (X ^ X >> 7) * 31 + 1; }
__attribute__((weak)) u32 scramble(u32 X) { return X * 2654435761U >> 9; }
__attribute__((weak)) f64 halve(f64 X) { return X / 2; }
__attribute__((weak)) void divide(u32 X, u32 *Rest) { *Rest = X % 7; }

/// Sets all the elements to one extreme value, or for 0 leaves them.
__attribute__((weak)) void saturate(void *Array, long Count, int Size,
                                    int Which) {
  u64 Top = (u64)1 << (8 * Size - 1);
  u64 Extremes[] = {Top, Top - 1, UINT64_MAX};
  for (long I = 0; Which && I < Count; ++I)
    memcpy((char *)Array + (I * Size), &Extremes[Which - 1], Size);
}

/// Mostly small, so that comparisons go both ways, and at times extreme.
static u64 randomInteger(int Bits) {
  switch (randomInt(0, 7)) {
  case 0:
    return (u64)randomBits() << 32 | randomBits();
  case 1:
    return ((u64)1 << (Bits - 1)) - randomInt(0, 1);
  case 2:
    return randomInt(-8, 0);
  default:
    return randomInt(0, 12);
  }
}

static void fill(char *To, struct Array A) {
  if (A.Initial) {
    memcpy(To, A.Initial, A.Count * A.ElementSize);
    return;
  }
  for (long I = 0; I < A.Count; ++I) {
    u64 Bits = randomInteger(8 * A.ElementSize);
    if (A.Holds == Integers) {
      memcpy(To + (I * A.ElementSize), &Bits, A.ElementSize);
    } else if (A.Holds == Permutation) {
      int Other = randomInt(0, I);
      ((i32 *)To)[I] = ((i32 *)To)[Other];
      ((i32 *)To)[Other] = I;
    } else if (A.ElementSize == 2) {
      ((f16 *)To)[I] = (i8)Bits / 3.0F;
    } else if (A.ElementSize == 4) {
      ((f32 *)To)[I] = (i32)Bits / 3.0F;
    } else {
      ((f64 *)To)[I] = (i64)Bits / 3.0;
    }
  }
}

static int isNaN(const char *At, struct Array A) {
  return A.Holds == Floats &&
         (A.ElementSize == 2   ? __builtin_isnan(*(const f16 *)At)
          : A.ElementSize == 4 ? __builtin_isnan(*(const f32 *)At)
                               : __builtin_isnan(*(const f64 *)At));
}

static void compare(const char *Got, const char *Want, struct Array A, int Run,
                    int Number) {
  for (long I = 0; I < A.Count; ++I) {
    long At = I * A.ElementSize;
    u64 GotBits = 0;
    u64 WantBits = 0;
    memcpy(&GotBits, Got + At, A.ElementSize);
    memcpy(&WantBits, Want + At, A.ElementSize);
    if (GotBits != WantBits && !(isNaN(Got + At, A) && isNaN(Want + At, A)))
      CHECK_FAIL("run %d: a%d[%ld] is %#" PRIx64 ", not %#" PRIx64, Run, Number,
                 I, GotBits, WantBits);
  }
}

static void check(struct Case C) {
  char *Regions[MaxArrays];
  CHECK(C.ArrayCount <= MaxArrays);
  for (int I = 0; I < C.ArrayCount; ++I)
    Regions[I] = GUARDED(char, MaxBytes);
  for (int Run = 0; Run < C.RunCount; ++Run) {
    const struct Array *Arrays = C.Runs[Run].Arrays;
    void *Got[MaxArrays];
    void *Want[MaxArrays];
    for (int I = 0; I < C.ArrayCount; ++I) {
      long Bytes = Arrays[I].Count * Arrays[I].ElementSize;
      CHECK(Bytes <= MaxBytes);
      Got[I] = Regions[I] + (Run % 3 == 2 ? 0 : MaxBytes - Bytes);
      fill(Got[I], Arrays[I]);
      Want[I] = memcpy(malloc(Bytes + 1), Got[I], Bytes);
    }
    Notes = 0;
    u64 WantResult = C.Reference(Want, C.Runs[Run].Parameters);
    u64 WantNotes = Notes;
    Notes = 0;
    u64 Result = C.Kernel(Got, C.Runs[Run].Parameters);
    for (int I = 0; I < C.ArrayCount; ++I)
      compare(Got[I], Want[I], Arrays[I], Run, I);
    CHECK_EQ(Result, WantResult);
    CHECK_EQ(Notes, WantNotes);
  }
}

/// Each case has its own process, so a crash is blamed on the right one, and
/// its data are the same in whichever program it is.
static int checkAll(const struct Case *Cases, int Count) {
  int Failed = 0;
  for (int I = 0; I < Count; ++I) {
#ifdef __wasm__
    seedRandom(1);
    check(Cases[I]);
#else
    if (fork() == 0) {
      alarm(SecondsPerKernel);
      check(Cases[I]);
      _exit(0);
    }
    int Status = 0;
    CHECK(wait(&Status) > 0);
    if (Status != 0)
      fprintf(stderr, "%s failed with status %#x\n", Cases[I].Name, Status);
    Failed |= Status != 0;
#endif
  }
  return Failed;
}

#endif
