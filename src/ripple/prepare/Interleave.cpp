#include "ripple/prepare/Interleave.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Origins.h"
#include "ripple/shapes/Variance.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {
namespace {

/// An access wider than this many elements leaves its local as it is.
constexpr uint64_t MaxElementsPerAccess = 4;

/// All that touches a local.
struct Accesses {
  /// Returns false if the address of \p Local is put to any other use.
  bool collect(AllocaInst &Local);

  SetVector<Value *> Addresses;
  SmallVector<Instruction *> Elements;
  SetVector<MemIntrinsic *> Ranges;
  /// Comparisons and differences of two of the addresses.
  SetVector<Instruction *> Relations;

private:
  bool add(Instruction &Reader, const Use &Address);
  bool isAddress(Value *V) const {
    auto *Number = dyn_cast<PtrToIntInst>(V);
    return Addresses.contains(Number ? Number->getOperand(0) : V);
  }
};

bool Accesses::add(Instruction &Reader, const Use &Address) {
  auto IsAddress = [&](Value *V) { return isAddress(V); };
  if (Addresses.contains(&Reader))
    return isa<GetElementPtrInst>(Reader) ||
           all_of(drop_begin(Reader.operand_values(), isa<SelectInst>(Reader)),
                  [&](Value *V) { return isAddress(V) || isa<UndefValue>(V); });
  if (isa<PtrToIntInst>(Reader))
    return Reader.getType() ==
               Reader.getDataLayout().getIntPtrType(Address->getType()) &&
           all_of(Reader.users(), [&](User *U) {
             Relations.insert(cast<Instruction>(U));
             return cast<Instruction>(U)->getOpcode() == Instruction::Sub &&
                    all_of(U->operand_values(), IsAddress);
           });
  if (isa<ICmpInst>(Reader)) {
    Relations.insert(&Reader);
    return all_of(Reader.operand_values(), IsAddress);
  }
  if (isa<MemSetInst, MemCpyInst>(Reader)) {
    Ranges.insert(cast<MemIntrinsic>(&Reader));
    auto *Bytes = dyn_cast<ConstantInt>(Reader.getOperand(2));
    return Bytes && !Bytes->isZero() && !Reader.isVolatile();
  }
  Elements.push_back(&Reader);
  return (isa<LoadInst>(Reader) ||
          (isa<StoreInst>(Reader) && Address.getOperandNo() == 1)) &&
         !Reader.isAtomic() && !Reader.isVolatile() &&
         VectorType::isValidElementType(getLoadStoreType(&Reader));
}

bool Accesses::collect(AllocaInst &Local) {
  for (const Value *Address : addressesIn(Local))
    Addresses.insert(const_cast<Value *>(Address));
  return all_of(Addresses, [&](Value *Address) {
    return all_of(Address->uses(), [&](const Use &U) {
      return add(*cast<Instruction>(U.getUser()), U);
    });
  });
}

/// The largest size of which all offsets and accesses are multiples.
std::optional<uint64_t> elementSize(const Accesses &Found,
                                    const AllocaInst &Local) {
  const DataLayout &DL = Local.getDataLayout();
  uint64_t Bits = 8;
  uint64_t Widest = 0;
  for (const Instruction *I : Found.Elements) {
    Type *Ty = getLoadStoreType(I);
    if (!DL.typeSizeEqualsStoreSize(Ty) ||
        DL.getTypeStoreSize(Ty) != DL.getTypeAllocSize(Ty))
      return std::nullopt;
    Bits |= DL.getTypeAllocSize(Ty);
    Widest = std::max<uint64_t>(Widest, DL.getTypeAllocSize(Ty));
  }
  for (const MemIntrinsic *Range : Found.Ranges)
    Bits |= cast<ConstantInt>(Range->getLength())->getZExtValue();
  for (const Value *Address : Found.Addresses)
    if (const auto *Offset = dyn_cast<GetElementPtrInst>(Address)) {
      SmallMapVector<Value *, APInt, 4> Scales;
      APInt Fixed(DL.getIndexTypeSizeInBits(Offset->getType()), 0);
      if (!Offset->collectOffset(DL, Fixed.getBitWidth(), Scales, Fixed))
        return std::nullopt;
      Bits |= Fixed.getZExtValue();
      for (const APInt &Scale : make_second_range(Scales))
        Bits |= Scale.getZExtValue();
    }
  uint64_t Size = Bits & -Bits;
  // A local that is only accessed whole has nothing to interleave.
  if ((Found.Addresses.size() == 1 && Found.Ranges.empty()) ||
      Widest > Size * MaxElementsPerAccess)
    return std::nullopt;
  return Size;
}

void expandToLoop(MemIntrinsic &Range, uint64_t Size) {
  IRBuilder<> B(&Range);
  IntegerType *Ty = B.getIntNTy(8 * Size);
  auto [Body, Index] = SplitBlockAndInsertSimpleForLoop(
      B.getInt64(cast<ConstantInt>(Range.getLength())->getZExtValue() / Size),
      Range.getIterator());
  B.SetInsertPoint(Body);
  B.SetCurrentDebugLocation(Range.getDebugLoc());
  Value *Source = Range.getArgOperand(1);
  Value *Element =
      isa<MemSetInst>(Range)
          ? B.CreateMul(B.CreateZExt(Source, Ty),
                        B.getInt(APInt::getSplat(8 * Size, APInt(8, 1))))
          : B.CreateAlignedLoad(Ty, B.CreateGEP(Ty, Source, Index), Align(1));
  B.CreateAlignedStore(Element, B.CreateGEP(Ty, Range.getRawDest(), Index),
                       Align(1));
  Range.eraseFromParent();
}

/// Rewrites the accesses to one local in terms of integer offsets. These,
/// unlike the addresses, stay scalars where all lanes walk their copies in
/// step.
class Interleaver {
public:
  Interleaver(AllocaInst &Local, uint64_t Size) : Local(Local), Size(Size) {}

  void run();

private:
  Value *offsetOf(Value *Address);
  void rewrite(Instruction &Access);

  AllocaInst &Local;
  uint64_t Size;
  DenseMap<Value *, Value *> Offsets;
};

Value *Interleaver::offsetOf(Value *Address) {
  if (Value *Known = Offsets.lookup(Address))
    return Known;
  Type *Int64 = Type::getInt64Ty(Local.getContext());
  if (isa<UndefValue>(Address))
    return PoisonValue::get(Int64);
  if (Address == &Local)
    return ConstantInt::get(Int64, 0);
  auto *I = cast<Instruction>(Address);
  if (isa<PtrToIntInst>(I))
    return offsetOf(I->getOperand(0));

  IRBuilder<> B(I);
  Value *Result = nullptr;
  if (auto *Phi = dyn_cast<PHINode>(I)) {
    PHINode *Merged = B.CreatePHI(Int64, Phi->getNumIncomingValues());
    Offsets[Phi] = Result = Merged;
    for (auto [Incoming, From] : zip(Phi->incoming_values(), Phi->blocks()))
      Merged->addIncoming(offsetOf(Incoming), From);
  } else if (isa<SelectInst>(I)) {
    Value *Then = offsetOf(I->getOperand(1));
    Result = B.CreateSelect(I->getOperand(0), Then, offsetOf(I->getOperand(2)));
  } else {
    Value *Base = offsetOf(I->getOperand(0));
    Result =
        B.CreateAdd(Base, B.CreateSExt(emitGEPOffset(&B, Local.getDataLayout(),
                                                     I, /*NoAssumptions=*/true),
                                       Int64));
  }
  return Offsets[Address] = Result;
}

void Interleaver::rewrite(Instruction &Access) {
  IRBuilder<> B(&Access);
  Type *Ty = getLoadStoreType(&Access);
  uint64_t Bytes = Local.getDataLayout().getTypeAllocSize(Ty);
  Type *Whole = Bytes == Size ? Ty : B.getIntNTy(8 * Bytes);
  Type *Part = Bytes == Size ? Ty : B.getIntNTy(8 * Size);
  Align Alignment = commonAlignment(Local.getAlign(), Size);
  Value *Start = offsetOf(getLoadStorePointerOperand(&Access));
  Value *Copies = createConstruct(B, Construct::Copies, B.getInt64Ty(), &Local);

  Value *Loaded = nullptr;
  for (uint64_t Done = 0; Done < Bytes; Done += Size) {
    Value *Address = B.CreatePtrAdd(
        &Local, B.CreateMul(B.CreateAdd(Start, B.getInt64(Done)), Copies));
    if (isa<StoreInst>(Access)) {
      Value *Bits = B.CreateBitOrPointerCast(Access.getOperand(0), Whole);
      B.CreateAlignedStore(
          B.CreateTrunc(Done == 0 ? Bits : B.CreateLShr(Bits, 8 * Done), Part),
          Address, Alignment);
      continue;
    }
    Value *Bits =
        B.CreateZExt(B.CreateAlignedLoad(Part, Address, Alignment), Whole);
    Loaded = Loaded ? B.CreateOr(Loaded, B.CreateShl(Bits, 8 * Done)) : Bits;
  }
  if (Loaded)
    Access.replaceAllUsesWith(B.CreateBitOrPointerCast(Loaded, Ty));
  Access.eraseFromParent();
}

void Interleaver::run() {
  Accesses Found;
  Found.collect(Local);
  for (Instruction *Relation : Found.Relations) {
    IRBuilder<> B(Relation);
    Value *Left = offsetOf(Relation->getOperand(0));
    Value *Right = offsetOf(Relation->getOperand(1));
    auto *Compare = dyn_cast<ICmpInst>(Relation);
    Relation->replaceAllUsesWith(
        Compare ? B.CreateICmp(Compare->getSignedPredicate(), Left, Right)
                : B.CreateTrunc(B.CreateSub(Left, Right), Relation->getType()));
    Relation->eraseFromParent();
  }
  for (Instruction *Access : Found.Elements)
    rewrite(*Access);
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
    std::optional<uint64_t> Size =
        Found.collect(*Local) ? elementSize(Found, *Local) : std::nullopt;
    if (!Size)
      continue;
    for (MemIntrinsic *Range : Found.Ranges)
      expandToLoop(*Range, *Size);
    Interleaver(*Local, *Size).run();
    Sizes[Local] = *Size;
  }
  return Sizes;
}

} // namespace lanewise::ripple
