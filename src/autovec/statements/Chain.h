/// \file
/// Chains of one operator, such as a sum to which each branch adds a term.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_CHAIN_H
#define LANEWISE_AUTOVEC_STATEMENTS_CHAIN_H

#include "autovec/statements/Template.h"

namespace lanewise::autovec::pack {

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

/// The chain that ends in \p Total, back to position \p Start.
std::optional<Reduction> flattenChain(llvm::Instruction &Total,
                                      const ListIndex &List, unsigned Start);

} // namespace lanewise::autovec::pack

#endif
