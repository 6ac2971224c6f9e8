#include "ripple/CallEmitter.h"

#include "ripple/MatrixLibrary.h"
#include "ripple/Tags.h"
#include "simd/Calls.h"
#include "simd/Memory.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanewise::ripple {

using simd::Block;
using simd::Coord;
using simd::LaneRef;
using simd::Shape;

namespace {

class CallEmitter {
public:
  CallEmitter(simd::Emitter &E, simd::ValueTable &Values,
              const Instruction &Original, const CallPlan &Plan,
              const simd::Mask &Active)
      : E(E), Values(Values), Original(Original), Plan(Plan), Active(Active) {}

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

  simd::Emitter &E;
  simd::ValueTable &Values;
  const Instruction &Original;
  const CallPlan &Plan;
  const simd::Mask &Active;
};

/// The declared parameters, and then the mask.
SmallVector<Candidate::Operand, 4> parametersOf(const Candidate &Vector) {
  SmallVector<Candidate::Operand, 4> Params = Vector.Params;
  if (Vector.Mask)
    Params.push_back(*Vector.Mask);
  return Params;
}

CallInst *CallEmitter::call(Function &Fn, ArrayRef<Value *> Args) {
  CallInst *Call = E.CreateCall(&Fn, Args);
  Call->setCallingConv(Fn.getCallingConv());
  // Of the function's attributes, only SME's are part of how it is called.
  AttributeList Attrs = Fn.getAttributes().removeFnAttributes(Fn.getContext());
  Call->setAttributes(Attrs);
  for (Attribute Attr : Fn.getAttributes().getFnAttrs())
    if (Attr.isStringAttribute() &&
        Attr.getKindAsString().starts_with("aarch64_") &&
        !Attr.getKindAsString().contains("_new_") &&
        !Attr.getKindAsString().ends_with("_body"))
      Call->addFnAttr(Attr);
  Call->setMetadata(UnwindsToMD, Original.getMetadata(UnwindsToMD));
  return Call;
}

/// A native vector is padded and aligned to a power of two.
AllocaInst *CallEmitter::createVectorSlot(const Candidate::Operand &Declared) {
  auto *Ty =
      FixedVectorType::get(Declared.Element, bit_ceil(Declared.Lanes.size()));
  return E.createSlot(ArrayType::get(Declared.Element, Ty->getNumElements()),
                      E.dataLayout().getPrefTypeAlign(Ty));
}

/// A vector of `bool` has a bit per lane, where a block in memory has a byte.
/// Rewrites the lanes in \p Slot from elements of type \p From to \p To.
void CallEmitter::convertFlags(AllocaInst *Slot, Type *From, Type *To) {
  unsigned Count = Slot->getAllocatedType()->getArrayNumElements();
  Value *Flags =
      E.CreateAlignedLoad(FixedVectorType::get(From, Count), Slot, Align(1));
  E.CreateAlignedStore(
      E.CreateZExtOrTrunc(Flags, FixedVectorType::get(To, Count)), Slot,
      Align(1));
}

void CallEmitter::storeVector(AllocaInst *Slot, const Block &Lanes) {
  if (!Lanes.Element->isIntegerTy(1)) {
    store(E, denseAccess(E, Slot, Lanes.shape(), Lanes.Element), Lanes);
    return;
  }
  storeVector(Slot, E.cast(Instruction::ZExt, Lanes, E.getInt8Ty()));
  convertFlags(Slot, E.getInt8Ty(), Lanes.Element);
}

Block CallEmitter::loadVector(AllocaInst *Slot, const Shape &Lanes,
                              Type *Element) {
  if (!Element->isIntegerTy(1))
    return load(E, denseAccess(E, Slot, Lanes, Element));
  convertFlags(Slot, Element, E.getInt8Ty());
  return E.cast(Instruction::Trunc, loadVector(Slot, Lanes, E.getInt8Ty()),
                Element);
}

/// Vectors go through memory, where they look the same whatever the ABI has
/// made of their types. The optimizer takes the detour out.
std::optional<Block> CallEmitter::callOnce(const Candidate &Vector,
                                           ArrayRef<Block> Args) {
  if (isMatrixOperation(Vector)) {
    Block Result = emitMatrixOperation(E, Vector, Args);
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
    Passed.push_back(Ty->isPointerTy()
                         ? static_cast<Value *>(Slot)
                         : E.CreateAlignedLoad(Ty, Slot, Slot->getAlign()));
  }

  simd::prepareCall(E.body().source(), *Vector.Fn);
  CallInst *Call = call(*Vector.Fn, Passed);
  if (Original.use_empty() || !Vector.Result)
    return std::nullopt;
  if (!ResultSlot)
    return Call;
  if (!Vector.Fn->hasStructRetAttr())
    E.CreateAlignedStore(Call, ResultSlot, ResultSlot->getAlign());
  return loadVector(ResultSlot, Vector.Result->Lanes, Vector.Result->Element);
}

std::optional<Block> CallEmitter::callInPieces(const Candidate &Vector,
                                               ArrayRef<Block> Args) {
  SmallVector<Candidate::Operand, 4> Params = parametersOf(Vector);
  unsigned Width =
      find_if(Params, [](auto &Param) { return Param.IsVector; })->Lanes.size();
  const Shape &Whole = Plan.Run;
  SmallVector<Block> Results;
  for (unsigned Start = 0; Start < Whole.size(); Start += Width) {
    SmallVector<Block> Pieces(Args);
    for (auto [Declared, Arg, Piece] : zip(Params, Args, Pieces))
      if (Declared.IsVector)
        Piece =
            E.rearrange(E.layoutOf(Shape(Width), Arg.Element), Arg.Element,
                        [&](const Coord &At) {
                          return Start + At[0] < Whole.size()
                                     ? laneAt(Arg, Whole.coordOf(Start + At[0]))
                                     : LaneRef{.Source = Constant::getNullValue(
                                                   Arg.Element)};
                        });
    if (std::optional<Block> Result = callOnce(Vector, Pieces))
      Results.push_back(*Result);
  }
  if (Results.empty())
    return std::nullopt;
  Type *Element = Original.getType();
  return E.rearrange(E.layoutOf(Whole, Element), Element, [&](const Coord &At) {
    const Block &Piece = Results[Whole.flatIndex(At) / Width];
    return laneAt(Piece, Piece.shape().coordOf(Whole.flatIndex(At) % Width));
  });
}

std::optional<Block> CallEmitter::callCandidate(const Candidate &Vector) {
  auto Scope = E.under(E.where(Vector.Pure ? nullptr : Active.any(E)));
  SmallVector<Block> Args;
  for (Value *Arg : Plan.Args) {
    // A callee may take it for granted that no lane of an argument is poison.
    const Block &Given = Values[Arg].Value;
    Args.push_back(isMatrixOperation(Vector) ? Given : E.freeze(Given));
  }
  if (Vector.Mask)
    Args.push_back(
        E.cast(Instruction::ZExt,
               E.broadcast(Active.fit(E, Plan.Run).toBlock(E), Plan.Run),
               Vector.Mask->Element));
  bool TakesVectors =
      any_of(Vector.Params, [](auto &Param) { return Param.IsVector; });
  return Vector.ElementWise && TakesVectors ? callInPieces(Vector, Args)
                                            : callOnce(Vector, Args);
}

std::optional<Block> CallEmitter::callSpecialised(const Shape &MaskLanes) {
  auto Scope = E.under(E.where(Active.any(E)));
  SmallVector<Value *> Args;
  for (Value *Arg : Plan.Args) {
    const Block &Given = Values[Arg].Value;
    Args.push_back(Given.isScalar() ? Given.scalar() : spill(E, Given));
  }
  Args.push_back(spill(E, E.cast(Instruction::ZExt,
                                 E.broadcast(Active.toBlock(E), MaskLanes),
                                 E.getInt8Ty())));
  Type *Element =
      Original.getType()->isVoidTy() ? E.getInt8Ty() : Original.getType();
  Args.push_back(E.createSlot(ArrayType::get(Element, Plan.Result.size())));
  call(*Plan.Specialised, Args);
  if (Original.use_empty())
    return std::nullopt;
  return load(E, denseAccess(E, Args.back(), Plan.Result, Element));
}

} // namespace

std::optional<Block> emitCall(simd::Emitter &E, simd::ValueTable &Values,
                              const Instruction &I, const CallPlan &Plan,
                              const simd::Mask &Active,
                              const Shape &MaskLanes) {
  CallEmitter Calls(E, Values, I, Plan, Active);
  return Plan.Vector ? Calls.callCandidate(*Plan.Vector)
                     : Calls.callSpecialised(MaskLanes);
}

} // namespace lanewise::ripple
