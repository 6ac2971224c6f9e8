#include "lower/SlowCode.h"

#include "block/ir/Op.h"
#include "block/transforms/MaskBits.h"
#include "lower/lanes/Permute.h"
#include "support/Vectors.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::lower {

using block::Op;
using block::Opcode;

namespace {

bool isExtendedByte(Value *V) {
  while (block::isBroadcast(V))
    V = cast<User>(V)->getOperand(0);
  Value *Byte = nullptr;
  return match(V, m_ZExtOrSExt(m_Value(Byte))) && elementBits(Byte) == 8;
}

/// Whether a loop carries a sum of \p Term, or a reduction adds it up.
bool isSummed(Instruction &Term) {
  constexpr size_t MaxSteps = 32;
  SmallSetVector<Instruction *, 8> Sums;
  Sums.insert(&Term);
  for (size_t Next = 0; Next < std::min(Sums.size(), MaxSteps); ++Next)
    for (User *U : Sums[Next]->users()) {
      std::optional<Op> Own = Op::of(U);
      if (Own && Own->Is == Opcode::Reduce && Own->Function == "add")
        return true;
      if (isa<PHINode>(U) && elementBits(U) >= 32 &&
          cast<PHINode>(U)->getParent() == Term.getParent())
        return true;
      if (isa<PHINode, SExtInst, ZExtInst>(U) ||
          match(U, m_Add(m_Value(), m_Value())))
        Sums.insert(cast<Instruction>(U));
    }
  return false;
}

/// Whether \p Total puts together a bit from each lane.
bool gathersBits(Instruction &Total) {
  Value *Mask = nullptr;
  Constant *Weights = nullptr;
  if (match(Total.getOperand(0),
            m_Select(m_Value(), m_Constant(Weights), m_Zero())))
    return match(Weights, m_Power2()) && !Weights->getSplatValue() &&
           !block::maskBehindBits(Total);
  return match(Total.getOperand(0), m_Shl(m_ZExt(m_Value(Mask)), m_Value())) &&
         elementBits(Mask) == 1;
}

} // namespace

void remarkOnSlowCode(Function &F, const Target &Machine, Reporter &Remarks) {
  if (!Remarks.subject())
    return;
  bool HasBytes =
      Machine.addsPairsOf(8) ||
      Machine.addsByteProducts(Machine.registerBits(), /*Mixed=*/false);
  for (Instruction &I : instructions(F)) {
    std::optional<Op> Own = Op::of(&I);
    if (!Own) {
      if (I.getOpcode() == Instruction::Mul && I.getType()->isVectorTy() &&
          all_of(I.operand_values(), isExtendedByte) && isSummed(I))
        Remarks.slow(
            I, "WideProduct",
            "these bytes are widened to be multiplied: a dot-product "
            "instruction needs four that lie side by side and go into one sum");
    } else if (Own->Is == Opcode::Contract && Own->Function == "bytes" &&
               !HasBytes) {
      Remarks.slow(I, "WideProduct",
                   "these bytes are widened to be multiplied: the target has "
                   "no dot-product instruction");
    } else if (Own->Is == Opcode::Permute &&
               !permutesInRegisters(Machine, Own->Whole.size(),
                                    I.getType()->getScalarType())) {
      Remarks.slow(I, "SlowPermute",
                   "this permute of shape " + Own->Whole.str() +
                       " moves its lanes one by one: the target cannot shuffle "
                       "so many of this size");
    } else if (Own->Is == Opcode::Reduce && gathersBits(I)) {
      Remarks.slow(I, "WideMask",
                   "these bits are put together in lanes of " +
                       Twine(elementBits(&I)) +
                       " bits: 'ripple_to_bits' is quicker, where each lane "
                       "has the bit of its own number");
    }
  }
}

} // namespace lanewise::lower
