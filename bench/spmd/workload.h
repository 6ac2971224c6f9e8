/// \file
/// The data that a kernel runs on, and how close its results must come to the
/// scalar version's. Each kernel's workload.cpp defines `prepare`.

#ifndef LANEWISE_BENCH_SPMD_WORKLOAD_H
#define LANEWISE_BENCH_SPMD_WORKLOAD_H

#include <cstddef>
#include <cstdint>
#include <functional>
#include <new>
#include <type_traits>
#include <vector>

class Workload {
public:
  explicit Workload(bool Emulated) : Emulated(Emulated) {}

  /// A size for timing, or a smaller one for counting under an emulator.
  int size(int Timed, int Counted) const { return Emulated ? Counted : Timed; }

  /// Zeroed memory on a cache line, which lasts as long as the program.
  template <class T> T *allocate(size_t Count) {
    return new (std::align_val_t(64)) T[Count]();
  }

  /// The same numbers in every run, from \p Low to \p High inclusive.
  template <class T> T *input(size_t Count, double Low, double High) {
    T *Data = allocate<T>(Count);
    for (size_t I = 0; I < Count; ++I) {
      Seed = Seed * 6364136223846793005 + 1442695040888963407;
      double Offset = (Seed >> 11) * 0x1p-53 * (High - Low + !IsFloat<T>);
      Data[I] = Low + (IsFloat<T> ? Offset : uint64_t(Offset));
    }
    return Data;
  }

  /// Memory that is zeroed before a checked run, and compared after it.
  template <class T> T *output(size_t Count) {
    T *Data = allocate<T>(Count);
    Outputs.push_back([=](std::vector<double> &Results) {
      for (size_t I = 0; I < Count; ++I) {
        Results.push_back(Data[I]);
        Data[I] = 0;
      }
    });
    return Data;
  }

  /// Says how to call any version of the kernel.
  template <class Signature, class... Ts> void call(Ts... Arguments) {
    Run = [=](void *Kernel) {
      reinterpret_cast<Signature *>(Kernel)(Arguments...);
    };
  }

  /// Returns what the outputs hold, and zeroes them.
  std::vector<double> takeResults() const {
    std::vector<double> Results;
    for (const auto &Take : Outputs)
      Take(Results);
    return Results;
  }

  std::function<void(void *Kernel)> Run;
  /// The error allowed in a result, as a share of the largest result.
  double Tolerance = 0;
  /// The share of the results that may be further off, in a kernel where a
  /// rounding error can turn a branch.
  double Outliers = 0;

private:
  template <class T>
  static constexpr bool IsFloat = std::is_floating_point_v<T>;

  bool Emulated;
  uint64_t Seed = 1;
  std::vector<std::function<void(std::vector<double> &)>> Outputs;
};

extern "C" void prepare(Workload &W);

#endif
