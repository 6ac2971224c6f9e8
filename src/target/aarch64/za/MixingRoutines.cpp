#include "target/aarch64/za/MixingRoutines.h"

#include "lower/matrix/Accumulator.h"
#include "target/aarch64/Lengths.h"
#include "target/generic/LengthChecks.h"

#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

using lower::StoredAccumulator;

/// Bits of the sums' status.
enum Written : uint8_t { ToMemory = 2, ToZA = 4 };

/// Emits code on what the thread knows of its sums.
class CheckBuilder : public IRBuilder<> {
public:
  explicit CheckBuilder(Instruction *Before) : IRBuilder(Before) {}

  Value *sums() { return StoredAccumulator::address(*this, module()); }
  Value *has(Written Wanted) {
    return CreateIsNotNull(CreateAnd(status(), Wanted));
  }
  void note(Written New) {
    CreateStore(CreateOr(status(), New),
                StoredAccumulator::status(*this, sums()));
  }

  Value *isOwned() { return CreateLoad(getInt1Ty(), ownedFlag()); }
  void setOwned(Value *To) { CreateStore(To, ownedFlag()); }

  /// The address of a pointer to the function that is being called.
  Value *handedTo() {
    return lower::threadLocal(*this, module(), "__ripple_accumulator_handed_to",
                              getPtrTy(), Align(8));
  }
  Value *null() { return ConstantPointerNull::get(getPtrTy()); }

  /// Goes on in a new block, which runs if \p Condition holds.
  void enterIf(Value *Condition) {
    SetInsertPoint(SplitBlockAndInsertIfThen(Condition, GetInsertPoint(),
                                             /*Unreachable=*/false));
  }

  /// Stops by way of a check of the length, which is sure to fail here.
  void stopIf(Value *Condition) {
    Instruction *After = &*GetInsertPoint();
    enterIf(Condition);
    generic::insertCheck(checkOf({.Bits = FewestBitsForZA, .OrMore = true},
                                 /*Streaming=*/true, module()),
                         GetInsertPoint());
    SetInsertPoint(After);
  }

  /// As for an intrinsic.
  void checkDirectAccess() {
    enterIf(isOwned());
    stopIf(has(ToMemory));
    note(ToZA);
  }

private:
  Module &module() const { return *GetInsertBlock()->getModule(); }
  Value *status() {
    return CreateLoad(getInt8Ty(), StoredAccumulator::status(*this, sums()));
  }
  Value *ownedFlag() {
    return lower::threadLocal(*this, module(),
                              "__ripple_accumulator_matches_za", getInt1Ty(),
                              Align(1));
  }
};

Function *Routine::define(Function &Caller, unsigned NumPointers) const {
  std::string Symbol = ("__lanewise_za_" + Name).str();
  if (Function *Defined = Caller.getParent()->getFunction(Symbol))
    return Defined;
  IRBuilder<> B(Caller.getContext());
  SmallVector<Type *> Parameters(NumPointers, B.getPtrTy());
  Function *F = Function::createWithDefaultAttr(
      FunctionType::get(B.getVoidTy(), Parameters, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, 0, Symbol, Caller.getParent());
  F->addFnAttr("target-features", "+sme");
  F->addFnAttr("aarch64_pstate_sm_compatible");
  F->addFnAttr("aarch64_preserves_za");
  F->addFnAttr(Attribute::NoInline);
  F->setDoesNotThrow();
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "", F));
  CheckBuilder Body(B.CreateRetVoid());
  Emit(Body, to_vector_of<Value *>(make_pointer_range(F->args())));
  return F;
}

void Routine::call(Instruction *Before, ArrayRef<Value *> Pointers) const {
  Function *Callee = define(*Before->getFunction(), Pointers.size());
  IRBuilder<> B(Before);
  Value *Doubles = B.CreateIntrinsic(Intrinsic::aarch64_sme_cntsd, {});
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateICmpULT(Doubles, B.getInt64(FewestBitsForZA / 64)), Before,
      /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.CreateCall(Callee, Pointers);
}

const Routine Routine::Clear{"clear", [](CheckBuilder &B, ArrayRef<Value *>) {
                               B.enterIf(B.isOwned());
                               StoredAccumulator::clear(B, B.sums());
                             }};

const Routine Routine::Access{"access", [](CheckBuilder &B, ArrayRef<Value *>) {
                                B.checkDirectAccess();
                              }};

const Routine Routine::RequireOwned{"require_owned",
                                    [](CheckBuilder &B, ArrayRef<Value *>) {
                                      B.stopIf(B.CreateNot(B.isOwned()));
                                    }};

const Routine Routine::Own{
    "own", [](CheckBuilder &B, ArrayRef<Value *>) { B.setOwned(B.getTrue()); }};

const Routine Routine::Suspend{
    "suspend",
    [](CheckBuilder &B, ArrayRef<Value *>) { B.setOwned(B.getFalse()); }};

const Routine Routine::Save{"save", [](CheckBuilder &B, ArrayRef<Value *> To) {
                              B.CreateStore(B.isOwned(), To[0]);
                            }};

const Routine Routine::Restore{
    "restore", [](CheckBuilder &B, ArrayRef<Value *> From) {
      B.setOwned(B.CreateLoad(B.getInt1Ty(), From[0]));
    }};

const Routine Routine::HandOver{
    "hand_over", [](CheckBuilder &B, ArrayRef<Value *> Callee) {
      B.CreateStore(B.CreateSelect(B.isOwned(), Callee[0], B.null()),
                    B.handedTo());
      B.setOwned(B.getFalse());
    }};

const Routine Routine::Answer{
    "answer", [](CheckBuilder &B, ArrayRef<Value *> Self) {
      B.enterIf(
          B.CreateICmpEQ(B.CreateLoad(B.getPtrTy(), B.handedTo()), Self[0]));
      B.CreateStore(B.null(), B.handedTo());
      B.setOwned(B.getTrue());
    }};

const Routine Routine::TakeBack{"take_back",
                                [](CheckBuilder &B, ArrayRef<Value *> From) {
                                  B.enterIf(B.CreateNot(B.isOwned()));
                                  Restore.Emit(B, From);
                                  B.checkDirectAccess();
                                }};

void noteStoredWrite(Instruction &Before) {
  CheckBuilder(&Before).note(ToMemory);
}

void checkStoredRead(Instruction &Before) {
  CheckBuilder B(&Before);
  B.stopIf(B.has(ToZA));
}

} // namespace lanewise::aarch64
