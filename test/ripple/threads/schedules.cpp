// Which thread runs what, and what barriers order.
// RUN: %run-everywhere %s --targets=avx2,sme -std=c++20
// RUN: %run-everywhere %s --targets=avx2 --levels=1 -std=c++20 -g -fsanitize=thread

#include "check.h"
#include <atomic>
#include <ripple/thread.h>
#include <stdexcept>
#include <thread>
#include <vector>

constexpr int Flags = RIPPLE_THD_PAR_DFT;
constexpr unsigned ThreadCount = 12;

// Each test runs on every thread. Its memory is static, and so shared.

static void positions(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Line =
      ripple_thd_set_block_shape(Runtime, 0, 1, RIPPLE_THD_DYNAMIC);
  ripple_thd_block_t Box =
      ripple_thd_set_block_shape(Runtime, 1, 3, 2, RIPPLE_THD_DYNAMIC, 2);
  CHECK_EQ(ripple_thd_get_block_size(Line, 0), ThreadCount);
  CHECK_EQ(ripple_thd_get_block_size(Box, 1), 3);
  size_t Flat = ripple_thd_id(Line, 0);
  size_t Position[] = {Flat % 2, Flat / 2 % 3, Flat / 6};
  for (unsigned Dim = 0; Dim < 3; ++Dim) {
    CHECK_EQ(ripple_thd_id(Box, Dim), Position[Dim]);
    CHECK_EQ(ripple_thd_is_main(Box, 1 << Dim), Position[Dim] == 0);
  }
  CHECK_EQ(ripple_thd_is_main(Box, -1), Flat == 0);
  CHECK_EQ(ripple_thd_is_main(Box, ~1), Flat < 2);
}

/// Groups go through different numbers of rounds, so a barrier that waited for
/// another group would never open.
static void barriers(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Box = ripple_thd_set_block_shape(Runtime, 0, 3, 2, 3, 2);
  size_t Flat = ripple_thd_id(ripple_thd_init(0, Runtime), 0);
  static size_t Notes[ThreadCount];
  for (unsigned Dims = 1; Dims < 8; ++Dims) {
    auto GroupOf = [&](size_t T) {
      return (Dims & 1 ? 0 : T % 2) + (Dims & 2 ? 0 : T / 2 % 3 * 2) +
             (Dims & 4 ? 0 : T / 6 * 6);
    };
    for (size_t Round = 0; Round < 2 + GroupOf(Flat); ++Round) {
      Notes[Flat] = 100 * Round + Flat;
      ripple_thd_barrier(Box, Dims);
      for (size_t Other = 0; Other < ThreadCount; ++Other)
        if (GroupOf(Other) == GroupOf(Flat))
          CHECK_EQ(Notes[Other], 100 * Round + Other);
      ripple_thd_barrier(Box, Dims);
    }
    ripple_thd_barrier(Box, -1);
  }
}

template <unsigned Fast, unsigned Slow>
static void rotation(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Box = ripple_thd_set_block_shape(Runtime, 0, 3, 2, 3, 2);
  size_t Width = ripple_thd_get_block_size(Box, Fast);
  size_t Count = Width * ripple_thd_get_block_size(Box, Slow);
  size_t Own = ripple_thd_id(Box, Fast) + Width * ripple_thd_id(Box, Slow);
  for (size_t N : {0, 1, 5, 41})
    for (size_t Chunk : {0, 1, 4, 50}) {
      std::vector<size_t> Got, Want;
      ripple_thd_parallel(Box, Chunk, Flags, Fast, Slow);
      for (size_t I = 0; I < N; ++I)
        Got.push_back(I);
      for (size_t I = 0; I < N; ++I)
        if (I / (Chunk ? Chunk : (N + Count - 1) / Count) % Count == Own)
          Want.push_back(I);
      CHECK(Got == Want);
    }
}

/// With no barrier between loops, threads drift many loops apart.
static void successiveLoops(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Line = ripple_thd_init(0, Runtime);
  static int Runs[200][40];
  for (int Loop = 0; Loop < 200; ++Loop) {
    ripple_thd_parallel_dyn(Line, Loop % 2 ? Loop % 7 : 1, Flags, 0);
    for (int I = 0; I < Loop % 41; ++I) {
      ++Runs[Loop][I];
      if (I == 3)
        std::this_thread::yield();
    }
  }
  ripple_thd_barrier(Line, -1);
  for (int Loop = 0; Loop < 200; ++Loop)
    for (int I = 0; I < 40; ++I)
      CHECK_EQ(Runs[Loop][I], I < Loop % 41);
}

/// The first iteration cannot end until other threads have done all the rest.
static void balancing(ripple_thd_runtime_t *Runtime) {
  static std::atomic<int> Done;
  ripple_thd_parallel_dyn(ripple_thd_init(0, Runtime), 1, Flags, 0);
  for (int I = 0; I < 100; ++I) {
    while (I == 0 && Done != 99)
      std::this_thread::yield();
    ++Done;
  }
}

KERNEL static void hybrids(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Grid = ripple_thd_set_block_shape(Runtime, 0, 2, 4, 3);
  ripple_block_t BS = ripple_set_block_shape(0, 8, 2);
  constexpr int Height = 13, Width = 37;
  static int Runs[Height][Width];
  int *Flat = Runs[0];

  ripple_thd_parallel_dyn(Grid, 2, Flags, 0);
  for (int Y = 0; Y < Height; ++Y)
    ripple_thd_parallel(Grid, 11, Flags, 1)
        ripple_parallel(BS, 0) for (int X = 0; X < Width; ++X) Runs[Y][X] += 1;
  ripple_thd_barrier(Grid, -1);

  ripple_thd_parallel(Grid, 3, Flags, 1);
  ripple_parallel(BS, 1);
  for (int Y = 0; Y < Height; ++Y) {
    ripple_thd_parallel_dyn(Grid, 5, Flags, 0);
    for (int X = 0; X < Width; ++X)
      Runs[Y][X] += 10;
  }
  ripple_thd_barrier(Grid, -1);

  ripple_thd_parallel(Grid, 100, Flags, 1);
  ripple_thd_parallel_dyn(Grid, 19, Flags, 0);
  ripple_parallel(BS, 0, 1);
  for (int I = 0; I < Height * Width; ++I)
    Flat[I] += 100;
  ripple_thd_barrier(Grid, -1);

#pragma ripple parallel Schedule(static) Dims(1, 0) Block(Grid) ThreadChunk(32)
  ripple_parallel(BS, 0, 1);
  for (int I = 0; I < Height * Width; ++I)
    Flat[I] += 1000 * (ripple_parallel_idx(BS, 0, 1) == size_t(I) / 16);
  ripple_thd_barrier(Grid, -1);

  for (int I = 0; I < Height * Width; ++I)
    CHECK_EQ(Flat[I], 1111);
}

/// Lanes may skip a thread loop, or leave it at different times.
static void underMasks(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Line = ripple_thd_init(0, Runtime);
  size_t Y = ripple_id(ripple_set_block_shape(0, 8), 0);
  static int Runs[53][8];
  if (Y % 2 != 0) {
    ripple_thd_parallel_dyn(Line, 2, Flags, 0);
    for (size_t X = 0; X < 53; ++X) {
      if (X >= 6 * Y)
        break;
      ++Runs[X][Y];
    }
  }
  ripple_thd_barrier(Line, -1);
  for (size_t X = 0; X < 53; ++X)
    CHECK(ripple_all(1, Runs[X][Y] == (Y % 2 != 0 && X < 6 * Y)));
}

static size_t firstFrom(ripple_thd_block_t Line, size_t Least) {
  ripple_block_t BS = ripple_set_block_shape(0, 8);
  ripple_thd_parallel_dyn(Line, 13, Flags, 0);
  ripple_parallel(BS, 0);
  for (size_t I = 0; I < SIZE_MAX; ++I)
    if (I >= Least)
      return I;
  return SIZE_MAX;
}

/// Leaving a loop loses neither its earlier iterations nor the next loop's.
static void exits(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Line = ripple_thd_init(0, Runtime);
  static std::atomic<int> Finders, Runs[100];
  for (size_t Least : {0, 77, 300})
    Finders += firstFrom(Line, Least) == Least;
  try {
    ripple_thd_parallel_dyn(Line, 3, Flags, 0);
    for (int I = 0; I < 100; ++I) {
      std::vector<int> Own(I + 1, 1);
      if (I >= 50)
        throw std::range_error("stop");
      Runs[I] += Own[I];
    }
  } catch (const std::range_error &) {
  }
  ripple_thd_parallel(Line, 2, Flags, 0);
  for (int I = 50; I < 1000; ++I) {
    if (I >= 100)
      break;
    try {
      throw I;
    } catch (int Thrown) {
      ++Runs[Thrown];
      continue;
    }
  }
  ripple_thd_barrier(Line, -1);
  CHECK_EQ(Finders, 3);
  for (int Count : Runs)
    CHECK_EQ(Count, 1);
}

static void server(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Grid = ripple_thd_set_block_shape(Runtime, 0, 2, 4, 3);
  struct Range {
    int32_t Start, End, Stride;
  };
  static const Range Ranges[] = {{0, 50, 1},  {-7, 30, 4},
                                 {9, -9, -3}, {5, 5, 1},
                                 {5, 0, 2},   {INT32_MIN, INT32_MAX, 1 << 27}};
  static int Served[2][4][6][50];
  for (unsigned Dim : {0, 1})
    for (int R = 0; R < 6; ++R) {
      auto [Start, End, Stride] = Ranges[R];
      int *Counts = Served[Dim][ripple_thd_id(Grid, 1 - Dim)][R];
      ripple_it_serv_init(Grid, Dim, Start, End, Stride);
      for (ripple_opt_it It; (It = ripple_it_serv_next(Grid, Dim)).has_value;)
        ++Counts[(long(It.value) - Start) / Stride];
      CHECK(!ripple_it_serv_next(Grid, Dim).has_value);
      ripple_it_serv_exit(Grid, Dim, true);
      for (long K = 0, Value = Start; K < 50; ++K, Value += Stride)
        CHECK_EQ(Counts[K], Stride > 0 ? Value < End : Value > End);
    }
}

static void callsInTurn(ripple_thd_runtime_t *Runtime) {
  ripple_thd_block_t Line = ripple_thd_init(0, Runtime);
  int Counts[ThreadCount] = {};
  auto CallOften = [&] {
    for (int Call = 0; Call < 20; ++Call)
      ripple_thd_call(Line, [&] { ++Counts[ripple_thd_id(Line, 0)]; });
  };
  std::thread Other(CallOften);
  CallOften();
  Other.join();
  for (int Count : Counts)
    CHECK_EQ(Count, 40);
}

/// The same numbers go to new threads in each round.
static void ownThreads() {
  ripple_thd_runtime_t *Runtime = ripple_thd_adopt(ThreadCount);
  for (auto *Test : {positions, barriers, rotation<0, 1>}) {
    std::vector<std::jthread> Others;
    for (unsigned Number = 1; Number < ThreadCount; ++Number)
      Others.emplace_back([=] {
        ripple_thd_attach(Runtime, Number);
        Test(Runtime);
      });
    ripple_thd_attach(Runtime, 0);
    Test(Runtime);
    ripple_thd_detach(Runtime);
  }
  ripple_thd_stop(Runtime);
}

/// Where there is a CPU for each thread, they poll rather than sleep.
static void onePerCpu() {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(0);
  ripple_thd_block_t Line = ripple_thd_init(0, Runtime);
  cpu_set_t Allowed;
  sched_getaffinity(0, sizeof Allowed, &Allowed);
  size_t Count = ripple_thd_get_block_size(Line, 0), Steps = 0;
  CHECK_EQ(Count, CPU_COUNT(&Allowed));
  for (int Call = 0; Call < 10; ++Call)
    ripple_thd_call(Runtime, [&] {
      for (size_t Step = 0; Step < 10; ++Step) {
        if (Step % Count == ripple_thd_id(Line, 0))
          ++Steps;
        ripple_thd_barrier(Line, 1);
      }
    });
  CHECK_EQ(Steps, 100);
  ripple_thd_stop(Runtime);
}

int main() {
  ripple_thd_runtime_t *Runtime = ripple_thd_start(ThreadCount);
  for (auto *Test :
       {positions, barriers, rotation<0, 1>, rotation<2, 1>, successiveLoops,
        balancing, hybrids, underMasks, exits, server})
    ripple_thd_call(Runtime, [&] { Test(Runtime); });
  callsInTurn(Runtime);
  ripple_thd_stop(Runtime);
  ownThreads();
  onePerCpu();
}
