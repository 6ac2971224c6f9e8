/// \file
/// Addresses as sums, so that those of two statements can be subtracted.
///
/// This reads operands only. It serves LLVM IR and Predicated SSA alike, and
/// unlike scalar evolution it leaves no cache that could sway a later pass.

#ifndef LANEWISE_ANALYSIS_SUM_H
#define LANEWISE_ANALYSIS_SUM_H

#include "pssa/IR.h"

namespace lanewise {

/// `Base + Offset + Step * iteration + the sum of the terms`, modulo 2^Bits.
struct Sum {
  /// An integer, extended to 64 bits and multiplied.
  struct Term {
    auto operator<=>(const Term &) const = default;

    llvm::Value *Factor;
    bool Signed;
    uint64_t Scale;
  };
  /// The first and the next value of a phi, if it belongs to the loop.
  using Recurrence = std::optional<std::pair<llvm::Value *, llvm::Value *>>;

  Sum() = default;
  /// \p V is a pointer or an integer of at most 64 bits.
  Sum(llvm::Value *V, const llvm::DataLayout &DL);

  /// Adds \p Scale times \p V.
  void add(llvm::Value *V, bool Signed, uint64_t Scale,
           const llvm::DataLayout &DL, unsigned Depth = 0);

  /// Replaces the induction variables of one loop by their first values and a
  /// step.
  void unwind(llvm::function_ref<Recurrence(llvm::PHINode &)> RecurrenceOf,
              const llvm::DataLayout &DL);

  /// Whether the two differ only in offset and step.
  bool sharesVariables(const Sum &Other) const;
  bool equals(const Sum &Other) const {
    return Offset == Other.Offset && Step == Other.Step &&
           sharesVariables(Other);
  }

  /// Null for an integer.
  llvm::Value *Base = nullptr;
  llvm::SmallVector<Term, 2> Terms;
  uint64_t Offset = 0;
  uint64_t Step = 0;
  /// Those of a pointer, or 64 for an integer.
  unsigned Bits = 64;

private:
  void addPointer(llvm::Value *Pointer, const llvm::DataLayout &DL);
};

/// For code in which a pointer is stepped many times over: it follows a chain
/// of any length, and each link once.
class SumCache {
public:
  explicit SumCache(const llvm::DataLayout &DL) : DL(DL) {}

  /// Its terms have no scale of 0.
  Sum of(llvm::Value *Pointer);

private:
  const llvm::DataLayout &DL;
  llvm::DenseMap<const llvm::Value *, Sum> Known;
};

/// \p V in terms of the iterations of \p Around.
Sum unwound(llvm::Value *V, const pssa::Loop &Around,
            const llvm::DataLayout &DL);

} // namespace lanewise

#endif
