/// \file
/// How each value of a loop changes from one iteration to the next, and what
/// follows from that for caches and registers.

#ifndef LANEWISE_BLOCK_COST_VARIATION_H
#define LANEWISE_BLOCK_COST_VARIATION_H

#include "pssa/IR.h"
#include "target/Target.h"

namespace lanewise::block {

enum class Variation : uint8_t {
  /// LLVM moves it out of the loop.
  None,
  /// It climbs by small steps, as a counter does. LLVM folds such scalars into
  /// addresses.
  Even,
  /// Likewise, by steps that may be large.
  Leaping,
  Irregular,
};

class LoopValues {
public:
  LoopValues(const pssa::Loop &L, const Target &Machine);

  Variation of(const llvm::Value *V) const { return Known.lookup(V); }
  /// Whether LLVM moves \p I ahead of the loop, or after it.
  bool runsOnce(const llvm::Instruction &I) const {
    return of(&I) == Variation::None || !Repeated.contains(&I);
  }
  /// Whether each iteration has to run \p I as it stands.
  bool needs(const llvm::Instruction &I) const;

  /// The lines of cache that an iteration fetches and the next has no use for,
  /// as it does going down a column.
  double distantLines() const;
  /// Whether it stores what the next iteration loads from the same address.
  bool carriesInMemory() const;

  /// How many values that change, and how many that do not, find no vector
  /// register.
  std::pair<unsigned, unsigned> spills() const;

private:
  Variation classify(pssa::Mu Carried) const;
  Variation classify(const llvm::Instruction &I) const;

  const pssa::Loop &L;
  const Target &Machine;
  llvm::SmallVector<const llvm::Instruction *> Operations;
  llvm::DenseMap<const llvm::Value *, Variation> Known;
  /// What the next iteration or some effect needs.
  llvm::SmallPtrSet<const llvm::Value *, 32> Repeated;
};

} // namespace lanewise::block

#endif
