/// \file
/// Finds where packing may start: stores to adjacent addresses, and chains of
/// one operator. Only those whose lanes lie in different basic blocks count,
/// since LLVM's SLP vectorizer does well within one.

#ifndef LANEWISE_SUPERWORD_PACKSEEDS_H
#define LANEWISE_SUPERWORD_PACKSEEDS_H

#include "llvm/IR/Instructions.h"

namespace llvm {
class LoopInfo;
} // namespace llvm

namespace lanewise::superword::pack {

inline constexpr unsigned MaxLanes = 16;

struct Seed {
  /// Stores in the order of their addresses, or else the last link of a chain.
  llvm::SmallVector<llvm::Instruction *, 4> Roots;
  /// Whether each store is in a loop of its own, and the loops are siblings.
  bool InLoops = false;
};

/// Requires: LLVM IR. Ensures: \p F is only read.
std::vector<Seed> findSeeds(llvm::Function &F, const llvm::LoopInfo &Loops);

/// One step of a chain: `Rest op term`, or a phi each of whose values is that
/// or just Rest.
struct Link {
  /// The `llvm.vector.reduce` intrinsic for the operator.
  llvm::Intrinsic::ID Reduction;
  /// For a phi, the value so far. For an operation, null: it may be either
  /// operand.
  llvm::Value *Rest = nullptr;
  /// The operation, or one for each value of the phi; null where that is Rest.
  llvm::SmallVector<llvm::Instruction *, 4> Operations = {};
};

/// Requires: if \p V is a phi, it merges branches.
std::optional<Link> matchLink(llvm::Value *V);

/// The first value that \p Accepts among \p V and its nearer operands.
llvm::Instruction *
findSource(llvm::Value *V,
           llvm::function_ref<bool(const llvm::Instruction &)> Accepts);

} // namespace lanewise::superword::pack

#endif
