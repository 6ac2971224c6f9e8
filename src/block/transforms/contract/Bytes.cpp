#include "block/transforms/contract/Bytes.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace lanewise::block {

namespace {

constexpr int MostInShort = 32767;

int magnitudeOf(const ByteFactor &Own) {
  return std::max(-Own.Least, Own.Most);
}

unsigned bitsOf(const ByteFactor &Own) {
  return Own.Least < 0 ? 1 + bit_width<unsigned>(std::max(~Own.Least, Own.Most))
                       : std::max(1, bit_width<unsigned>(Own.Most));
}

Op contractionOf(const BytePair &Own, const Shape &Whole, StringRef Function) {
  auto Bit = [](bool Holds, unsigned Number) {
    return unsigned{Holds} << Number;
  };
  return {.Is = Opcode::Contract,
          .Whole = Whole,
          .LeftBits = bitsOf(Own.Left),
          .RightBits = bitsOf(Own.Right),
          .Signed = Bit(Own.Left.Least < 0, 0) | Bit(Own.Right.Least < 0, 1) |
                    Bit(Own.Left.Least < 0 && Own.Left.Least > -128, 2) |
                    Bit(Own.Right.Least < 0 && Own.Right.Least > -128, 3),
          .Function = Function};
}

Value *zeros(IRBuilderBase &B, const Shape &Whole) {
  return Constant::getNullValue(typeOf(Whole, B.getInt32Ty()));
}

} // namespace

ByteFactor::ByteFactor(View Lanes, const ConstantRange &Range)
    : Lanes(Lanes),
      Least(Range.isEmptySet()
                ? 0
                : static_cast<int>(Range.getSignedMin().getSExtValue())),
      Most(Range.isEmptySet()
               ? 0
               : static_cast<int>(Range.getSignedMax().getSExtValue())) {}

ByteSum::ByteSum(IRBuilderBase &B, const Target &Machine, const Shape &Whole,
                 bool Loose, ArrayRef<BytePair> Given)
    : B(B), Machine(Machine), Whole(Whole), Loose(Loose) {
  for (const BytePair &Pair : Given)
    makeUnsigned(Terms.emplace_back(Term{Pair}));
}

bool ByteSum::hasDot() const {
  return Machine.addsByteProducts(Machine.byteRegisterBits(), /*Mixed=*/true);
}

void ByteSum::makeUnsigned(Term &Own) const {
  auto &[Left, Right] = static_cast<BytePair &>(Own);
  if (!Machine.prefersMixedSigns() || !Machine.addsPairsOf(8))
    return;
  if (Left.Least >= 0 || Right.Least >= 0) {
    if (Left.Least < 0 || (Right.Least >= 0 && Right.Most > Left.Most))
      std::swap(Left, Right);
    return;
  }
  auto Fits = [&](const ByteFactor &Moved, const ByteFactor &Other) {
    return hasDot() ||
           2 * (Moved.Most - Moved.Least) * magnitudeOf(Other) <= MostInShort;
  };
  // The correction is the smaller if the factor that stays has fewer lanes.
  auto Merit = [&](const ByteFactor &Moved, const ByteFactor &Other) {
    return std::tuple(Fits(Moved, Other), Moved.Lanes.Own.size(),
                      Moved.Least - Moved.Most);
  };
  if (Merit(Right, Left) > Merit(Left, Right))
    std::swap(Left, Right);
  if (!Fits(Left, Right))
    return;
  Own.Offset = -Left.Least;
  Value *&Bytes = Left.Lanes.Lanes;
  Bytes = B.CreateAdd(Bytes, ConstantInt::get(Bytes->getType(), Own.Offset));
  Left.Most += Own.Offset;
  Left.Least = 0;
}

bool ByteSum::fitsShorts() const {
  return Machine.addsPairsOf(8) && all_of(Terms, [](const Term &Own) {
           return Own.Left.Least >= 0 && Own.Right.Most < 128 &&
                  2 * std::max(Own.Left.Most, Own.Offset) *
                          magnitudeOf(Own.Right) <=
                      MostInShort;
         });
}

bool ByteSum::takesScale() const {
  constexpr size_t Few = 2;
  return fitsShorts() && (!hasDot() || Terms.size() <= Few);
}

/// The sum is of words, even where each is two shorts.
Value *ByteSum::step(Value *Sum, const BytePair &Own, const Shape &In,
                     bool InShorts) const {
  SmallVector<Value *, 3> Operands{Sum ? Sum : zeros(B, In)};
  for (const ByteFactor &Factor : {Own.Left, Own.Right})
    Operands.push_back(asWords(B, Factor.Lanes).in(B, In));
  if (!InShorts) {
    Op Step = contractionOf(Own, In, "bytes");
    Step.Loose = Loose && In[0] % 4 == 0;
    return Step.create(B, Operands[0]->getType(), Operands);
  }
  Shape Shorts = In;
  Shorts[0] *= 2;
  for (Value *&Operand : Operands)
    Operand = asIntegers(B, Operand, 16);
  return asIntegers(
      B,
      Op{.Is = Opcode::Contract, .Whole = Shorts, .Function = "byte_pairs"}
          .create(B, Operands[0]->getType(), Operands),
      32);
}

Value *ByteSum::addTerms(Value *Sum, ArrayRef<Term> Some, bool InShorts) const {
  constexpr unsigned FewestLanes = 4;
  MapVector<DimSet, Value *> Excess;
  for (const Term &Own : Some) {
    Sum = step(Sum, Own, Whole, InShorts);
    if (Own.Offset == 0)
      continue;
    DimSet Dims = Own.Right.Lanes.Own.dims();
    if (Whole.only(Dims).size() < FewestLanes)
      Dims = AllDims;
    ByteFactor Added({.Lanes = B.getInt8(Own.Offset), .Own = {}},
                     APInt(32, Own.Offset));
    Excess[Dims] =
        step(Excess.lookup(Dims), {.Left = Added, .Right = Own.Right},
             Whole.only(Dims), InShorts);
  }
  for (auto [Dims, Part] : Excess) {
    unsigned Bits = InShorts ? 16 : 32;
    Value *Repeated = View{.Lanes = Part, .Own = Whole.only(Dims)}.in(B, Whole);
    Sum = asIntegers(
        B, B.CreateSub(asIntegers(B, Sum, Bits), asIntegers(B, Repeated, Bits)),
        32);
  }
  return Sum;
}

Value *ByteSum::add(Value *Sum, Value *Scale) const {
  if (!Scale && (hasDot() || !fitsShorts()))
    return addTerms(Sum, Terms, /*InShorts=*/false);
  Sum = Sum ? Sum : zeros(B, Whole);
  Scale = Scale ? Scale : ConstantInt::get(Sum->getType(), 0x10001);
  // The shorts may wrap round on the way, as long as the true sum fits.
  for (ArrayRef<Term> Rest = Terms; !Rest.empty();) {
    int Reach = 0;
    ArrayRef<Term> Some = Rest.take_while([&](const Term &Own) {
      Reach += 2 * std::max(Own.Offset, Own.Left.Most - Own.Offset) *
               magnitudeOf(Own.Right);
      return Reach <= MostInShort || &Own == Rest.begin();
    });
    Sum =
        Op{.Is = Opcode::Contract, .Whole = Whole, .Function = "shorts"}.create(
            B, Sum->getType(),
            {Sum, addTerms(nullptr, Some, /*InShorts=*/true), Scale});
    Rest = Rest.drop_front(Some.size());
  }
  return Sum;
}

Value *addTiles(IRBuilderBase &B, Value *Sum, const Shape &Whole,
                const BytePair &Own) {
  Value *Rows = asWords(B, Own.Left.Lanes).in(B, Whole);
  Value *Columns = asWords(B, Own.Right.Lanes).in(B, Whole);
  return contractionOf(Own, Whole, "byte_tiles")
      .create(B, Rows->getType(), {Sum ? Sum : zeros(B, Whole), Rows, Columns});
}

} // namespace lanewise::block
