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

/// The operands that the back end extends with zeros for \p I.
static User::op_range extendedBy(Instruction &I) {
  bool Extends = is_contained<unsigned>({Instruction::ZExt, Instruction::UIToFP,
                                         Instruction::UDiv, Instruction::URem},
                                        I.getOpcode());
  return {Extends ? I.op_begin() : I.op_end(), I.op_end()};
}

static bool isShort(Value *V, const Function &F) {
  uint64_t Bits = sizeOf(V, F);
  return Bits > 0 && Bits <= NEONBits / 2 &&
         is_contained({2U, 4U, 8U}, widthOf(V));
}

bool hideNarrowing(Function &F, const Target &Machine) {
  if (none_of(instructions(F),
              [&](const Instruction &I) { return sizeOf(&I, F) > NEONBits; }))
    return false;

  bool Changed = false;
  for (Instruction &I : instructions(F))
    for (Use &Operand : extendedBy(I)) {
      uint64_t Bits = sizeOf(Operand, F);
      if (Bits == 0 || (elementBits(Operand) < 8 && !isa<UIToFPInst>(I)) ||
          isLoaded(Operand))
        continue;
      // A result of several registers is extended in pieces, which may be
      // short.
      unsigned PieceBits =
          Machine.lanesOf(I.getType()->getScalarType()) * elementBits(Operand);
      if (isShort(Operand, F) ||
          (PieceBits <= NEONBits / 2 && Bits % NEONBits == 0)) {
        hideOrigin(Operand);
        Changed = true;
      }
    }
  return Changed;
}

static bool isNarrowedInSVE(Value *V, const Function &F) {
  return (isa<TruncInst, FPToUIInst, FPToSIInst>(V) ||
          match(V, m_Intrinsic<Intrinsic::masked_gather>())) &&
         sizeOf(cast<Instruction>(V)->getOperand(0), F) > NEONBits;
}

bool hidePlainNarrowing(Function &F, const Target &Machine) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    // Such a result is extended in its SVE register, which works.
    uint64_t Bits = sizeOf(&I, F);
    if (Bits > NEONBits && Bits <= Machine.registerBits())
      continue;
    for (Use &Operand : extendedBy(I))
      if (isShort(Operand, F) && elementBits(Operand) >= 8 &&
          isNarrowedInSVE(Operand, F)) {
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
