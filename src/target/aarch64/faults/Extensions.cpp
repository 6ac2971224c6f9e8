#include "target/aarch64/faults/Extensions.h"

#include "support/Opaque.h"
#include "support/Vectors.h"
#include "target/aarch64/AArch64.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

/// Zero unless \p V is a vector of a fixed size.
static uint64_t sizeOf(const Value *V, const Function &F) {
  return isa<FixedVectorType>(V->getType())
             ? F.getDataLayout().getTypeSizeInBits(V->getType())
             : 0;
}

static bool isLoaded(Value *V) {
  return isa<Constant, LoadInst>(V) ||
         match(V, m_Intrinsic<Intrinsic::masked_load>());
}

/// Requires: \p Operand fits in half a NEON register, or fills whole ones.
static void hideOrigin(Use &Operand) {
  auto *Reader = cast<Instruction>(Operand.getUser());
  IRBuilder<> B(Reader);
  if (sizeOf(Operand, *Reader->getFunction()) >= NEONBits) {
    Operand.set(fenced(B, Operand));
    return;
  }
  Type *Ty = Operand->getType();
  Type *Half = Ty->getWithNewBitWidth(NEONBits / 2 / widthOf(Operand));
  Operand.set(B.CreateTrunc(opaqueCopy(B, B.CreateSExt(Operand, Half)), Ty));
}

bool hideNarrowing(Function &F, const Target &Machine) {
  if (none_of(instructions(F),
              [&](const Instruction &I) { return sizeOf(&I, F) > NEONBits; }))
    return false;

  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!is_contained<unsigned>({Instruction::ZExt, Instruction::UIToFP,
                                 Instruction::UDiv, Instruction::URem},
                                I.getOpcode()))
      continue;
    for (Use &Operand : I.operands()) {
      uint64_t Bits = sizeOf(Operand, F);
      if (Bits == 0 || (elementBits(Operand) < 8 && !isa<UIToFPInst>(I)) ||
          isLoaded(Operand))
        continue;
      bool IsShort =
          is_contained({2U, 4U, 8U}, widthOf(Operand)) && Bits <= NEONBits / 2;
      // A result of several registers is extended in pieces, which may be
      // short.
      unsigned PieceBits =
          Machine.lanesOf(I.getType()->getScalarType()) * elementBits(Operand);
      if (IsShort || (PieceBits <= NEONBits / 2 && Bits % NEONBits == 0)) {
        hideOrigin(Operand);
        Changed = true;
      }
    }
  }
  return Changed;
}

bool hidePlainNarrowing(Function &F) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<ZExtInst, UIToFPInst>(I) || sizeOf(&I, F) != NEONBits)
      continue;
    Use &Operand = I.getOperandUse(0);
    Value *Wide = nullptr;
    if (match(Operand.get(), m_CombineOr(m_Trunc(m_Value(Wide)),
                                         m_Intrinsic<Intrinsic::masked_gather>(
                                             m_Value(Wide)))) &&
        sizeOf(Wide, F) > NEONBits && sizeOf(Operand, F) <= NEONBits / 2) {
      hideOrigin(Operand);
      Changed = true;
    }
  }
  return Changed;
}

/// The back end moves shuffles through arithmetic, so any short vector is
/// hidden. It cuts a longer one into such, if the registers are short.
bool hideDeinterleaving(Function &F, const Target &Machine) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<ZExtInst, UIToFPInst>(I) || !isa<FixedVectorType>(I.getType()))
      continue;
    Use &Operand = I.getOperandUse(0);
    if (!is_contained({8U, 16U}, elementBits(Operand)) || isLoaded(Operand))
      continue;
    uint64_t Bits = sizeOf(Operand, F);
    if (Bits == NEONBits / 2 ||
        (isa<ShuffleVectorInst>(Operand) && Bits % NEONBits == 0 &&
         Machine.registerBits() == NEONBits)) {
      hideOrigin(Operand);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace lanewise::aarch64
