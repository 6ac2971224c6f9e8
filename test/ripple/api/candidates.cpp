// Which candidate stands in for a call, and what it is given. The scalar
// functions have no bodies or give other results, so a missed match shows.
// RUN: %run-everywhere %s --targets=sse2,avx512,neon,sve512 -Wall -Werror \
// RUN:   -Wno-psabi

#include "check.h"
#include <ripple.h>

#include <cmath>

template <class T, int N> using Vec [[gnu::vector_size(N * sizeof(T))]] = T;
#define CANDIDATE [[clang::ripple_vector_candidate]] static

// NOLINTBEGIN(readability-identifier-naming)

// The ABI passes each of these sizes in another way.
template <class T> T twice(T);
template <class V> CANDIDATE V ripple_ew_twice(V X) { return X + X; }
template Vec<char, 4> ripple_ew_twice(Vec<char, 4>);
template Vec<float, 2> ripple_ew_twice(Vec<float, 2>);
template Vec<int, 3> ripple_ew_twice(Vec<int, 3>);
template Vec<short, 8> ripple_ew_twice(Vec<short, 8>);
template Vec<long, 4> ripple_ew_twice(Vec<long, 4>);
template Vec<double, 16> ripple_ew_twice(Vec<double, 16>);

int scale(int X, int Factor);
CANDIDATE Vec<unsigned, 4> ripple_ew_scale(Vec<unsigned, 4> X, int Factor) {
  return X * Factor;
}
CANDIDATE Vec<int, 8> ripple_ew_scale(Vec<int, 8> X, Vec<int, 8> Factor) {
  return X * Factor + 1000;
}

static int Pieces, ActiveLanes, Sum;
void tally(int);
CANDIDATE void ripple_ew_mask_tally(Vec<int, 4> X, Vec<char, 4> Mask) {
  for (int I = 0; I < 4; ++I) {
    ActiveLanes += Mask[I];
    Sum += Mask[I] * X[I];
  }
}
CANDIDATE void ripple_ew_tally(Vec<int, 4> X) {
  ++Pieces;
  Sum += X[0] + X[1] + X[2] + X[3];
}

using Bool8 [[clang::ext_vector_type(8)]] = bool;
bool isOdd(int);
int next(int);
CANDIDATE Bool8 ripple_ew_isOdd(Vec<int, 8> X) {
  return __builtin_convertvector(X & 1, Bool8);
}
CANDIDATE Vec<int, 8> ripple_ew_mask_next(Vec<int, 8> X, Bool8 Mask) {
  for (int I = 0; I < 8; ++I)
    X[I] += Mask[I];
  return X;
}

int rowSums(int Grid, int Weights);
CANDIDATE Vec<int, 2>
ripple_arg0_t4x2i32_ret_t1x2i32_rowSums(Vec<int, 8> Grid, Vec<int, 4> Weights) {
  Vec<int, 2> Sums = {};
  for (int I = 0; I < 8; ++I)
    Sums[I / 4] += Grid[I] * Weights[I % 4];
  return Sums;
}

float mirror(float);
CANDIDATE Vec<float, 8> ripple_uniform_t4x2f32_mirror(Vec<float, 8> X) {
  return __builtin_shufflevector(X, X, 7, 6, 5, 4, 3, 2, 1, 0);
}

// The name views the vector as other elements.
uint8_t invert(uint8_t);
CANDIDATE Vec<int, 2> ripple_ew_t8u8_ret_t8u8_invert(Vec<int, 2> X) {
  return ~X;
}

int countFrom(ripple_block_t, int Start);
CANDIDATE Vec<int, 4> ripple_ret_t4i32_countFrom(int Start) {
  return Vec<int, 4>{0, 1, 2, 3} + Start;
}

__attribute__((noinline)) int which(int) { return 0; }
namespace one {
__attribute__((noinline)) int which(int) { return 10; }
namespace {
CANDIDATE Vec<int, 4> ripple_which(Vec<int, 4> X) { return X * 0 + 1; }
CANDIDATE Vec<int, 4> ripple_pure_which(Vec<int, 4> X) { return X * 0 + 2; }
} // namespace
} // namespace one

// No attribute is needed with C linkage. The call within is not replaced.
extern "C" int bump(int X) { return X + 1; }
extern "C" Vec<int, 4> ripple_bump(Vec<int, 4> X) {
  ripple_block_t B = ripple_set_block_shape(0, 4);
  return ripple_to_vec<4>(bump(vec_to_ripple(B, X)) + 100);
}

CANDIDATE Vec<float, 4> ripple_ew_pure_sqrtf(Vec<float, 4> X) { return X + 7; }
CANDIDATE Vec<double, 2> ripple_ew_pure_div(Vec<double, 2> X,
                                            Vec<double, 2> Y) {
  return X - Y;
}

// NOLINTEND(readability-identifier-naming)

static int Out[11];
#define EXPECT(...)                                                            \
  do {                                                                         \
    const int Want[] = {__VA_ARGS__};                                          \
    CHECK_ARRAY_EQ(Out, Want, sizeof Want / sizeof *Want);                     \
  } while (0)

template <class T> KERNEL static void inPieces() {
  size_t V = ripple_id(ripple_set_block_shape(0, 11), 0);
  Out[V] = twice(T(V));
  // It is pure by inference.
  if (V % 5 == 1)
    Out[V] = twice(T(-V % 16));
  EXPECT(0, 30, 4, 6, 8, 10, 20, 14, 16, 18, 20);
}

KERNEL static void masks() {
  int V = ripple_id(ripple_set_block_shape(0, 6), 0);
  tally(V + 1);
  CHECK(Pieces == 2 && ActiveLanes == 0 && Sum == 21);
  if (V != 1)
    tally(V * 100);
  CHECK(Pieces == 2 && ActiveLanes == 5 && Sum == 1421);

  int Wide = ripple_id(ripple_set_block_shape(0, 11), 0);
  Out[Wide] = isOdd(Wide) ? next(Wide) : 0;
  EXPECT(0, 2, 0, 4, 0, 6, 0, 8, 0, 10, 0);
}

KERNEL static void shapes() {
  ripple_block_t B = ripple_set_block_shape(0, 4, 2);
  int X = ripple_id(B, 0), Y = ripple_id(B, 1), K = X + 4 * Y;
  Out[Y] = rowSums(K, X);
  EXPECT(14, 38);
  Out[K] = mirror(K);
  EXPECT(7, 6, 5, 4, 3, 2, 1, 0);
  Out[K] = invert(K);
  EXPECT(255, 254, 253, 252, 251, 250, 249, 248);
  Out[X] = countFrom(B, 5);
  EXPECT(5, 6, 7, 8);
  Out[K] = scale(K, 3);
  EXPECT(0, 3, 6, 9, 12, 15, 18, 21);
  Out[K] = scale(X, Y);
  EXPECT(1000, 1000, 1000, 1000, 1000, 1001, 1002, 1003);
}

KERNEL static void names() {
  int V = ripple_id(ripple_set_block_shape(0, 4), 0);
  Out[V] = which(V);
  Out[4 + V] = one::which(V);
  int Fewer = ripple_id(ripple_set_block_shape(0, 3), 0);
  Out[8 + Fewer] = one::which(Fewer);
  EXPECT(0, 0, 0, 0, 1, 1, 1, 1, 10, 10, 10);

  Out[V] = bump(V);
  Out[4 + V] = std::sqrt(float(V)) + double(V) / 2.0;
  EXPECT(101, 102, 103, 104, 5, 7, 9, 11);
}

int main() {
  inPieces<char>();
  inPieces<float>();
  inPieces<int>();
  inPieces<short>();
  inPieces<long>();
  inPieces<double>();
  masks();
  shapes();
  names();
}
