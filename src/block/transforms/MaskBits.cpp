#include "block/transforms/MaskBits.h"

#include "block/ir/Op.h"
#include "block/transforms/narrow/Ranges.h"
#include "support/Vectors.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

/// The number of each lane's bit, or nothing.
using Places = SmallVector<unsigned>;

Places placesIn(Value *V, bool AreShifts) {
  auto *Known = dyn_cast<Constant>(V);
  Places Found;
  for (unsigned Lane : seq(Known ? widthOf(V) : 0)) {
    auto *Number =
        dyn_cast_if_present<ConstantInt>(Known->getAggregateElement(Lane));
    if (!Number || (AreShifts ? Number->getValue().uge(elementBits(V))
                              : !Number->getValue().isPowerOf2()))
      return {};
    Found.push_back(AreShifts ? Number->getZExtValue()
                              : Number->getValue().logBase2());
  }
  return Found;
}

Constant *weightsAt(ArrayRef<unsigned> At, Type *Element) {
  return ConstantVector::get(map_to_vector(At, [&](unsigned Place) {
    return ConstantInt::get(
        Element, APInt::getOneBitSet(Element->getIntegerBitWidth(), Place));
  }));
}

/// If \p I adds up one bit for each lane, in another form than the lowering's.
Value *gatherBits(Instruction &I, const Ranges &Known) {
  std::optional<Op> Own = Op::of(&I);
  if (!Own || Own->Is != Opcode::Reduce || I.getType()->isVectorTy() ||
      !is_contained<StringRef>({"or", "add", "xor"}, Own->Function) ||
      maskBehindBits(I))
    return nullptr;
  Value *Terms = I.getOperand(0);
  Value *Flags = nullptr;
  Value *Weights = nullptr;
  Value *Active = nullptr;
  if (Value *Inner = nullptr;
      match(Terms, m_Select(m_Value(Active), m_Value(Inner), m_Zero())) &&
      Active->getType()->isVectorTy() && !isa<Constant>(Inner))
    Terms = Inner;
  else
    Active = nullptr;
  match(Terms, m_ZExt(m_Value(Terms)));
  bool AreShifts = match(Terms, m_Shl(m_Value(Flags), m_Value(Weights)));
  if (AreShifts || match(Terms, m_Mul(m_Value(Flags), m_Value(Weights)))) {
    if (Known[Flags].getActiveBits() > 1)
      return nullptr;
  } else if (!match(Terms,
                    m_Select(m_Value(Flags), m_Value(Weights), m_Zero())) ||
             !Flags->getType()->isVectorTy()) {
    return nullptr;
  }
  Places At = placesIn(Weights, AreShifts);
  if (At.empty())
    return nullptr;
  // The lanes are put in the order of their bits.
  unsigned Lowest = *min_element(At);
  SmallVector<int> Order(At.size(), PoisonMaskElem);
  for (auto [Lane, Place] : enumerate(At))
    if (Place - Lowest < At.size())
      Order[Place - Lowest] = static_cast<int>(Lane);
  if (is_contained(Order, PoisonMaskElem))
    return nullptr;
  IRBuilder<> B(&I);
  Value *Mask = B.CreateIsNotNull(Flags);
  if (Active)
    Mask = B.CreateLogicalAnd(Active, Mask);
  Constant *InOrder =
      weightsAt(to_vector(seq<unsigned>(At.size())), I.getType());
  Own->Function = "or";
  Own->Loose = 0;
  return B.CreateShl(
      Own->create(B, I.getType(),
                  B.CreateSelect(B.CreateShuffleVector(Mask, Order), InOrder,
                                 Constant::getNullValue(InOrder->getType()))),
      Lowest);
}

Value *maskOf(IRBuilderBase &B, Value *Word, ArrayRef<unsigned> At,
              const Target &Machine) {
  Word = B.CreateFreeze(B.CreateZExt(Word, B.getInt64Ty()));
  if (Machine.extractsMaskBits() && Machine.keepsMasksApart() &&
      has_single_bit(At.size()) &&
      equal(At, seq<unsigned>(At[0], At[0] + At.size())))
    return B.CreateBitCast(
        B.CreateTrunc(B.CreateLShr(Word, At[0]), B.getIntNTy(At.size())),
        FixedVectorType::get(B.getInt1Ty(), At.size()));
  // Each lane takes the byte that has its bit, from the same 128 bits.
  constexpr unsigned Part = 16;
  Value *Copies = asIntegers(
      B, B.CreateVectorSplat(2 * divideCeil(At.size(), Part), Word), 8);
  Value *Bytes = B.CreateShuffleVector(
      Copies, map_to_vector(enumerate(At), [](auto Entry) -> int {
        return Entry.index() / Part * Part + Entry.value() / 8;
      }));
  Constant *Bits =
      weightsAt(map_to_vector(At, [](unsigned Place) { return Place % 8; }),
                B.getInt8Ty());
  return B.CreateICmpEQ(B.CreateAnd(Bytes, Bits), Bits);
}

/// If \p I gives each lane one bit of a scalar, and its lanes are wider than
/// their number calls for.
Value *spreadBits(Instruction &I, const Target &Machine) {
  Value *Words = nullptr;
  Value *Amounts = nullptr;
  CmpPredicate Test;
  auto Shifted = m_TruncOrSelf(m_Shr(m_Value(Words), m_Value(Amounts)));
  const APInt *Weight = nullptr;
  uint64_t Up = 0;
  auto Moved = m_TruncOrSelf(m_Shl(Shifted, m_ConstantInt(Up)));
  bool Compares =
      match(&I,
            m_ICmp(Test, m_And(m_Value(Words), m_Value(Amounts)), m_Zero())) &&
      ICmpInst::isEquality(Test);
  if (!isa<FixedVectorType>(I.getType()) ||
      !(Compares || (elementBits(&I) == 1 && match(&I, Shifted)) ||
        (match(&I, m_And(m_CombineOr(Moved, Shifted), m_Power2(Weight))))))
    return nullptr;
  Value *Word = getSplatValue(Words);
  Places At = placesIn(Amounts, /*AreShifts=*/!Compares);
  if (!Word || At.empty() || elementBits(Words) > 64 ||
      (Weight && Weight->logBase2() != Up) ||
      (At.size() * elementBits(Words) <= Machine.registerBits() &&
       !Machine.keepsMasksApart()))
    return nullptr;
  IRBuilder<> B(&I);
  Value *Mask = maskOf(B, Word, At, Machine);
  if (Compares)
    return Test == ICmpInst::ICMP_EQ ? B.CreateNot(Mask) : Mask;
  return Weight ? B.CreateShl(B.CreateZExt(Mask, I.getType()), Up) : Mask;
}

} // namespace

Value *maskBehindBits(const Instruction &I) {
  std::optional<Op> Own = Op::of(&I);
  Value *Mask = nullptr;
  Value *Weights = nullptr;
  return Own && Own->Is == Opcode::Reduce && Own->Function == "or" &&
                 !I.getType()->isVectorTy() &&
                 match(I.getOperand(0),
                       m_Select(m_Value(Mask), m_Value(Weights), m_Zero())) &&
                 Mask->getType()->isVectorTy() && widthOf(Mask) <= 64 &&
                 equal(placesIn(Weights, /*AreShifts=*/false),
                       seq(widthOf(Mask)))
             ? Mask
             : nullptr;
}

bool restateMaskBits(Function &F, const Target &Machine) {
  Ranges Known(F);
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!I.getType()->isIntOrIntVectorTy() || I.use_empty() ||
        elementBits(&I) > 64)
      continue;
    Value *New = gatherBits(I, Known);
    New = New ? New : spreadBits(I, Machine);
    if (New)
      I.replaceAllUsesWith(New);
    Changed |= New != nullptr;
  }
  return Changed;
}

} // namespace lanewise::block
