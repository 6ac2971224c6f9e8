#include "ripple/Vectorize.h"

#include "block/transforms/StripLoops.h"
#include "pssa/Build.h"
#include "pssa/Lower.h"
#include "pssa/Verify.h"
#include "ripple/diagnostics/Check.h"
#include "ripple/loops/Abandoned.h"
#include "ripple/prepare/Aggregates.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Builtins.h"

#include "block/ir/Math.h"
#include "pssa/Copy.h"
#include "pssa/Obstacles.h"
#include "ripple/DebugVariables.h"
#include "ripple/Tags.h"
#include "ripple/calls/PlainCalls.h"
#include "ripple/loops/SharedUpdates.h"
#include "ripple/mistakes/Mistakes.h"
#include "ripple/prepare/DeadEnds.h"
#include "ripple/prepare/Interleave.h"
#include "ripple/prepare/Simplify.h"
#include "ripple/prepare/Unwinding.h"
#include "ripple/shapes/ReducedUpdates.h"
#include "ripple/shapes/WidenConstructs.h"
#include "support/CrashNote.h"
#include "support/Marks.h"
#include "target/Architecture.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

using Outcome = Inliner::Outcome;

/// One try at a function. It may find a call that should have been treated
/// otherwise, and then the next try starts again from the source.
class Attempt {
public:
  Attempt(const Vectorizer &Owner, Function &F, CallChoices &Choices,
          bool &WantsHomes, Diagnostics &Diags)
      : Owner(Owner), F(F), Choices(Choices), WantsHomes(WantsHomes),
        Diags(Diags), Analyses(Owner.Context.Functions.analyses()) {}

  Outcome run(function_ref<void(const Inferred &)> Inspect);

private:
  bool prepare();
  void tidy();
  void verify(StringRef Stage, const auto &Code) const {
    if (Owner.Stages.Verify)
      pssa::verifyAfter(Stage, Code);
  }

  const Vectorizer &Owner;
  Function &F;
  CallChoices &Choices;
  bool &WantsHomes;
  Diagnostics &Diags;
  FunctionAnalysisManager &Analyses;
  Unwinding Handlers;
  SharedUpdates Updates;
  DenseMap<const Value *, uint64_t> Interleaved;
};

/// From inlined code to code whose shapes can be inferred.
bool Attempt::prepare() {
  lowerBuiltins(F, Analyses.getResult<TargetLibraryAnalysis>(F));
  do {
    spreadPlainCallTags(F);
    simplify(F, Analyses);
  } while (splitAggregates(F));
  undoAbandonedIterations(F);
  spreadPlainCallTags(F);
  verify("inlining", F);

  checkDeclarations(F, Diags);
  if (std::optional<pssa::Obstacle> Obstacle = pssa::findObstacle(F))
    Diags.error(*Obstacle->At,
                "this function cannot hold Ripple code: " + Obstacle->Reason);
  if (Diags.hasErrors() || !Handlers.detach(F, Diags))
    return false;
  // What `restrict` promises of one lane's call does not hold between lanes.
  for (Instruction &I : instructions(F)) {
    I.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    I.setMetadata(LLVMContext::MD_noalias, nullptr);
  }
  rejoinDeadEnds(F);
  markReducedUpdates(F);
  Updates.outline(F, Diags);
  Interleaved = interleaveLocals(F);
  spreadPlainCallTags(F);
  verify("preparation", F);
  return true;
}

/// Widening emits every form of a value that a user might want. This keeps the
/// ones that were, which matters most where no optimizer follows.
void Attempt::tidy() {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    for (StringRef Tag : AllTags)
      I.setMetadata(Tag, nullptr);
    if (auto *Call = dyn_cast<CallBase>(&I))
      dropPerLaneBundle(*Call);
  }
  Analyses.clear(F, F.getName());
  Analyses.invalidate(F, ADCEPass().run(F, Analyses));
  Analyses.invalidate(F, EarlyCSEPass().run(F, Analyses));
}

Outcome Attempt::run(function_ref<void(const Inferred &)> Inspect) {
  if (Outcome Inlined = Owner.Calls.run(F, Choices, Diags);
      Inlined != Outcome::Done)
    return Inlined;
  if (!prepare())
    return Outcome::Failed;
  bool HasHomes = WantsHomes && giveVariablesHomes(F);

  std::unique_ptr<pssa::Function> Body = pssa::build(F);
  verify("building", *Body);
  Inferred Facts = inferShapes(*Body, Owner.Context);
  Facts.Lanes.Interleaved = std::move(Interleaved);
  if (reviseCalls(F, Facts, Owner.Context.Vectors, Choices))
    return Outcome::Retry;
  checkShapes(F, Facts, Diags);
  if (!Diags.hasErrors())
    checkMistakes(*Body, Facts, Diags);
  // A variable may take shapes that no one object can hold.
  if (HasHomes && Diags.hasErrors()) {
    WantsHomes = false;
    return Outcome::Retry;
  }
  for (Instruction &I : instructions(F))
    if (!Facts.Lanes[&I].isScalar())
      block::allowVectorMath(I);
  Inspect(Facts);
  if (Diags.hasErrors())
    return Outcome::Failed;

  describeCopies(F, Facts.Lanes);
  RegisterVariables InRegisters(F);
  widen(*Body, Facts, *Target::of(F, Analyses), Owner.RegroupsSums);
  verify("widening", *Body);
  pssa::lower(std::move(Body));
  Updates.inlineAgain();
  Handlers.restore(F);
  InRegisters.restore();
  markVectorized(F);
  // LLVM's gcov pass, which comes next, loses the count of a critical edge.
  if (F.getParent()->getNamedMetadata("llvm.gcov"))
    SplitAllCriticalEdges(F);
  Architecture::of(F).noteVectorCode(F, Origin::Ripple);
  verify("lowering", F);
  tidy();
  Owner.Stages.after("widen", F);
  if (block::loopOverStrips(F, Analyses, *Target::of(F, Analyses)))
    Owner.Stages.after("strip-loops", F);
  return Outcome::Done;
}

} // namespace

bool Vectorizer::run(Function &F, Diagnostics &Diags,
                     function_ref<void(const Inferred &)> Inspect) const {
  CrashNote Note(F, CrashNote::In::Ripple);
  const Function *Source = Context.Functions.bodyOf(F);
  CallChoices Choices;
  Outcome Result = Source ? Outcome::Retry : Outcome::Failed;
  bool StandsIn = false;
  bool WantsHomes = F.hasOptNone();
  Diagnostics Found;
  while (Result == Outcome::Retry) {
    pssa::copyBody(*Source, F);
    Context.Functions.analyses().clear(F, F.getName());
    StandsIn = giveCallersBlocksOneLane(F);
    Found = {};
    Result = Attempt(*this, F, Choices, WantsHomes, Found).run(Inspect);
  }
  if (Result == Outcome::Failed)
    replaceByTrap(F);
  Context.Functions.analyses().clear(F, F.getName());
  // What cannot be done in one lane is no mistake in a function meant for more.
  if (!StandsIn)
    Diags.append(Found);
  return Result == Outcome::Done;
}

} // namespace lanewise::ripple
