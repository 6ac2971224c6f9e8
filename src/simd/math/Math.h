/// \file
/// Vector forms of the math library, as inline code that calls nothing.
///
/// It takes two steps. Widening makes a pure call for each register, of a
/// function with no body, so that unused and repeated ones are cheap to remove.
/// ExpandMathPass then writes out those that remain, a few registers at a time.

#ifndef LANEWISE_SIMD_MATH_MATH_H
#define LANEWISE_SIMD_MATH_MATH_H

#include "simd/Values.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::simd {

/// Whether \p I calls a function that has a vector form here. LLVM does not
/// know all of them as part of the C library.
bool callsMath(const llvm::Instruction &I);

/// If \p I calls a math function, lets it differ from the C library's result by
/// the error that docs/math.md states. Its `afn` flag records that.
void allowVectorMath(llvm::Instruction &I);

/// Whether LLVM has marked \p I as a call that -fveclib covers, for registers
/// of every size.
bool isInVectorLibrary(const llvm::Instruction &I);

/// Whether \p I calls a math function that `widenMath` takes: it leaves `errno`
/// alone, and is exact, or has the `afn` flag, or is covered by -fveclib.
bool isVectorMath(const llvm::Instruction &I);

/// Whether \p I is a call such as `floor`, for which \p F has no instruction.
bool isEmulatedRounding(const llvm::Instruction &I, const llvm::Function &F);

/// If \p I is such a call, before or after widening: about how many
/// instructions it takes for one register.
std::optional<unsigned> vectorMathCost(const llvm::Instruction &I);

/// Requires: \p Call is one of those two.
Block widenMath(Emitter &E, ValueTable &Values, const llvm::Instruction &Call,
                const Shape &Whole, const Mask &Active);

/// Calls the library that -fveclib names where that has the function.
struct ExpandMathPass : llvm::PassInfoMixin<ExpandMathPass> {
  static llvm::PreservedAnalyses run(llvm::Function &F,
                                     llvm::FunctionAnalysisManager &AM);
  static bool isRequired() { return true; }
};

} // namespace lanewise::simd

#endif
