#include "block/ir/Affine.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

Value *plus(IRBuilderBase &B, Value *Left, Value *Right) {
  if (!Right || match(Right, m_Zero()))
    return Left ? Left : Right;
  if (Left && Left->getType()->isPointerTy())
    return B.CreatePtrAdd(Left, Right);
  return Left && !match(Left, m_Zero()) ? B.CreateAdd(Left, Right) : Right;
}

Value *times(IRBuilderBase &B, Value *Left, Value *Right) {
  if (!Left || match(Right, m_Zero()))
    return nullptr;
  return match(Right, m_One()) ? Left : B.CreateMul(Left, Right);
}

Affine Affine::dense(Value *Base, const Shape &Whole, Value *Step,
                     IRBuilderBase &B) {
  Affine Form;
  Form.Bases = {Base};
  for (unsigned Dim : seq(Whole.rank()))
    if (Whole[Dim] != 1)
      Form.Strides[Dim] =
          times(B, Step, B.getInt64(Whole.only((1U << Dim) - 1).size()));
  return Form;
}

Affine Affine::laneIndex(LLVMContext &Context, unsigned Dim) {
  Type *Int64 = Type::getInt64Ty(Context);
  Affine Form;
  Form.Bases = {ConstantInt::get(Int64, 0)};
  Form.Strides[Dim] = ConstantInt::get(Int64, 1);
  Form.Signed = Form.Unsigned = true;
  return Form;
}

std::optional<int> Affine::constantStride(unsigned Dim) const {
  if (!Strides[Dim])
    return 0;
  auto *Known = dyn_cast<ConstantInt>(Strides[Dim]);
  if (!Known || !isInt<32>(Known->getSExtValue()))
    return std::nullopt;
  return static_cast<int>(Known->getSExtValue());
}

Value *Affine::at(IRBuilderBase &B, const Coord &At) const {
  // Outer dimensions first, so that the registers of a row share its address.
  Value *Result = Bases[Rows.flatIndex(At)];
  for (unsigned Dim : reverse(seq(MaxRank)))
    Result = plus(B, Result, times(B, Strides[Dim], B.getInt64(At[Dim])));
  return Result;
}

Value *Affine::at(IRBuilderBase &B, const Shape &Whole, Value *Flat) const {
  Value *Result = Bases.front();
  for (unsigned Dim : seq(Whole.rank())) {
    Value *Extent = B.getInt64(Whole[Dim]);
    Result =
        plus(B, Result, times(B, Strides[Dim], B.CreateURem(Flat, Extent)));
    Flat = B.CreateUDiv(Flat, Extent);
  }
  return Result;
}

Value *stepsOf(IRBuilderBase &B, const Affine &Form, const Shape &Whole) {
  Value *Steps = nullptr;
  for (unsigned Dim : dimsIn(Whole.dims())) {
    if (!Form.Strides[Dim])
      continue;
    unsigned Repeats = Whole.only((1U << Dim) - 1).size();
    auto Indices = map_to_vector(seq(Whole.size()), [&](unsigned Lane) {
      return uint64_t{Lane / Repeats % Whole[Dim]};
    });
    Steps = plus(B, Steps,
                 times(B, ConstantDataVector::get(B.getContext(), Indices),
                       B.CreateVectorSplat(Whole.size(), Form.Strides[Dim])));
  }
  return Steps;
}

} // namespace lanewise::block
