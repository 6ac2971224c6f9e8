/// \file
/// A function that has been built is not LLVM IR again until it is lowered, so
/// printing, verifying and shuffling it are all round trips.

#include "roundtrip/Passes.h"
#include "pssa/Canonicalize.h"
#include "pssa/Obstacles.h"
#include "pssa/Print.h"
#include "pssa/Regions.h"
#include "pssa/Verify.h"
#include "roundtrip/Motion.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::pssa {

constexpr const char *RemarkName = "pssa";

static void remarkOn(const llvm::Function &F,
                     const std::optional<Obstacle> &Found, bool IsSkipped) {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  if (!Found) {
    F.getContext().diagnose(OptimizationRemark(RemarkName, "Converted", &F)
                            << "converted '" << Argument("Function", &F)
                            << "' to Predicated SSA and back");
    return;
  }
  const DebugLoc &Loc = Found->At->getDebugLoc();
  F.getContext().diagnose(
      OptimizationRemarkMissed(RemarkName, "Obstacle",
                               Loc ? DiagnosticLocation(Loc)
                                   : DiagnosticLocation(F.getSubprogram()),
                               Found->At->getParent())
      << (IsSkipped ? "did not convert '" : "converted only part of '")
      << Argument("Function", &F) << "' because of "
      << Argument("Reason", Found->Reason));
}

PreservedAnalyses RoundTripPass::run(Module &M,
                                     ModuleAnalysisManager &AM) const {
  auto &Analyses =
      AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  std::unique_ptr<raw_ostream> Listing = OpenListing ? OpenListing() : nullptr;
  for (llvm::Function &F : M) {
    if (F.isDeclaration())
      continue;
    std::optional<Obstacle> Found = findObstacle(F);
    bool IsSkipped = Found && findFunctionWideObstacle(F);
    remarkOn(F, Found, IsSkipped);
    if (Listing && Found)
      *Listing << "; @" << F.getName() << " is not converted whole because of "
               << Found->Reason << "\n\n";
    if (IsSkipped)
      continue;

    transformRegions(F, [&](Function &Body) {
      if (ShuffleSeed) {
        Dependences Query(M.getDataLayout(),
                          Analyses.getResult<TargetLibraryAnalysis>(F));
        shuffle(Body.Items, Query, *ShuffleSeed);
      }
      if (Verify)
        verifyAfter("building", Body);
      if (Listing) {
        print(Body, *Listing);
        *Listing << '\n';
      }
    });
    if (Verify)
      verifyAfter("lowering", F);
  }
  return PreservedAnalyses::none();
}

namespace {

struct CanonicalizePass : PassInfoMixin<CanonicalizePass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (llvm::Function &F : M)
      if (!F.isDeclaration() && !findFunctionWideObstacle(F))
        canonicalize(F);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace

bool addPassByName(StringRef Name, ModulePassManager &Passes) {
  if (Name == "pssa-canonicalize") {
    Passes.addPass(CanonicalizePass());
    return true;
  }

  RoundTripPass Pass;
  if (unsigned Seed = 0; Name.consume_front("pssa-shuffle<")) {
    if (Name.consumeInteger(10, Seed) || Name != ">")
      return false;
    Pass.ShuffleSeed = Seed;
    Pass.Verify = true;
  } else if (Name == "print<pssa>") {
    Pass.OpenListing = [] {
      return std::make_unique<raw_fd_ostream>(fileno(stdout), false);
    };
  } else if (Name == "verify<pssa>") {
    Pass.Verify = true;
  } else if (Name != "pssa-roundtrip") {
    return false;
  }
  Passes.addPass(std::move(Pass));
  return true;
}

} // namespace lanewise::pssa
