// The pragma finds its loop wherever it is written, and however the file comes.
// RUN: %run-everywhere %s --targets=avx2,neon -Wall -Wextra -Werror
// RUN: %cxx -E %s -o %t.ii && %cxx %t.ii -o %t && %t
// RUN: sed 's/$/\r/' %s > %t.crlf.cpp && %cxx %t.crlf.cpp -o %t && %t
// RUN: %cxx -fprofile-instr-generate -fcoverage-mapping -c %s -o %t.o
// RUN: llvm-cov report --empty-profile %t.o
// RUN: %cxx -x c++-header -Dmain=inHeader %s -o %t.pch
// RUN: printf '#undef main\nint main() { return inHeader(); }' > %t.main.cpp
// RUN: %cxx -include-pch %t.pch %t.main.cpp -o %t && %t

#include "check.h"
#include <ripple.h>

constexpr int Count = 19;
static int Out[Count];

/// The body of each loop. It gives away which iterations ran together.
#define RECORD(I) (Out[I] = ripple_reducemin(Dims, I))

static void expectGroupsOf(int Size, int End = Count) {
  for (int I = 0; I < Count; ++I) {
    CHECK_EQ(Out[I], I < End ? I - I % Size : 0);
    Out[I] = 0;
  }
}

static void clauses() {
  ripple_block_t B = ripple_set_block_shape(0, 4, 2);
  constexpr int Dims = 3;
#pragma ripple parallel Dims(1) Block(B)
  for (int I = 0; I < Count; ++I)
    RECORD(I);
  expectGroupsOf(2);

#pragma ripple parallel NoRemainder Block(B) IgnoreNullStmts Dims(0, 1)
  ;
  for (int I = 0; I < 16; ++I)
    RECORD(I);
  expectGroupsOf(8, 16);

#pragma ripple parallel Block(B) Dims(0) BlockIndependent
  for (int I = 0; I < Count; ++I)
    RECORD(I);
  CHECK(Out[16] == 16 && Out[17] == 17 && Out[18] == 18);
  Out[17] = Out[18] = 16;
  expectGroupsOf(4);

  // The first annotation of a stack varies fastest.
  ripple_parallel(B, 1);
  ripple_parallel(B, 0);
  for (int I = 0; I < Count; ++I)
    Out[I] = ripple_id(B, 1) + 2 * ripple_id(B, 0) +
             8 * ripple_parallel_idx(B, 1, 0);
  expectGroupsOf(1);
}

#define FOR_LANES(I, N)                                                        \
  ripple_parallel(B, 0);                                                       \
  for (int I = 0; I < (N); ++I)
#define TWICE(...) __VA_ARGS__ __VA_ARGS__

static void placement(bool Taken) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  constexpr int Dims = 1;
  // clang-format off
  if (Taken)
    ripple_parallel(B, 0);
    for (int I = 0; I < Count; ++I)
      RECORD(I);
  else
    Out[0] = 0;
  expectGroupsOf(4, Taken ? Count : 0);

  for (int Round = 0; Round < 2; ++Round)
    ripple_parallel(B, 0)
    for (int I = 0; I < Count; ++I)
      RECORD(I);
  expectGroupsOf(4);

  TWICE(FOR_LANES(J, Count) RECORD(J); expectGroupsOf(4);)
  // clang-format on

#pragma unroll 2
  ripple_parallel(B, 0);
#pragma clang loop interleave(disable)
#if 1
  for (int I = [] { return 0; }(); // A semicolon; in a comment.
#endif
       (I < Count); I += sizeof(";") - 1)
    RECORD(I);
  expectGroupsOf(4);
}

/// Each lane needs a `Scratch` of its own, though no index into it varies.
#define FILL_THROUGH_SCRATCH(T, B, Dim)                                        \
  ripple_parallel(B, Dim);                                                     \
  for (T I = 0; I < Count; ++I) {                                              \
    T Scratch[2] = {};                                                         \
    Scratch[I % 2] += I;                                                       \
    Out[I] = Scratch[0] + Scratch[1];                                          \
  }

namespace nested {
template <class T, int Dim> static auto inTemplate() {
  ripple_block_t B = ripple_set_block_shape(0, 4, 8);
  FILL_THROUGH_SCRATCH(T, B, Dim)
}

template <class T> struct Holder {
  void inMember() { FILL_THROUGH_SCRATCH(T, ripple_set_block_shape(0, 8), 0) }
  void (*InInitializer)() = [] {
    FILL_THROUGH_SCRATCH(T, ripple_set_block_shape(0, 8), 0)
  };
};
} // namespace nested

int main() {
  clauses();
  placement(true);
  placement(false);

  nested::inTemplate<short, 0>();
  expectGroupsOf(1);
  nested::inTemplate<long, 1>();
  expectGroupsOf(1);
  nested::Holder<int>().inMember();
  expectGroupsOf(1);
  nested::Holder<int>().InInitializer();
  expectGroupsOf(1);
  [](auto Zero) {
    FILL_THROUGH_SCRATCH(decltype(Zero), ripple_set_block_shape(0, 4), 0)
  }(0);
  expectGroupsOf(1);
  return 0;
}
