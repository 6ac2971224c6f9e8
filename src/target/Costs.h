/// \file
/// What operations cost on each family of CPU.
///
/// A function may be compiled for one family or for several. So a cost is a few
/// numbers side by side, and all that is computed from it keeps them apart. A
/// plan can then be asked to win on every CPU that it will run on.

#ifndef LANEWISE_TARGET_COSTS_H
#define LANEWISE_TARGET_COSTS_H

#include "llvm/ADT/ArrayRef.h"

#include <algorithm>
#include <array>
#include <functional>

namespace lanewise {

/// A time, or any other figure, on each family of one architecture.
class Cycles {
public:
  static constexpr unsigned Families = 4;

  constexpr Cycles(double All = 0) : Each{All, All, All, All} {}
  constexpr Cycles(double A, double B, double C, double D) : Each{A, B, C, D} {}

  /// The figures of the \p Chosen families, repeated in place of the others.
  Cycles only(llvm::ArrayRef<unsigned> Chosen) const;

  double most() const { return std::ranges::max(Each); }
  double least() const { return std::ranges::min(Each); }
  /// The geometric one.
  double mean() const;

  friend Cycles operator+(Cycles A, Cycles B) { return A.zip(B, std::plus()); }
  friend Cycles operator-(Cycles A, Cycles B) { return A.zip(B, std::minus()); }
  friend Cycles operator*(Cycles A, Cycles B) {
    return A.zip(B, std::multiplies());
  }
  friend Cycles operator/(Cycles A, Cycles B) {
    return A.zip(B, std::divides());
  }
  Cycles &operator+=(Cycles More) { return *this = *this + More; }
  friend Cycles longer(Cycles A, Cycles B) {
    return A.zip(B, std::ranges::max);
  }
  friend Cycles shorter(Cycles A, Cycles B) {
    return A.zip(B, std::ranges::min);
  }

private:
  Cycles zip(const Cycles &Other, auto Combine) {
    std::ranges::transform(Each, Other.Each, Each.begin(), Combine);
    return *this;
  }

  std::array<double, Families> Each;
};

/// Unless it is called a latency, an entry is the cycles from the start of one
/// such operation to the start of an independent one. Those on vectors are for
/// registers of `CostTable::NarrowBits`.
enum class Cost : uint8_t {
  /// Any instruction, in the front end.
  Instruction,
  Integer,
  /// A conditional branch that is predicted.
  Branch,
  Misprediction,
  /// Simple arithmetic on a register of integers.
  Vector,
  /// A product or a conversion, or other arithmetic on reals.
  Multiply,
  /// A move between the lanes of a register.
  Shuffle,
  Load,
  Store,
  /// A factor for operations on wider registers.
  Wide,

  /// These three are for each lane. The first is for a CPU that has masked
  /// stores and no mask registers.
  MaskedStore,
  Gather,
  Scatter,

  /// Of one float, and of a register of them.
  Divide,
  DivideVector,
  DivideIntegers,

  AddLatency,
  MultiplyLatency,
  LoadLatency,
  /// The latency of a load that needs parts of more than one recent store.
  StalledLoad,
  /// What a load from the second level of cache adds.
  CacheLine,
};

struct CostTable {
  struct Row {
    Cost Of;
    Cycles Takes;
  };

  /// \p Rows has each cost in order, and a column for each family.
  CostTable(llvm::ArrayRef<Row> Rows, llvm::ArrayRef<unsigned> Families,
            unsigned NarrowBits);
  /// A modest out-of-order core.
  CostTable();

  const Cycles &operator[](Cost Of) const {
    return Entries[static_cast<size_t>(Of)];
  }
  Cycles &operator[](Cost Of) { return Entries[static_cast<size_t>(Of)]; }

  unsigned NarrowBits;
  /// What LLVM lists for one simple operation on a register.
  unsigned ListedUnit = 1;

private:
  std::array<Cycles, static_cast<size_t>(Cost::CacheLine) + 1> Entries;
};

} // namespace lanewise

#endif
