#include "autovec/straight/Respell.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::autovec::straight {

using namespace PatternMatch;

namespace {

constexpr unsigned AllBits = 64;

/// \p Restored has the extension that stands for each shift to the left.
void restoreExtension(Instruction &I, DenseMap<Value *, Value *> &Restored) {
  Value *X = nullptr;
  uint64_t Up = 0;
  uint64_t Down = 0;
  if (!match(&I,
             m_AShr(m_Shl(m_Value(X), m_ConstantInt(Up)), m_ConstantInt(Down))))
    return;
  unsigned Bits = I.getType()->getIntegerBitWidth();
  if (Up > Down || Down >= Bits || !is_contained({8U, 16U, 32U}, Bits - Up) ||
      Up == 0)
    return;
  IRBuilder<> B(&I);
  Value *&Extended = Restored[I.getOperand(0)];
  if (!Extended)
    Extended =
        B.CreateSExt(B.CreateTrunc(X, B.getIntNTy(Bits - Up)), I.getType());
  I.setOperand(0, Extended);
  I.setOperand(1, ConstantInt::get(I.getType(), Down - Up));
  if (Up == Down)
    I.replaceAllUsesWith(Extended);
}

/// How many low bits of its operands \p I reads, to get \p Needed right.
unsigned bitsRead(const Instruction &I, unsigned Needed) {
  uint64_t Amount = 0;
  if (match(&I, m_Shr(m_Value(), m_ConstantInt(Amount))))
    return std::min<uint64_t>(AllBits,
                              Needed + std::min<uint64_t>(AllBits, Amount));
  if (I.getType()->getScalarSizeInBits() > AllBits)
    return AllBits;
  if (match(&I, m_Shl(m_Value(), m_ConstantInt())) ||
      isa<ZExtInst, SExtInst, TruncInst, SelectInst>(I) || I.isBitwiseLogicOp())
    return Needed;
  return is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                      I.getOpcode())
             ? Needed
             : AllBits;
}

} // namespace

void respell(FlatCode &Code, ArrayRef<Value *> HiddenUses) {
  DenseMap<const Value *, unsigned> Needs;
  for (const Value *Used : HiddenUses)
    Needs[Used] = AllBits;
  // A shift by nothing stays, and reads for whatever has taken its place.
  DenseMap<Value *, Value *> Restored;
  for (Instruction &I : *Code.Block)
    restoreExtension(I, Restored);

  // For each type and kind, how many more must be signed than unsigned.
  DenseMap<std::pair<const Type *, unsigned>, int> Votes;
  auto KindOf = [](const Instruction &I) {
    return std::pair<const Type *, unsigned>(I.getOperand(0)->getType(),
                                             I.isShift());
  };
  SmallVector<Instruction *> Free;
  for (Instruction &I : reverse(*Code.Block)) {
    unsigned Needed = Needs.lookup_or(&I, 1);
    if (I.getType()->isIntegerTy())
      Needed = std::min(Needed, I.getType()->getIntegerBitWidth());
    unsigned Read = bitsRead(I, Needed);
    for (const Value *Operand : I.operand_values())
      Needs[Operand] = std::max(Needs.lookup(Operand), Read);
    // Its promises may be about bits that are about to change.
    if (I.getType()->isIntegerTy())
      I.dropPoisonGeneratingFlags();
    if (!isa<ZExtInst, SExtInst, LShrOperator, AShrOperator>(I) ||
        I.getOperand(0)->getType()->getIntegerBitWidth() > AllBits)
      continue;
    if (Read <= I.getOperand(0)->getType()->getIntegerBitWidth() &&
        Read < AllBits)
      Free.push_back(&I);
    else
      Votes[KindOf(I)] += isa<SExtInst, AShrOperator>(I) ? 1 : -1;
  }

  for (Instruction *Old : Free) {
    bool Signed = Votes.lookup(KindOf(*Old)) > 0;
    if (Signed == isa<SExtInst, AShrOperator>(Old))
      continue;
    IRBuilder<> B(Old);
    Value *X = Old->getOperand(0);
    Old->replaceAllUsesWith(
        Old->isShift()
            ? B.CreateBinOp(Signed ? Instruction::AShr : Instruction::LShr, X,
                            Old->getOperand(1))
            : B.CreateIntCast(X, Old->getType(), Signed));
  }
}

} // namespace lanewise::autovec::straight
