#include "target/aarch64/za/StoredSums.h"

#include "block/ir/Op.h"
#include "lower/matrix/Accumulator.h"
#include "lower/matrix/Owners.h"
#include "support/Jumps.h"
#include "support/Locals.h"
#include "target/aarch64/AArch64.h"
#include "target/aarch64/Lengths.h"
#include "target/aarch64/za/Ownership.h"
#include "target/generic/LengthChecks.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAArch64.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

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

void requireLongVectors(Instruction &Before) {
  generic::insertCheck(checkOf({.Bits = FewestBitsForZA, .OrMore = true},
                               /*Streaming=*/true, *Before.getModule()),
                       Before.getIterator());
}

/// A flag of the thread: whether the sums in memory go with the present ZA.
/// They do not under an owner in a file without the header, which makes none.
Value *matchesZA(IRBuilderBase &B) {
  return lower::threadLocal(B, *B.GetInsertBlock()->getModule(),
                            "__ripple_accumulator_matches_za", B.getInt1Ty(),
                            Align(1));
}

/// Returns the end of a new block ahead of \p I, which runs if that flag is
/// \p Wanted.
Instruction *ifMatchesZA(Instruction &I, bool Wanted) {
  IRBuilder<> B(&I);
  Value *Flag = B.CreateLoad(B.getInt1Ty(), matchesZA(B));
  return SplitBlockAndInsertIfThen(B.CreateICmpEQ(Flag, B.getInt1(Wanted)), &I,
                                   /*Unreachable=*/false);
}

/// Keeps that flag true while \p F itself runs, if it is an owner or was so on
/// entry, and false in the callees that do not share its ZA.
void trackZA(Function &F, bool IsOwner) {
  SetVector<Instruction *> Leaving, Returning;
  for (Instruction &I : instructions(F)) {
    if (!isa<CallBase>(I) || usesZA(I) || !mayJump(I))
      continue;
    Leaving.insert(&I);
    if (I.isTerminator())
      for (BasicBlock *Next : successors(&I))
        Returning.insert(&*Next->getFirstInsertionPt());
    else if (!cast<CallBase>(I).isMustTailCall())
      Returning.insert(I.getNextNode());
  }
  if (!IsOwner && Leaving.empty())
    return;
  IRBuilder<> B(&F.front(), gatherLocals(F));
  Value *OnEntry = B.CreateLoad(B.getInt1Ty(), matchesZA(B));
  if (IsOwner)
    B.CreateStore(B.getTrue(), matchesZA(B));
  auto Set = [&](Instruction *Before, Value *To) {
    B.SetInsertPoint(Before);
    B.CreateStore(To, matchesZA(B));
  };
  for (Instruction *After : Returning)
    Set(After, IsOwner ? B.getTrue() : OnEntry);
  for (Instruction *Call : Leaving)
    Set(Call, B.getFalse());
  if (IsOwner)
    for (EscapeEnumerator Ways(F); IRBuilder<> *AtExit = Ways.Next();)
      Set(&*AtExit->GetInsertPoint(), OnEntry);
}

bool isOfLibrary(const Function &F) {
  return F.hasFnAttribute(Attribute::AlwaysInline) &&
         (F.getName().contains("__sme_") || F.getName().contains("ripple_"));
}

/// `svzero_za` clears the sums wherever they are. Arm's other intrinsics cannot
/// reach them in memory, so a function that \p Mixes the two needs them in ZA.
void reconcileIntrinsics(Function &F, bool Mixes) {
  using namespace PatternMatch;
  constexpr unsigned AllTiles = 255;
  SmallVector<Instruction *> Direct;
  for (Instruction &I : instructions(F))
    if (usesZA(I) && (isa<IntrinsicInst>(I) || cast<CallBase>(I).isInlineAsm()))
      Direct.push_back(&I);
  for (Instruction *I : Direct)
    if (match(I, m_Intrinsic<Intrinsic::aarch64_sme_zero>(
                     m_SpecificInt(AllTiles)))) {
      IRBuilder<> B(ifMatchesZA(*I, true));
      StoredAccumulator::clear(B,
                               StoredAccumulator::address(B, *F.getParent()));
    } else if (Mixes) {
      requireLongVectors(*I);
    }
}

/// \p Users, and the functions to which they hand their ZA.
SetVector<Function *> withSharingCallees(SetVector<Function *> Users) {
  for (size_t Next = 0; Next < Users.size(); ++Next)
    for (Instruction &I : instructions(Users[Next]))
      if (usesZA(I))
        if (Function *Callee = cast<CallBase>(I).getCalledFunction())
          Users.insert(Callee);
  return Users;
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

  SetVector<Function *> Mixed = withSharingCallees(Users);
  for (Function &F : M) {
    bool IsOwner = is_contained(Owners, &F);
    if (F.isDeclaration() || !mayBeShort(F) || isOfLibrary(F) ||
        !(IsOwner || sharesZA(F)))
      continue;
    reconcileIntrinsics(F, Mixed.contains(&F));
    trackZA(F, IsOwner);
    if (!IsOwner && Users.contains(&F) &&
        (!F.hasLocalLinkage() || F.hasAddressTaken()))
      requireLongVectors(*ifMatchesZA(*gatherLocals(F), false));
  }
}

} // namespace lanewise::aarch64
