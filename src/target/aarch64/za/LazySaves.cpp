#include "target/aarch64/za/LazySaves.h"

#include "support/Jumps.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// The symbol `__arm_za_disable`, under a name that the back end does not know.
/// For the support routine as such, it would set up no save.
constexpr StringLiteral Disable = "\01__arm_za_disable";

/// Each means that a function takes over its caller's ZA as it stands.
constexpr std::array<StringLiteral, 5> Sharing = {
    "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za",
    "aarch64_preserves_za", "aarch64_za_state_agnostic"};

bool hasZA(const Function &F) {
  return F.hasFnAttribute("aarch64_new_za") ||
         any_of(Sharing, [&](StringRef A) { return F.hasFnAttribute(A); });
}

bool sharesZA(const CallBase &Call) {
  return any_of(Sharing, [&](StringRef A) { return Call.hasFnAttr(A); });
}

/// The back end would do this itself, and might then reload ZA on the way to
/// its one call of `_Unwind_Resume`.
void mergeResumes(Function &F) {
  SmallVector<Instruction *> Resumes;
  for (BasicBlock &Block : F)
    if (isa<ResumeInst>(Block.getTerminator()))
      Resumes.push_back(Block.getTerminator());
  if (Resumes.size() < 2)
    return;
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "resume", &F));
  PHINode *Thrown =
      B.CreatePHI(Resumes[0]->getOperand(0)->getType(), Resumes.size());
  B.CreateResume(Thrown);
  for (Instruction *Resume : Resumes) {
    Thrown->addIncoming(Resume->getOperand(0), Resume->getParent());
    IRBuilder<>(Resume).CreateBr(Thrown->getParent());
    Resume->eraseFromParent();
  }
}

void commitBefore(Instruction &I) {
  IRBuilder<> B(&I);
  AttrBuilder Attributes(B.getContext());
  Attributes.addAttribute("aarch64_pstate_sm_compatible")
      .addAttribute(Attribute::NoUnwind)
      .addAttribute(Attribute::WillReturn);
  B.CreateCall(I.getModule()->getOrInsertFunction(
      Disable,
      AttributeList::get(B.getContext(), AttributeList::FunctionIndex,
                         Attributes),
      B.getVoidTy()));
}

} // namespace

PreservedAnalyses CommitLazySavesPass::run(Module &M, ModuleAnalysisManager &) {
  if (!M.getTargetTriple().isOSBinFormatELF() || none_of(M, hasZA))
    return PreservedAnalyses::all();
  if (Function *Earlier = M.getFunction(Disable))
    for (User *Call : make_early_inc_range(Earlier->users()))
      cast<CallInst>(Call)->eraseFromParent();

  for (Function &F : make_filter_range(M, hasZA)) {
    mergeResumes(F);
    for (Instruction &I : instructions(F)) {
      // A callee that shares ZA sees to its own calls.
      if (auto *Call = dyn_cast<CallBase>(&I); Call && sharesZA(*Call))
        continue;
      if (mayJump(I))
        commitBefore(I);
    }
  }
  return PreservedAnalyses::none();
}

} // namespace lanewise::aarch64
