// C++ around code that names its lanes.
// RUN: %run-everywhere %s --targets=avx2 -std=c++17

#include "check.h"
#include <array>
#include <functional>
#include <ripple.h>
#include <tuple>

static const int A[8] = {3, 0, -2, 7, 0, 0, 5, -1};

static int Alive;
struct Resource {
  Resource() { ++Alive; }
  ~Resource() { --Alive; }
};

// All the lanes share the object, so it must outlast the last of them.
KERNEL static void earlyReturn(int *Out) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  Resource Shared;
  if (A[V] <= 0)
    return;
  for (int K = 0; K < 9; ++K) {
    Resource Inner;
    if (A[V] == K)
      break;
    Out[V] += Alive;
  }
}

KERNEL static void localsThroughAccessors(int N) {
  size_t V = ripple_id(ripple_set_block_shape(0, 8), 0);
  std::array<int, 4> Own;
  std::array<int, 8> Tile;
  for (int K = 0; K < 4; ++K)
    Own[K] = A[V] * K;
  int First, Second;
  std::tie(First, Second) = std::pair(Own[N], A[V]);
  Tile[V] = First + Second;
  CHECK_INTS(Tile, 12, 0, -8, 28, 0, 0, 20, -4);
}

template <int Lanes> struct Kernel {
  ripple_block_t BS = ripple_set_block_shape(0, Lanes);
  size_t lane() const { return ripple_id(BS, 0); }
  int sum(const int *From) const { return ripple_reduceadd(1, From[lane()]); }
};

KERNEL static void blockInMemberAndCapture() {
  CHECK_EQ(Kernel<4>().sum(A), 8);
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  auto ByReference = [&] { return A[ripple_id(BS, 0)]; };
  auto ByValue = [=](auto X) { return X * ripple_id(BS, 0); };
  CHECK_EQ(ripple_reduceadd(1, ByValue(ByReference())), 40);

  int Out[8] = {};
  auto Mark = [BS, To = +Out] { To[ripple_id(BS, 0)] = 1; };
  if (ByReference() > 0)
    std::invoke(Mark);
  CHECK_INTS(Out, 1, 0, 0, 1, 0, 0, 1, 0);
}

__attribute__((weak)) void runTask(const std::function<void(int)> &Task) {
  Task(0);
  Task(1);
}

KERNEL static void blockInEscapingLambda() {
  ripple_block_t BS = ripple_set_block_shape(0, 4);
  int Out[8];
  runTask([&](int Half) { Out[4 * Half + ripple_id(BS, 0)] = Half; });
  runTask([&, BS](auto Half) {
    ripple_parallel(BS, 0);
    for (int I = 4 * Half; I < 4 * Half + 3; ++I)
      Out[I] += 10 * ripple_get_block_size(BS, 0);
  });
  CHECK_INTS(Out, 40, 40, 40, 0, 41, 41, 41, 1);
}

int main() {
  int Out[8] = {};
  earlyReturn(Out);
  CHECK_INTS(Out, 6, 0, 0, 14, 0, 0, 10, 0);
  CHECK_EQ(Alive, 0);
  localsThroughAccessors(3);
  blockInMemberAndCapture();
  blockInEscapingLambda();
}
