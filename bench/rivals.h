/// \file
/// What a suite of kernels gives to rivals.c, which runs each kernel as several
/// compilers built it. utils/rivals.py puts the program together.

#ifndef LANEWISE_BENCH_RIVALS_H
#define LANEWISE_BENCH_RIVALS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A kernel, whose real type only its suite knows.
typedef void Code(void);

enum { MaxBuilds = 3 };

typedef struct {
  const char *Name;
  /// Clang's comes first. Those not in use are null.
  Code *Builds[MaxBuilds];
} Entry;

/// Generated, and ended by an entry with no name.
extern const Entry Entries[];

/// Makes memory a part of the current kernel's data. It is reset before each
/// run to what prepare() left there, and is compared afterwards.
void track(void *Memory, size_t Bytes);

/// From the suite: sets up and tracks the data of a kernel.
void prepare(const char *Name);

/// From the suite: the seconds that a build of that kernel takes to repeat.
double secondsToRepeat(Code *Build, int Repeats);

#ifdef __cplusplus
}
#endif

#endif
