#include "target/aarch64/za/StoredSums.h"

#include "block/ir/Op.h"
#include "lower/matrix/Accumulator.h"
#include "lower/matrix/Owners.h"
#include "support/Locals.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/za/Ownership.h"
#include "target/generic/LengthChecks.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::aarch64 {

using lower::StoredAccumulator;

namespace {

constexpr StringLiteral Prefix = "__sme_stored_";
constexpr unsigned FewestBitsForZA = 512;

bool mayBeShort(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  return !isStreaming(F) || !Range.isValid() ||
         Range.getVScaleRangeMin() * SVEGranuleBits < FewestBitsForZA;
}

void emitInPlace(CallBase &Call, StringRef Name) {
  using block::Opcode;
  IRBuilder<> B(&Call);
  Value *Sums = StoredAccumulator::address(B, *Call.getModule());
  auto [Kind, Suffix] = Name.split('_');
  if (Kind == "clear")
    return StoredAccumulator::clear(B, Sums);

  Type *Element = StringSwitch<Type *>(Suffix)
                      .Case("f32", B.getFloatTy())
                      .Case("f16", B.getHalfTy())
                      .Case("bf16", B.getBFloatTy())
                      .Case("i8", B.getInt8Ty())
                      .Default(B.getInt32Ty());
  block::Shape Line(block::AccumulatorSide * 32 /
                    Element->getScalarSizeInBits());
  auto *Ty = FixedVectorType::get(Element, Line.size());
  if (Kind == "row" || Kind == "column") {
    block::Op Read{.Is = Kind == "row" ? Opcode::ReadRow : Opcode::ReadColumn,
                   .Whole = Line};
    B.CreateStore(Read.create(B, Ty, {Sums, Call.getArgOperand(1)}),
                  Call.getArgOperand(0));
    return;
  }
  SmallVector<Value *, 3> Operands{Sums};
  for (Value *Address : Call.args())
    Operands.push_back(B.CreateLoad(Ty, Address));
  block::Op{.Is = Kind == "add" ? Opcode::AddToRows : Opcode::AddOuterProduct,
            .Whole = Line}
      .create(B, B.getVoidTy(), Operands);
}

/// An owner in a file without the header makes no accumulator, so a function
/// that it calls can only use ZA.
void requireOwner(Function &F) {
  IRBuilder<> B(F.getContext());
  B.SetInsertPoint(gatherLocals(F));
  Value *Owners = B.CreateLoad(B.getInt32Ty(),
                               StoredAccumulator::owners(B, *F.getParent()));
  Instruction *Unowned = SplitBlockAndInsertIfThen(
      B.CreateIsNull(Owners), B.GetInsertPoint(), /*Unreachable=*/false);
  generic::insertCheck(checkOf({.Bits = FewestBitsForZA, .OrMore = true},
                               /*Streaming=*/true, *F.getParent()),
                       Unowned->getIterator());
}

} // namespace

bool includesMatrixLibrary(const Module &M) {
  return M.getFunction((Prefix + "clear").str());
}

void storeSumsWhereShort(Module &M) {
  for (Function &Operation : make_early_inc_range(M)) {
    StringRef Name = Operation.getName();
    if (!Name.consume_front(Prefix))
      continue;
    for (User *U : make_early_inc_range(Operation.users())) {
      auto *Call = cast<CallBase>(U);
      if (mayBeShort(*Call->getFunction()))
        emitInPlace(*Call, Name);
      Call->eraseFromParent();
    }
    Operation.eraseFromParent();
  }

  SetVector<Function *> Users = lower::functionsWithSums(M, {});
  auto HandsOnZA = [](const Instruction &I) {
    return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && usesZA(I);
  };
  SmallVector<Function *> Owners;
  for (Function &F : M)
    if (F.hasFnAttribute("aarch64_new_za") && mayBeShort(F) &&
        any_of(instructions(F), HandsOnZA))
      Owners.push_back(&F);
  lower::giveOwnAccumulator(M, Owners, mayBeShort);
  for (Function *F : Users)
    if (mayBeShort(*F) && sharesZA(*F) &&
        (!F->hasLocalLinkage() || F->hasAddressTaken()))
      requireOwner(*F);
}

} // namespace lanewise::aarch64
