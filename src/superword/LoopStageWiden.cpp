/// \file
/// Widens a stage: the shared widener, and the meaning of each marker.

#include "superword/LoopStage.h"

#include "pssa/Lower.h"
#include "pssa/Verify.h"
#include "simd/FirstLane.h"
#include "simd/Opaque.h"
#include "simd/Permute.h"
#include "simd/Widen.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::superword {

using namespace simd;
using Kind = Marker::Kind;

namespace {

SmallVector<MemoryUse, 2> scannedBlocks(const Stage &Copy) {
  return map_to_vector<2>(Copy.Facts.Scanned, [&](const Instruction *Load) {
    return MemoryUse{.Element = Load->getType(), .Whole = Shape(Copy.Width)};
  });
}

class StageWidener final : public Widener {
public:
  StageWidener(Stage &Copy, const Target &Machine, Reporter Remarks)
      : Widener(*Copy.Body, Copy.Shapes.Lanes, Machine, std::move(Remarks),
                scannedBlocks(Copy)),
        Copy(Copy), Whole(Copy.Width) {
    Operations.FloatTrapsAreOff = Copy.RaisesInIdleLanes;
  }

  /// In a search, a slot for how many lanes came before the first to leave.
  AllocaInst *Skipped = nullptr;

private:
  bool widenSpecial(Instruction &I, const Mask &Active) override;
  std::optional<Widened> widenMarker(CallInst &Call, const Marker &What,
                                     const Mask &Active);
  Block loadAligned(const Instruction &Load, Value *First);
  Value *widenStop(const Block &Leaves);

  /// A block with \p First in lane 0, and then the lanes of \p Rest.
  Block shifted(const Block &Rest, Value *First) {
    return shift(E, Rest, AllDims, 1, First);
  }

  Stage &Copy;
  Shape Whole;
  /// For the stores of the loop that have been emitted, the scalar stored.
  DenseMap<const Instruction *, Value *> Stored;
};

/// The lanes past an exit may lie outside the object. Only a volatile load may
/// go there, and only through a pointer that the optimizer cannot trace.
Block StageWidener::loadAligned(const Instruction &Load, Value *First) {
  const auto &A = Copy.Facts.accessesOf(Load).front();
  bool Falls = constantStride(A.Form) < 0;
  Value *Lowest =
      Falls ? E.CreatePtrAdd(First, E.getInt64(-A.High * (Copy.Width - 1)))
            : First;
  Value *Loaded = E.CreateFreeze(E.CreateAlignedLoad(
      FixedVectorType::get(Load.getType(), Copy.Width), opaqueCopy(E, Lowest),
      Align(A.High * Copy.Width), /*isVolatile=*/true));
  return E.rearrange(
      E.layoutOf(Whole, Load.getType()), Load.getType(), [&](const Coord &At) {
        return LaneRef{
            .Source = Loaded,
            .Lane = static_cast<int>(Falls ? Copy.Width - 1 - At[0] : At[0])};
      });
}

Value *StageWidener::widenStop(const Block &Leaves) {
  Value *Stops = hasLane(E, Leaves);
  if (!Copy.Facts.onlySearches())
    return Stops;
  if (!Skipped)
    Skipped = E.createSlot(E.getInt64Ty());
  auto Scope = E.under(E.where(Stops));
  E.CreateStore(firstLane(E, Leaves), Skipped);
  return Stops;
}

std::optional<Widened> StageWidener::widenMarker(CallInst &Call,
                                                 const Marker &What,
                                                 const Mask &Active) {
  auto Lanes = [&](unsigned Index) {
    return E.broadcast(Values[Call.getArgOperand(Index)].Value, Whole);
  };
  auto Scalar = [&](unsigned Index) {
    return Values[Call.getArgOperand(Index)].Value.scalar();
  };
  switch (What.Is) {
  case Kind::Lane: {
    Affine Form = Affine::laneIndex(E.getContext(), 0);
    return Widened{.Value = toBlock(E, Form, Whole, Call.getType()),
                   .Form = Form};
  }
  case Kind::NarrowLane:
    return Widened{toBlock(E, Affine::laneIndex(E.getContext(), 0), Whole,
                           Call.getType())};
  case Kind::Stop:
    return Widened{widenStop(Lanes(0))};
  case Kind::Reduce:
    return Widened{reduce(E, Lanes(0), AllDims, What.Op)};
  case Kind::AddInTurn: {
    Value *Sum = Scalar(1);
    for (Value *Register :
         Active.blend(E, Lanes(0), ConstantFP::getNegativeZero(Call.getType()))
             .Registers)
      Sum = E.CreateFAddReduce(Sum, Register);
    return Widened{Sum};
  }
  case Kind::SubtractInTurn: {
    Value *Rest = Scalar(1);
    Block Terms =
        Active.blend(E, Lanes(0), ConstantFP::getZero(Call.getType()));
    for (unsigned Lane : seq(Copy.Width))
      Rest =
          E.CreateFSub(Rest, E.assemble(laneAt(Terms, {Lane}), Call.getType()));
    return Widened{Rest};
  }
  case Kind::Aligned:
    return Widened{loadAligned(*Copy.Originals.lookup(&Call), Scalar(0))};
  case Kind::Rotate:
    return Widened{rotate(E, Lanes(0), Scalar(1))};
  case Kind::Scan:
    return Widened{shifted(scan(E, Lanes(0), AllDims, What.Op),
                           What.Op.neutral(Call.getType()))};
  case Kind::Shift:
    return Widened{shifted(Lanes(0), Scalar(1))};
  case Kind::Fill:
    return Widened{fillForward(E, Lanes(0), Lanes(1), Scalar(2))};
  case Kind::LastLane:
    return Widened{
        E.assemble(laneAt(Lanes(0), {Copy.Width - 1}), Call.getType())};
  case Kind::Pick:
    return Widened{
        pickFirst(E, Lanes(0), Mask().where(E, Lanes(1)), AllDims, Shape())};
  default:
    break;
  }
  Block Chosen = E.broadcast(Active.toBlock(E), Whole);
  Align Alignment = getLoadStoreAlignment(Copy.Originals.lookup(&Call));
  if (!Call.getType()->isVoidTy())
    return Widened{loadPacked(E, Scalar(0), Alignment, Call.getType(), Chosen)};
  storePacked(E, Scalar(0), Alignment, Lanes(1), Chosen);
  return std::nullopt;
}

bool StageWidener::widenSpecial(Instruction &I, const Mask &Active) {
  const Instruction *Original = Copy.Originals.lookup(&I);
  if (const Instruction *Store = Copy.Facts.Forwarded.lookup(Original);
      Stored.contains(Store)) {
    Value *First = E.CreateAlignedLoad(
        I.getType(), Values[I.getOperand(0)].Form.value().at(E, {}),
        getLoadStoreAlignment(&I));
    Values.define(
        &I, {shifted(E.broadcast(Values[Stored[Store]].Value, Whole), First)});
    return true;
  }
  if (isa<StoreInst>(I) && Original) {
    Stored[Original] = I.getOperand(0);
    // Even with no lane active, a masked store holds up the loads behind it.
    if (!Active.isAll() && Copy.Facts.stallsLoads(*Original)) {
      auto Scope = E.under(E.where(Active.any(E)));
      Operations.widen(I, Active);
      return true;
    }
  }
  if (Copy.Facts.Dereferenceable.contains(Original) && !Copy.Masked) {
    if (Lanes[&I].isScalar())
      Values.define(&I, {E.CreateAlignedLoad(
                            I.getType(), Values[I.getOperand(0)].Value.scalar(),
                            getLoadStoreAlignment(&I))});
    else
      Operations.widen(I, Mask());
    return true;
  }
  std::optional<Kind> Is = Copy.kindOf(&I);
  if (!Is || Is == Kind::Input || Is == Kind::Results)
    return false;
  if (std::optional<Widened> Result =
          widenMarker(cast<CallInst>(I), Copy.Markers.at(&I), Active))
    Values.define(&I, std::move(*Result));
  return true;
}

AllocaInst *widenStage(Stage &Copy, const Target &Machine,
                       const Reporter &Remarks) {
  Remarks.shapes(*Copy.Body, Copy.Shapes, Machine);
  StageWidener Widener(Copy, Machine, Remarks);
  Widener.run();
  return Widener.Skipped;
}

/// Makes a search hand over at the iteration that leaves, so that scalar code
/// does not go through the block again.
void skipToExit(Stage &Copy, AllocaInst &Skipped) {
  IRBuilder<> B(Skipped.getNextNode());
  B.CreateStore(B.getInt64(0), &Skipped);
  B.SetInsertPoint(Copy.Results);
  Use &Next = Copy.Results->getArgOperandUse(0);
  Next.set(B.CreateNSWAdd(Next, B.CreateLoad(B.getInt64Ty(), &Skipped)));
  DominatorTree Dominators(*Copy.Scratch);
  PromoteMemToReg(&Skipped, Dominators);
}

} // namespace

void vectorizeStage(Stage &Copy, const Target &Machine, const Reporter &Remarks,
                    bool Verify) {
  // Lowering deletes the slot if no lane can leave.
  WeakVH Skipped = widenStage(Copy, Machine, Remarks);
  if (Verify)
    pssa::verifyAfter("widening", *Copy.Body);
  pssa::lower(std::move(Copy.Body));
  if (Skipped)
    skipToExit(Copy, *cast<AllocaInst>(Skipped));
}

} // namespace lanewise::superword
