#include "ripple/calls/CallEmitter.h"

#include "block/build/Memory.h"
#include "ripple/Tags.h"
#include "ripple/calls/MatrixLibrary.h"
#include "target/Architecture.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::ripple {

using block::Access;
using block::Block;
using block::Coord;
using block::Shape;

namespace {

class CallEmitter {
public:
  CallEmitter(block::Builder &B, block::ValueTable &Values,
              const Instruction &Original, const CallPlan &Plan,
              const block::Mask &Active)
      : B(B), Values(Values), Original(Original), Plan(Plan), Active(Active) {}

  std::optional<Block> callCandidate(const Candidate &Vector);
  std::optional<Block> callSpecialised(const Shape &MaskLanes);

private:
  CallInst *call(Function &Fn, ArrayRef<Value *> Args);
  AllocaInst *createVectorSlot(const Candidate::Operand &Declared);
  void convertFlags(AllocaInst *Slot, Type *From, Type *To);
  void storeVector(AllocaInst *Slot, const Block &Lanes);
  Block loadVector(AllocaInst *Slot, const Shape &Lanes, Type *Element);
  std::optional<Block> callOnce(const Candidate &Vector, ArrayRef<Block> Args);
  std::optional<Block> callInPieces(const Candidate &Vector,
                                    ArrayRef<Block> Args);

  block::Builder &B;
  block::ValueTable &Values;
  const Instruction &Original;
  const CallPlan &Plan;
  const block::Mask &Active;
};

/// The declared parameters, and then the mask.
SmallVector<Candidate::Operand, 4> parametersOf(const Candidate &Vector) {
  SmallVector<Candidate::Operand, 4> Params = Vector.Params;
  if (Vector.Mask)
    Params.push_back(*Vector.Mask);
  return Params;
}

/// The ABI may pass a short vector in a longer integer, of type \p Passed.
Type *partIn(const AllocaInst &Slot, Type *Passed) {
  unsigned Bits =
      Slot.getDataLayout().getTypeSizeInBits(Slot.getAllocatedType());
  return Passed->isIntegerTy() && Passed->getIntegerBitWidth() > Bits
             ? Passed->getWithNewBitWidth(Bits)
             : Passed;
}

CallInst *CallEmitter::call(Function &Fn, ArrayRef<Value *> Args) {
  CallInst *Call = B.CreateCall(&Fn, Args);
  Call->setCallingConv(Fn.getCallingConv());
  AttributeList Attrs = Fn.getAttributes().removeFnAttributes(Fn.getContext());
  Call->setAttributes(Attrs);
  for (Attribute Attr : Fn.getAttributes().getFnAttrs())
    if (Architecture::of(Fn).isRepeatedOnCalls(Attr))
      Call->addFnAttr(Attr);
  Call->setMetadata(UnwindsToMD, Original.getMetadata(UnwindsToMD));
  return Call;
}

/// A native vector is padded and aligned to a power of two.
AllocaInst *CallEmitter::createVectorSlot(const Candidate::Operand &Declared) {
  auto *Ty =
      FixedVectorType::get(Declared.Element, bit_ceil(Declared.Lanes.size()));
  return B.createSlot(ArrayType::get(Declared.Element, Ty->getNumElements()),
                      B.dataLayout().getPrefTypeAlign(Ty));
}

/// A vector of `bool` has a bit per lane, where a block in memory has a byte.
/// Rewrites the lanes in \p Slot from elements of type \p From to \p To.
void CallEmitter::convertFlags(AllocaInst *Slot, Type *From, Type *To) {
  unsigned Count = Slot->getAllocatedType()->getArrayNumElements();
  Value *Flags =
      B.CreateAlignedLoad(FixedVectorType::get(From, Count), Slot, Align(1));
  B.CreateAlignedStore(
      B.CreateZExtOrTrunc(Flags, FixedVectorType::get(To, Count)), Slot,
      Align(1));
}

void CallEmitter::storeVector(AllocaInst *Slot, const Block &Lanes) {
  if (!Lanes.Element->isIntegerTy(1)) {
    store(B, Access::dense(B, Slot, Lanes.shape(), Lanes.Element), Lanes);
    return;
  }
  storeVector(Slot, B.cast(Instruction::ZExt, Lanes, B.getInt8Ty()));
  convertFlags(Slot, B.getInt8Ty(), Lanes.Element);
}

Block CallEmitter::loadVector(AllocaInst *Slot, const Shape &Lanes,
                              Type *Element) {
  if (!Element->isIntegerTy(1))
    return load(B, Access::dense(B, Slot, Lanes, Element));
  convertFlags(Slot, Element, B.getInt8Ty());
  return B.cast(Instruction::Trunc, loadVector(Slot, Lanes, B.getInt8Ty()),
                Element);
}

/// Vectors go through memory, where they look the same whatever the ABI has
/// made of their types. The optimizer takes the detour out.
std::optional<Block> CallEmitter::callOnce(const Candidate &Vector,
                                           ArrayRef<Block> Args) {
  if (isMatrixOperation(Vector)) {
    Block Result = emitMatrixOperation(B, Vector, Args);
    return Vector.Result ? std::optional(Result) : std::nullopt;
  }
  SmallVector<Value *> Passed;
  AllocaInst *ResultSlot = nullptr;
  if (Vector.Result && Vector.Result->IsVector)
    ResultSlot = createVectorSlot(*Vector.Result);
  if (Vector.Fn->hasStructRetAttr())
    Passed.push_back(ResultSlot);
  for (auto [Declared, Arg] : zip_equal(parametersOf(Vector), Args)) {
    if (!Declared.IsVector) {
      Passed.push_back(Arg.scalar());
      continue;
    }
    AllocaInst *Slot = createVectorSlot(Declared);
    storeVector(Slot, Arg);
    Type *Ty = Vector.Fn->getArg(Passed.size())->getType();
    Passed.push_back(
        Ty->isPointerTy()
            ? static_cast<Value *>(Slot)
            : B.CreateZExt(B.CreateAlignedLoad(partIn(*Slot, Ty), Slot,
                                               Slot->getAlign()),
                           Ty));
  }

  Architecture::of(*Vector.Fn).prepareCall(B.body().source(), *Vector.Fn);
  CallInst *Call = call(*Vector.Fn, Passed);
  if (Original.use_empty() || !Vector.Result)
    return std::nullopt;
  if (!ResultSlot)
    return Call;
  if (!Vector.Fn->hasStructRetAttr())
    B.CreateAlignedStore(
        B.CreateTrunc(Call, partIn(*ResultSlot, Call->getType())), ResultSlot,
        ResultSlot->getAlign());
  return loadVector(ResultSlot, Vector.Result->Lanes, Vector.Result->Element);
}

std::optional<Block> CallEmitter::callInPieces(const Candidate &Vector,
                                               ArrayRef<Block> Args) {
  SmallVector<Candidate::Operand, 4> Params = parametersOf(Vector);
  SmallVector<Block> Results;
  for (unsigned Number : seq(divideCeil(Plan.Run.size(), Vector.width()))) {
    SmallVector<Block> Pieces(Args);
    for (auto [Declared, Arg, Piece] : zip(Params, Args, Pieces)) {
      if (!Declared.IsVector)
        continue;
      Shape Whole = Vector.shapeIn(Plan.Run, Declared);
      unsigned Width = Declared.Lanes.size();
      Piece = B.rearrange(Shape(Width), Arg.Element, [&](const Coord &At) {
        unsigned Flat = Number * Width + At[0];
        return Flat < Whole.size()
                   ? Arg.at(Whole.coordOf(Flat))
                   : LaneRef{.Source = Constant::getNullValue(Arg.Element)};
      });
    }
    if (std::optional<Block> Result = callOnce(Vector, Pieces))
      Results.push_back(*Result);
  }
  if (Results.empty())
    return std::nullopt;
  Shape Whole = Vector.shapeIn(Plan.Run, Vector.Result.value());
  unsigned Width = Results.front().shape().size();
  return B.rearrange(Whole, Original.getType(), [&](const Coord &At) {
    const Block &Piece = Results[Whole.flatIndex(At) / Width];
    return Piece.at(Piece.shape().coordOf(Whole.flatIndex(At) % Width));
  });
}

std::optional<Block> CallEmitter::callCandidate(const Candidate &Vector) {
  auto Scope = B.under(B.where(Vector.Pure ? nullptr : Active.any(B)));
  SmallVector<Block> Args;
  for (Value *Arg : Plan.Args) {
    // A callee may take it for granted that no lane of an argument is poison.
    const Block &Given = Values[Arg].Value;
    Args.push_back(isMatrixOperation(Vector) ? Given : B.freeze(Given));
  }
  if (Vector.Mask)
    Args.push_back(
        B.cast(Instruction::ZExt,
               B.broadcast(Active.fit(B, Plan.Run).toBlock(B), Plan.Run),
               Vector.Mask->Element));
  bool TakesVectors =
      any_of(Vector.Params, [](auto &Param) { return Param.IsVector; });
  return Vector.ElementWise && TakesVectors ? callInPieces(Vector, Args)
                                            : callOnce(Vector, Args);
}

std::optional<Block> CallEmitter::callSpecialised(const Shape &MaskLanes) {
  auto Scope = B.under(B.where(Active.any(B)));
  SmallVector<Value *> Args;
  for (Value *Arg : Plan.Args) {
    const Block &Given = Values[Arg].Value;
    Args.push_back(Given.isScalar() ? Given.scalar() : spill(B, Given));
  }
  Args.push_back(spill(B, B.cast(Instruction::ZExt,
                                 B.broadcast(Active.toBlock(B), MaskLanes),
                                 B.getInt8Ty())));
  Type *Element =
      Original.getType()->isVoidTy() ? B.getInt8Ty() : Original.getType();
  Args.push_back(B.createSlot(ArrayType::get(Element, Plan.Result.size())));
  call(*Plan.Specialised, Args);
  if (Original.use_empty())
    return std::nullopt;
  return load(B, Access::dense(B, Args.back(), Plan.Result, Element));
}

} // namespace

std::optional<Block> emitCall(block::Builder &B, block::ValueTable &Values,
                              const Instruction &I, const CallPlan &Plan,
                              const block::Mask &Active,
                              const Shape &MaskLanes) {
  CallEmitter Calls(B, Values, I, Plan, Active);
  return Plan.Vector ? Calls.callCandidate(*Plan.Vector)
                     : Calls.callSpecialised(MaskLanes);
}

} // namespace lanewise::ripple
