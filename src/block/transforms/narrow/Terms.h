/// \file
/// A sum of integer vectors as a list of terms, whatever tree LLVM has made of
/// it:
///
///     (a + b) * 20 - (c << 2) + 16    =>    20 a,  20 b,  -4 c,  16

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_TERMS_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_TERMS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instruction.h"

namespace lanewise::block {

/// A sum of wider lanes is one term.
inline constexpr unsigned MaxSumBits = 32;

struct Term {
  llvm::Value *Of;
  int64_t Times;
};

/// Whether \p I adds or multiplies, and is no mere part of a larger sum.
bool isWholeSum(const llvm::Instruction &I);

/// It goes into the parts that nothing else uses, unless they \p StayWhole.
llvm::SmallVector<Term, 8>
termsOf(llvm::Instruction &Sum,
        llvm::function_ref<bool(llvm::Value *)> StayWhole = nullptr);

} // namespace lanewise::block

#endif
