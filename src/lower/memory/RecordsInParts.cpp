#include "lower/memory/RecordsInParts.h"

#include "block/ir/Math.h"
#include "lower/Emitter.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::lower {

namespace {

using Registers = SmallVector<Value *, 4>;

unsigned lanesInPart(const Type *Field) {
  return block::NarrowestRegister / Field->getScalarSizeInBits();
}

/// Runs of \p Run lanes from each in turn, out of one \p Half of each part.
Value *zipRuns(IRBuilderBase &B, Value *First, Value *Second, unsigned Run,
               unsigned Half) {
  unsigned Lanes = widthOf(First);
  unsigned Part = lanesInPart(First->getType());
  SmallVector<int> Mask;
  for (unsigned Start = 0; Start < Lanes; Start += Run)
    if (Start % Part / (Part / 2) == Half)
      for (unsigned From : {Start, Lanes + Start})
        Mask.append(createSequentialMask(From, Run, 0));
  return B.CreateShuffleVector(First, Second, Mask);
}

/// Within each part: cells of \p Cell lanes, one from each of \p Rows in turn.
Registers zipCells(IRBuilderBase &B, ArrayRef<Value *> Rows, unsigned Cell) {
  size_t Half = Rows.size() / 2;
  if (Half == 0)
    return Registers(Rows);
  Registers Low = zipCells(B, Rows.take_front(Half), Cell);
  Registers High = zipCells(B, Rows.drop_front(Half), Cell);
  Registers Result;
  for (auto [First, Second] : zip_equal(Low, High))
    for (unsigned Which : {0, 1})
      Result.push_back(zipRuns(B, First, Second, Cell * Half, Which));
  return Result;
}

} // namespace

bool movesInParts(const Records &Some, bool IsLoad, const Target &Machine) {
  constexpr unsigned MostFields = 8;
  unsigned Bits = Some.Field->getScalarSizeInBits();
  return !Some.Mask && Bits <= 16 && Machine.permutedRegisters(Bits) == 0 &&
         Machine.shufflesBytes() && Some.Fields > 2 &&
         Some.Fields <= MostFields && (IsLoad || has_single_bit(Some.Fields)) &&
         Some.Field->getNumElements() % lanesInPart(Some.Field) == 0;
}

Registers loadInParts(IRBuilderBase &B, const Records &From, Align Alignment,
                      unsigned Gap) {
  unsigned Lanes = From.Field->getNumElements();
  unsigned Part = lanesInPart(From.Field);
  unsigned Count = bit_ceil(From.Fields);
  unsigned Cell = Part / Count;
  Type *Unit = From.Field->getElementType();
  Registers Rows;
  for (unsigned Row : seq(Count)) {
    Registers Parts;
    SmallVector<int> ByField;
    for (unsigned First = 0; First < Lanes; First += Part) {
      unsigned Wanted = (First + Row * Cell) * From.Fields;
      unsigned Start = std::min(Wanted, Lanes * From.Fields - Gap - Part);
      LoadInst *Own = B.CreateAlignedLoad(
          FixedVectorType::get(Unit, Part),
          B.CreateConstGEP1_64(Unit, From.Start, Start), Alignment);
      From.Tag(Own);
      Parts.push_back(Own);
      for (unsigned Lane : seq(Part))
        ByField.push_back(Lane / Cell + Gap >= From.Fields
                              ? PoisonMaskElem
                              : First + Wanted - Start +
                                    Lane % Cell * From.Fields + Lane / Cell);
    }
    Rows.push_back(B.CreateShuffleVector(join(B, Parts), ByField));
  }
  Registers Fields = zipCells(B, Rows, Cell);
  Fields.truncate(From.Fields);
  return Fields;
}

void storeInParts(IRBuilderBase &B, const Records &To, Align Alignment,
                  ArrayRef<Value *> Fields) {
  unsigned Lanes = To.Field->getNumElements();
  unsigned Part = lanesInPart(To.Field);
  Type *Unit = To.Field->getElementType();
  Registers Zipped = zipCells(B, Fields, 1);
  for (unsigned First = 0; First < Lanes * To.Fields; First += Lanes) {
    SmallVector<LaneRef, 32> Refs;
    for (unsigned At : seq(First, First + Lanes))
      Refs.push_back(
          {.Source = Zipped[At / Part % To.Fields],
           .Lane = static_cast<int>(At / Part / To.Fields * Part + At % Part)});
    To.Tag(B.CreateAlignedStore(assemble(B, Refs, Unit),
                                B.CreateConstGEP1_64(Unit, To.Start, First),
                                Alignment));
  }
}

} // namespace lanewise::lower
