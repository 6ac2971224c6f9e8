#include "block/transforms/PairProducts.h"

#include "block/ir/Math.h"
#include "block/ir/Op.h"
#include "block/transforms/Ranges.h"
#include "support/Vectors.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

constexpr unsigned SumBits = 32;

struct Product {
  Value *Whole;
  /// Narrow data, and what is the same in each run of it or in each lane.
  Value *Data, *Weight;
};

bool isSum(const Value *V) { return match(V, m_Add(m_Value(), m_Value())); }

void findTerms(Value *V, bool IsRoot, SmallVectorImpl<Value *> &Terms) {
  if (!isSum(V) || (!IsRoot && !V->hasOneUse()))
    return Terms.push_back(V);
  for (Value *Operand : cast<Instruction>(V)->operand_values())
    findTerms(Operand, /*IsRoot=*/false, Terms);
}

std::optional<Product> productOf(Value *Term, const Ranges &Known) {
  Product Own{.Whole = Term, .Data = nullptr, .Weight = nullptr};
  if (!match(Term, m_OneUse(m_c_Mul(
                       m_CombineAnd(m_ZExtOrSExt(m_Value()), m_Value(Own.Data)),
                       m_Value(Own.Weight)))))
    return std::nullopt;
  if (Known.sourceOf(Own.Data) == 0)
    std::swap(Own.Data, Own.Weight);
  for (const Value *Factor : {Own.Data, Own.Weight})
    if (Known[Factor].getMinSignedBits() > SumBits / 2)
      return std::nullopt;
  return Known.sourceOf(Own.Weight) == 0 && isa<CastInst>(Own.Data)
             ? std::optional(Own)
             : std::nullopt;
}

/// The two as shorts, one in each half of a lane.
Value *zipped(IRBuilderBase &B, Value *Low, Value *High, const Ranges &Known) {
  Type *Words = Low->getType();
  if (Known.sourceOf(Low) == 0)
    return B.CreateOr(B.CreateAnd(Low, maxUIntN(SumBits / 2)),
                      B.CreateShl(High, SumBits / 2));
  // Bytes are moved before they are extended.
  Fit Both(Known[Low].unionWith(Known[High], ConstantRange::Signed));
  Type *Narrow = Words->getWithNewBitWidth(Both.Bits <= 8 ? 8 : SumBits / 2);
  Low = B.CreateTrunc(Low, Narrow);
  Value *Pairs = B.CreateShuffleVector(Low, B.CreateTrunc(High, Narrow),
                                       createInterleaveMask(widthOf(Low), 2));
  return B.CreateBitCast(
      B.CreateIntCast(Pairs, Pairs->getType()->getWithNewBitWidth(SumBits / 2),
                      Both.Signed),
      Words);
}

bool pairTerms(Instruction &Root, const Ranges &Known) {
  SmallVector<Value *> Terms;
  findTerms(&Root, /*IsRoot=*/true, Terms);
  SmallVector<Product> Products;
  erase_if(Terms, [&](Value *Term) {
    std::optional<Product> Own = productOf(Term, Known);
    if (Own)
      Products.push_back(*Own);
    return Own.has_value();
  });
  if (Products.size() < 2)
    return false;
  if (Products.size() % 2 != 0)
    Terms.push_back(Products.pop_back_val().Whole);
  IRBuilder<> B(&Root);
  Op Pairs{.Is = Opcode::Contract,
           .Whole = Shape(widthOf(&Root)),
           .Function = "shorts"};
  Value *Sum = Constant::getNullValue(Root.getType());
  for (Value *Term : Terms)
    Sum = B.CreateAdd(Sum, Term);
  for (ArrayRef<Product> Rest = Products; !Rest.empty();
       Rest = Rest.drop_front(2))
    Sum = Pairs.create(B, Root.getType(),
                       {Sum, zipped(B, Rest[0].Data, Rest[1].Data, Known),
                        zipped(B, Rest[0].Weight, Rest[1].Weight, Known)});
  Root.replaceAllUsesWith(Sum);
  return true;
}

} // namespace

bool pairProducts(Function &F, const Target &Machine) {
  SmallVector<Instruction *> Roots;
  for (Instruction &I : instructions(F))
    if (isSum(&I) && isa<FixedVectorType>(I.getType()) &&
        elementBits(&I) == SumBits &&
        widthOf(&I) % (NarrowestRegister / SumBits) == 0 &&
        !(I.hasOneUse() && isSum(I.user_back())))
      Roots.push_back(&I);
  if (Roots.empty() || !Machine.addsPairsAndDistances())
    return false;
  Ranges Known(F);
  bool Changed = false;
  for (Instruction *Root : Roots)
    Changed |= pairTerms(*Root, Known);
  return Changed;
}

} // namespace lanewise::block
