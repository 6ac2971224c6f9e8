/// \file
/// Emits the run-time checks on which a vectorized loop depends. All of it is
/// straight-line scalar arithmetic.

#ifndef LANEWISE_SUPERWORD_LOOPCHECKS_H
#define LANEWISE_SUPERWORD_LOOPCHECKS_H

#include "superword/LoopAnalysis.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::superword {

/// Counts stay below this, so that the checks' arithmetic cannot overflow.
inline constexpr uint64_t MaxVectorIterations = (1ULL << 31) - 1;

class CheckEmitter {
public:
  /// \p Invariant gives the value of an expression that the loop does not
  /// change.
  CheckEmitter(llvm::IRBuilderBase &B, const LoopFacts &Facts,
               std::function<llvm::Value *(const llvm::SCEV *)> Invariant)
      : B(B), Facts(Facts), Invariant(std::move(Invariant)) {}

  /// Whether the first \p Count iterations may run in blocks of \p Width.
  llvm::Value *allowsLoop(llvm::Value *Count, unsigned Width);

  /// Whether the \p Count iterations from \p First on may be one block.
  llvm::Value *allowsBlock(llvm::Value *First, llvm::Value *Count);

  /// How many iterations, from \p First on, the scanned \p Load takes to reach
  /// the start of an aligned block of \p Width elements; less than \p Width.
  llvm::Value *stepsToAlign(const llvm::Instruction &Load, llvm::Value *First,
                            unsigned Width);
  /// Likewise, how many iterations before \p First such a block starts.
  llvm::Value *stepsFromAligned(const llvm::Instruction &Load,
                                llvm::Value *First, unsigned Width) {
    return B.CreateAnd(B.CreateNeg(stepsToAlign(Load, First, Width)),
                       Width - 1);
  }

private:
  /// Both ends are included.
  struct Range {
    llvm::Value *Low;
    llvm::Value *High;
  };

  llvm::Value *number(const llvm::SCEV *S);
  llvm::Value *both(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *magnitude(llvm::Value *V);
  Range extend(Range From, llvm::Value *Stride, llvm::Value *Steps);
  Range withinIteration(const Linear &Form);
  Range over(const Linear &Form, llvm::Value *First, llvm::Value *Count);
  Range bytes(Range Starts, const AccessGroup &Group);
  llvm::Value *disjoint(Range Left, Range Right);
  llvm::Value *apart(const OverlapCheck &Check, llvm::Value *First,
                     llvm::Value *Count);
  llvm::Value *ahead(const OverlapCheck &Check, unsigned Width);
  llvm::Value *inColumns(const AccessGroup &First, const AccessGroup &Second,
                         unsigned Width);

  llvm::IRBuilderBase &B;
  const LoopFacts &Facts;
  std::function<llvm::Value *(const llvm::SCEV *)> Invariant;
  llvm::DenseMap<const llvm::SCEV *, llvm::Value *> Numbers;
  llvm::DenseMap<const llvm::Loop *, llvm::Value *> InnerSteps;
  /// The iterations that inner bounds are taken over.
  llvm::Value *SpanFirst = nullptr;
  llvm::Value *SpanCount = nullptr;
  /// That every stride and count so far is small enough not to overflow.
  llvm::Value *Small = nullptr;
};

} // namespace lanewise::superword

#endif
