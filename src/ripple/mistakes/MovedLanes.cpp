/// \file
/// Under `if (v < 4)`, `a[v]` is loaded in four lanes. A shuffle must not then
/// read a fifth.

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "ripple/mistakes/LaneValues.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::ripple {

using block::Shape;

/// The loads and calls under a mask that each lane of \p V is computed from.
static SmallVector<const Instruction *> maskedSources(const Value *V,
                                                      const Nesting &Code) {
  SmallVector<const Instruction *> Sources;
  SetVector<const Value *> Inputs;
  Inputs.insert(V);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    const auto *I = dyn_cast<Instruction>(Inputs[Index]);
    // A merge may have given the other lanes a value.
    if (!I || Code.Facts.Lanes[I] != Code.Facts.Lanes[V] ||
        !Code.Facts.Masks.contains(I) || isa<SelectInst>(I) || constructOf(I) ||
        Code.Facts.Calls.contains(I))
      continue;
    if (isa<LoadInst, CallBase>(I) && !isa<IntrinsicInst>(I))
      Sources.push_back(I);
    else
      Inputs.insert_range(I->operand_values());
  }
  return Sources;
}

void checkMovedLanes(const CallBase &Move, const Nesting &Code,
                     Diagnostics &Diags) {
  Shape Whole = Code.Facts.Lanes[&Move];
  unsigned Count = Whole.size();
  if (!Code.Facts.Masks.contains(&Move) || Count == 1)
    return;
  LaneValues Values(
      Code, Whole.dims(),
      [&](const Value *V, unsigned Lane) -> std::optional<LaneValues::Number> {
        Shape Own = Code.Facts.Lanes[V];
        if (constructOf(V) != Construct::Id || Own.isScalar() ||
            Own != Whole.only(Own.dims()))
          return std::nullopt;
        return LaneValues::constant(Whole.coordOf(Lane)[Own.rank() - 1]);
      });
  auto IsActive = [&](const Instruction &I, unsigned Lane) {
    return Values.hold(Code.predicatesOf(Code.itemOf(&I)), Lane,
                       [&](const pssa::Predicate &Test) {
                         return (Code.dimsOf(Test.literal().Condition) &
                                 Whole.dims()) == 0;
                       });
  };
  // Counting through one operand and then the next.
  auto SourceOf = [&](unsigned Lane) -> std::optional<uint64_t> {
    if (auto Found = Code.Facts.Shuffles.find(&Move);
        Found != Code.Facts.Shuffles.end())
      return Found->second[Lane];
    std::optional<int64_t> Index =
        LaneValues::asConstant(Values.of(Move.getArgOperand(1), Lane));
    if (!Index)
      return std::nullopt;
    bool Rotates = constructOf(&Move) == Construct::Rotate;
    return mod(*Index % Count + (Rotates ? Lane : 0), Count);
  };

  for (unsigned Operand :
       seq(constructOf(&Move) == Construct::ShufflePair ? 2U : 1U)) {
    const Value *Moved = Move.getArgOperand(Operand);
    if (Code.Facts.Lanes[Moved] != Whole)
      continue;
    for (const Instruction *Source : maskedSources(Moved, Code))
      for (unsigned Lane : seq(std::min(Count, LaneValues::MaxLanes))) {
        std::optional<uint64_t> From = SourceOf(Lane);
        if (!From || *From / Count != Operand || IsActive(Move, Lane) != true ||
            IsActive(*Source, *From % Count) != false)
          continue;
        Diags
            .error(Move, "lane " + Twine(Lane) + " of " + spellingOf(Move) +
                             " reads lane " + Twine(*From % Count) +
                             ", which is not active and has no value; compute "
                             "the operand ahead of the condition")
            .note(locate(*Source), "this is done in the active lanes only");
        return;
      }
  }
}

} // namespace lanewise::ripple
