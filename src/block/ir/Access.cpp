#include "block/ir/Access.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

static constexpr StringLiteral SpareAttr = "lanewise-spare";

static Indexed takeIndexed(const Op &Own, ArrayRef<Use> &Args) {
  Indexed Result{.Base = Args.consume_front(),
                 .Index = Args.consume_front(),
                 .Scale = Own.Scale,
                 .Entries = Own.Entries};
  if (Own.Entries != 0) {
    Result.Table = Args.consume_front();
    Result.FirstEntry = Args.consume_front();
  }
  return Result;
}

static Affine takeForm(const Op &Own, ArrayRef<Use> &Args) {
  Affine Form;
  Form.Rows = Own.Whole.only(Own.Along);
  while (Form.Bases.size() < Form.Rows.size())
    Form.Bases.push_back(Args.consume_front());
  for (unsigned Dim : dimsIn(Own.Whole.dims()))
    if (Value *Stride = Args.consume_front(); !match(Stride, m_Zero()))
      Form.Strides[Dim] = Stride;
  if (Own.Scale != 0)
    Form.Guard = Args.consume_front();
  return Form;
}

Access Access::dense(IRBuilderBase &B, Value *Start, const Shape &Whole,
                     Type *Element) {
  const DataLayout &DL = B.GetInsertBlock()->getDataLayout();
  return {.Element = Element,
          .Whole = Whole,
          .Alignment = DL.getABITypeAlign(Element),
          .Form = Affine::dense(Start, Whole,
                                B.getInt64(DL.getTypeAllocSize(Element)), B)};
}

std::optional<Access> Access::of(const Instruction &I) {
  std::optional<Op> Own = Op::of(&I);
  if (!Own || !Own->isAccess())
    return std::nullopt;
  ArrayRef<Use> Args(I.op_begin(), cast<CallInst>(I).arg_size());
  Value *Stored =
      I.getType()->isVoidTy() ? Args.consume_front().get() : nullptr;
  Access Result{.Element = (Stored ? Stored : &I)->getType()->getScalarType(),
                .Whole = Own->Whole,
                .Alignment = Align(Own->Alignment),
                .Fields = Own->Fields,
                .Stored = Stored,
                .Original = &I};
  if (Own->Is == Opcode::Load || Own->Is == Opcode::Store)
    Result.Form = takeForm(*Own, Args);
  if (Own->Scale != 0)
    Result.Scattered = takeIndexed(*Own, Args);
  // Simplification may have settled a guard, a count or the bits.
  if (Value *Guard = Result.Form ? Result.Form->Guard : nullptr) {
    if (match(Guard, m_One())) {
      Result.Form->Guard = nullptr;
      Result.Scattered.reset();
    } else if (isa<ConstantData>(Guard)) {
      Result.Form.reset();
    }
  }
  for (unsigned Dim : dimsIn(Own->Whole.dims())) {
    Value *Count = Args.consume_front();
    auto *Known = dyn_cast<ConstantInt>(Count);
    if (!Known || Known->getZExtValue() < Own->Whole[Dim])
      Result.Prefixes.push_back(
          {.Dim = Dim, .Extent = Own->Whole[Dim], .Count = Count});
  }
  if (Value *Bits = Args.front(); !match(Bits, m_AllOnes())) {
    Result.Bits = Bits;
    Result.BitsAlong = Own->Masked;
  }
  return Result;
}

CallInst *Access::create(IRBuilderBase &B) const {
  Op Own{.Is = Stored ? Opcode::Scatter : Opcode::Gather,
         .Whole = Whole,
         .Masked = BitsAlong,
         .Alignment = static_cast<unsigned>(Alignment.value()),
         .Fields = Fields};
  SmallVector<Value *, 8> Args;
  if (Stored)
    Args.push_back(Stored);
  if (Form) {
    Own.Is = Stored ? Opcode::Store : Opcode::Load;
    Own.Along = Form->Rows.dims();
    append_range(Args, Form->Bases);
    for (unsigned Dim : dimsIn(Whole.dims()))
      Args.push_back(Form->Strides[Dim] ? Form->Strides[Dim] : B.getInt64(0));
    if (Form->Guard)
      Args.push_back(Form->Guard);
  }
  if (!Form || Form->Guard) {
    const Indexed &At = Scattered.value();
    Own.Scale = At.Scale;
    Args.append({At.Base, At.Index});
    if (At.Table) {
      Own.Entries = At.Entries;
      Args.append({At.Table, At.FirstEntry});
    }
  }
  for (unsigned Dim : dimsIn(Whole.dims())) {
    const auto *First =
        find_if(Prefixes, [&](const Prefix &P) { return P.Dim == Dim; });
    Args.push_back(First == Prefixes.end() ? B.getInt64(Whole[Dim])
                                           : First->Count);
  }
  Args.push_back(Bits ? Bits : B.getTrue());
  CallInst *Call =
      Own.create(B, Stored ? B.getVoidTy() : typeOf(Whole, Element), Args);
  copyAccessMetadata(*Call, Original);
  if (const auto *Model = dyn_cast_if_present<CallInst>(Original))
    Call->setAttributes(Call->getAttributes().addFnAttributes(
        B.getContext(),
        AttrBuilder(B.getContext(), Model->getAttributes().getFnAttrs())
            .removeAttribute(Attribute::Memory)));
  return Call;
}

std::optional<unsigned> Access::recordSize(const DataLayout &DL) const {
  if (!Form || Whole.isScalar() || DL.isBigEndian() ||
      !packsDensely(DL, Element))
    return std::nullopt;
  auto Size = static_cast<int>(DL.getTypeAllocSize(Element));
  int Stride = Form->constantStride(firstDim()).value_or(0);
  if (Size > 8 || Stride <= Size || Stride % Size != 0 ||
      (Stride > MaxFields * Size && Fields == 0) ||
      Form->Rows[firstDim()] != 1 ||
      Form->Bases.front()->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  return Stride;
}

bool Access::isDense(const DataLayout &DL) const {
  if (!Form || Form->Guard || !Form->Rows.isScalar() ||
      !packsDensely(DL, Element))
    return false;
  return all_of(dimsIn(Whole.dims()), [&](unsigned Dim) {
    return Form->constantStride(Dim) ==
           Whole.only((1U << Dim) - 1).size() * DL.getTypeAllocSize(Element);
  });
}

bool packsDensely(const DataLayout &DL, Type *Element) {
  return VectorType::isValidElementType(Element) &&
         DL.getTypeSizeInBits(Element) == DL.getTypeAllocSizeInBits(Element);
}

void markSpare(CallInst &Call) {
  Call.addFnAttr(Attribute::get(Call.getContext(), SpareAttr));
}

bool isSpare(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->hasFnAttr(SpareAttr);
}

void copyAccessMetadata(Instruction &To, const Instruction *From) {
  if (From)
    To.copyMetadata(*From,
                    {LLVMContext::MD_tbaa, LLVMContext::MD_nontemporal,
                     LLVMContext::MD_nosanitize, LLVMContext::MD_alias_scope,
                     LLVMContext::MD_noalias});
}

void forgetAliasTags(Instruction &Load) { Load.setAAMetadata(AAMDNodes()); }

} // namespace lanewise::block
