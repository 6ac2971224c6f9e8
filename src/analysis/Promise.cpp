#include "analysis/Promise.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace lanewise {

static constexpr StringLiteral PromiseName = "lanewise.promise";
static constexpr StringLiteral EnableName = "llvm.loop.vectorize.enable";
static constexpr StringLiteral WidthName = "llvm.loop.vectorize.width";
static constexpr StringLiteral ParallelName = "llvm.loop.parallel_accesses";

static unsigned figureIn(const MDNode &Option, unsigned Index) {
  return mdconst::extract<ConstantInt>(Option.getOperand(Index))
      ->getZExtValue();
}

Promise Promise::of(MDNode *LoopID) {
  if (findOptionMDForLoopID(LoopID, "llvm.loop.isvectorized"))
    return {};
  if (const MDNode *Own = findOptionMDForLoopID(LoopID, PromiseName))
    return {.From = static_cast<Source>(figureIn(*Own, 1)),
            .Reorders = figureIn(*Own, 2) != 0,
            .Lanes = figureIn(*Own, 3),
            .SafeLanes = figureIn(*Own, 4),
            .AccessGroups = {Own->getOperand(5).get()}};
  const MDNode *Enable = findOptionMDForLoopID(LoopID, EnableName);
  if (!Enable || (Enable->getNumOperands() > 1 && figureIn(*Enable, 1) == 0) ||
      findOptionMDForLoopID(LoopID, WidthName))
    return {};
  // Clang's own vectorizer reorders sums under such a hint.
  Promise Result{.From = Source::Hint, .Reorders = true};
  for (const Metadata *Part : drop_begin(LoopID->operands()))
    if (const auto *Option = dyn_cast<MDTuple>(Part);
        Option && Option->getNumOperands() != 0 &&
        Option->getOperand(0).equalsStr(ParallelName))
      for (const Metadata *Group : drop_begin(Option->operands()))
        Result.AccessGroups.insert(Group);
  return Result;
}

void Promise::attachTo(Loop &L, bool Independent) const {
  SmallVector<Instruction *> Covered;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Independent && I.mayReadOrWriteMemory())
        Covered.push_back(&I);
  attachTo(L, Covered);
}

void Promise::attachTo(Loop &L, ArrayRef<Instruction *> Covered) const {
  LLVMContext &Context = L.getHeader()->getContext();
  MDNode *Group = MDNode::getDistinct(Context, {});
  for (Instruction *I : Covered)
    I->setMetadata(
        LLVMContext::MD_access_group,
        uniteAccessGroups(I->getMetadata(LLVMContext::MD_access_group), Group));
  SmallVector<Metadata *> Parts{MDString::get(Context, PromiseName)};
  for (unsigned Figure : {static_cast<unsigned>(From),
                          static_cast<unsigned>(Reorders), Lanes, SafeLanes})
    Parts.push_back(ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), Figure)));
  Parts.push_back(Group);
  L.setLoopID(makePostTransformationMetadata(
      Context, L.getLoopID(), PromiseName, MDNode::get(Context, Parts)));
}

bool Promise::covers(const Instruction &Access) const {
  const MDNode *Own = Access.getMetadata(LLVMContext::MD_access_group);
  if (!Own)
    return Forgotten.contains(&Access);
  return (AccessGroups.contains(Own) ||
          any_of(Own->operands(), [&](const Metadata *Group) {
            return AccessGroups.contains(Group);
          }));
}

void Promise::extendTo(const Loop &L) {
  SmallVector<const Instruction *> Bare;
  bool CoversAny = false;
  // A load that it has moved into the iteration before is no part of this one.
  SetVector<const Value *> Carried;
  for (const PHINode &Phi : L.getHeader()->phis())
    Carried.insert_range(Phi.operand_values());
  for (unsigned Index = 0; Index < Carried.size(); ++Index)
    if (const auto *Merge = dyn_cast<PHINode>(Carried[Index]))
      Carried.insert_range(Merge->operand_values());
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      CoversAny |= covers(I);
      if (isa<LoadInst, StoreInst>(I) && !Carried.contains(&I))
        Bare.push_back(&I);
    }
  if (CoversAny && (From == Source::Directive || From == Source::Variant))
    Forgotten.insert_range(Bare);
}

void dropPromise(Loop &L) {
  L.setLoopID(makePostTransformationMetadata(
      L.getHeader()->getContext(), L.getLoopID(),
      {EnableName, WidthName, PromiseName, ParallelName}, {}));
}

void dropRequest(Loop &L) {
  L.setLoopID(makePostTransformationMetadata(
      L.getHeader()->getContext(), L.getLoopID(), {EnableName, WidthName}, {}));
}

} // namespace lanewise
