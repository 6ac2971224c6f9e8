#include "autovec/openmp/SimdBodies.h"

#include "analysis/Promise.h"
#include "autovec/nests/QuickCalls.h"
#include "autovec/openmp/DefineVariant.h"
#include "block/ir/Math.h"
#include "support/CrashNote.h"
#include "support/Marks.h"
#include "target/Target.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The instructions that are inlined into one loop, before they are simplified
/// to about a tenth.
constexpr size_t InliningBudget = 20000;

bool isSimd(MDNode *LoopID) {
  return Promise::of(LoopID).From >= Promise::Source::Directive;
}

bool hasLoop(const Function &F, function_ref<bool(MDNode *)> Wanted) {
  return any_of(F, [&](const BasicBlock &Block) {
    MDNode *ID = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
    return ID && Wanted(ID);
  });
}

/// Whether \p Call goes on to `std::terminate` if it throws, as Clang has it
/// for all that may not leave an OpenMP region.
bool mayNotThrow(const InvokeInst &Call) {
  return any_of(*Call.getUnwindDest(), [](const Instruction &I) {
    const auto *Next = dyn_cast<CallInst>(&I);
    return Next &&
           Next->getCalledOperand()->getName() == "__clang_call_terminate";
  });
}

class BodyPreparer {
public:
  BodyPreparer(Function &F, const TargetLibraryInfo &Library,
               SetVector<Function *> &Called)
      : F(F), Library(Library), Called(Called) {}

  void run();

private:
  void prepare(CallBase &Call, SmallVectorImpl<Function *> &Around);
  bool mayInline(const CallBase &Call, Function &Callee) const;
  void freeOfErrno(CallInst &Call) const;
  SmallVector<SmallVector<CallBase *>> callsInLoops() const;

  Function &F;
  const TargetLibraryInfo &Library;
  /// The functions that stay calls.
  SetVector<Function *> &Called;
  size_t Budget = 0;
};

bool BodyPreparer::mayInline(const CallBase &Call, Function &Callee) const {
  return !Callee.isDeclaration() && !Callee.isInterposable() &&
         !Call.isNoInline() && Callee.getInstructionCount() <= Budget &&
         !isVectorized(Callee) && !Callee.isPresplitCoroutine() &&
         AttributeFuncs::areInlineCompatible(F, Callee) &&
         Architecture::of(F).canInline(F, Callee) &&
         isInlineViable(Callee).isSuccess();
}

/// Iterations that may run side by side cannot count on `errno`.
void BodyPreparer::freeOfErrno(CallInst &Call) const {
  Intrinsic::ID Same = Intrinsic::not_intrinsic;
  if (LibFunc Known{};
      !Call.isStrictFP() && !isa<IntrinsicInst>(Call) &&
      (Library.getLibFunc(Call, Known) || roundsToInteger(Call)))
    Same = StringSwitch<Intrinsic::ID>(Call.getCalledFunction()->getName())
               .Cases({"sqrt", "sqrtf"}, Intrinsic::sqrt)
               .Cases({"fma", "fmaf"}, Intrinsic::fma)
               .Cases({"lrint", "lrintf"}, Intrinsic::lrint)
               .Cases({"llrint", "llrintf"}, Intrinsic::llrint)
               .Cases({"lround", "lroundf"}, Intrinsic::lround)
               .Cases({"llround", "llroundf"}, Intrinsic::llround)
               .Default(Same);
  if (Same != Intrinsic::not_intrinsic) {
    Call.replaceAllUsesWith(IRBuilder<>(&Call).CreateIntrinsic(
        Call.getType(), Same, SmallVector<Value *>(Call.args()),
        isa<FPMathOperator>(Call) ? FMFSource(&Call) : FMFSource()));
    Call.eraseFromParent();
    return;
  }
  if (!block::callsMath(Call))
    return;
  Call.setDoesNotAccessMemory();
  Call.setDoesNotThrow();
  Call.addFnAttr(Attribute::WillReturn);
  block::allowVectorMath(Call);
}

/// \p Around has the functions from which \p Call has been inlined.
void BodyPreparer::prepare(CallBase &Call,
                           SmallVectorImpl<Function *> &Around) {
  Function *Callee = Call.getCalledFunction();
  InlineFunctionInfo Info;
  bool IsOwn = Call.hasFnAttr(StaysScalarAttr);
  if (Callee &&
      (IsOwn ? isInlineViable(*Callee).isSuccess()
             : !is_contained(Around, Callee) && mayInline(Call, *Callee)) &&
      InlineFunction(Call, Info, /*MergeAttributes=*/true).isSuccess()) {
    Budget -= std::min<size_t>(Budget, Callee->getInstructionCount());
    Around.push_back(Callee);
    for (CallBase *Inner : Info.InlinedCallSites)
      prepare(*Inner, Around);
    Around.pop_back();
    return;
  }
  if (Callee)
    Called.insert(Callee);
  if (auto *Guarded = dyn_cast<InvokeInst>(&Call);
      Guarded && !Guarded->doesNotReturn() && mayNotThrow(*Guarded))
    changeToCall(Guarded);
}

/// For each simd loop that is in no other.
SmallVector<SmallVector<CallBase *>> BodyPreparer::callsInLoops() const {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  SmallPtrSet<const BasicBlock *, 16> Seen;
  SmallVector<SmallVector<CallBase *>> Bodies;
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    Bodies.emplace_back();
    for (BasicBlock *Block : L->blocks())
      if (isSimd(L->getLoopID()) && Seen.insert(Block).second)
        for (Instruction &I : *Block)
          if (isa<CallInst, InvokeInst>(I))
            Bodies.back().push_back(cast<CallBase>(&I));
  }
  return Bodies;
}

void BodyPreparer::run() {
  for (ArrayRef<CallBase *> Calls : callsInLoops()) {
    Budget = InliningBudget;
    SmallVector<Function *> Around{&F};
    for (CallBase *Call : Calls)
      prepare(*Call, Around);
  }
  for (ArrayRef<CallBase *> Calls : callsInLoops())
    for (CallBase *Call : make_filter_range(Calls, IsaPred<CallInst>))
      freeOfErrno(*cast<CallInst>(Call));
}

} // namespace

PreservedAnalyses SimdBodiesPass::run(Module &M,
                                      ModuleAnalysisManager &AM) const {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  SmallVector<Function *> Pending;
  bool Changed = false;
  auto Define = [&](Function &Scalar, function_ref<bool(const Variant &)> If) {
    SmallVector<GlobalValue *> Made;
    for (const Variant &Own : Variant::allOf(Scalar))
      if (!Scalar.isDeclarationForLinker() && If(Own) &&
          !M.getNamedValue(Own.Info.VectorName))
        Made.push_back(Pending.emplace_back(defineVariant(Own, Scalar)));
    Changed |= !Made.empty();
    return Made;
  };
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (!F->isDiscardableIfUnused())
      Define(*F, [](const Variant &) { return true; });
    if (hasLoop(*F, isSimd) && !F->hasOptNone())
      Pending.push_back(F);
  }
  while (Vectorizes && !Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    if (Selected.skips(F) || !Selected.allows(F, DebugLoc()))
      continue;
    CrashNote Note(F, CrashNote::In::Automatic);
    SetVector<Function *> Called;
    BodyPreparer(F, FAM.getResult<TargetLibraryAnalysis>(F), Called).run();
    Changed = true;
    for (Function *Callee : Called) {
      SmallVector<GlobalValue *> Kept =
          Define(*Callee, [&](const Variant &Own) {
            return hasFeature(F, Own.Rules.Feature) &&
                   Own.Info.Shape.VF.isFixed();
          });
      // Nothing calls them yet, and the function has to keep its parameters.
      if (!Kept.empty()) {
        Kept.push_back(Callee);
        appendToCompilerUsed(M, Kept);
      }
    }
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

bool hasRequests(const Module &M) {
  return any_of(M, [](const Function &F) {
    return hasLoop(
        F, [](MDNode *ID) { return static_cast<bool>(Promise::of(ID)); });
  });
}

} // namespace lanewise::autovec
