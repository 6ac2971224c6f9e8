#include "analysis/Profile.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <cmath>
#include <numeric>

using namespace llvm;

namespace lanewise {

/// Vector code cannot leave the short runs of a search inside it to scalar
/// code.
constexpr double GuessedSearchTrips = 24;

/// A longer run gains the same, and its count might overflow when multiplied.
constexpr unsigned MostTrips = 10'000'000;

constexpr const char *TripsMD = "lanewise.trips";

std::optional<double> knownChanceOf(const pssa::Literal &Test) {
  const MDNode *Node =
      Test.Origin ? getBranchWeightMDNode(*Test.Origin) : Test.Weights;
  SmallVector<uint32_t> Weights;
  if (!Node || !extractBranchWeights(Node, Weights))
    return std::nullopt;
  double Total = std::accumulate(Weights.begin(), Weights.end(), 0.0);
  const auto *Switch = dyn_cast_if_present<SwitchInst>(Test.Origin);
  if (Total == 0 || Test.Cases.empty() != !Switch)
    return std::nullopt;
  double Passes = Switch ? 0 : Weights.front();
  for (const ConstantInt *Case : Test.Cases)
    Passes += Weights[Switch->findCaseValue(Case)->getSuccessorIndex()];
  Passes = std::min(1.0, Passes / Total);
  return Test.Negated ? 1 - Passes : Passes;
}

double chanceOf(const pssa::Literal &Test) {
  if (std::optional<double> Known = knownChanceOf(Test))
    return *Known;
  const auto *Switch = dyn_cast_if_present<SwitchInst>(Test.Origin);
  if (!Switch || Test.Cases.empty())
    return 0.5;
  double Passes = std::min(1.0, static_cast<double>(Test.Cases.size()) /
                                    Switch->getNumSuccessors());
  return Test.Negated ? 1 - Passes : Passes;
}

MDNode *weightsFor(LLVMContext &Context, double Chance) {
  constexpr uint32_t Total = 2000;
  auto Taken = std::clamp<uint32_t>(Chance * Total, 1, Total - 1);
  return MDBuilder(Context).createBranchWeights(Taken, Total - Taken);
}

Trips tripsOf(const Loop &L, const Analyses &With, bool EndsSoon) {
  ScalarEvolution &SE = With.Evolution;
  if (unsigned Count = SE.getSmallConstantTripCount(&L))
    return {.Count = static_cast<double>(Count), .When = Trips::Known::Always};
  bool Counted = SE.hasLoopInvariantBackedgeTakenCount(&L);
  Trips Result{.Count =
                   EndsSoon && !Counted ? GuessedSearchTrips : GuessedTrips,
               .When = Counted ? Trips::Known::OnEntry : Trips::Known::OnExit};
  if (std::optional<int> Expected = getOptionalIntLoopAttribute(&L, TripsMD)) {
    Result.Count = *Expected;
  } else if (const BlockFrequencyInfo *Profile = With.Profile;
             Profile && !isUnused(L, With)) {
    double Entries = 0;
    for (const BasicBlock *From : predecessors(L.getHeader()))
      if (!L.contains(From))
        Entries += static_cast<double>(
            (Profile->getBlockFreq(From) *
             Profile->getBPI()->getEdgeProbability(From, L.getHeader()))
                .getFrequency());
    Result.Count =
        std::max(1.0, static_cast<double>(
                          Profile->getBlockFreq(L.getHeader()).getFrequency()) /
                          std::max(1.0, Entries));
  }
  if (unsigned Most = SE.getSmallConstantMaxTripCount(&L))
    Result.Count = std::min<double>(Result.Count, Most);
  return Result;
}

void expectTrips(Loop &L, unsigned Count) {
  addStringMetadataToLoop(&L, TripsMD, std::min(Count, MostTrips));
}

void expectProfiledTrips(Loop &Nest, const Analyses &With) {
  for (Loop *L : Nest.getLoopsInPreorder())
    if (With.Profile && !isUnused(*L, With))
      expectTrips(*L, std::lround(tripsOf(*L, With, /*EndsSoon=*/false).Count));
}

void expectMoreTrips(Loop &L, unsigned Times) {
  expectTrips(L, Times * getIntLoopAttribute(&L, TripsMD, GuessedTrips));
}

bool isUnused(const Loop &L, const Analyses &With) {
  return With.Profile && With.Profile->getBlockProfileCount(L.getHeader()) == 0;
}

} // namespace lanewise
