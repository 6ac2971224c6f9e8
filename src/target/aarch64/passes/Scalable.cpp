#include "target/aarch64/passes/Scalable.h"

#include "support/Opaque.h"
#include "support/Sanitizers.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/Registers.h"
#include "target/aarch64/faults/Streaming.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace lanewise::aarch64 {

using namespace PatternMatch;

namespace {

/// Whether the back end has \p ID for every scalable type, in streaming mode
/// too, with the result that it gives for fixed ones.
bool hasScalableForm(const IntrinsicInst &Call) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::masked_load:
    return !Call.getType()->isIntOrIntVectorTy(1);
  case Intrinsic::vector_reduce_and:
  case Intrinsic::vector_reduce_or:
    return true;
  case Intrinsic::masked_store:
  case Intrinsic::abs:
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
  case Intrinsic::sadd_sat:
  case Intrinsic::ssub_sat:
  case Intrinsic::uadd_sat:
  case Intrinsic::usub_sat:
  case Intrinsic::fabs:
  case Intrinsic::sqrt:
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::maximum:
  case Intrinsic::floor:
  case Intrinsic::ceil:
  case Intrinsic::trunc:
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
    return !Call.getArgOperand(0)->getType()->isIntOrIntVectorTy(1);
  default:
    return false;
  }
}

/// A minimum or maximum in place of \p I, if it is a select that the flags
/// allow to be one. The optimizer misses those that were selects of pointers,
/// as in `std::max`.
Value *asMinOrMax(Instruction &I) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  bool IsMax = match(&I, m_OrdOrUnordFMax(m_Value(Left), m_Value(Right)));
  if (!IsMax && !match(&I, m_OrdOrUnordFMin(m_Value(Left), m_Value(Right))))
    return nullptr;
  auto &Test = *cast<Instruction>(I.getOperand(0));
  if (!Test.hasNoNaNs() || !Test.hasNoSignedZeros())
    return nullptr;
  return IRBuilder<>(&I).CreateBinaryIntrinsic(
      IsMax ? Intrinsic::maxnum : Intrinsic::minnum, Left, Right, &Test);
}

/// Removes the masks that need not be, and the uses that would keep one fixed.
void simplifyMasks(Function &F) {
  SmallVector<WeakTrackingVH> Replaced;
  for (Instruction &I : instructions(F)) {
    Value *Better = nullptr;
    Value *Mask = nullptr;
    if (isa<FixedVectorType>(I.getType()))
      Better = asMinOrMax(I);
    else if (match(&I, m_ICmp(m_BitCast(m_Value(Mask)), m_Value())) &&
             I.getType()->isIntegerTy() && Mask->getType()->isVectorTy() &&
             Mask->getType()->isIntOrIntVectorTy(1))
      Better = asReduction(cast<ICmpInst>(I), Mask);
    if (Better) {
      I.replaceAllUsesWith(Better);
      Replaced.emplace_back(&I);
    }
  }
  RecursivelyDeleteTriviallyDeadInstructions(Replaced);
}

class Restater {
public:
  Restater(Function &F, unsigned VScale)
      : F(F), VScale(VScale), B(F.getContext()) {}

  void run();

private:
  ScalableVectorType *scalableType(Type *Ty) const;
  bool fillsRegisters(Type *Ty) const;
  /// Whether \p V is a vector that cannot change form for free.
  bool isBound(const Value *V) const {
    return isa<FixedVectorType>(V->getType()) && !fillsRegisters(V->getType());
  }
  bool canRestate(const Instruction &I) const;
  void choose();

  Value *restate(Instruction &I);
  Value *restateShuffle(ShuffleVectorInst &Shuffle);
  Value *scalable(Value *V);
  Value *fixed(Value *Scalable, FixedVectorType *Ty);

  Function &F;
  unsigned VScale;
  IRBuilder<> B;
  /// Each comes after its operands, unless it is a phi.
  SetVector<Instruction *> Chosen;
  DenseMap<Value *, Value *> Restated;
};

/// The scalable type with the lanes of the fixed vector \p Ty, if there is one.
ScalableVectorType *Restater::scalableType(Type *Ty) const {
  auto *Fixed = dyn_cast<FixedVectorType>(Ty);
  if (!Fixed || Fixed->getNumElements() % VScale != 0)
    return nullptr;
  Type *Element = Fixed->getElementType();
  unsigned Lanes = Fixed->getNumElements() / VScale;
  if (!is_contained({2U, 4U, 8U, 16U}, Lanes) || Element->isBFloatTy() ||
      !is_contained({1U, 8U, 16U, 32U, 64U}, Element->getScalarSizeInBits()))
    return nullptr;
  return ScalableVectorType::get(Element, Lanes);
}

bool Restater::fillsRegisters(Type *Ty) const {
  return scalableType(Ty) &&
         Ty->getPrimitiveSizeInBits() >= uint64_t{VScale} * SVEGranuleBits;
}

bool Restater::canRestate(const Instruction &I) const {
  // What the splat is made from is of no concern.
  if (isa<ShuffleVectorInst>(I) && getSplatValue(&I))
    return scalableType(I.getType());

  SmallVector<const Value *, 4> Vectors(I.operand_values());
  Vectors.push_back(&I);
  erase_if(Vectors, [](const Value *V) { return !V->getType()->isVectorTy(); });
  // The back end does well enough with whole registers of data.
  if (none_of(Vectors, [&](const Value *V) { return isBound(V); }) ||
      !all_of(Vectors, [&](const Value *V) {
        return scalableType(V->getType()) &&
               (!isBound(V) || isa<Instruction, UndefValue>(V) ||
                getSplatValue(V));
      }))
    return false;

  bool OnMasks = Vectors.front()->getType()->isIntOrIntVectorTy(1);
  int Index = 0;
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Shuffle->isConcat() ||
           (isBound(Shuffle->getOperand(0)) &&
            Shuffle->isExtractSubvectorMask(Index) &&
            Index % Shuffle->getShuffleMask().size() == 0 &&
            isa<UndefValue>(I.getOperand(1)));
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return hasScalableForm(*Call);
  if (isa<LoadInst, StoreInst>(I))
    return !OnMasks && !I.isVolatile() && !I.isAtomic();
  if (isa<BinaryOperator, CmpInst>(I))
    return OnMasks ? I.isBitwiseLogicOp() : I.getOpcode() != Instruction::FRem;
  return !isa<BitCastInst>(I) &&
         isa<UnaryOperator, CastInst, SelectInst, FreezeInst, PHINode>(I);
}

/// Chooses all that can be restated without splitting the users of a bound
/// value from it.
void Restater::choose() {
  SmallVector<Instruction *> Order;
  SmallPtrSet<Value *, 32> Able;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block) {
      Order.push_back(&I);
      if (canRestate(I))
        Able.insert(&I);
    }

  // A splat is as cheap to make twice.
  auto Binds = [&](Value *V) { return isBound(V) && !getSplatValue(V); };
  auto Staying =
      filter_to_vector(Order, [&](Value *V) { return !Able.contains(V); });
  auto Keep = [&](Value *V) {
    if (Able.erase(V))
      Staying.push_back(cast<Instruction>(V));
  };
  while (!Staying.empty()) {
    Instruction *I = Staying.pop_back_val();
    for_each(make_filter_range(I->operand_values(), Binds), Keep);
    if (Binds(I))
      for_each(I->users(), Keep);
  }
  Chosen.insert_range(make_filter_range(Order, [&](Value *V) {
    return Able.contains(V) && !(isa<ShuffleVectorInst>(V) && getSplatValue(V));
  }));
}

/// \p V in scalable form, or itself if it is no vector.
Value *Restater::scalable(Value *V) {
  ScalableVectorType *Ty = scalableType(V->getType());
  if (!Ty)
    return V;
  if (Value *Known = Restated.lookup(V))
    return Known;
  if (isa<UndefValue>(V))
    return UndefValue::get(Ty);
  if (Value *Lane = getSplatValue(V)) {
    // Beside the original, which is outside any loop that it can be.
    IRBuilderBase::InsertPointGuard Guard(B);
    if (auto *Splat = dyn_cast<Instruction>(V))
      B.SetInsertPoint(Splat);
    return Restated[V] = B.CreateVectorSplat(Ty->getElementCount(), Lane);
  }
  Value *Source = nullptr;
  if (match(V, m_Intrinsic<Intrinsic::vector_extract>(m_Value(Source),
                                                      m_Zero())) &&
      Source->getType() == Ty)
    return Source;

  // Anything but one register at a time would pass through the stack.
  assert(fillsRegisters(V->getType()));
  unsigned Lanes = SVEGranuleBits / Ty->getScalarSizeInBits();
  if (Ty->getMinNumElements() == Lanes)
    return toScalable(B, V);
  Value *Whole = PoisonValue::get(Ty);
  for (unsigned At = 0; At != Ty->getMinNumElements(); At += Lanes)
    Whole = B.CreateInsertVector(
        Ty, Whole, toScalable(B, sliceOf(B, V, At * VScale, Lanes * VScale)),
        At);
  return Whole;
}

Value *Restater::fixed(Value *Scalable, FixedVectorType *Ty) {
  ScalableVectorType *Register = scalableOf(Ty->getElementType());
  unsigned Lanes = Register->getMinNumElements();
  if (Scalable->getType() == Register)
    return fromScalable(B, Scalable, Lanes * VScale);

  // LLVM 22 can merge two extractions and forget that the first has a scaled
  // index. An empty `asm` keeps them apart.
  SmallVector<Value *> Parts;
  for (unsigned At = 0; At * VScale != Ty->getNumElements(); At += Lanes)
    Parts.push_back(fromScalable(
        B, opaqueCopy(B, B.CreateExtractVector(Register, Scalable, At)),
        Lanes * VScale));
  return join(B, Parts);
}

Value *Restater::restateShuffle(ShuffleVectorInst &Shuffle) {
  ScalableVectorType *Ty = scalableType(Shuffle.getType());
  Value *First = scalable(Shuffle.getOperand(0));
  if (int Index = 0; Shuffle.isExtractSubvectorMask(Index))
    return B.CreateExtractVector(Ty, First, Index / VScale);
  Value *Second = scalable(Shuffle.getOperand(1));
  return B.CreateInsertVector(
      Ty, B.CreateInsertVector(Ty, PoisonValue::get(Ty), First, uint64_t{0}),
      Second, Ty->getMinNumElements() / 2);
}

Value *Restater::restate(Instruction &I) {
  B.SetInsertPoint(&I);
  Type *Ty =
      I.getType()->isVectorTy() ? scalableType(I.getType()) : I.getType();
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return B.CreatePHI(Ty, Phi->getNumIncomingValues());
  if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return restateShuffle(*Shuffle);

  // A mask that began as a scalable one is that again.
  if (Value *Mask = nullptr;
      match(&I, m_SpecificICmp(CmpInst::ICMP_NE,
                               m_Intrinsic<Intrinsic::vector_extract>(
                                   m_SExt(m_Value(Mask)), m_Zero()),
                               m_Zero())) &&
      Mask->getType() == Ty)
    return Mask;

  Instruction *New = I.clone();
  New->mutateType(Ty);
  for (Use &Operand : New->operands())
    Operand.set(scalable(Operand));
  if (auto *Call = dyn_cast<IntrinsicInst>(New)) {
    auto Parameters =
        map_to_vector(Call->args(), [](Value *V) { return V->getType(); });
    SmallVector<Type *> Overloads;
    Intrinsic::getIntrinsicSignature(Call->getIntrinsicID(),
                                     FunctionType::get(Ty, Parameters, false),
                                     Overloads);
    Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
        F.getParent(), Call->getIntrinsicID(), Overloads));
  }
  return B.Insert(New);
}

void Restater::run() {
  choose();
  for (Instruction *I : Chosen) {
    Value *New = restate(*I);
    Restated[I] = New;
  }
  for (Instruction *I : Chosen)
    if (auto *Phi = dyn_cast<PHINode>(I)) {
      auto *New = cast<PHINode>(Restated[Phi]);
      for (auto [From, V] : zip(Phi->blocks(), Phi->incoming_values())) {
        B.SetInsertPoint(From->getTerminator());
        New->addIncoming(is_contained(New->blocks(), From)
                             ? New->getIncomingValueForBlock(From)
                             : scalable(V),
                         From);
      }
    }

  SmallVector<WeakTrackingVH> Unused;
  for (Instruction *I : Chosen) {
    Value *Standin = Restated[I];
    if (isBound(I)) {
      Standin = PoisonValue::get(I->getType());
    } else if (auto *Ty = dyn_cast<FixedVectorType>(I->getType())) {
      B.SetInsertPoint(*I->getInsertionPointAfterDef());
      Standin = fixed(Standin, Ty);
    }
    I->replaceAllUsesWith(Standin);
    Unused.emplace_back(Standin);
    append_range(Unused, I->operand_values());
    I->eraseFromParent();
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
}

} // namespace

PreservedAnalyses ScalablePass::run(Function &F, FunctionAnalysisManager &) {
  std::optional<unsigned> VScale = checkedVScale(F);
  // At the least length, fixed vectors have NEON's instructions too.
  if (!VScale || (VScale == 1 && !isStreaming(F)))
    return PreservedAnalyses::all();
  // Not every sanitizer understands scalable types.
  if (checksAccesses(F))
    return PreservedAnalyses::all();
  removeUnreachableBlocks(F);
  simplifyMasks(F);
  Restater(F, *VScale).run();
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64
