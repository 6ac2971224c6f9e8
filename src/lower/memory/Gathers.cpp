#include "lower/memory/Gathers.h"

#include "support/Opaque.h"
#include "support/Sanitizers.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::lower {

using namespace PatternMatch;

namespace {

/// The widest element that is loaded without a branch.
constexpr unsigned MaxBytes = 8;

Value *stepFrom(Emitter &E, Value *Base, Value *Index, unsigned Scale) {
  return E.CreateGEP(ArrayType::get(E.getInt8Ty(), Scale), Base, Index);
}

/// An address for each lane, from which it is safe to load.
SmallVector<Value *, 16> safeAddresses(Emitter &E, IndexedBy<Value *> Place,
                                       Value *Mask) {
  auto [Base, Index, Scale] = Place;
  unsigned Lanes = widthOf(Mask);
  bool IsMasked = !match(Mask, m_AllOnes());
  // Something to read when no lane is active.
  Value *Decoy = IsMasked ? E.createSlot(E.getIntNTy(8 * MaxBytes)) : nullptr;
  if (Base->getType()->isVectorTy()) {
    if (IsMasked)
      Base = E.CreateSelect(Mask, Base, E.CreateVectorSplat(Lanes, Decoy));
    return map_to_vector<16>(seq(Lanes), [&](unsigned Lane) {
      return E.CreateExtractElement(Base, Lane);
    });
  }

  bool Signed = !isa<ZExtInst>(Index);
  if (isa<ZExtInst, SExtInst>(Index))
    Index = cast<CastInst>(Index)->getOperand(0);
  if (IsMasked) {
    Value *Bits = E.CreateBitCast(Mask, E.getIntNTy(Lanes));
    Value *Any = E.CreateIsNotNull(Bits);
    Value *First = E.CreateBinaryIntrinsic(Intrinsic::cttz, Bits, E.getTrue());
    Value *Filler = E.CreateSelect(
        Any, E.CreateExtractElement(Index, First),
        Constant::getNullValue(Index->getType()->getScalarType()));
    Index = E.CreateSelect(Mask, Index, E.CreateVectorSplat(Lanes, Filler));
    Base = E.CreateSelect(Any, Base, Decoy);
  }
  return map_to_vector<16>(seq(Lanes), [&](unsigned Lane) {
    return stepFrom(E, Base,
                    E.CreateIntCast(E.CreateExtractElement(Index, Lane),
                                    E.getInt64Ty(), Signed),
                    Scale);
  });
}

} // namespace

Value *pointersOf(Emitter &E, const IndexedBy<Value *> &Place) {
  auto [Base, Index, Scale] = Place;
  if (!Index->getType()->isVectorTy() && match(Index, m_Zero()))
    return Base;
  // InstCombine would widen the index, and merge that with what made it.
  if (E.target().prefersNarrowIndices() && Index->getType()->isVectorTy() &&
      elementBits(Index) == 32 && !isa<Constant>(Index))
    Index = fenced(E, Index);
  return stepFrom(E, Base, Index, Scale);
}

Value *gatherRegister(Emitter &E, const Access &Where,
                      const IndexedBy<Value *> &Place, Value *Mask) {
  auto *Ty = FixedVectorType::get(Where.Element, widthOf(Mask));
  if (E.target().gathersQuickly(Ty, Where.Alignment) ||
      checksAccesses(E.function()) ||
      E.dataLayout().getTypeStoreSize(Where.Element) > MaxBytes ||
      Place.Base->getType()->getPointerAddressSpace() != 0) {
    CallInst *Gather =
        E.CreateMaskedGather(Ty, pointersOf(E, Place), Where.Alignment, Mask,
                             E.target().idleLanes(Ty));
    Where.tag(Gather);
    return Gather;
  }
  Value *Result = PoisonValue::get(Ty);
  for (auto [Lane, From] : enumerate(safeAddresses(E, Place, Mask))) {
    LoadInst *Loaded = E.CreateAlignedLoad(Where.Element, From, Align(1));
    if (match(Mask, m_AllOnes()))
      Where.tag(Loaded);
    Result = E.CreateInsertElement(Result, Loaded, Lane);
  }
  return Result;
}

} // namespace lanewise::lower
