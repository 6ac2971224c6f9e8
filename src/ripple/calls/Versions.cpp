#include "ripple/calls/Versions.h"

#include "ripple/Constructs.h"
#include "ripple/calls/Candidates.h"
#include "target/Architecture.h"
#include "target/Target.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/AbstractCallSite.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr std::array<StringLiteral, 4> TargetAttributes{
    "target-features", "target-cpu", "tune-cpu", "prefer-vector-width"};

/// Equal for functions that are compiled for the same CPU.
AttributeSet targetOf(const Function &F) {
  AttrBuilder Target(F.getContext());
  for (StringRef Name : TargetAttributes)
    if (F.hasFnAttribute(Name))
      Target.addAttribute(F.getFnAttribute(Name));
  return AttributeSet::get(F.getContext(), Target);
}

/// The function that calls through \p U, directly or by a callback.
Function *callerAt(const Use &U) {
  AbstractCallSite Site(&U);
  return Site ? Site.getInstruction()->getFunction() : nullptr;
}

class TargetSpreader {
public:
  explicit TargetSpreader(Module &M);

  void run(Candidates &Vectors);

private:
  bool canTakeTarget(const Function &F, const Function &Model) const;
  Function *copyWithTarget(Function &F, const Function &Model);
  void redirectCalls(Function &Caller);
  void eraseUnusedOriginals();

  /// The constructs, and the functions from which calls lead to one.
  SetVector<Function *> Reaching;
  /// That of the command line, which a construct's declaration has.
  AttributeSet Baseline;
  DenseMap<std::pair<Function *, AttributeSet>, Function *> Copies;
  SetVector<Function *> Originals;
};

TargetSpreader::TargetSpreader(Module &M) {
  for (Function &F : M)
    if (constructOf(F)) {
      Reaching.insert(&F);
      Baseline = targetOf(F);
    }
  for (unsigned Index = 0; Index < Reaching.size(); ++Index)
    for (const Use &U : Reaching[Index]->uses())
      if (Function *Caller = callerAt(U))
        Reaching.insert(Caller);
}

bool TargetSpreader::canTakeTarget(const Function &F,
                                   const Function &Model) const {
  // A table of labels would lead the copy into the original.
  return !F.isDeclaration() && !F.isInterposable() && targetOf(F) == Baseline &&
         missingFeature(Model, F).empty() &&
         !Architecture::of(F).hasTargetDependentCalls(F) &&
         none_of(F, std::mem_fn(&BasicBlock::hasAddressTaken));
}

Function *TargetSpreader::copyWithTarget(Function &F, const Function &Model) {
  if (Function *Known = Copies.lookup({&F, targetOf(Model)}))
    return Known;
  ValueToValueMapTy Values;
  Function *Copy = Copies[{&F, targetOf(Model)}] = CloneFunction(&F, Values);
  StringRef Version = Model.getName().split('.').second;
  Copy->setName(F.getName() + "." + (Version.empty() ? "target" : Version));
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  for (StringRef Name : TargetAttributes)
    Copy->removeFnAttr(Name);
  Copy->addFnAttrs(AttrBuilder(F.getContext(), targetOf(Model)));
  if (Model.hasFnAttribute(Attribute::VScaleRange) &&
      Architecture::of(F).shareVectorLength(Model, F))
    Copy->addFnAttr(Model.getFnAttribute(Attribute::VScaleRange));
  Originals.insert(&F);
  redirectCalls(*Copy);
  return Copy;
}

void TargetSpreader::redirectCalls(Function &Caller) {
  for (Instruction &I : instructions(Caller))
    for (Use &Operand : I.operands())
      if (auto *Callee = dyn_cast<Function>(Operand);
          Callee && Reaching.contains(Callee) && callerAt(Operand) &&
          canTakeTarget(*Callee, Caller))
        Operand = copyWithTarget(*Callee, Caller);
}

/// What is right for every target in use may be an error for the baseline.
void TargetSpreader::eraseUnusedOriginals() {
  auto Erase = [](Function *F) {
    if (!F->isDefTriviallyDead())
      return false;
    F->eraseFromParent();
    return true;
  };
  while (Originals.remove_if(Erase))
    ;
}

void TargetSpreader::run(Candidates &Vectors) {
  MapVector<AttributeSet, const Function *> Models;
  for (Function *F : Reaching)
    if (!F->isDeclaration() && targetOf(*F) != Baseline) {
      Models.try_emplace(targetOf(*F), F);
      redirectCalls(*F);
    }
  for (Function *Candidate : Vectors.functions())
    for (const Function *Model : make_second_range(Models))
      if (!whyNotCallable(*Model, *Candidate).empty() &&
          canTakeTarget(*Candidate, *Model))
        Vectors.addCopy(*Candidate, *copyWithTarget(*Candidate, *Model));
  eraseUnusedOriginals();
}

} // namespace

SmallVector<Function *, 1> versionsOf(Value *Callee) {
  if (auto *Only = dyn_cast<Function>(Callee))
    return {Only};
  auto *Dispatcher = dyn_cast<GlobalIFunc>(Callee);
  if (!Dispatcher || Dispatcher->isInterposable())
    return {};
  SmallVector<Function *, 1> Versions;
  for (Instruction &I : instructions(Dispatcher->getResolverFunction()))
    if (auto *Return = dyn_cast<ReturnInst>(&I))
      if (!Versions.emplace_back(dyn_cast<Function>(Return->getReturnValue())))
        return {};
  return Versions;
}

Function *versionFor(const CallBase &Call) {
  if (Function *Only = Call.getCalledFunction())
    return Only;
  for (Function *Version : versionsOf(Call.getCalledOperand()))
    if (Version->getFunctionType() == Call.getFunctionType() &&
        missingFeature(*Call.getFunction(), *Version).empty())
      return Version;
  return nullptr;
}

SmallVector<GlobalValue *>
discardableDispatchers(Module &M, function_ref<bool(Function *)> IsOfInterest) {
  SmallVector<GlobalValue *> Found;
  for (GlobalIFunc &Dispatcher : M.ifuncs()) {
    auto Versions = versionsOf(&Dispatcher);
    if (none_of(Versions, IsOfInterest) || !all_of(Versions, [](Function *F) {
          return F->isDiscardableIfUnused();
        }))
      continue;
    Found.append({&Dispatcher, Dispatcher.getResolverFunction()});
    for (User *U : Dispatcher.users())
      if (auto *Alias = dyn_cast<GlobalAlias>(U))
        Found.push_back(Alias);
  }
  return Found;
}

void spreadTargets(Module &M, Candidates &Vectors) {
  TargetSpreader(M).run(Vectors);
}

} // namespace lanewise::ripple
