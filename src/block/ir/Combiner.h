/// \file
/// The operators of reductions and scans.

#ifndef LANEWISE_BLOCK_IR_COMBINER_H
#define LANEWISE_BLOCK_IR_COMBINER_H

#include "llvm/IR/IRBuilder.h"

namespace lanewise::block {

/// An associative operator, named by the `llvm.vector.reduce` intrinsic for it.
struct Combiner {
  /// \p Name is the end of that intrinsic's, as in "add".
  static std::optional<Combiner> named(llvm::StringRef Name);
  llvm::StringRef name() const;

  llvm::Intrinsic::ID Reduction;
  /// What may be assumed of floating-point operands.
  llvm::FastMathFlags Flags = {};

  /// The operand that changes nothing.
  llvm::Constant *neutral(llvm::Type *Element) const;
  llvm::Value *combine(llvm::IRBuilderBase &B, llvm::Value *Left,
                       llvm::Value *Right) const;
};

} // namespace lanewise::block

#endif
