#include "ripple/Interleave.h"

#include "ripple/Constructs.h"
#include "ripple/Variance.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// All that touches a local.
struct Accesses {
  SmallVector<GetElementPtrInst *> Offsets;
  SmallVector<Instruction *> Elements;
  SmallVector<std::pair<MemIntrinsic *, uint64_t>> Ranges;
};

/// Returns false if \p Address is put to any other use.
bool collect(Value &Address, Accesses &Found) {
  return all_of(Address.uses(), [&](Use &U) {
    auto *I = cast<Instruction>(U.getUser());
    if (auto *Offset = dyn_cast<GetElementPtrInst>(I)) {
      Found.Offsets.push_back(Offset);
      return collect(*Offset, Found);
    }
    if (isa<MemSetInst, MemCpyInst>(I) && isa<ConstantInt>(I->getOperand(2))) {
      auto *Range = cast<MemIntrinsic>(I);
      uint64_t Bytes = cast<ConstantInt>(Range->getLength())->getZExtValue();
      Found.Ranges.emplace_back(Range, Bytes);
      return Bytes != 0 && U.getOperandNo() == 0 && !Range->isVolatile();
    }
    Found.Elements.push_back(I);
    return (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1)) &&
           !I->isAtomic() &&
           VectorType::isValidElementType(getLoadStoreType(I));
  });
}

/// The size of the elements, if every access is to whole ones.
std::optional<uint64_t> elementSize(const Accesses &Found,
                                    const DataLayout &DL) {
  if (Found.Elements.empty() || Found.Offsets.empty())
    return std::nullopt;
  auto SizeOf = [&](const Instruction *I) -> uint64_t {
    return DL.getTypeAllocSize(getLoadStoreType(I));
  };
  uint64_t Size = SizeOf(Found.Elements.front());
  auto IsWhole = [&](const APInt &Bytes) { return Bytes.urem(Size) == 0; };
  bool Uniform = all_of(Found.Elements,
                        [&](Instruction *I) { return SizeOf(I) == Size; }) &&
                 all_of(make_second_range(Found.Ranges),
                        [&](uint64_t Bytes) { return Bytes % Size == 0; }) &&
                 all_of(Found.Offsets, [&](GetElementPtrInst *Offset) {
                   SmallMapVector<Value *, APInt, 4> Scales;
                   APInt Fixed(64, 0);
                   return Offset->collectOffset(DL, 64, Scales, Fixed) &&
                          IsWhole(Fixed) &&
                          all_of(make_second_range(Scales), IsWhole);
                 });
  return Uniform && Size <= 8 ? std::optional(Size) : std::nullopt;
}

void expandToLoop(MemIntrinsic &Range, uint64_t Bytes, uint64_t Size) {
  IRBuilder<> B(&Range);
  IntegerType *Ty = B.getIntNTy(8 * Size);
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(
      B.getInt64(Bytes / Size), Range.getIterator());
  B.SetInsertPoint(Body);
  B.SetCurrentDebugLocation(Range.getDebugLoc());
  Value *Source = Range.getArgOperand(1);
  Value *Element =
      isa<MemSetInst>(Range)
          ? B.CreateMul(B.CreateZExt(Source, Ty),
                        B.getInt(APInt::getSplat(8 * Size, APInt(8, 1))))
          : B.CreateAlignedLoad(Ty, B.CreateGEP(Ty, Source, Index), Align(1));
  B.CreateStore(Element, B.CreateGEP(Ty, Range.getRawDest(), Index));
  Range.eraseFromParent();
}

void scaleOffsets(AllocaInst &Local, uint64_t Size) {
  Accesses Found;
  collect(Local, Found);
  for (Instruction *I : Found.Elements)
    setLoadStoreAlignment(
        I, commonAlignment(std::min(getLoadStoreAlignment(I), Local.getAlign()),
                           Size));
  for (GetElementPtrInst *Offset : Found.Offsets) {
    IRBuilder<> B(Offset);
    Value *Bytes = emitGEPOffset(&B, Local.getDataLayout(), Offset,
                                 /*NoAssumptions=*/true);
    Value *Copies =
        createConstruct(B, Construct::Copies, B.getInt64Ty(), &Local);
    Offset->replaceAllUsesWith(B.CreatePtrAdd(Offset->getPointerOperand(),
                                              B.CreateMul(Bytes, Copies)));
    Offset->eraseFromParent();
  }
}

} // namespace

DenseMap<const Value *, uint64_t> interleaveLocals(Function &F) {
  Variance Varying(F);
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (isa<AllocaInst>(I) && Varying.varies(&I))
      Locals.push_back(cast<AllocaInst>(&I));

  DenseMap<const Value *, uint64_t> Sizes;
  for (AllocaInst *Local : Locals) {
    Accesses Found;
    std::optional<uint64_t> Size = collect(*Local, Found)
                                       ? elementSize(Found, F.getDataLayout())
                                       : std::nullopt;
    if (!Size)
      continue;
    for (auto [Range, Bytes] : Found.Ranges)
      expandToLoop(*Range, Bytes, *Size);
    scaleOffsets(*Local, *Size);
    Sizes[Local] = *Size;
  }
  return Sizes;
}

} // namespace lanewise::ripple
