#include "support/Vectors.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise {

Value *shuffleLanes(IRBuilderBase &B, ArrayRef<LaneRef> Lanes, Type *Element) {
  MapVector<Value *, unsigned> Vectors;
  MapVector<Value *, unsigned> Scalars;
  for (auto [Source, Lane] : Lanes)
    if (auto &Numbers = Lane == LaneRef::Whole ? Scalars : Vectors; Source)
      Numbers.try_emplace(Source, Numbers.size());
  auto Sources = to_vector(make_first_range(Vectors));
  if (!Scalars.empty() || Sources.empty()) {
    Value *Rest = PoisonValue::get(
        FixedVectorType::get(Element, std::max<size_t>(2, Scalars.size())));
    for (auto [Scalar, Number] : Scalars)
      Rest = B.CreateInsertElement(Rest, Scalar, Number);
    Sources.push_back(Rest);
  }

  unsigned Width = *max_element(map_to_vector(Sources, widthOf));
  for (Value *&Source : Sources)
    Source = sliceOf(B, Source, 0, Width);
  auto Mask = map_to_vector(Lanes, [&](LaneRef Ref) -> int {
    if (!Ref.Source)
      return PoisonMaskElem;
    return Ref.Lane == LaneRef::Whole
               ? (Vectors.size() * Width) + Scalars[Ref.Source]
               : (Vectors[Ref.Source] * Width) + Ref.Lane;
  });
  if (Sources.size() == 2)
    return B.CreateShuffleVector(Sources[0], Sources[1], Mask);
  Value *All = join(B, Sources);
  return ShuffleVectorInst::isIdentityMask(Mask, widthOf(All))
             ? All
             : B.CreateShuffleVector(All, Mask);
}

Value *repeatOn(IRBuilderBase &B, const Instruction &I,
                ArrayRef<Value *> Operands, Type *Ty) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    CallInst *New = B.CreateIntrinsic(Ty, Call->getIntrinsicID(),
                                      Operands.take_front(Call->arg_size()));
    New->copyIRFlags(Call);
    if (Call->isStrictFP())
      New->addFnAttr(Attribute::StrictFP);
    return New;
  }
  Instruction *New = I.clone();
  for (auto [Index, Operand] : enumerate(Operands))
    New->setOperand(Index, Operand);
  New->mutateType(Ty);
  return B.Insert(New);
}

Value *rotatedIndices(IRBuilderBase &B, Value *Vector, Value *Count) {
  Type *Ty = Vector->getType();
  unsigned Width = widthOf(Vector);
  Value *Own = B.CreateStepVector(Ty);
  Value *Moved = B.CreateAdd(
      Own,
      B.CreateVectorSplat(Width, B.CreateTrunc(Count, Ty->getScalarType())));
  return B.CreateAnd(Moved, Width - 1);
}

Value *compressRegister(IRBuilderBase &B, Value *Source, Value *Chosen,
                        Constant *Filler) {
  // The back end cannot compress a part of a register.
  unsigned Lanes = widthOf(Source);
  unsigned Width = std::max<unsigned>(
      Lanes, 128 / B.GetInsertBlock()->getDataLayout().getTypeAllocSizeInBits(
                       Filler->getType()));
  auto Padded = [&](Value *Part) {
    SmallVector<Value *> Parts(Width / Lanes,
                               Constant::getNullValue(Part->getType()));
    Parts.front() = Part;
    return join(B, Parts);
  };
  Source = Padded(Source);
  Value *Packed = B.CreateIntrinsic(
      Source->getType(), Intrinsic::experimental_vector_compress,
      {Source, Padded(Chosen), B.CreateVectorSplat(Width, Filler)});
  return sliceOf(B, Packed, 0, Lanes);
}

GlobalVariable *byteTable(Module &M, StringRef Name, ArrayRef<uint8_t> Bytes) {
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  Constant *Data = ConstantDataArray::get(M.getContext(), Bytes);
  auto *Table = new GlobalVariable(M, Data->getType(), /*isConstant=*/true,
                                   GlobalValue::PrivateLinkage, Data, Name);
  Table->setAlignment(Align(16));
  Table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return Table;
}

Value *addSlices(IRBuilderBase &B, Value *Sum, Value *Terms) {
  for (unsigned First = 0; First < widthOf(Terms); First += widthOf(Sum))
    Sum = B.CreateAdd(Sum, sliceOf(B, Terms, First, widthOf(Sum)));
  return Sum;
}

} // namespace lanewise
