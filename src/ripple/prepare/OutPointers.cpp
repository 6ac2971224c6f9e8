#include "ripple/prepare/OutPointers.h"

#include "ripple/prepare/Origins.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr unsigned MaxCallDepth = 8;

struct Usage {
  bool Writes = false;
  bool ReadsOld = false;
};

/// Follows an address into the bodies of the functions that it is passed to.
class UsageFinder {
public:
  explicit UsageFinder(Sources &Functions) : Functions(Functions) {}

  /// With a \p Field, the object of interest is the one that the pointer at
  /// that offset from the argument points to.
  Usage ofArgument(const CallBase &Call, unsigned Position,
                   std::optional<int64_t> Field) {
    followCall(Call, Position, Field, 0);
    return Found;
  }

private:
  void followCall(const CallBase &Call, unsigned Position,
                  std::optional<int64_t> Field, unsigned Depth);
  void follow(const Value &Address, std::optional<int64_t> Field,
              unsigned Depth);

  Sources &Functions;
  Usage Found;
  SmallPtrSet<const Value *, 16> Seen;
};

void UsageFinder::followCall(const CallBase &Call, unsigned Position,
                             std::optional<int64_t> Field, unsigned Depth) {
  if (Position >= Call.arg_size() ||
      (!Field && (Call.onlyReadsMemory(Position) || Call.onlyReadsMemory())))
    return;
  Function *Callee = definedCallee(Call);
  Function *Body =
      Callee && Depth < MaxCallDepth ? Functions.bodyOf(*Callee) : nullptr;
  if (Body)
    follow(*Body->getArg(Position), Field, Depth + 1);
  else
    Found.Writes |= !Field;
}

/// Whether \p Load may see what was there before its function ran.
bool readsOld(const LoadInst &Load, FunctionAnalysisManager &Analyses) {
  const DominatorTree &Dominators = Analyses.getResult<DominatorTreeAnalysis>(
      const_cast<Function &>(*Load.getFunction()));
  const Value *Address = Load.getPointerOperand();
  return none_of(Address->users(), [&](const User *U) {
    return isa<StoreInst>(U) && getLoadStorePointerOperand(U) == Address &&
           Dominators.dominates(U, &Load);
  });
}

void UsageFinder::follow(const Value &Address, std::optional<int64_t> Field,
                         unsigned Depth) {
  if (!Seen.insert(&Address).second)
    return;
  for (const Use &U : Address.uses()) {
    const auto *I = cast<Instruction>(U.getUser());
    if (const auto *Offset = dyn_cast<GetElementPtrInst>(I)) {
      APInt Bytes(I->getDataLayout().getIndexSizeInBits(0), 0);
      if (!Field)
        follow(*I, Field, Depth);
      else if (Offset->accumulateConstantOffset(I->getDataLayout(), Bytes))
        follow(*I, *Field - Bytes.getSExtValue(), Depth);
    } else if (isa<PHINode, SelectInst>(I)) {
      follow(*I, Field, Depth);
    } else if (const auto *Call = dyn_cast<CallBase>(I)) {
      followCall(*Call, U.getOperandNo(), Field, Depth);
    } else if (const auto *Load = dyn_cast<LoadInst>(I)) {
      if (Field == 0)
        follow(*I, std::nullopt, Depth);
      Found.ReadsOld =
          Found.ReadsOld || (!Field && readsOld(*Load, Functions.analyses()));
    } else if (!Field && I->mayWriteToMemory()) {
      Found.Writes = true;
      Found.ReadsOld |= !isa<StoreInst>(I);
    }
  }
}

bool holdsOnlyNumbers(Type *Ty) {
  return Ty->isStructTy() ? all_of(Ty->subtypes(), holdsOnlyNumbers)
                          : Ty->isIntegerTy() || Ty->isFloatingPointTy();
}

/// The pointers stored in \p Object, each with its offset.
void findCaptures(
    const Value &Object, int64_t Offset,
    SmallVectorImpl<std::pair<const Value *, int64_t>> &Captures) {
  for (const User *U : Object.users()) {
    APInt Bytes(cast<Instruction>(U)->getDataLayout().getIndexSizeInBits(0), 0);
    if (const auto *Field = dyn_cast<GetElementPtrInst>(U);
        Field && Field->accumulateConstantOffset(Field->getDataLayout(), Bytes))
      findCaptures(*Field, Offset + Bytes.getSExtValue(), Captures);
    if (const auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getPointerOperand() == &Object)
      Captures.emplace_back(Store->getValueOperand(), Offset);
  }
}

} // namespace

SmallVector<WrittenLocal> localsWrittenBy(const CallBase &Call,
                                          Sources &Functions) {
  SmallVector<WrittenLocal> Written;
  auto Add = [&](const Value *Address, unsigned Position,
                 std::optional<int64_t> Field) {
    for (const AllocaInst *Local : localsAt(Address)) {
      Usage Used = UsageFinder(Functions).ofArgument(Call, Position, Field);
      Type *Ty = Local->getAllocatedType();
      bool IsValue = !Local->isArrayAllocation() &&
                     (Ty->isPointerTy() || holdsOnlyNumbers(Ty));
      bool Returned =
          !Field && Call.paramHasAttr(Position, Attribute::StructRet);
      if (Used.Writes)
        Written.push_back(
            {.Local = Local,
             .IsResult = Returned || (IsValue && !Used.ReadsOld)});
    }
  };
  for (const Use &Arg : Call.args()) {
    Add(Arg, Arg.getOperandNo(), std::nullopt);
    SmallVector<std::pair<const Value *, int64_t>> Captures;
    if (isa<AllocaInst>(Arg))
      findCaptures(*Arg, 0, Captures);
    for (auto [Captured, Offset] : Captures)
      Add(Captured, Arg.getOperandNo(), Offset);
  }
  return Written;
}

} // namespace lanewise::ripple
