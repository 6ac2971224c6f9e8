#include "simd/refine/Records.h"

#include "simd/Block.h"
#include "simd/Sanitizers.h"
#include "simd/Vectors.h"
#include "simd/refine/InPlace.h"
#include "simd/refine/Tails.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicsAArch64.h"

#include <numeric>

using namespace llvm;

namespace lanewise::simd {

namespace {

/// The most fields that Arm's instructions take apart.
constexpr unsigned MaxArmFields = 4;
constexpr unsigned ShortestNEONBytes = 8;
/// The most for which the x86 back end has good shuffles of one wide vector.
constexpr unsigned MaxX86Fields = 8;
/// The most units to a record, for each that is used, that are worth shuffling
/// when a register has no more lanes than that.
constexpr unsigned MaxSparseness = 4;

/// Sees a record as Count units of one type, and works on as many records at a
/// time as a register has lanes. Their memory is Count registers, the pieces.
class RecordEmitter {
public:
  RecordEmitter(const Group &Together, const Target &Machine);

  bool goesByLane() const;
  void run();

private:
  void accessByLane(const Field &F);
  void load();
  void store();
  SmallVector<Value *, 4> loadRecords(unsigned First);
  SmallVector<Value *, 4> loadWide(unsigned First, unsigned Records,
                                   unsigned Shift);
  SmallVector<Value *, 4> loadPieces(unsigned First);
  SmallVector<Value *, 4> splitIntoUnits();
  void storeRecords(unsigned First, ArrayRef<Value *> Units);
  void storePiece(unsigned First, unsigned Piece, Value *Data);

  bool hasWideShuffles() const {
    // For bytes, the back end follows a recipe that is older than `vpermb`.
    if (Size == 1 && Machine.has("+avx512vbmi"))
      return false;
    return !Mask && Count <= (Machine.isX86() ? MaxX86Fields : MaxArmFields);
  }
  /// The back end finds NEON's forms itself, but they have no mask.
  bool usesSVE() const {
    return Machine.hasSVE() && Count <= MaxArmFields &&
           (Mask || !Machine.hasNEON() || Machine.registerBits() > 128);
  }
  Value *predicate(unsigned First, unsigned Records) {
    return toPredicate(B, Mask ? sliceOf(B, Mask, First, Records) : nullptr,
                       Unit, Records);
  }
  Value *pieceMask(unsigned First, unsigned Piece);
  Value *address(unsigned Record, int Units = 0) {
    return B.CreatePtrAdd(Origin,
                          B.getInt64((int64_t{Record} * Count + Units) * Size));
  }
  Instruction *tagged(Instruction *I) const;

  const Group &Together;
  const Target &Machine;
  Strided Pivot;
  IRBuilder<> B;
  Value *Origin;
  /// Null if all lanes are active.
  Value *Mask;
  /// Null unless the active lanes are the first so many.
  Value *Length;
  Type *Unit;
  unsigned Size;
  unsigned Count;
  unsigned Lanes;
  Align Alignment;
  /// Which units of a record are accessed.
  SmallBitVector Used;
};

RecordEmitter::RecordEmitter(const Group &Together, const Target &Machine)
    : Together(Together), Machine(Machine), Pivot(Together.Pivot.Access),
      B(&Pivot.call()),
      Origin(B.CreatePtrAdd(Pivot.base(),
                            B.getInt64(-int64_t{Together.Pivot.Offset}))),
      Mask(Pivot.isMasked() ? Pivot.mask() : nullptr),
      Length(prefixLength(B, Pivot.mask())),
      Unit(Pivot.type()->getElementType()), Size(Pivot.size()),
      Alignment(Pivot.alignment()) {
  bool Alike = !Unit->isPointerTy();
  for (const auto &[Access, Offset] : Together.Fields) {
    Size = std::gcd(Size, std::gcd(Access.size(), Offset));
    Alike &= Access.type() == Pivot.type();
    Alignment = std::min(Alignment, Access.alignment());
  }
  if (!Alike || Size != Pivot.size())
    Unit = B.getIntNTy(8 * Size);
  Alignment = commonAlignment(Alignment, Size);
  Count = Pivot.stride() / Size;
  Lanes = std::min(Pivot.width(), Machine.lanesOf(Unit));
  Used.resize(Count);
  for (const auto &[Access, Offset] : Together.Fields)
    Used.set(Offset / Size, (Offset + Access.size()) / Size);
}

Instruction *RecordEmitter::tagged(Instruction *I) const {
  AAMDNodes Tags = Pivot.call().getAAMetadata();
  for (const Field &F : Together.Fields)
    Tags = Tags.merge(F.Access.call().getAAMetadata());
  I->setAAMetadata(Tags);
  I->copyMetadata(Pivot.call(),
                  {LLVMContext::MD_nontemporal, LLVMContext::MD_nosanitize});
  return I;
}

bool RecordEmitter::goesByLane() const {
  bool Masks = Machine.masksMemory(FixedVectorType::get(Unit, Lanes));
  bool Sparse = Count > MaxSparseness * Used.count();
  if (Pivot.stored() && !Used.all())
    return Sparse || !Masks;
  if (!Used.all() && !mayReadGaps(*Pivot.call().getFunction()))
    return true;
  // Each piece would take a branch for each of its lanes.
  if (Mask && !Length && !Masks && 2 * Used.count() <= Count)
    return true;
  return Sparse && (Lanes <= Count || Machine.prefersGathers());
}

void RecordEmitter::accessByLane(const Field &F) {
  FixedVectorType *Ty = F.Access.type();
  Value *Base = B.CreatePtrAdd(Origin, B.getInt64(F.Offset));
  auto Offsets = map_to_vector(seq(Pivot.width()), [&](unsigned Lane) {
    return cast<Constant>(B.getInt32(Lane * Pivot.stride()));
  });
  Value *Stored = F.Access.stored();
  Value *Loaded = PoisonValue::get(Ty);
  if (Mask || Machine.prefersGathers()) {
    Value *Addresses = B.CreatePtrAdd(Base, ConstantVector::get(Offsets));
    Loaded = tagged(
        Stored ? B.CreateMaskedScatter(Stored, Addresses, Alignment, Mask)
               : B.CreateMaskedGather(Ty, Addresses, Alignment, Mask,
                                      Constant::getNullValue(Ty)));
  } else {
    for (auto [Lane, Offset] : enumerate(Offsets)) {
      Value *At = B.CreatePtrAdd(Base, Offset);
      if (Stored)
        tagged(B.CreateAlignedStore(B.CreateExtractElement(Stored, Lane), At,
                                    Alignment));
      else
        Loaded = B.CreateInsertElement(
            Loaded,
            tagged(B.CreateAlignedLoad(Ty->getElementType(), At, Alignment)),
            Lane);
    }
  }
  if (!Stored)
    F.Access.call().replaceAllUsesWith(Loaded);
}

/// Null if the whole piece may be stored.
Value *RecordEmitter::pieceMask(unsigned First, unsigned Piece) {
  if (Length && (Used.all() || !Pivot.stored())) {
    Value *End = B.CreateSub(B.CreateMul(Length, B.getInt64(Count)),
                             B.getInt64(Count - 1 - Used.find_last()));
    return prefixMask(B, Machine, First * Count + Piece * Lanes, Lanes, End);
  }
  if (!Mask && Used.all())
    return nullptr;
  SmallVector<LaneRef, 16> Refs;
  for (unsigned At : seq(Piece * Lanes, (Piece + 1) * Lanes))
    Refs.push_back(Mask && Used[At % Count]
                       ? LaneRef{.Source = Mask,
                                 .Lane = static_cast<int>(First + At / Count)}
                       : LaneRef{.Source = B.getInt1(Used[At % Count])});
  return assemble(B, Refs, B.getInt1Ty());
}

/// Each unit of some records, from a load that starts \p Shift units early.
SmallVector<Value *, 4>
RecordEmitter::loadWide(unsigned First, unsigned Records, unsigned Shift) {
  Value *At = address(First, -static_cast<int>(Shift));
  SmallVector<Value *, 4> Units(Count);
  auto Each = [&](function_ref<Value *(unsigned)> Take) {
    for (unsigned Index : Used.set_bits())
      Units[Index] = Take(Index + Shift);
  };
  using namespace Intrinsic;
  if (usesSVE()) {
    Value *All = tagged(
        B.CreateIntrinsic(std::array{aarch64_sve_ld2_sret, aarch64_sve_ld3_sret,
                                     aarch64_sve_ld4_sret}[Count - 2],
                          scalableOf(Unit), {predicate(First, Records), At}));
    Each([&](unsigned Index) {
      return fromScalable(B, B.CreateExtractValue(All, Index), Records);
    });
  } else if (Machine.hasNEON() && Used.find_last() + Shift + 1 < Count &&
             Records * Size >= ShortestNEONBytes) {
    // LLVM would trim the gap from a plain load, and then not know the pattern.
    Value *All = tagged(B.CreateIntrinsic(
        std::array{aarch64_neon_ld2, aarch64_neon_ld3,
                   aarch64_neon_ld4}[Count - 2],
        {FixedVectorType::get(Unit, Records), At->getType()}, At));
    Each([&](unsigned Index) { return B.CreateExtractValue(All, Index); });
  } else {
    Value *All = tagged(B.CreateAlignedLoad(
        FixedVectorType::get(Unit, Records * Count), At, Alignment));
    Each([&](unsigned Index) {
      return B.CreateShuffleVector(All,
                                   createStrideMask(Index, Count, Records));
    });
  }
  return Units;
}

SmallVector<Value *, 4> RecordEmitter::loadPieces(unsigned First) {
  auto *Ty = FixedVectorType::get(Unit, Lanes);
  unsigned Span = (Lanes - 1) * Count + Used.find_last() + 1;
  // Without a mask, the last piece overlaps the one before.
  auto StartOf = [&](unsigned Piece) {
    return Mask ? Piece * Lanes : std::min(Piece * Lanes, Span - Lanes);
  };
  SmallVector<Value *, 4> Pieces(Count);
  SmallVector<Value *, 4> Units(Count);
  for (unsigned Index : Used.set_bits()) {
    SmallVector<LaneRef, 16> Refs;
    for (unsigned At = Index; At < Span; At += Count) {
      unsigned Piece = At / Lanes;
      Value *&Loaded = Pieces[Piece];
      if (!Loaded) {
        Value *From = address(First, StartOf(Piece));
        // The freeze keeps InstCombine from moving the load to a select.
        Loaded = Mask ? B.CreateFreeze(tagged(B.CreateMaskedLoad(
                            Ty, From, Alignment, pieceMask(First, Piece),
                            Constant::getNullValue(Ty))))
                      : tagged(B.CreateAlignedLoad(Ty, From, Alignment));
      }
      Refs.push_back(
          {.Source = Loaded, .Lane = static_cast<int>(At - StartOf(Piece))});
    }
    Units[Index] = assemble(B, Refs, Unit);
  }
  return Units;
}

SmallVector<Value *, 4> RecordEmitter::loadRecords(unsigned First) {
  if (!hasWideShuffles() && !usesSVE())
    return loadPieces(First);
  // The gap at the end of a record may be read if an active record follows.
  unsigned Gap = Count - 1 - Used.find_last();
  if (Gap == 0 || (!Mask && First + Lanes < Pivot.width()))
    return loadWide(First, Lanes, 0);
  // One field of a pair is one shuffle.
  unsigned Half = Lanes / 2;
  if (Mask || Machine.isX86() || Count == 2 || Half < 2 ||
      Half * Size < ShortestNEONBytes)
    return loadPieces(First);
  // The second half takes the gaps that come before its records.
  SmallVector<Value *, 4> Units = loadWide(First, Half, 0);
  SmallVector<Value *, 4> Later = loadWide(First + Half, Half, Gap);
  for (unsigned Index : Used.set_bits())
    Units[Index] = join(B, {Units[Index], Later[Index]});
  return Units;
}

void RecordEmitter::load() {
  SmallVector<SmallVector<Value *, 4>, 4> Parts(Count);
  for (unsigned First = 0; First < Pivot.width(); First += Lanes)
    for (auto [Index, Part] : enumerate(loadRecords(First)))
      Parts[Index].push_back(Part);
  for (const auto &[Access, Offset] : Together.Fields)
    Access.call().replaceAllUsesWith(
        B.CreateBitOrPointerCast(join(B, Parts[Offset / Size]), Access.type()));
}

/// What is stored to each unit of the records, or null.
SmallVector<Value *, 4> RecordEmitter::splitIntoUnits() {
  auto *Ty = FixedVectorType::get(Unit, Pivot.width());
  SmallVector<Value *, 4> Units(Count);
  for (const auto &[Access, Offset] : Together.Fields) {
    if (Access.size() == Size) {
      Units[Offset / Size] = B.CreateBitOrPointerCast(Access.stored(), Ty);
      continue;
    }
    Value *Bits = B.CreateBitOrPointerCast(
        Access.stored(), Ty->getWithNewBitWidth(8 * Access.size()));
    for (unsigned Byte = 0; Byte < Access.size(); Byte += Size)
      Units[(Offset + Byte) / Size] =
          B.CreateTrunc(B.CreateLShr(Bits, 8 * Byte), Ty);
  }
  return Units;
}

void RecordEmitter::storePiece(unsigned First, unsigned Piece, Value *Data) {
  Value *At = address(First, Piece * Lanes);
  if (Value *Enabled = pieceMask(First, Piece))
    tagged(B.CreateMaskedStore(Data, At, Alignment, Enabled));
  else
    tagged(B.CreateAlignedStore(Data, At, Alignment));
}

void RecordEmitter::storeRecords(unsigned First, ArrayRef<Value *> Units) {
  auto Parts = map_to_vector<6>(Units, [&](Value *Whole) {
    return Whole ? sliceOf(B, Whole, First, Lanes) : nullptr;
  });
  if (Used.all() && usesSVE()) {
    for (Value *&Part : Parts)
      Part = toScalable(B, Part);
    Parts.append({predicate(First, Lanes), address(First)});
    tagged(B.CreateIntrinsic(std::array{Intrinsic::aarch64_sve_st2,
                                        Intrinsic::aarch64_sve_st3,
                                        Intrinsic::aarch64_sve_st4}[Count - 2],
                             scalableOf(Unit), Parts));
    return;
  }
  if (Used.all() && hasWideShuffles()) {
    tagged(B.CreateAlignedStore(
        B.CreateShuffleVector(join(B, Parts),
                              createInterleaveMask(Lanes, Count)),
        address(First), Alignment));
    return;
  }
  for (unsigned Piece : seq(Count)) {
    SmallVector<LaneRef, 16> Refs;
    for (unsigned At : seq(Piece * Lanes, (Piece + 1) * Lanes))
      Refs.push_back(
          {.Source = Parts[At % Count], .Lane = static_cast<int>(At / Count)});
    if (any_of(Refs, [](const LaneRef &Ref) { return Ref.Source; }))
      storePiece(First, Piece, assemble(B, Refs, Unit));
  }
}

void RecordEmitter::store() {
  SmallVector<Value *, 4> Units = splitIntoUnits();
  // Arm's loads and stores do the shuffling for nothing.
  if (Used.all() && (Machine.isX86() || Count > MaxArmFields))
    if (SmallVector<Value *> Pieces = computeInPlace(B, Units, Lanes);
        !Pieces.empty()) {
      for (auto [Index, Data] : enumerate(Pieces))
        storePiece(Index / Count * Lanes, Index % Count, Data);
      return;
    }
  for (unsigned First = 0; First < Pivot.width(); First += Lanes)
    storeRecords(First, Units);
}

void RecordEmitter::run() {
  if (goesByLane())
    for (const Field &F : Together.Fields)
      accessByLane(F);
  else if (Pivot.stored())
    store();
  else
    load();
  for (const Field &F : Together.Fields)
    F.Access.call().eraseFromParent();
}

} // namespace

bool goesByLane(const Group &Together, const Target &Machine) {
  return RecordEmitter(Together, Machine).goesByLane();
}

void lowerGroup(const Group &Together, const Target &Machine) {
  RecordEmitter(Together, Machine).run();
}

} // namespace lanewise::simd
