/// \file
/// For a test that prints a digest of what each kernel did. Every build of it
/// must print the lines that Clang's prints at -O0.

#ifndef LANEWISE_TEST_RECORD_H
#define LANEWISE_TEST_RECORD_H

#include "check.h"

/// Comes first in the definition of main(), which is not under test.
#define SCALAR __attribute__((optnone))

/// Sizes on either side of the multiples of each vector length.
static const int Sizes[] = {0,  1,  2,   3,   4,   5,   7,   8,
                            9,  15, 16,  17,  31,  32,  33,  63,
                            64, 65, 100, 127, 128, 129, 256, 301};

#define FOR_EACH_SIZE(N)                                                       \
  for (int Which_ = 0, N;                                                      \
       Which_ < sizeof Sizes / sizeof *Sizes && (N = Sizes[Which_], 1);        \
       ++Which_)

/// Count elements before a guard page, each being Value, which may use `I`.
#define ARRAY(Type, Count, Value)                                              \
  ({                                                                           \
    int Count_ = (Count);                                                      \
    Type *Array_ = GUARDED(Type, Count_);                                      \
    for (int I = 0; I < Count_; ++I)                                           \
      Array_[I] = (Value);                                                     \
    watch(Array_, sizeof(Type) * Count_);                                      \
    Array_;                                                                    \
  })

#define INTS(Count, Low, High) ARRAY(int, Count, randomInt(Low, High))
#define FLOATS(Count, Low, High) ARRAY(float, Count, randomInt(Low, High) / 7.f)

/// Prints a digest of the arrays made since the last time, after a call.
#define RECORD(N, Call) ((Call), record(#Call, N))

/// Likewise, and of what the call returns.
#define RECORD_VALUE(N, Call)                                                  \
  ({                                                                           \
    __auto_type Value_ = (Call);                                               \
    watch(&Value_, sizeof Value_);                                             \
    record(#Call, N);                                                          \
  })

static struct {
  const void *Data;
  size_t Bytes;
} Watched[16];
static int NumWatched;

static inline void watch(const void *Data, size_t Bytes) {
  CHECK(NumWatched < 16);
  Watched[NumWatched].Data = Data;
  Watched[NumWatched++].Bytes = Bytes;
}

SCALAR static void record(const char *Call, int N) {
  uint64_t Hash = 0;
  for (; NumWatched; --NumWatched)
    Hash = hashBytes(Hash, Watched[NumWatched - 1].Data,
                     Watched[NumWatched - 1].Bytes);
  printf("%s, N = %d: %llx\n", Call, N, (unsigned long long)Hash);
}

#endif
