/// \file
/// Implements rivals.h for kernels that are each given their data by a
/// WORKLOAD. One file of a program includes it.

#ifndef LANEWISE_BENCH_WORKLOADS_H
#define LANEWISE_BENCH_WORKLOADS_H

#include "check.h"
#include "rivals.h"
#include "timing.h"

#include <algorithm>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <type_traits>

/// Calls a build of a kernel with its data.
using Call = std::function<void(Code *)>;

inline std::map<std::string, Call (*)()> Workloads;
inline Call Current;
inline std::mt19937 Engine;

/// Zeroed, and aligned no better than an application's memory is.
template <typename T> T *array(size_t Count) {
  auto *Memory = static_cast<T *>(calloc(Count, sizeof(T)));
  track(Memory, Count * sizeof(T));
  return Memory;
}

template <typename T, typename Fn> T *array(size_t Count, Fn Next) {
  T *Memory = array<T>(Count);
  std::generate_n(Memory, Count, Next);
  return Memory;
}

inline int integer(int Low, int High) {
  return std::uniform_int_distribution<>(Low, High)(Engine);
}

inline double real(double Low, double High) {
  return std::uniform_real_distribution<>(Low, High)(Engine);
}

template <typename T = int> T *integers(size_t Count, int Low, int High) {
  return array<T>(Count, [=] { return integer(Low, High); });
}

template <typename T = float> T *reals(size_t Count, double Low, double High) {
  return array<T>(Count, [=] { return real(Low, High); });
}

template <typename Signature> struct Binder;
template <typename Result, typename... Params>
struct Binder<Result(Params...)> {
  static Call with(Params... Args) {
    using Kernel = Result (*)(Params...);
    if constexpr (std::is_void_v<Result>)
      return [=](Code *Build) { reinterpret_cast<Kernel>(Build)(Args...); };
    else
      return [=, Returned = array<Result>(1)](Code *Build) {
        *Returned = reinterpret_cast<Kernel>(Build)(Args...);
      };
  }
};

/// Begins a function that returns `Kernel::with(the kernel's arguments)`.
#define WORKLOAD(Name)                                                         \
  struct Name##Workload {                                                      \
    using Kernel = Binder<decltype(Name)>;                                     \
    static Call make();                                                        \
  };                                                                           \
  const auto Name##Entry = Workloads.emplace(#Name, Name##Workload::make);     \
  Call Name##Workload::make()

// NOLINTBEGIN(misc-definitions-in-headers)
void prepare(const char *Name) {
  Engine.seed();
  Current = Workloads.at(Name)();
}

double secondsToRepeat(Code *Build, int Repeats) {
  double Start = cpuSeconds();
  for (int I = 0; I < Repeats; ++I)
    Current(Build);
  return cpuSeconds() - Start;
}
// NOLINTEND(misc-definitions-in-headers)

#endif
