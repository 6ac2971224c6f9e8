/// \file
/// Widens a stage: the shared widener, and the meaning of each marker.

#include "autovec/nests/Stage.h"

#include "autovec/nests/StageTurns.h"
#include "autovec/openmp/CallVariant.h"
#include "block/shapes/Survey.h"
#include "block/widen/Widen.h"
#include "pssa/Lower.h"
#include "pssa/Verify.h"
#include "support/Opaque.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace lanewise::autovec {

using namespace block;
using Kind = Marker::Kind;

namespace {

class StageWidener final : public Widener {
public:
  StageWidener(Stage &Copy, const Target &Machine, Reporter Remarks)
      : Widener(*Copy.Body, Copy.Shapes.Lanes, Machine, std::move(Remarks)),
        Copy(Copy), Whole(Copy.Width) {
    Operations.FloatTrapsAreOff = Copy.RaisesInIdleLanes;
  }

  /// In a search, a slot for how many lanes came before the first to leave.
  AllocaInst *Skipped = nullptr;

private:
  bool widenSpecial(Instruction &I, const Mask &Active) override;
  bool branchesFreely() const override { return !Copy.Facts.L.isInnermost(); }
  std::optional<Widened> widenMarker(CallInst &Call, const Marker &What,
                                     const Mask &Active);
  Value *create(Opcode Is, Type *Result, ArrayRef<Value *> Args,
                unsigned Alignment = 0) {
    return Op{.Is = Is, .Whole = Whole, .Alignment = Alignment}.create(
        B, Result, Args);
  }
  Block loadAligned(const Instruction &Load, Value *First);
  Value *widenStop(const Block &Leaves);

  /// A block with \p First in lane 0, and then the lanes of \p Rest.
  Block shifted(const Block &Rest, Value *First) {
    return shift(B, Rest, 1, First);
  }

  Stage &Copy;
  Shape Whole;
  /// For the stores of the loop that have been emitted, the scalar stored.
  DenseMap<const Instruction *, Value *> Stored;
  Turns Taken;
};

/// The lanes past an exit may lie outside the object. Only a volatile load may
/// go there, and only through a pointer that the optimizer cannot trace.
Block StageWidener::loadAligned(const Instruction &Load, Value *First) {
  const auto &A = Copy.Facts.accessesOf(Load).front();
  bool Falls = constantStride(A.Form) < 0;
  Value *Lowest =
      Falls ? B.CreatePtrAdd(First, B.getInt64(-A.High * (Copy.Width - 1)))
            : First;
  Value *Loaded = B.CreateFreeze(B.CreateAlignedLoad(
      FixedVectorType::get(Load.getType(), Copy.Width), opaqueCopy(B, Lowest),
      Align(A.High * Copy.Width), /*isVolatile=*/true));
  return B.rearrange(Whole, Load.getType(), [&](const Coord &At) {
    return LaneRef{
        .Source = Loaded,
        .Lane = static_cast<int>(Falls ? Copy.Width - 1 - At[0] : At[0])};
  });
}

Value *StageWidener::widenStop(const Block &Leaves) {
  Value *Stops = create(Opcode::HasLane, B.getInt1Ty(), Leaves.value());
  if (!Copy.Facts.onlySearches())
    return Stops;
  if (!Skipped)
    Skipped = B.createSlot(B.getInt64Ty());
  auto Scope = B.under(B.where(Stops));
  B.CreateStore(create(Opcode::FirstLane, B.getInt64Ty(), Leaves.value()),
                Skipped);
  return Stops;
}

std::optional<Widened> StageWidener::widenMarker(CallInst &Call,
                                                 const Marker &What,
                                                 const Mask &Active) {
  auto Lanes = [&](unsigned Index) {
    return B.broadcast(Values[Call.getArgOperand(Index)].Value, Whole);
  };
  auto Scalar = [&](unsigned Index) {
    return Values[Call.getArgOperand(Index)].Value.scalar();
  };
  auto Number = [&] {
    return cast<ConstantInt>(Call.getArgOperand(1))->getZExtValue();
  };
  switch (What.Is) {
  case Kind::Lane: {
    Affine Form = Affine::laneIndex(B.getContext(), 0);
    return Widened{.Value = toBlock(B, Form, Whole, Call.getType()),
                   .Form = Form};
  }
  case Kind::NarrowLane:
    return Widened{toBlock(B, Affine::laneIndex(B.getContext(), 0), Whole,
                           Call.getType())};
  case Kind::Stop:
    return Widened{widenStop(Lanes(0))};
  case Kind::Reduce:
    return Widened{reduce(B, Lanes(0), AllDims, What.Op)};
  case Kind::AddInTurn: {
    Block Terms =
        Active.blend(B, Lanes(0), ConstantFP::getNegativeZero(Call.getType()));
    return Widened{
        create(Opcode::AddInOrder, Call.getType(), {Scalar(1), Terms.value()})};
  }
  case Kind::SubtractInTurn: {
    Value *Rest = Scalar(1);
    Block Terms =
        Active.blend(B, Lanes(0), ConstantFP::getZero(Call.getType()));
    for (Value *Term : B.scalarsOf(Terms))
      Rest = B.CreateFSub(Rest, Term);
    return Widened{Rest};
  }
  case Kind::FuseInTurn: {
    Value *Sum = Scalar(2);
    auto Factors = [&](unsigned Index) {
      return B.scalarsOf(Active.blend(
          B, Lanes(Index), ConstantFP::getZero(Call.getType(), Index == 0)));
    };
    SmallVector<Value *> Left = Factors(0);
    for (auto [X, Y] : zip_equal(Left, Factors(1)))
      Sum = B.CreateIntrinsic(Intrinsic::fmuladd, Call.getType(), {X, Y, Sum});
    return Widened{Sum};
  }
  case Kind::Count: {
    // A block has fewer lanes than a byte can count.
    Block Ones = B.cast(Instruction::ZExt,
                        Active.blend(B, Lanes(0), B.getFalse()), B.getInt8Ty());
    Value *Lanes =
        reduce(B, Ones, AllDims, {.Reduction = Intrinsic::vector_reduce_add})
            .scalar();
    return Widened{B.CreateAdd(Scalar(1), B.CreateZExt(Lanes, Call.getType()))};
  }
  case Kind::Turns:
    Taken = Turns::take(Copy, Call, B, Values);
    return Widened{B.getTrue()};
  case Kind::TurnOperands:
    return std::nullopt;
  case Kind::InTurn:
    return Widened{B.rearrange(Whole, Call.getType(), [&](const Coord &At) {
      return LaneRef{.Source = Taken.Lanes[Number()][At[0]]};
    })};
  case Kind::AfterTurns:
    return Widened{Taken.After[Number()]};
  case Kind::Aligned:
    return Widened{loadAligned(*Copy.Originals.lookup(&Call), Scalar(0))};
  case Kind::Rotate:
    return Widened{rotate(B, Lanes(0), Scalar(1))};
  case Kind::Scan:
    return Widened{shifted(scan(B, Lanes(0), AllDims, What.Op),
                           What.Op.neutral(Call.getType()))};
  case Kind::Shift:
    return Widened{shifted(Lanes(0), Scalar(1))};
  case Kind::Fill:
    return Widened{fillForward(B, Lanes(0), Lanes(1), Scalar(2))};
  case Kind::LastLane:
    return Widened{B.extract(Lanes(0).at({Copy.Width - 1}))};
  case Kind::Pick:
    return Widened{
        pickFirst(B, Lanes(0), Mask().where(B, Lanes(1)), AllDims, Shape())};
  default:
    break;
  }
  Value *Chosen = B.broadcast(Active.toBlock(B), Whole).value();
  unsigned Alignment =
      getLoadStoreAlignment(Copy.Originals.lookup(&Call)).value();
  if (!Call.getType()->isVoidTy())
    return Widened{
        Block(Whole, create(Opcode::LoadPacked, typeOf(Whole, Call.getType()),
                            {Scalar(0), Chosen}, Alignment))};
  create(Opcode::StorePacked, B.getVoidTy(),
         {Lanes(1).value(), Scalar(0), Chosen}, Alignment);
  return std::nullopt;
}

bool StageWidener::widenSpecial(Instruction &I, const Mask &Active) {
  const Instruction *Original = Copy.Originals.lookup(&I);
  if (const Instruction *Store = Copy.Facts.Forwarded.lookup(Original);
      Stored.contains(Store)) {
    Value *First = B.CreateAlignedLoad(
        I.getType(), Values[I.getOperand(0)].Form.value().at(B, {}),
        getLoadStoreAlignment(&I));
    Values.define(
        &I, {shifted(B.broadcast(Values[Stored[Store]].Value, Whole), First)});
    return true;
  }
  if (isa<StoreInst>(I) && Original) {
    Stored[Original] = I.getOperand(0);
    // Even with no lane active, a masked store holds up the loads behind it.
    if (!Active.isAll() && Copy.Facts.stallsLoads(*Original)) {
      auto Scope = B.under(B.where(Active.any(B)));
      Operations.widen(I, Active);
      return true;
    }
  }
  if (Copy.Facts.Dereferenceable.contains(Original) && !Copy.isMasked()) {
    if (!Active.isAll())
      block::forgetAliasTags(I);
    if (Lanes[&I].isScalar())
      Values.define(&I, {B.CreateAlignedLoad(
                            I.getType(), Values[I.getOperand(0)].Value.scalar(),
                            getLoadStoreAlignment(&I))});
    else
      Operations.widen(I, Mask());
    return true;
  }
  if (Copy.Facts.Asked && isa_and_nonnull<CallInst>(Original) &&
      isa<CallInst>(I) && !Lanes[&I].isScalar())
    if (Function *Callee =
            callVariant(cast<CallInst>(I), Whole, Active, B, Values)) {
      if (Callee->hasExternalWeakLinkage())
        Copy.WeakCallees.insert(Callee);
      Remarks.passed(I, "Variant",
                     "called the vector variant '" + Callee->getName() + "'");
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
  remarkOnShapes(Remarks, *Copy.Body, Copy.Shapes, Machine);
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

} // namespace lanewise::autovec
