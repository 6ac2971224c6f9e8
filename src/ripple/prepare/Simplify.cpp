#include "ripple/prepare/Simplify.h"

#include "pssa/DeadCode.h"
#include "ripple/Constructs.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Paths.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

Value *fold(Instruction &I) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return Phi->hasConstantValue();
  if (auto *Hint = dyn_cast<IntrinsicInst>(&I);
      Hint &&
      is_contained({Intrinsic::expect, Intrinsic::expect_with_probability},
                   Hint->getIntrinsicID()))
    return Hint->getArgOperand(0);
  if (constructOf(&I) == Construct::Size) {
    auto &Call = cast<CallInst>(I);
    std::optional<DeclaredBlock> Block = declaredBlock(Call.getArgOperand(0));
    std::optional<uint64_t> Dim = constantAt(Call, 1);
    if (Block && Dim && *Dim < block::MaxRank)
      return ConstantInt::get(I.getType(), Block->Lanes[*Dim]);
  }
  // The ABI passes the addresses in a small struct as integers, or in a tuple.
  if (isa<IntToPtrInst>(I))
    if (auto *Number = dyn_cast<PtrToIntInst>(I.getOperand(0));
        Number &&
        Number->getType() == I.getDataLayout().getIntPtrType(I.getType()) &&
        Number->getSrcTy() == I.getType())
      return Number->getOperand(0);
  if (auto *Member = dyn_cast<ExtractValueInst>(&I))
    return FindInsertedValue(Member->getAggregateOperand(),
                             Member->getIndices());
  if (auto *Select = dyn_cast<SelectInst>(&I))
    if (auto *Known = dyn_cast<ConstantInt>(Select->getCondition()))
      return Select->getOperand(Known->isOne() ? 1 : 2);
  return ConstantFoldInstruction(&I, I.getDataLayout());
}

bool foldConstants(Function &F) {
  bool Changed = false;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F)) {
    for (Instruction &I : make_early_inc_range(*Block))
      if (Value *Folded = fold(I); Folded && Folded != &I) {
        I.replaceAllUsesWith(Folded);
        I.eraseFromParent();
        Changed = true;
      }
    // Folding other branches would turn an empty `else` into none.
    Instruction *End = Block->getTerminator();
    if (isa<BranchInst, SwitchInst>(End) &&
        isa<ConstantInt>(End->getOperand(0)))
      Changed |= ConstantFoldTerminator(Block);
  }
  return EliminateUnreachableBlocks(F) || Changed;
}

bool mayFree(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && !isa<IntrinsicInst>(Call) && !constructOf(Call) &&
         !Call->onlyReadsMemory() && !Call->hasFnAttr(Attribute::NoFree);
}

/// Turns a load from one of two addresses into a choice between two loads.
/// That is what `std::min` is, and the addresses would keep it in memory.
class ChoiceLoader {
public:
  ChoiceLoader(LoadInst &Load, const DominatorTree &Dominators)
      : Load(Load), Dominators(Dominators) {}

  bool run() {
    Value *Address =
        Load.getPointerOperand()->stripAndAccumulateConstantOffsets(
            Load.getDataLayout(), Offset, /*AllowNonInbounds=*/true);
    if (!Load.isSimple() || Offset.isNegative() ||
        Load.getType()->isScalableTy() || !asChoice(Address) ||
        !canLoad(Address, 0))
      return false;
    Load.replaceAllUsesWith(emit(Address));
    Load.eraseFromParent();
    return true;
  }

private:
  static constexpr unsigned MaxDepth = 8;

  /// The condition, then the address if it holds, then the other.
  std::optional<std::array<Value *, 3>> asChoice(Value *Address) const {
    if (auto *Select = dyn_cast<SelectInst>(Address))
      return {{Select->getOperand(0), Select->getOperand(1),
               Select->getOperand(2)}};
    auto *Phi = dyn_cast<PHINode>(Address);
    if (!Phi || Phi->getNumIncomingValues() != 2)
      return std::nullopt;
    BasicBlock *Above = Dominators[Phi->getParent()]->getIDom()->getBlock();
    auto *Fork = dyn_cast<BranchInst>(Above->getTerminator());
    if (!Fork || !Fork->isConditional() || constructOf(Fork->getCondition()))
      return std::nullopt;
    auto Leads = [&](unsigned Way, unsigned Operand) {
      return Dominators.dominates({Above, Fork->getSuccessor(Way)},
                                  Phi->getOperandUse(Operand)) &&
             !Dominators.dominates(Phi->getParent(),
                                   Phi->getIncomingBlock(Operand));
    };
    for (unsigned Then : {0, 1})
      if (Leads(0, Then) && Leads(1, 1 - Then))
        return {{Fork->getCondition(), Phi->getOperand(Then),
                 Phi->getOperand(1 - Then)}};
    return std::nullopt;
  }

  bool canLoad(Value *Address, unsigned Depth) const {
    if (Depth > MaxDepth || !Dominators.dominates(Address, &Load))
      return false;
    if (auto Choice = asChoice(Address))
      return Dominators.dominates((*Choice)[0], &Load) &&
             canLoad((*Choice)[1], Depth + 1) &&
             canLoad((*Choice)[2], Depth + 1);
    if (const DataLayout &DL = Load.getDataLayout();
        isDereferenceableAndAlignedPointer(
            Address, Align(),
            Offset + DL.getTypeStoreSize(Load.getType()).getKnownMinValue(),
            DL))
      return true;
    return Offset.isZero() && !isa<ConstantData>(Address) &&
           any_of(Address->users(), [&](User *U) {
             auto *Earlier = dyn_cast<LoadInst>(U);
             return Earlier && Earlier->getFunction() == Load.getFunction() &&
                    Earlier->getType() == Load.getType() &&
                    Dominators.dominates(Earlier, &Load) &&
                    !anyBetween(*Earlier, Load, mayFree);
           });
  }

  Value *emit(Value *Address) {
    IRBuilder<> B(&Load);
    auto Choice = asChoice(Address);
    if (!Choice)
      return B.CreateAlignedLoad(
          Load.getType(),
          Offset.isZero() ? Address : B.CreatePtrAdd(Address, B.getInt(Offset)),
          Load.getAlign());
    Value *Then = emit((*Choice)[1]);
    return B.CreateSelect((*Choice)[0], Then, emit((*Choice)[2]));
  }

  LoadInst &Load;
  const DominatorTree &Dominators;
  /// Of the member that is loaded from the chosen object.
  APInt Offset{
      Load.getDataLayout().getIndexTypeSizeInBits(Load.getPointerOperandType()),
      0};
};

bool loadChoices(Function &F) {
  DominatorTree Dominators(F);
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Changed |= ChoiceLoader(*Load, Dominators).run();
  return Changed;
}

/// SROA leaves the padding of a struct as a local that is never written. A copy
/// of it in a plain function would look like an effect that the lanes share.
bool dropCopiesOfPadding(Function &F) {
  auto IsCopiedFrom = [](const Use &U) {
    const auto *Copy = dyn_cast<MemCpyInst>(U.getUser());
    return Copy && !Copy->isVolatile() && &U == &Copy->getRawSourceUse();
  };
  SmallVector<User *> Copies;
  for (Instruction &I : F.front())
    if (isa<AllocaInst>(I) && all_of(I.uses(), IsCopiedFrom))
      append_range(Copies, I.users());
  for (User *Copy : Copies)
    cast<Instruction>(Copy)->eraseFromParent();
  return !Copies.empty();
}

/// Clang returns a vector of three halves by storing it and loading a double.
/// SROA takes out that detour only if the store fills the local.
void fillPaddingOfVectors(Function &F) {
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    auto *Local =
        Store ? dyn_cast<AllocaInst>(Store->getPointerOperand()) : nullptr;
    auto *Ty =
        Local ? dyn_cast<FixedVectorType>(Local->getAllocatedType()) : nullptr;
    if (!Ty || Ty != Store->getValueOperand()->getType() ||
        !Ty->getElementType()->is16bitFPTy() || Ty->getNumElements() != 3)
      continue;
    Store->setOperand(0, IRBuilder<>(Store).CreateShuffleVector(
                             Store->getValueOperand(),
                             Constant::getNullValue(Ty), ArrayRef{0, 1, 2, 3}));
  }
}

} // namespace

void simplify(Function &F, FunctionAnalysisManager &Analyses) {
  EliminateUnreachableBlocks(F);
  fillPaddingOfVectors(F);
  for (bool Changed = true; Changed;) {
    pssa::deleteDeadCode(F);
    Analyses.clear(F, F.getName());
    // SROA reaches its own fixed point, and may claim a change at every run.
    SROAPass(SROAOptions::PreserveCFG).run(F, Analyses);
    Changed = foldConstants(F);
    Changed |= loadChoices(F);
    Changed |= dropCopiesOfPadding(F);
  }
  pssa::deleteDeadCode(F);
  Analyses.clear(F, F.getName());
}

} // namespace lanewise::ripple
