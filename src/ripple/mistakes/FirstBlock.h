/// \file
/// What is known of the first block of an annotated loop, lane by lane.

#ifndef LANEWISE_RIPPLE_MISTAKES_FIRSTBLOCK_H
#define LANEWISE_RIPPLE_MISTAKES_FIRSTBLOCK_H

#include "ripple/mistakes/LaneValues.h"
#include "ripple/mistakes/Nesting.h"

namespace lanewise::ripple {

class FirstBlock : protected LoopChecker {
public:
  FirstBlock(const AnnotatedLoop &Loop, const Nesting &Code,
             Diagnostics &Diags);

protected:
  using Number = LaneValues::Number;

  Number addressOf(const llvm::Instruction *Access, unsigned Lane) {
    return Values.of(getLoadStorePointerOperand(Access), Lane);
  }
  /// A test that all the lanes share is taken to pass, as is one for an exit.
  bool runs(const llvm::Instruction &I, unsigned Lane,
            LaneValues::Assumptions IsMet);
  /// What a test of data gives is not known, so it may pass anywhere.
  bool testsData(const pssa::Predicate &Test) const;
  llvm::SmallVector<const pssa::Predicate *>
  scalarTests(const llvm::Instruction &I) const;

  Diagnostics &Diags;
  LaneValues Values;
  unsigned Lanes;
};

} // namespace lanewise::ripple

#endif
