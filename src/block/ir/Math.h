/// \file
/// The functions of the C library that have vector forms, and their calls in
/// scalar code.

#ifndef LANEWISE_BLOCK_IR_MATH_H
#define LANEWISE_BLOCK_IR_MATH_H

#include "target/Target.h"

namespace lanewise::block {

/// The narrowest register that a math function works on.
inline constexpr unsigned NarrowestRegister = 128;

struct MathFunction {
  enum class Kind : uint8_t {
    Approximate,
    Exact,
    /// Exact, and one instruction on most targets.
    Rounding,
  };

  /// Null if there is none.
  static const MathFunction *named(llvm::StringRef Name);
  /// The one that \p I calls on scalars, if the call leaves `errno` alone.
  static const MathFunction *calledBy(const llvm::Instruction &I);

  /// Requires: \p Element is a float or a double.
  unsigned costFor(const llvm::Type *Element) const {
    return Element->isDoubleTy() ? Cost * 3 / 2 : Cost;
  }

  /// In C, for doubles. LLVM's intrinsic, if there is one, has the same.
  llvm::StringLiteral Name;
  unsigned Arity;
  /// About how many instructions it takes for a register of floats.
  unsigned Cost;
  Kind Result = Kind::Approximate;
  /// What an inactive lane computes on, so that it takes no slow path.
  int Idle = 1;
};

/// Whether \p I calls a function that has a vector form here. LLVM does not
/// know all of them as part of the C library.
bool callsMath(const llvm::Instruction &I);

/// If \p I calls a math function, lets it differ from the C library's result by
/// the error that docs/math.md states. Its `afn` flag records that.
void allowVectorMath(llvm::Instruction &I);

/// Whether LLVM has marked \p I as a call that -fveclib covers, for registers
/// of every size.
bool isInVectorLibrary(const llvm::Instruction &I);

/// Whether \p I calls a math function that may take that form: it leaves
/// `errno` alone, and is exact, or has the `afn` flag, or is covered by
/// -fveclib.
bool isVectorMath(const llvm::Instruction &I);

/// Whether \p I is a call such as `floor`, which is no instruction here.
bool isEmulatedRounding(const llvm::Instruction &I, const Target &Machine);

/// If \p I is such a call, before or after widening: about how many
/// instructions it takes for one register.
std::optional<unsigned> vectorMathCost(const llvm::Instruction &I);

} // namespace lanewise::block

#endif
