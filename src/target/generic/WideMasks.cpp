#include "target/generic/WideMasks.h"

#include "support/Marks.h"
#include "target/Target.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::generic {

using namespace PatternMatch;

namespace {

bool isLogic(const Instruction &I) {
  return I.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(I);
}

class MaskWidener {
public:
  MaskWidener(Function &F, const Target &Machine);
  bool run();

private:
  bool crosses(const Use &Operand) const;
  Value *wide(Value *Mask);
  Value *widenLogic(Instruction &I);
  void narrowFor(Use &Operand);

  Function &F;
  /// For each type of mask that is worth it.
  DenseMap<Type *, Type *> WideTypes;
  DenseMap<Value *, Value *> Wide;
  /// The logic that depends on a mask from another block.
  SmallPtrSet<Value *, 16> Crossing;
};

MaskWidener::MaskWidener(Function &F, const Target &Machine) : F(F) {
  for (Instruction &I : instructions(F)) {
    auto *Ty = dyn_cast<FixedVectorType>(I.getType());
    if (!Ty || !isa<CmpInst>(I) || Machine.llvmInfo().isTypeLegal(Ty))
      continue;
    unsigned Bits =
        std::min<unsigned>(F.getDataLayout().getTypeSizeInBits(
                               I.getOperand(0)->getType()->getScalarType()),
                           Machine.registerBits() / Ty->getNumElements());
    if (Bits <= 8 ||
        !Machine.llvmInfo().isTypeLegal(Ty->getWithNewBitWidth(Bits)))
      continue;
    Type *&Widest = WideTypes[Ty];
    if (!Widest || Widest->getScalarSizeInBits() < Bits)
      Widest = Ty->getWithNewBitWidth(Bits);
  }
}

bool MaskWidener::crosses(const Use &Operand) const {
  auto *From = dyn_cast<Instruction>(Operand);
  return From && WideTypes.contains(From->getType()) &&
         (Crossing.contains(From) ||
          From->getParent() !=
              cast<Instruction>(Operand.getUser())->getParent());
}

Value *MaskWidener::wide(Value *Mask) {
  if (Value *Known = Wide.lookup(Mask))
    return Known;
  auto *I = dyn_cast<Instruction>(Mask);
  IRBuilder<> B(I ? &**I->getInsertionPointAfterDef()
                  : &*F.front().getFirstNonPHIOrDbgOrAlloca());
  Value *Result = I && isLogic(*I)
                      ? widenLogic(*I)
                      : B.CreateSExt(Mask, WideTypes.at(Mask->getType()));
  return Wide[Mask] = Result;
}

/// A phi gets its operands later.
Value *MaskWidener::widenLogic(Instruction &I) {
  IRBuilder<> B(&I);
  if (isa<PHINode>(I))
    return B.CreatePHI(WideTypes.at(I.getType()), I.getNumOperands());
  Value *First = I.getOperand(0);
  if (isa<FreezeInst>(I))
    return B.CreateFreeze(wide(First));
  if (auto *Logic = dyn_cast<BinaryOperator>(&I)) {
    Value *Left = wide(First);
    return B.CreateBinOp(Logic->getOpcode(), Left, wide(I.getOperand(1)));
  }
  Value *Then = wide(I.getOperand(1));
  Value *Else = wide(I.getOperand(2));
  if (!First->getType()->isVectorTy())
    return B.CreateSelect(First, Then, Else);
  // The arm that is not chosen may be poison.
  if (match(Else, m_Zero()))
    return B.CreateAnd(wide(First), B.CreateFreeze(Then));
  if (match(Then, m_AllOnes()))
    return B.CreateOr(wide(First), B.CreateFreeze(Else));
  return B.CreateSelect(B.CreateIsNeg(wide(First)), Then, Else);
}

void MaskWidener::narrowFor(Use &Operand) {
  auto &User = *cast<Instruction>(Operand.getUser());
  IRBuilder<> B(&User);
  Operand.set(B.CreateIsNeg(wide(Operand)));
}

bool MaskWidener::run() {
  if (WideTypes.empty() || any_of(instructions(F), [&](const Instruction &I) {
        return I.isTerminator() && WideTypes.contains(I.getType());
      }))
    return false;
  EliminateUnreachableBlocks(F);
  SmallVector<Instruction *> Order;
  for (BasicBlock *Code : ReversePostOrderTraversal(&F))
    append_range(Order, make_pointer_range(*Code));

  for (Instruction *I : Order) {
    auto Crosses = [&](const Use &Operand) { return crosses(Operand); };
    if (!WideTypes.contains(I->getType()) || !isLogic(*I)) {
      for (Use &Operand : make_filter_range(I->operands(), Crosses))
        narrowFor(Operand);
    } else if (isa<PHINode>(I) || any_of(I->operands(), Crosses)) {
      wide(I);
      Crossing.insert(I);
    }
  }
  for (Instruction *I : Order)
    if (auto *Phi = dyn_cast<PHINode>(I); Phi && Crossing.contains(Phi))
      for (auto [In, From] : zip(Phi->incoming_values(), Phi->blocks())) {
        Value *Widened = wide(In);
        cast<PHINode>(Wide.at(Phi))->addIncoming(Widened, From);
      }
  return true;
}

} // namespace

PreservedAnalyses WideMasksPass::run(Function &F, FunctionAnalysisManager &AM) {
  if (!isVectorized(F) || !MaskWidener(F, *Target::of(F, AM)).run())
    return PreservedAnalyses::all();
  AM.invalidate(F, PreservedAnalyses::none());
  ADCEPass().run(F, AM);
  return PreservedAnalyses::none();
}

} // namespace lanewise::generic
