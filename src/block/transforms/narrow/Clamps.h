/// \file
/// Recognizes a clamp in any spelling, by what it computes. It follows the code
/// for all values below the bounds, for all between them, and for all above.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_CLAMPS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_CLAMPS_H

#include "llvm/IR/Instruction.h"

namespace lanewise::block {

/// The bounds are signed, and have the type of the input.
struct Clamp {
  llvm::Value *Input;
  llvm::APInt Least, Most;
};

/// What \p I computes, truncated to its type, if it is made of choices or masks
/// and depends on one value alone.
std::optional<Clamp> clampOf(llvm::Instruction &I);

} // namespace lanewise::block

#endif
