/// \file
/// Finds where packing may start: stores to adjacent addresses, and chains of
/// one operator. Only those whose lanes lie in different basic blocks count,
/// since LLVM's SLP vectorizer does well within one.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_SEEDS_H
#define LANEWISE_AUTOVEC_STATEMENTS_SEEDS_H

#include "llvm/IR/Instructions.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace lanewise::autovec::pack {

inline constexpr unsigned MaxLanes = 16;

struct Seed {
  /// Stores in the order of their addresses, or else the last link of a chain.
  llvm::SmallVector<llvm::Instruction *, 4> Roots;
  /// Whether each store is in a loop of its own, and the loops are siblings.
  bool InLoops = false;
};

/// Requires: LLVM IR. Ensures: \p F is only read.
std::vector<Seed> findSeeds(llvm::Function &F, const llvm::LoopInfo &Loops);

} // namespace lanewise::autovec::pack

#endif
