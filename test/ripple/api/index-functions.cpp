// An index function gives at compile time what it gives when it is run.
// RUN: %run-everywhere %s --targets=avx2,neon -std=c++20
// RUN: %cxx -std=c++20 -O1 -g -c %s -o %t.o -fsanitize=undefined,address
// RUN: %cxx -std=c++20 -c %s -o %t.o -fsanitize=undefined -fsanitize-trap=all \
// RUN:   -fprofile-instr-generate -fcoverage-mapping

#include "check.h"
#include <ripple.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>
#include <utility>

static size_t ixReverseBits(size_t K, size_t N) {
  size_t Reversed = 0;
  for (size_t Bit = 1; Bit < N; Bit <<= 1, K >>= 1)
    Reversed = Reversed << 1 | (K & 1);
  return Reversed;
}

static size_t ixRecursive(size_t K, size_t N) {
  return K < 2 ? K : (ixRecursive(K - 1, N) + ixRecursive(K - 2, N)) % N;
}

static const signed char Offsets[2][3] = {{3, -1, 4}, {-1, 5, -2}};
static size_t ixTable(size_t K, size_t N) {
  return (K + N + Offsets[K % 2][K % 3]) % N;
}

static size_t ixString(size_t K, size_t N) {
  static const char *const Words[] = {"lane", "wise"};
  return Words[K / 4 % 2][K % 4] % N;
}

static size_t ixSwitch(size_t K, size_t N) {
  switch (K % 4) {
  case 0:
    K += 2;
    [[fallthrough]];
  case 1:
    return (K + 1) % N;
  default:
    return K > 8 && K % 2 ? 0 : K;
  }
}

struct Padded {
  char Low;
  int High;
};
struct Large {
  long Values[5];
};
static Padded splitUp(size_t K) { return {char(K % 4), int(K / 4)}; }
static long consume(Large Copy) { return Copy.Values[4]++; }
static size_t ixStructs(size_t K, size_t N) {
  Padded Parts = splitUp(K);
  Large Both = {{0, 0, 0, 0, Parts.Low * 4 + Parts.High}};
  consume(Both);
  return consume(Both) % N;
}

static size_t ixBitFields(size_t K, size_t) {
  struct {
    unsigned Low : 2, High : 2;
  } Fields;
  Fields.Low = K >> 2;
  Fields.High = K;
  return Fields.High << 2 | Fields.Low;
}

static size_t ixMemory(size_t K, size_t N) {
  unsigned char Bytes[16], Copy[16];
  memset(Bytes, 3, sizeof Bytes);
  Bytes[5] = 9;
  memcpy(Copy, Bytes, sizeof Copy);
  memmove(Copy + 1, Copy, 15);
  return Copy[K] % N;
}

static size_t ixLibrary(size_t K, size_t N) {
  std::array<size_t, 16> Order;
  std::iota(Order.begin(), Order.end(), 0);
  std::sort(Order.begin(), Order.end(), [](size_t A, size_t B) {
    return std::pair(std::popcount(A), B) < std::pair(std::popcount(B), A);
  });
  return std::min(std::span(Order).subspan(K).front(), N - 1);
}

static size_t ixFloating(size_t K, size_t N) {
  return size_t(std::sqrt(double(K)) * 3.5 + std::floor(0.3F * K)) % N;
}

struct Base {
  virtual size_t of(size_t K) const = 0;
};
struct Mirror : Base {
  size_t of(size_t K) const override { return 15 - K; }
};
static size_t ixIndirect(size_t K, size_t N) {
  Mirror Derived;
  const Base &Rule = Derived;
  size_t (*Next)(size_t, size_t) = K % 2 ? ixTable : ixSwitch;
  return Next(Rule.of(K), N);
}

static short ixNarrow(int K, unsigned char N) { return (K * 5) % N; }

template <int Scale, int Shift> size_t ixAffine(size_t K, size_t N) {
  return (K * Scale + Shift) % N;
}

#define CHECK_INDICES(...)                                                     \
  do {                                                                         \
    auto Fn = __VA_ARGS__;                                                     \
    size_t Got[16], V = ripple_id(ripple_set_block_shape(0, 16), 0);           \
    Got[V] = ripple_shuffle(V, __VA_ARGS__);                                   \
    for (size_t K = 0; K < 16; ++K)                                            \
      CHECK_EQ(Got[K], Fn(K, 16));                                             \
  } while (0)

int main() {
  CHECK_INDICES(ixReverseBits);
  CHECK_INDICES(ixRecursive);
  CHECK_INDICES(ixTable);
  CHECK_INDICES(ixString);
  CHECK_INDICES(ixSwitch);
  CHECK_INDICES(ixStructs);
  CHECK_INDICES(ixBitFields);
  CHECK_INDICES(ixMemory);
  CHECK_INDICES(ixLibrary);
  CHECK_INDICES(ixFloating);
  CHECK_INDICES(ixIndirect);
  CHECK_INDICES(ixNarrow);
  CHECK_INDICES(&ixAffine<3, 7>);
  CHECK_INDICES([](size_t K, size_t N) { return N - 1 - K; });
  CHECK_INDICES([](auto K, auto) { return int(K ^ 5); });
  CHECK_INDICES(+[](size_t K, size_t) { return K / 2; });
}
