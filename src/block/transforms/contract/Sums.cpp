#include "block/transforms/contract/Sums.h"

#include "block/transforms/contract/Condenser.h"

#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

using Nodes = SetVector<Instruction *>;

bool isAddition(Value *V) {
  // There is no room for code between an invoke and a phi of its result.
  if (auto *Phi = dyn_cast<PHINode>(V))
    return none_of(Phi->operands(), IsaPred<InvokeInst, CallBrInst>);
  auto *I = dyn_cast<Instruction>(V);
  return I &&
         (match(I, m_AddLike(m_Value(), m_Value())) ||
          match(I, m_Intrinsic<Intrinsic::fmuladd>()) || maskedUpdateOf(I) ||
          is_contained<unsigned>(
              {Instruction::Sub, Instruction::FAdd, Instruction::FSub},
              I->getOpcode()));
}

/// Whether the user of \p Operand only adds it to something.
bool isAdded(const Use &Operand) {
  if (isa<SelectInst>(Operand.getUser()))
    return Operand.getOperandNo() != 0;
  return !match(Operand.getUser(), m_Intrinsic<Intrinsic::fmuladd>()) ||
         Operand.getOperandNo() == 2;
}

/// The totals in \p F, and the partial sums that lead nowhere else.
Nodes findPartialSums(Function &F) {
  Nodes Found;
  for (Instruction &I : instructions(F))
    if (isTotal(I))
      Found.insert(&I);
  for (unsigned Next = 0; Next < Found.size(); ++Next)
    for (Use &Operand : make_filter_range(Found[Next]->operands(), isAdded))
      if (isAddition(Operand))
        Found.insert(cast<Instruction>(Operand));
  auto Escapes = [&](Instruction *I) {
    return !isTotal(*I) && any_of(I->uses(), [&](const Use &Own) {
      return !Found.contains(cast<Instruction>(Own.getUser())) || !isAdded(Own);
    });
  };
  while (Found.remove_if(Escapes))
    ;
  return Found;
}

} // namespace

bool condenseSums(Function &F, FunctionAnalysisManager &AM,
                  const Target &Machine) {
  Nodes Partial = findPartialSums(F);
  if (Partial.empty())
    return false;
  EquivalenceClasses<Instruction *> Connected;
  for (Instruction *I : Partial) {
    Connected.insert(I);
    for (Value *Operand : I->operands())
      if (auto *Before = dyn_cast<Instruction>(Operand);
          Partial.contains(Before) && !isTotal(*Before))
        Connected.unionSets(I, Before);
  }
  MapVector<Instruction *, SmallVector<Instruction *>> Sums;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block)
      if (Partial.contains(&I))
        Sums[Connected.getLeaderValue(&I)].push_back(&I);

  Ranges Known(F);
  Views Lanes(AM.getResult<ScalarEvolutionAnalysis>(F));
  SmallVector<std::pair<Instruction *, Value *>> Totals;
  for (ArrayRef<Instruction *> Members : make_second_range(Sums))
    Totals.append(condense(Members, Known, Lanes, Machine));
  // One total may be a term of another.
  SmallVector<WeakTrackingVH> Replacements(make_second_range(Totals));
  for (auto [Old, New] : zip_equal(make_first_range(Totals), Replacements)) {
    // That is plain to see only before the terms are packed.
    if (auto *Total = dyn_cast<CallInst>(New);
        Total && Total->getType()->isIntOrIntVectorTy() && Total->use_empty() &&
        !Known[Old].isEmptySet() && !Known[Old].isFullSet())
      Total->addRangeRetAttr(Known[Old]);
    Old->replaceAllUsesWith(New);
  }
  return !Totals.empty();
}

bool alternateSums(Function &F, FunctionAnalysisManager &,
                   const Target &Machine) {
  constexpr ptrdiff_t FewSteps = 4;
  bool Changed = false;
  Nodes Partial = findPartialSums(F);
  for (Instruction *I : Partial) {
    auto *Sum = dyn_cast<PHINode>(I);
    BasicBlock *Body = I->getParent();
    if (!Sum || !Sum->getType()->isFPOrFPVectorTy() || !Sum->hasOneUse() ||
        Sum->getNumIncomingValues() != 2 ||
        !is_contained(Sum->blocks(), Body) ||
        Sum->getType()->getPrimitiveSizeInBits() > Machine.registerBits())
      continue;
    auto *Next = cast<Instruction>(Sum->user_back());
    ptrdiff_t Steps = count_if(*Body, [](const Instruction &Own) {
      std::optional<Op> Step = Op::of(&Own);
      return Step && Step->Is == Opcode::Contract;
    });
    auto IsAfter = [&](const Use &Own) {
      return cast<Instruction>(Own.getUser())->getParent() != Body;
    };
    if (Steps == 0 || Steps > FewSteps ||
        Sum->getIncomingValueForBlock(Body) != Next || isa<PHINode>(Next) ||
        Next->getOpcode() == Instruction::FSub ||
        count_if(Next->uses(), std::not_fn(IsAfter)) != 1)
      continue;
    IRBuilder<> B(Sum);
    PHINode *Other = B.CreatePHI(Sum->getType(), 2);
    for (BasicBlock *From : Sum->blocks())
      Other->addIncoming(From == Body ? cast<Value>(Next)
                                      : nothingAdded(Sum->getType()),
                         From);
    Sum->setIncomingValueForBlock(Body, Other);
    // LLVM moves this out of the loop.
    auto *Both = BinaryOperator::CreateFAdd(
        Next, Other, "", Body->getTerminator()->getIterator());
    Next->replaceUsesWithIf(Both, IsAfter);
    Changed = true;
  }
  return Changed;
}

} // namespace lanewise::block
