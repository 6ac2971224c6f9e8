#include "target/aarch64/faults/PartialSums.h"

#include "support/Vectors.h"
#include "target/aarch64/AArch64.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::aarch64 {

namespace {

/// The terms that a dot product adds to each lane.
constexpr unsigned DotTerms = 4;

/// Whether \p Terms are extended from \p Bits, or are products of two such.
bool comeFrom(Value *Terms, unsigned Bits) {
  auto IsExtended = [&](Value *V) {
    return isa<ZExtInst, SExtInst>(V) &&
           elementBits(cast<CastInst>(V)->getOperand(0)) == Bits;
  };
  return match(Terms, m_Mul(m_Value(), m_Value()))
             ? all_of(cast<User>(Terms)->operand_values(), IsExtended)
             : IsExtended(Terms);
}

/// Requires: \p Terms come from bytes.
Value *asWords(IRBuilderBase &B, Value *Terms) {
  if (auto *Cast = dyn_cast<CastInst>(Terms))
    return B.CreateCast(Cast->getOpcode(), Cast->getOperand(0),
                        Terms->getType()->getWithNewBitWidth(32));
  Value *Left = asWords(B, cast<User>(Terms)->getOperand(0));
  return B.CreateMul(Left, asWords(B, cast<User>(Terms)->getOperand(1)));
}

bool keepsItsTerms(Value *Sum, Value *Terms, const Function &F) {
  unsigned Bits = elementBits(Sum), Size = Bits * widthOf(Sum);
  ConstantRange Scale = getVScaleRange(&F, 32);
  bool FillsRegisters =
      Scale.isSingleElement() &&
      Size % (Scale.getLower().getZExtValue() * SVEGranuleBits) == 0;
  bool IsDot = widthOf(Terms) == DotTerms * widthOf(Sum) &&
               comeFrom(Terms, Bits / DotTerms);
  bool IsForNEON = Size <= NEONBits && Bits < 64;
  return FillsRegisters || IsDot || IsForNEON;
}

} // namespace

bool splitPartialSums(Function &F) {
  if (!hasFeature(F, "+sve") || hasFeature(F, "+sve2"))
    return false;
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    Value *Sum = nullptr, *Terms = nullptr;
    if (!match(&I, m_Intrinsic<Intrinsic::vector_partial_reduce_add>(
                       m_Value(Sum), m_Value(Terms))) ||
        !isa<FixedVectorType>(I.getType()) || keepsItsTerms(Sum, Terms, F))
      continue;
    IRBuilder<> B(&I);
    if (elementBits(Sum) == 64 && comeFrom(Terms, 8) &&
        widthOf(Terms) % (DotTerms * widthOf(Sum)) == 0) {
      auto *Words =
          FixedVectorType::get(B.getInt32Ty(), widthOf(Terms) / DotTerms);
      Terms = B.CreateSExt(
          B.CreateIntrinsic(Words, Intrinsic::vector_partial_reduce_add,
                            {Constant::getNullValue(Words), asWords(B, Terms)}),
          Words->getWithNewBitWidth(64));
    }
    I.replaceAllUsesWith(addSlices(B, Sum, Terms));
    Replaced.push_back(&I);
  }
  return RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}

} // namespace lanewise::aarch64
