/// \file
/// What a debugger sees of the variables of a Ripple function.
///
/// Shapes are inferred with locals in registers, even at -O0, and widening
/// drops the debug records of the instructions that it replaces. So at -O0 each
/// variable gets a *home*: a local to which its every value is stored, and
/// which nothing reads. Inference gives that a copy per lane like any other.

#ifndef LANEWISE_RIPPLE_DEBUGVARIABLES_H
#define LANEWISE_RIPPLE_DEBUGVARIABLES_H

#include "block/widen/Values.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/ValueHandle.h"

namespace lanewise::ripple {

/// Gives the variables of \p F homes, and returns whether there were any.
bool giveVariablesHomes(llvm::Function &F);

/// Describes each local with a copy per lane as an array of the copies.
void describeCopies(llvm::Function &F, const block::Shapes &Lanes);

/// Sees the variables that live in registers through widening.
///
/// Ensures: a variable shows its true value or none.
class RegisterVariables {
public:
  /// Before widening.
  explicit RegisterVariables(llvm::Function &F);
  /// After lowering.
  void restore();

private:
  /// A variable that has one value throughout.
  struct Steady {
    llvm::WeakTrackingVH Value;
    llvm::DILocalVariable *Variable;
    llvm::DIExpression *Expression;
    llvm::DebugLoc Where;
  };

  llvm::Function &F;
  llvm::SmallVector<Steady> SetAside;
  /// How many records each of the others had.
  llvm::DenseMap<llvm::DebugVariable, size_t> Counts;
};

} // namespace lanewise::ripple

#endif
