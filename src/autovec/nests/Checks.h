/// \file
/// Emits the run-time checks on which a vectorized loop depends. All of it is
/// straight-line scalar arithmetic.

#ifndef LANEWISE_AUTOVEC_NESTS_CHECKS_H
#define LANEWISE_AUTOVEC_NESTS_CHECKS_H

#include "analysis/Overlap.h"
#include "autovec/nests/Facts.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::autovec {

/// Counts stay below this, so that the checks' arithmetic cannot overflow.
inline constexpr uint64_t MaxVectorIterations = (1ULL << 31) - 1;

/// Turns what the checks of \p Memory prove into no-alias scopes, which hold
/// from where \p B stands. \p CopyOf gives the instruction to put them on.
void recordSeparation(
    const Dependences &Memory, llvm::IRBuilderBase &B,
    llvm::function_ref<llvm::Instruction *(llvm::Instruction *)> CopyOf);

/// Adds \p Scope to the metadata of that \p Kind.
void addScope(llvm::Instruction &I, unsigned Kind, llvm::MDNode *Scope);
/// A list of one new scope, which holds from where \p B stands until the next
/// time that it comes there.
llvm::MDNode *declareScope(llvm::IRBuilderBase &B);

class CheckEmitter {
public:
  /// \p Invariant gives the value of an expression that the loop does not
  /// change.
  CheckEmitter(llvm::IRBuilderBase &B, const LoopFacts &Facts,
               std::function<llvm::Value *(const llvm::SCEV *)> Invariant)
      : B(B), Facts(Facts), Invariant(std::move(Invariant)) {}

  /// Whether the first \p Count iterations may run in blocks of \p Width.
  llvm::Value *allowsLoop(llvm::Value *Count, unsigned Width);

  /// The bytes from \p Low up to \p High past \p Form, over the first \p Count
  /// iterations. Requires: it comes before allowsLoop, which tests that it has
  /// not overflowed.
  Extent reachOf(const Linear &Form, int64_t Low, int64_t High,
                 llvm::Value *Count);
  /// Like allowsLoop for every run in the loop around it, if \p Holds too. Null
  /// if that cannot be told ahead of that loop. Requires: it is innermost, and
  /// each run takes all these \p BackEdges.
  llvm::Value *allowsRows(llvm::Value *Holds, llvm::Value *BackEdges,
                          unsigned Width, const Analyses &With);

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
  llvm::Value *number(const llvm::SCEV *S);
  llvm::Value *both(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *magnitude(llvm::Value *V);
  Extent extend(Extent From, llvm::Value *Stride, llvm::Value *Steps);
  Extent bytesOf(const AccessGroup &Group, Extent Starts);
  Extent withinIteration(const Linear &Form);
  Extent over(const Linear &Form, llvm::Value *First, llvm::Value *Count);
  llvm::Value *apart(const OverlapCheck &Check, llvm::Value *First,
                     llvm::Value *Count);
  llvm::Value *laterLanes(llvm::Value *BackEdges, unsigned Width);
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

} // namespace lanewise::autovec

#endif
