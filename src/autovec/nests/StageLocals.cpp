#include "autovec/nests/StageLocals.h"

#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The most stores that stand for one `memset`.
constexpr uint64_t MaxFilled = 64;

struct Uses {
  /// Returns false if \p Address is put to any other use.
  bool collect(Value &Address);

  SmallVector<GetElementPtrInst *> Steps;
  SmallVector<MemSetInst *> Fills;
  /// Of the elements, in bytes.
  uint64_t Size = 0;
  Align Least = Align(Value::MaximumAlignment);
};

bool Uses::collect(Value &Address) {
  return all_of(Address.uses(), [&](const Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Step = dyn_cast<GetElementPtrInst>(I))
      return collect(*Steps.emplace_back(Step));
    if (auto *Fill = dyn_cast<MemSetInst>(I)) {
      Least = std::min(Least,
                       Fills.emplace_back(Fill)->getDestAlign().valueOrOne());
      return isa<ConstantInt>(Fill->getLength()) &&
             isa<ConstantInt>(Fill->getValue());
    }
    if (!isa<LoadInst, StoreInst>(I) ||
        (isa<StoreInst>(I) && U.getOperandNo() == 0))
      return false;
    Least = std::min(Least, getLoadStoreAlignment(I));
    uint64_t Own = I->getDataLayout().getTypeStoreSize(getLoadStoreType(I));
    return is_contained({uint64_t{0}, Own}, std::exchange(Size, Own));
  });
}

uint64_t bytesOf(const MemSetInst *Fill) {
  return cast<ConstantInt>(Fill->getLength())->getZExtValue();
}

void interleave(AllocaInst &Local, Stage &Copy) {
  Uses Found;
  if (!Found.collect(Local) || !has_single_bit(Found.Size) ||
      std::min(Found.Least, Local.getAlign()) < Found.Size ||
      any_of(Found.Fills, [&](const MemSetInst *Fill) {
        return bytesOf(Fill) % Found.Size != 0 ||
               bytesOf(Fill) > MaxFilled * Found.Size;
      }))
    return;
  for (MemSetInst *Fill : Found.Fills) {
    IRBuilder<> B(Fill);
    Value *Element = B.getInt(APInt::getSplat(
        8 * Found.Size, cast<ConstantInt>(Fill->getValue())->getValue()));
    for (uint64_t Done = 0; Done < bytesOf(Fill); Done += Found.Size)
      Copy.Originals[B.CreateAlignedStore(
          Element,
          B.CreatePtrAdd(Fill->getRawDest(), B.getInt64(Done * Copy.Width)),
          Align(Found.Size))] = Copy.Originals.lookup(Fill);
    Fill->eraseFromParent();
  }
  for (GetElementPtrInst *Step : Found.Steps) {
    IRBuilder<> B(Step);
    Value *Offset =
        emitGEPOffset(&B, Local.getDataLayout(), Step, /*NoAssumptions=*/true);
    Step->replaceAllUsesWith(B.CreatePtrAdd(
        Step->getPointerOperand(),
        B.CreateMul(Offset, ConstantInt::get(Offset->getType(), Copy.Width))));
    Step->eraseFromParent();
  }
  Copy.Shapes.Lanes.Interleaved[&Local] = Found.Size;
}

} // namespace

void interleaveLocals(Stage &Copy) {
  for (Value *Local : to_vector(
           make_filter_range(make_pointer_range(Copy.Scratch->getEntryBlock()),
                             IsaPred<AllocaInst>)))
    interleave(*cast<AllocaInst>(Local), Copy);
}

} // namespace lanewise::autovec
