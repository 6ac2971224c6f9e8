#include "ripple/mistakes/FirstBlock.h"

#include "ripple/Constructs.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

FirstBlock::FirstBlock(const AnnotatedLoop &Loop, const Nesting &Code,
                       Diagnostics &Diags)
    : LoopChecker{.Loop = Loop, .Code = Code}, Diags(Diags),
      Values(Code, Loop.Dims,
             [this](const Value *V, unsigned Lane) -> std::optional<Number> {
               if (V == this->Loop.Base)
                 return Values.of(this->Loop.Base->getIncomingValue(0), 0);
               if (V == this->Loop.Lane)
                 return LaneValues::constant(Lane);
               return std::nullopt;
             }),
      Lanes(std::min<uint64_t>(Code.Facts.Lanes[Loop.Lane].size(),
                               LaneValues::MaxLanes)) {
  if (auto Trips = LaneValues::asConstant(Values.of(Loop.Trips, 0)))
    Lanes = std::min<uint64_t>(Lanes, *Trips);
}

bool FirstBlock::runs(const Instruction &I, unsigned Lane,
                      LaneValues::Assumptions IsMet) {
  return Values.hold(Code.predicatesOf(Code.itemOf(&I), Loop.Blocks), Lane,
                     [&](const pssa::Predicate &Test) {
                       const Value *Condition = Test.literal().Condition;
                       return !varies(Condition) ||
                              constructOf(Condition) == Construct::Implicit ||
                              IsMet(Test);
                     }) == true;
}

bool FirstBlock::testsData(const pssa::Predicate &Test) const {
  return Code.comesFrom(Test.literal().Condition, Loop.Dims,
                        [](const Value *V) {
                          return isa<LoadInst, CallBase>(V) &&
                                 !constructOf(V) && !isa<IntrinsicInst>(V);
                        });
}

SmallVector<const pssa::Predicate *>
FirstBlock::scalarTests(const Instruction &I) const {
  SmallVector<const pssa::Predicate *> Tests;
  for (const pssa::Predicate *P :
       Code.predicatesOf(Code.itemOf(&I), Loop.Blocks))
    for (; !P->isTrue(); P = P->parent())
      if (P->kind() == pssa::Predicate::Kind::Or ||
          !varies(P->literal().Condition))
        Tests.push_back(P);
  return Tests;
}

} // namespace lanewise::ripple
