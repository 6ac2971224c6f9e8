#include "ripple/Ripple.h"

#include "ripple/Constructs.h"
#include "ripple/Vectorize.h"
#include "ripple/calls/Lengths.h"
#include "ripple/calls/MatrixLibrary.h"
#include "ripple/calls/Specialise.h"
#include "ripple/calls/Versions.h"
#include "ripple/loops/ThreadLoops.h"
#include "ripple/prepare/Builtins.h"
#include "target/Architecture.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

#include <deque>

using namespace llvm;

namespace lanewise::ripple {

namespace {

class ModuleVectorizer {
public:
  ModuleVectorizer(Module &M, FunctionAnalysisManager &Analyses,
                   const Candidates &Vectors, const Options &Opts,
                   Diagnostics &Diags)
      : Functions(M, Analyses, Vectors, Diags), Vectors(Vectors), Opts(Opts) {}

  /// Returns the diagnostics of each function that it changed.
  MapVector<Function *, Diagnostics> run();

private:
  struct Copy {
    const Function *Callee;
    CallShapes Shapes;
    Specialisation Made;
    bool Finished = false;
    /// A call made while its result was still taken to be a scalar.
    std::optional<DebugLoc> Recursion = {};
  };

  bool needsVectorizing(const Function &F) const;
  bool
  vectorize(Function &F, const Function &Written,
            function_ref<void(const Inferred &, Diagnostics &)> Inspect = {});
  Specialisation specialise(CallBase &Call, const CallShapes &Shapes);

  Sources Functions;
  const Candidates &Vectors;
  const Options &Opts;
  SmallPtrSet<Function *, 8> Incomplete;
  std::deque<Copy> Copies;
  MapVector<Function *, Diagnostics> Results;
};

bool ModuleVectorizer::needsVectorizing(const Function &F) const {
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call &&
           (constructOf(Call) || Incomplete.contains(versionFor(*Call)));
  });
}

bool ModuleVectorizer::vectorize(
    Function &F, const Function &Written,
    function_ref<void(const Inferred &, Diagnostics &)> Inspect) {
  Inliner Calls{
      .Functions = Functions, .Vectors = Vectors, .Incomplete = Incomplete};
  auto Specialise = [&](CallBase &Call, const CallShapes &Shapes) {
    return specialise(Call, Shapes);
  };
  InferenceContext Context{.Functions = Functions,
                           .Vectors = Vectors,
                           .Written = Written,
                           .Specialise = Specialise};
  Diagnostics Diags;
  bool Done = Vectorizer{.Calls = Calls,
                         .Context = Context,
                         .Stages = Opts.Stages,
                         .RegroupsSums = Opts.RegroupsSums}
                  .run(F, Diags, [&](const Inferred &Facts) {
                    if (Inspect)
                      Inspect(Facts, Diags);
                  });
  Results[&F] = std::move(Diags);
  return Done;
}

Specialisation ModuleVectorizer::specialise(CallBase &Call,
                                            const CallShapes &Shapes) {
  Function &Callee = *Call.getCalledFunction();
  for (Copy &Known : Copies)
    if (Known.Callee == &Callee && Known.Shapes == Shapes) {
      if (!Known.Finished && !Call.use_empty())
        Known.Recursion = Call.getDebugLoc();
      return Known.Made;
    }

  // After an error in the callee, any body will do.
  const Function *Body = Functions.bodyOf(Callee);
  Function *Fn = createSpecialisation(Callee, Body ? *Body : Callee, Shapes);
  Copy &New = Copies.emplace_back(&Callee, Shapes,
                                  Specialisation{.Fn = Fn, .Result = {}});
  vectorize(*Fn, Callee, [&](const Inferred &Facts, Diagnostics &Diags) {
    New.Made.Result = resultShapeOf(*Fn, Facts);
    if (New.Recursion && !New.Made.Result.isScalar())
      Diags.error(*New.Recursion, "the shape that '" +
                                      demangle(Callee.getName()) +
                                      "' returns depends on this recursive "
                                      "call of it; return a scalar, "
                                      "or store the result through a pointer");
  });
  New.Finished = true;
  return New.Made;
}

MapVector<Function *, Diagnostics> ModuleVectorizer::run() {
  // Copy the sources before any of them changes.
  for (Function *F : Functions.rippleFunctions())
    Functions.bodyOf(*F);
  // A helper may get its block's size from its callers, or return a block to
  // them. Its errors count only if it is still called once they have tried.
  for (Function *F : Functions.rippleFunctions())
    if (needsVectorizing(*F) && !vectorize(*F, *F) &&
        F->isDiscardableIfUnused())
      Incomplete.insert(F);
  return std::move(Results);
}

/// Deletes the functions of \p Results that no code needs any longer.
void deleteUnused(Module &M, MapVector<Function *, Diagnostics> &Results,
                  FunctionAnalysisManager &Analyses) {
  SetVector<GlobalValue *> Unused(from_range,
                                  discardableDispatchers(M, [&](Function *F) {
                                    return Results.contains(F);
                                  }));
  for (Function *F : make_first_range(Results)) {
    F->removeDeadConstantUsers();
    if (F->isDiscardableIfUnused())
      Unused.insert(F);
  }
  auto IsNeeded = [&](GlobalValue *Global) {
    return any_of(Global->users(), [&](User *U) {
      auto *I = dyn_cast<Instruction>(U);
      return !Unused.contains(I ? I->getFunction() : dyn_cast<GlobalValue>(U));
    });
  };
  for (const auto *Needed = find_if(Unused, IsNeeded); Needed != Unused.end();
       Needed = find_if(Unused, IsNeeded))
    Unused.erase(Needed);

  Results.remove_if([&](auto &Entry) { return Unused.contains(Entry.first); });
  for (GlobalValue *Global : Unused) {
    if (auto *F = dyn_cast<Function>(Global))
      Analyses.clear(*F, F->getName());
    Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
    Global->eraseFromParent();
  }
}

} // namespace

PreservedAnalyses RipplePass::run(Module &M, ModuleAnalysisManager &AM) {
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  Diagnostics Diags;
  Candidates Vectors(M, Opts.Libraries, Diags);
  readAccumulatorMarks(M);
  if (any_of(M, [](const Function &F) { return constructOf(F).has_value(); })) {
    lowerSaturation(M);
    spreadTargets(M, Vectors);
    expandPlainThreadLoops(M, Diags);
    std::optional<CodeForLengths> Lengths;
    if (Opts.LengthVersions)
      Lengths.emplace(M, Vectors, Analyses);
    MapVector<Function *, Diagnostics> Results =
        ModuleVectorizer(M, Analyses, Vectors, Opts, Diags).run();
    if (Lengths)
      Lengths->finish(Results);
    deleteUnused(M, Results, Analyses);
    for (const Diagnostics &Found : make_second_range(Results))
      Diags.append(Found);
    for (Function &F : make_early_inc_range(M))
      if (constructOf(F) && F.use_empty())
        F.eraseFromParent();
  }
  giveOwnAccumulators(M);
  bool HasMatrixUnit = Architecture::of(M).includesMatrixLibrary(M);
  Vectors.finish(Opts.LinkLibraries);
  if (HasMatrixUnit)
    Architecture::of(M).finishMatrixLibrary(M);
  Diags.report(Opts.Sink);
  return PreservedAnalyses::none();
}

} // namespace lanewise::ripple
