#include "analysis/Serial.h"

#include "analysis/Instructions.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {

using Kind = Recurrence::Kind;

std::optional<SerialPart> findSerialPart(const Loop &L,
                                         ArrayRef<BasicBlock *> Order,
                                         ArrayRef<Instruction *> Seeds,
                                         Recurrences &Carried,
                                         const Analyses &With) {
  SetVector<Instruction *> Forward(from_range, Seeds);
  for (const Recurrence &R : Carried.Carried)
    if (R.Is == Kind::Serial)
      Forward.insert(R.Current);
  SetVector<Instruction *> Backward = Forward;
  auto Add = [&](SetVector<Instruction *> &To, Value *V) {
    if (auto *I = dyn_cast_if_present<Instruction>(V); I && L.contains(I))
      To.insert(I);
  };
  for (unsigned Index = 0; Index < Forward.size(); ++Index) {
    for (User *Reader : Forward[Index]->users())
      Add(Forward, Reader);
    for (const Recurrence &R : Carried.Carried)
      if (R.Next == Forward[Index])
        Add(Forward, R.Current);
  }
  for (unsigned Index = 0; Index < Backward.size(); ++Index) {
    for (Value *Operand : Backward[Index]->operand_values())
      Add(Backward, Operand);
    for (const Recurrence &R : Carried.Carried)
      if (R.Current == Backward[Index])
        Add(Backward, R.Next);
  }

  SmallPtrSet<const Value *, 16> Members;
  for (BasicBlock *Block : reverse(Order))
    for (Instruction &I : reverse(*Block)) {
      // An index is quicker to take out of a vector than an address is.
      bool OnlyAddresses =
          isa<GetElementPtrInst, ZExtInst, SExtInst>(I) &&
          With.Loops.getLoopFor(Block) == &L && all_of(I.users(), [&](User *U) {
            return Members.contains(U) &&
                   (isa<GetElementPtrInst>(I) || isa<GetElementPtrInst>(U));
          });
      if (OnlyAddresses || (Forward.contains(&I) && Backward.contains(&I)))
        Members.insert(&I);
    }
  for (Recurrence &R : Carried.Carried) {
    if (R.Is == Kind::Previous && Members.contains(R.Current))
      R.Is = Kind::Serial;
    if (R.Is != Kind::Serial && any_of(R.Chain, [&](const Instruction *Link) {
          return Members.contains(Link);
        }))
      return std::nullopt;
  }
  SerialPart Result;
  for (BasicBlock *Block : Order)
    for (Instruction &I : *Block) {
      if (!Members.contains(&I))
        continue;
      if (With.Loops.getLoopFor(Block) != &L)
        return std::nullopt;
      Result.insert(&I);
    }
  return Result;
}

bool leavesEnough(const SerialPart &Serial, const Loop &L) {
  // A core does about this much while it waits for each serial step.
  constexpr unsigned Hidden = 3;
  unsigned InTurn = 0;
  unsigned InVectors = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      if (isa<PHINode, GetElementPtrInst, ZExtInst, SExtInst, LoadInst>(I) ||
          I.isTerminator() || isHint(I))
        continue;
      bool IsSlow = I.getOpcode() == Instruction::FDiv ||
                    (isa<CallInst>(I) && !isa<IntrinsicInst>(I)) ||
                    match(&I, m_Sqrt(m_Value()));
      (Serial.contains(&I) ? InTurn : InVectors) += IsSlow ? 4 : 1;
    }
  // Two count the iterations.
  return !L.isInnermost() || InVectors >= 2 + Hidden + InTurn;
}

} // namespace lanewise
