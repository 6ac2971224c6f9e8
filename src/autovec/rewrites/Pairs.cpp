/// \file
/// Clang passes a `complex<float>` or a point as a vector of two, which no lane
/// holds, and some of that outlasts inlining:
///
///     z = load <2 x float> p   =>   re = load p;  im = load p + 4

#include "autovec/nests/Calls.h"
#include "autovec/rewrites/Steps.h"

#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::autovec {

namespace {

bool isPair(const Value *V) {
  const auto *Ty = dyn_cast<FixedVectorType>(V->getType());
  return Ty && Ty->getNumElements() == 2 && Ty->getElementType()->isFloatTy();
}

bool touchesPair(const Instruction &I) {
  return !isComplexArithmetic(I) && !isPartOfComplexResult(I) &&
         (isPair(&I) || any_of(I.operand_values(), isPair));
}

bool canUnpack(const Instruction &I) {
  if (isa<LoadInst, StoreInst>(I))
    return !I.isVolatile() && !I.isAtomic();
  if (isa<ExtractElementInst, InsertElementInst>(I))
    return match(I.getOperand(I.getNumOperands() - 1),
                 m_CombineOr(m_Zero(), m_One()));
  if (isa<ShuffleVectorInst>(I))
    return isPair(&I) && isPair(I.getOperand(0));
  if (isa<BitCastInst>(I))
    return I.getType()->isIntegerTy() ||
           I.getOperand(0)->getType()->isIntegerTy();
  return isa<PHINode, SelectInst, BinaryOperator, UnaryOperator, FreezeInst>(
             I) &&
         (!isa<SelectInst>(I) || !I.getOperand(0)->getType()->isVectorTy());
}

using Halves = std::array<Value *, 2>;

class Unpacker {
public:
  explicit Unpacker(Loop &L) : L(L), B(L.getHeader()->getContext()) {}

  void run(ArrayRef<Instruction *> All);

private:
  Value *half(Value *V, unsigned Index);
  Value *unpack(Instruction &I, unsigned Index);

  Loop &L;
  IRBuilder<> B;
  DenseMap<const Value *, Halves> Known;
};

Value *Unpacker::half(Value *V, unsigned Index) {
  if (!isPair(V))
    return V;
  if (Value *Found = Known.lookup(V)[Index])
    return Found;
  auto *Defined = dyn_cast<Instruction>(V);
  return IRBuilder<>(Defined && L.contains(Defined)
                         ? Defined->getNextNode()
                         : L.getLoopPreheader()->getTerminator())
      .CreateExtractElement(V, Index);
}

Value *Unpacker::unpack(Instruction &I, unsigned Index) {
  Type *Real = B.getFloatTy();
  if (Value *Address = getLoadStorePointerOperand(&I)) {
    Address = B.CreateConstGEP1_64(Real, Address, Index);
    Align Alignment = commonAlignment(getLoadStoreAlignment(&I), 4 * Index);
    if (isa<LoadInst>(I))
      return B.CreateAlignedLoad(Real, Address, Alignment);
    return B.CreateAlignedStore(half(I.getOperand(0), Index), Address,
                                Alignment);
  }
  if (isa<InsertElementInst>(I))
    return match(I.getOperand(2), m_SpecificInt(Index))
               ? I.getOperand(1)
               : half(I.getOperand(0), Index);
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    unsigned From = std::max(0, Shuffle->getMaskValue(Index));
    return half(I.getOperand(From / 2), From % 2);
  }
  if (isa<BitCastInst>(I))
    return B.CreateBitCast(
        B.CreateTrunc(B.CreateLShr(I.getOperand(0), 32 * Index),
                      B.getInt32Ty()),
        Real);
  Instruction *Own = I.clone();
  Own->mutateType(Real);
  for (Use &Operand : Own->operands())
    if (!isa<PHINode>(I))
      Operand.set(half(Operand, Index));
  return B.Insert(Own);
}

void Unpacker::run(ArrayRef<Instruction *> All) {
  for (Instruction *I : All) {
    B.SetInsertPoint(I);
    Value *Source = I->getOperand(0);
    auto BitsOf = [&](unsigned Index) {
      return B.CreateShl(
          B.CreateZExt(B.CreateBitCast(half(Source, Index), B.getInt32Ty()),
                       B.getInt64Ty()),
          32 * Index);
    };
    if (isa<ExtractElementInst>(I)) {
      I->replaceAllUsesWith(half(Source, match(I->getOperand(1), m_One())));
    } else if (I->getType()->isIntegerTy()) {
      I->replaceAllUsesWith(B.CreateOr({BitsOf(0), BitsOf(1)}));
    } else {
      Halves Own{unpack(*I, 0), unpack(*I, 1)};
      Known[I] = Own;
      for (Value *Part : Own)
        if (I->mayReadOrWriteMemory())
          cast<Instruction>(Part)->copyMetadata(
              *I, {LLVMContext::MD_access_group, LLVMContext::MD_alias_scope,
                   LLVMContext::MD_noalias});
    }
  }
  for (Instruction *I : make_filter_range(All, IsaPred<PHINode>))
    for (auto [Index, Part] : enumerate(Known.lookup(I)))
      for (Use &Operand : cast<PHINode>(Part)->operands())
        Operand.set(half(Operand, Index));
  for (Instruction *I : All) {
    Value *Whole = PoisonValue::get(isPair(I) ? I->getType() : B.getInt1Ty());
    B.SetInsertPoint(I->getParent()->getFirstInsertionPt());
    for (auto [Index, Part] : enumerate(Known.lookup(I)))
      if (isPair(I) && !L.contains(I))
        Whole = B.CreateInsertElement(Whole, Part, Index);
    if (isPair(I))
      I->replaceAllUsesWith(Whole);
  }
  for (Instruction *I : All)
    I->eraseFromParent();
}

} // namespace

bool hasPairs(Loop &L, const Analyses &) {
  bool Found = false;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (touchesPair(I) && !canUnpack(I))
        return false;
      Found |= touchesPair(I);
    }
  return Found && (L.isInnermost() || Promise::of(L));
}

bool unpackPairs(Site &Here) {
  Loop &L = Here.loop();
  LoopBlocksRPO Order(&L);
  Order.perform(&Here.with().Loops);
  SmallVector<Instruction *> All;
  for (BasicBlock *Block : Order)
    append_range(All,
                 make_pointer_range(make_filter_range(*Block, touchesPair)));
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *After : Exits)
    append_range(
        All, make_pointer_range(make_filter_range(After->phis(), touchesPair)));
  Unpacker(L).run(All);
  return true;
}

} // namespace lanewise::autovec
