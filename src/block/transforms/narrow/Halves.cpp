#include "block/transforms/narrow/Halves.h"

#include "block/ir/Op.h"
#include "support/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

/// Whether each odd lane repeats the one before it.
static bool comesInPairs(Value *V) {
  match(V, m_Not(m_Value(V)));
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(V);
  return Shuffle && all_of(seq(widthOf(V) / 2), [&](unsigned Pair) {
           return Shuffle->getMaskValue(2 * Pair) ==
                  Shuffle->getMaskValue(2 * Pair + 1);
         });
}

/// Which of some \p Lanes go to \p Half, when runs of \p Run take turns.
static SmallVector<int> inTurns(unsigned Half, unsigned Lanes, unsigned Run) {
  SmallVector<int> Mask;
  for (unsigned Lane : seq(Lanes))
    if (Lane / Run % 2 == Half)
      Mask.push_back(Lane);
  return Mask;
}

/// The shuffle that undoes taking first the lanes \p Low, and then \p High.
static SmallVector<int> undo(ArrayRef<int> Low, ArrayRef<int> High) {
  SmallVector<int> Mask(Low.size() + High.size());
  for (auto [Place, Lane] : enumerate(concat<const int>(Low, High)))
    Mask[Lane] = Place;
  return Mask;
}

SmallVector<int> HalfBuilder::lanesIn(unsigned Half, unsigned Lanes) const {
  return inTurns(Half, Lanes, How == Order::InOrder ? Lanes : run());
}

Halves HalfBuilder::divide(Value *Whole) {
  if (How == Order::InOrder)
    return {Whole};
  if (Value *Scalar = getSplatValue(Whole))
    return Halves(2, CreateVectorSplat(widthOf(Whole) / 2, Scalar));
  return map_to_vector<2>(seq(2U), [&](unsigned Half) {
    return CreateShuffleVector(Whole, lanesIn(Half, widthOf(Whole)));
  });
}

Value *HalfBuilder::merge(const Halves &Parts) {
  unsigned Lanes = 2 * widthOf(Parts[0]);
  return How == Order::InOrder
             ? Parts[0]
             : CreateShuffleVector(Parts[0], Parts[1],
                                   undo(lanesIn(0, Lanes), lanesIn(1, Lanes)));
}

Halves HalfBuilder::widen(Value *Narrow, bool Signed) {
  Type *Ty = Narrow->getType();
  if (How == Order::InOrder)
    return {CreateIntCast(Narrow, Ty->getWithNewBitWidth(2 * Bits), Signed)};
  bool IsDoubled = comesInPairs(Narrow);
  Narrow = CreateIntCast(Narrow, Ty->getWithNewBitWidth(Bits), Signed);
  if (How == Order::LowAndHigh && !Signed)
    return zip(Narrow, Constant::getNullValue(Narrow->getType()));
  if (How == Order::LowAndHigh)
    return map_to_vector<2>(zip(Narrow, Narrow), [&](Value *Twice) {
      return CreateAShr(Twice, Bits);
    });
  // A lane that is poison must not spoil its neighbour.
  Value *Pairs = asIntegers(*this, CreateFreeze(Narrow), 2 * Bits);
  Value *Even = Signed ? CreateAShr(CreateShl(Pairs, Bits), Bits)
                       : CreateAnd(Pairs, maxUIntN(Bits));
  if (IsDoubled)
    return {Even, Even};
  return {Even, Signed ? CreateAShr(Pairs, Bits) : CreateLShr(Pairs, Bits)};
}

Halves HalfBuilder::zip(Value *Low, Value *High) {
  unsigned Lanes = widthOf(Low);
  // Bytes are moved before they are extended.
  Value *X = nullptr;
  Value *Y = nullptr;
  bool AreExtended = How == Order::InOrder && match(Low, m_ZExt(m_Value(X))) &&
                     match(High, m_ZExt(m_Value(Y))) &&
                     X->getType() == Y->getType();
  return map_to_vector<2>(seq(count()), [&](unsigned Half) {
    SmallVector<int> Mask;
    for (int Lane : lanesIn(Half, Lanes))
      Mask.append({Lane, static_cast<int>(Lane + Lanes)});
    Value *Pairs = AreExtended ? CreateShuffleVector(X, Y, Mask)
                               : CreateShuffleVector(Low, High, Mask);
    return asIntegers(
        *this, CreateZExt(Pairs, Pairs->getType()->getWithNewBitWidth(Bits)),
        2 * Bits);
  });
}

/// The halves have the lanes of the result in turns of \p Run.
Value *HalfBuilder::pack(Value *Low, Value *High, unsigned Run, bool Signed) {
  Op Both{.Is = Opcode::Pack, .Whole = Shape(widthOf(Low)), .Signed = Signed};
  // A lane that is poison must not spoil its neighbour.
  Low = CreateFreeze(Low);
  Value *Packed = asIntegers(
      *this, Both.create(*this, Low->getType(), {Low, CreateFreeze(High)}),
      Bits);
  unsigned Lanes = widthOf(Packed);
  SmallVector<int> Mask(Lanes);
  for (unsigned Half : {0, 1})
    for (auto [Lane, Place] : zip_equal(inTurns(Half, Lanes, Run),
                                        inTurns(Half, Lanes, lanesInPart())))
      Mask[Lane] = Place;
  return CreateShuffleVector(Packed, Mask);
}

/// Each register is packed with the next.
Value *HalfBuilder::packInOrder(Value *Wide, bool Signed) {
  unsigned Lanes = widthOf(Wide);
  if (Lanes == lanesInPart())
    return sliceOf(*this, pack(Wide, Wide, Lanes, Signed), 0, Lanes);
  unsigned Run = std::min(Lanes / 2, RegisterBits / (2 * Bits));
  Value *Low = CreateShuffleVector(Wide, inTurns(0, Lanes, Run));
  return pack(Low, CreateShuffleVector(Wide, inTurns(1, Lanes, Run)), Run,
              Signed);
}

Value *HalfBuilder::narrow(const Halves &Wide, Overflow Beyond) {
  bool Signed = Beyond == Overflow::ClampsSigned;
  if (How == Order::InOrder)
    return Beyond == Overflow::Wraps
               ? CreateTrunc(Wide[0],
                             Wide[0]->getType()->getWithNewBitWidth(Bits))
               : packInOrder(Wide[0], Signed);
  Value *Low = Wide[0];
  Value *High = Wide[1];
  if (Beyond == Overflow::Wraps && How == Order::EvenAndOdd) {
    Low = CreateAnd(CreateFreeze(Low), maxUIntN(Bits));
    return asIntegers(*this, CreateOr(Low, CreateShl(CreateFreeze(High), Bits)),
                      Bits);
  }
  if (Beyond == Overflow::Wraps)
    for (Value **Half : {&Low, &High})
      *Half = CreateAnd(*Half, maxUIntN(Bits));
  return pack(Low, High, run(), Signed);
}

} // namespace lanewise::block
