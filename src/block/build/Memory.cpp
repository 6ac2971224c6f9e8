#include "block/build/Memory.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// The most lanes of a local that LLVM is asked to keep out of memory.
constexpr unsigned MaxPromotedLanes = 1024;

/// Whether LLVM may do away with \p Where, if it is an access of its own kind.
bool isPromotable(Builder &B, const Access &Where) {
  if (!B.PromotesLocals || Where.isMasked() || !Where.isDense(B.dataLayout()) ||
      Where.Whole.size() > MaxPromotedLanes)
    return false;
  const Value *Object = getUnderlyingObject(Where.Form->Bases.front());
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  return isa<AllocaInst>(Object) || (Global && Global->isConstant());
}

/// Stores \p Stored or, if that is null, loads a \p Ty.
Value *plain(Builder &B, const Access &Where, Type *Ty, Value *Address,
             Value *Stored) {
  Instruction *New = nullptr;
  if (Stored)
    New = B.CreateAlignedStore(Stored, Address, Where.Alignment);
  else
    New = B.CreateAlignedLoad(Ty, Address, Where.Alignment);
  copyAccessMetadata(*New, Where.Original);
  return New;
}

Value *addressAt(Builder &B, const Access &Where, const Coord &At) {
  if (Where.Form && !Where.Form->Guard)
    return Where.Form->at(B, At);
  auto Lane = [&](Value *V) {
    return V->getType()->isVectorTy()
               ? B.CreateExtractElement(V, Where.Whole.flatIndex(At))
               : V;
  };
  const Indexed &Scattered = Where.Scattered.value();
  return B.CreateGEP(ArrayType::get(B.getInt8Ty(), Scattered.Scale),
                     Lane(Scattered.Base), Lane(Scattered.Index));
}

/// Short rows of fields that follow one another are one long row, which can be
/// grouped with the other fields. The lanes stay in their flat order.
void joinShortRows(Access &Where, const DataLayout &DL) {
  constexpr unsigned ShortRow = 4;
  if (Where.isMasked() || Where.Scattered || Where.Whole.dims() != 0b11 ||
      Where.Whole[0] > ShortRow || !has_single_bit(Where.Whole[0]) ||
      !Where.recordSize(DL))
    return;
  Affine &Form = Where.Form.value();
  if (!Form.Rows.isScalar() ||
      Form.constantStride(1) !=
          Form.constantStride(0).value() * static_cast<int>(Where.Whole[0]))
    return;
  Where.Whole = Shape(Where.Whole.size());
  Form.Strides[1] = nullptr;
}

/// Stores \p Stored or, if that is null, loads.
Block access(Builder &B, Access Where, const Block *Stored,
             const Mask &Active) {
  Block Result(Where.Whole, Where.Element);
  if (Where.Whole.isScalar() ||
      !VectorType::isValidElementType(Where.Element)) {
    Block Enabled = Active.fit(B, Where.Whole).toBlock(B);
    for (unsigned Lane : seq(Where.Whole.size())) {
      Coord At = Where.Whole.coordOf(Lane);
      auto Scope = B.under(B.where(B.extract(Enabled.at(At))));
      Result.Parts.push_back(
          plain(B, Where, Where.Element, addressAt(B, Where, At),
                Stored ? B.extract(Stored->at(At)) : nullptr));
    }
    return Result;
  }
  if (Stored)
    Where.Stored = B.broadcast(*Stored, Where.Whole).value();
  Active.confine(B, Where);
  joinShortRows(Where, B.dataLayout());
  Result.Parts = {isPromotable(B, Where)
                      ? plain(B, Where, typeOf(Where.Whole, Where.Element),
                              Where.Form->Bases.front(), Where.Stored)
                      : Where.create(B)};
  return Result;
}

} // namespace

Block load(Builder &B, Access Where, const Mask &Active) {
  return access(B, std::move(Where), nullptr, Active);
}

void store(Builder &B, Access Where, const Block &Value, const Mask &Active) {
  access(B, std::move(Where), &Value, Active);
}

AllocaInst *spill(Builder &B, const Block &Value) {
  AllocaInst *Slot =
      B.createSlot(ArrayType::get(Value.Element, Value.shape().size()));
  store(B, Access::dense(B, Slot, Value.shape(), Value.Element), Value);
  return Slot;
}

} // namespace lanewise::block
