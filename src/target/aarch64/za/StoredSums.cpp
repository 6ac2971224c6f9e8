#include "target/aarch64/za/StoredSums.h"

#include "block/ir/Op.h"
#include "lower/matrix/Accumulator.h"
#include "lower/matrix/Owners.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/za/MixingChecks.h"
#include "target/aarch64/za/MixingRoutines.h"
#include "target/aarch64/za/Ownership.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::aarch64 {

using lower::StoredAccumulator;

namespace {

constexpr StringLiteral Prefix = "__sme_stored_";

bool mayBeShort(const Function &F) {
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  return !isStreaming(F) || !Range.isValid() ||
         Range.getVScaleRangeMin() * SVEGranuleBits < FewestBitsForZA;
}

void emitInPlace(CallBase &Call, StringRef Name) {
  using block::Opcode;
  auto [Kind, Suffix] = Name.split('_');
  bool Reads = Kind == "row" || Kind == "column";
  if (Reads)
    checkStoredRead(Call);
  IRBuilder<> B(&Call);
  Value *Sums = StoredAccumulator::address(B, *Call.getModule());
  if (Kind == "clear") {
    StoredAccumulator::clear(B, Sums);
    // ZA keeps what it held, so no intrinsic may follow.
    return noteStoredWrite(Call);
  }

  Type *Element = StringSwitch<Type *>(Suffix)
                      .Case("f32", B.getFloatTy())
                      .Case("f16", B.getHalfTy())
                      .Case("bf16", B.getBFloatTy())
                      .Case("i8", B.getInt8Ty())
                      .Default(B.getInt32Ty());
  block::Shape Line(block::AccumulatorSide * 32 /
                    Element->getScalarSizeInBits());
  auto *Ty = FixedVectorType::get(Element, Line.size());
  if (Reads) {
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
  noteStoredWrite(Call);
}

bool isOfLibrary(const Function &F) {
  return F.hasFnAttribute(Attribute::AlwaysInline) &&
         (F.getName().contains("__sme_") || F.getName().contains("ripple_"));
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
  // Inline assembly counts, since it may call a function too.
  auto HandsOnZA = [](const Instruction &I) {
    return isa<CallBase>(I) && !isa<IntrinsicInst>(I) && usesZA(I);
  };
  SmallVector<Function *> Owners;
  for (Function &F : M)
    if (F.hasFnAttribute("aarch64_new_za") && mayBeShort(F) &&
        any_of(instructions(F), HandsOnZA))
      Owners.push_back(&F);
  lower::giveOwnAccumulator(M, Owners, mayBeShort);

  // The checks add functions, which need none.
  for (Function *F : to_vector(make_pointer_range(M))) {
    bool IsOwner = is_contained(Owners, F);
    if (!F->isDeclaration() && mayBeShort(*F) && !isOfLibrary(*F) &&
        !F->hasFnAttribute(Attribute::Naked) && (IsOwner || sharesZA(*F)))
      checkMixing(*F, IsOwner, Users.contains(F));
  }
}

} // namespace lanewise::aarch64
