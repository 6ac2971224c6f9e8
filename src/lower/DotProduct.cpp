#include "lower/DotProduct.h"

#include "block/ir/Math.h"
#include "support/Vectors.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

constexpr unsigned SignBit = 0x80;

Value *addInRegister(IRBuilderBase &B, const Target &Machine, Value *Sum,
                     Bytes Left, Bytes Right, bool Loose) {
  auto Add = [&](Value *To, Bytes First, Bytes Second) {
    if (First.Signed && !Second.Signed)
      std::swap(First, Second);
    return Machine.addByteProducts(B, To, First, Second, Loose);
  };
  unsigned Bits = 32 * widthOf(Sum);
  bool Mixed = Left.Signed != Right.Signed;
  if (Machine.addsByteProducts(Bits, Mixed) ||
      !Machine.addsByteProducts(Bits, !Mixed))
    return Add(Sum, Left, Right);
  // A byte with its top bit flipped, and read with the other sign, is greater
  // by what that bit alone then stands for.
  Value *Top = ConstantInt::get(Left.Lanes->getType(), SignBit);
  Value *Excess = Add(Constant::getNullValue(Sum->getType()),
                      {.Lanes = Top, .Signed = !Left.Signed}, Right);
  Bytes Moved{.Lanes = B.CreateXor(Left.Lanes, Top), .Signed = !Left.Signed};
  return B.CreateSub(Add(Sum, Moved, Right), Excess);
}

/// A small unsigned byte is a signed one too.
void chooseSigns(const Target &Machine, Bytes &Left, Bytes &Right) {
  for (Bytes *Factor : {&Left, &Right})
    if (!Factor->Signed && Factor->Bits < 8 &&
        (Left.Signed == Right.Signed) == Machine.prefersMixedSigns()) {
      Factor->Signed = Factor->IsSymmetric = true;
      ++Factor->Bits;
    }
  if (Left.Signed && !Right.Signed)
    std::swap(Left, Right);
}

} // namespace

Value *addByRegister(IRBuilderBase &B, const Target &Machine, Value *Sum,
                     Value *Left, Value *Right, AddFn Add) {
  unsigned Total = widthOf(Sum);
  unsigned Ratio = widthOf(Left) / Total;
  unsigned Lanes =
      std::clamp(bit_ceil(Total) * elementBits(Sum), block::NarrowestRegister,
                 Machine.byteRegisterBits()) /
      elementBits(Sum);
  SmallVector<Value *, 4> Parts;
  for (unsigned Start = 0; Start < Total; Start += Lanes) {
    Value *Part = sliceOf(B, Sum, Start, Lanes);
    Value *First = sliceOf(B, Left, Start * Ratio, Lanes * Ratio);
    Value *Second = sliceOf(B, Right, Start * Ratio, Lanes * Ratio);
    Parts.push_back(Add(Part, First, Second));
  }
  return sliceOf(B, join(B, Parts), 0, Total);
}

Value *addByteProducts(IRBuilderBase &B, const Target &Machine, Value *Sum,
                       Bytes Left, Bytes Right, bool Loose) {
  chooseSigns(Machine, Left, Right);
  return addByRegister(B, Machine, Sum, Left.Lanes, Right.Lanes,
                       [&](Value *Part, Value *First, Value *Second) {
                         Left.Lanes = First;
                         Right.Lanes = Second;
                         return addInRegister(B, Machine, Part, Left, Right,
                                              Loose);
                       });
}

Value *addByteTiles(IRBuilderBase &B, const Target &Machine, Value *Sum,
                    Bytes Rows, Bytes Columns) {
  // The columns are then small enough to be read as signed.
  Columns.Signed |= Rows.Signed;
  return addByRegister(B, Machine, Sum, Rows.Lanes, Columns.Lanes,
                       [&](Value *Part, Value *First, Value *Second) {
                         Rows.Lanes = First;
                         Columns.Lanes = Second;
                         return Machine.addByteTiles(B, Part, Rows, Columns);
                       });
}

} // namespace lanewise::lower
