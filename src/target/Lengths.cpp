#include "target/Lengths.h"

#include "support/Frames.h"
#include "support/Marks.h"
#include "target/Architecture.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise {

namespace {

constexpr StringLiteral ChosenAttr = "lanewise-length-chosen";

/// A copy would define a label of its assembly again, or put a frame between
/// the two sides of a call that must have none.
bool forbidsCopies(const Instruction &I) {
  static const Regex Label("(^|[\n;])[ \t]*[A-Za-z_.][A-Za-z0-9_.]*:");
  const auto *Call = dyn_cast<CallBase>(&I);
  const auto *Assembly =
      Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
  return Assembly ? Label.match(Assembly->getAsmString())
                  : Call && Call->isMustTailCall();
}

bool canBeCopied(const Function &F) {
  // A table of labels would lead the copy into the original.
  return !F.isDeclaration() && !F.isVarArg() && !F.isPresplitCoroutine() &&
         !F.hasFnAttribute(Attribute::Naked) &&
         !F.hasFnAttribute("interrupt") &&
         none_of(instructions(F), forbidsCopies) &&
         none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken));
}

/// The linker keeps one version of an inline function, as it keeps one of the
/// function. Each has its own group, since versions call one another.
void linkLike(const Function &F, Function &Copy) {
  Copy.setComdat(nullptr);
  Copy.setLinkage(GlobalValue::InternalLinkage);
  Copy.setDLLStorageClass(GlobalValue::DefaultStorageClass);
  if (!F.hasLinkOnceODRLinkage() && !F.hasWeakODRLinkage())
    return;
  Copy.setLinkage(GlobalValue::LinkOnceODRLinkage);
  Copy.setVisibility(GlobalValue::HiddenVisibility);
  if (F.hasComdat())
    Copy.setComdat(Copy.getParent()->getOrInsertComdat(Copy.getName()));
}

/// Leaves \p F without a body. Returns the function that has it.
Function *moveBodyOut(Function &F) {
  Function *Body = Function::Create(F.getFunctionType(), F.getLinkage(),
                                    F.getName() + ".any", F.getParent());
  Body->copyAttributesFrom(&F);
  linkLike(F, *Body);
  Body->splice(Body->end(), &F);
  for (auto [Old, New] : zip_equal(F.args(), Body->args()))
    Old.replaceAllUsesWith(&New);
  Body->setSubprogram(F.getSubprogram());
  F.setSubprogram(nullptr);
  return Body;
}

/// Ends a block with a call of \p Callee. Once inlined, its code would be
/// lowered for the caller's length.
void handOn(IRBuilderBase &B, Function &Callee) {
  Function &F = *B.GetInsertBlock()->getParent();
  CallInst *Call = B.CreateCall(
      &Callee, to_vector_of<Value *>(make_pointer_range(F.args())));
  Call->setCallingConv(Callee.getCallingConv());
  Call->setAttributes(
      Callee.getAttributes().removeFnAttributes(F.getContext()));
  for (Attribute Own : Callee.getAttributes().getFnAttrs())
    if (Own.hasKindAsEnum() ? Own.hasAttribute(Attribute::StrictFP)
                            : Architecture::of(F).isRepeatedOnCalls(Own))
      Call->addFnAttr(Own);
  Call->setIsNoInline();
  Call->setTailCall(none_of(F.args(), std::mem_fn(&Argument::hasByValAttr)));
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
}

} // namespace

LengthVersions copyForLengths(Function &F) {
  const LengthRules *Rules = Architecture::of(F).lengthRules();
  if (!Rules || F.hasFnAttribute(ChosenAttr) || isLengthVersion(F) ||
      Rules->lengthsFor(F).empty() || !canBeCopied(F))
    return {};
  auto CallDependsOnLength = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm() &&
           Rules->changesCalls(*Call->getFunctionType());
  };
  if (Rules->changesCalls(*F.getFunctionType()) ||
      any_of(instructions(F), CallDependsOnLength))
    return {};
  return map_to_vector<3>(Rules->lengthsFor(F), [&](VectorLength Length) {
    ValueToValueMapTy Values;
    Function *Copy = CloneFunction(&F, Values);
    Copy->setName(F.getName() + ".bits" + Twine(Length.Bits));
    linkLike(F, *Copy);
    markLengthVersion(*Copy, Length.Bits);
    Rules->assume(*Copy, Length);
    return LengthVersion{.Length = Length, .Fn = Copy};
  });
}

void chooseOnEntry(Function &F, const LengthVersions &Versions) {
  const LengthRules &Rules = *Architecture::of(F).lengthRules();
  StringRef Reader = Rules.reader(F);
  noteLengthIsChosen(F);
  IRBuilder<> B(F.getContext());
  // A mode would be entered twice, so the choice is made outside it.
  if (any_of(Rules.modeAttributes(),
             [&](StringRef Mode) { return F.hasFnAttribute(Mode); })) {
    Function *Body = moveBodyOut(F);
    for (StringRef Mode : Rules.modeAttributes())
      F.removeFnAttr(Mode);
    B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
    handOn(B, *Body);
  }

  BasicBlock::iterator Rest = gatherLocals(F);
  DebugLoc Where;
  if (DISubprogram *Scope = F.getSubprogram())
    Where = DILocation::get(F.getContext(), Scope->getScopeLine(), 0, Scope);
  auto MoveTo = [&](BasicBlock *Block, BasicBlock::iterator Before) {
    B.SetInsertPoint(Block, Before);
    B.SetCurrentDebugLocation(Where);
  };

  MoveTo(&F.front(), Rest);
  Type *Size = B.getIntPtrTy(F.getDataLayout());
  CallInst *Bytes = B.CreateCall(InlineAsm::get(
      FunctionType::get(Size, false), Reader, "=r", /*hasSideEffects=*/false));
  Bytes->setMemoryEffects(MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
  Bytes->setDoesNotThrow();
  Bytes->addFnAttr(Attribute::WillReturn);
  for (auto [Length, Version] : Versions) {
    MoveTo(Rest->getParent(), Rest);
    Value *Fits =
        B.CreateICmp(Length.OrMore ? CmpInst::ICMP_UGE : CmpInst::ICMP_EQ,
                     Bytes, ConstantInt::get(Size, Length.Bits / 8));
    Instruction *End =
        SplitBlockAndInsertIfThen(Fits, Rest, /*Unreachable=*/true);
    MoveTo(End->getParent(), End->getIterator());
    handOn(B, *Version);
    End->eraseFromParent();
  }
}

void noteLengthIsChosen(Function &F) { F.addFnAttr(ChosenAttr); }

bool mayChangeLength(const CallBase &Call, const TargetLibraryInfo &Library) {
  const Function *Callee = Call.getCalledFunction();
  LibFunc Known{};
  if (Callee && (Callee->isIntrinsic() || isBuiltIn(*Callee) ||
                 Library.getLibFunc(*Callee, Known)))
    return false;
  return !Call.doesNotReturn() && isModSet(Call.getMemoryEffects().getModRef(
                                      IRMemLocation::InaccessibleMem));
}

} // namespace lanewise
