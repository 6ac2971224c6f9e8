#include "autovec/Notes.h"

#include "analysis/Profile.h"
#include "report/Journal.h"
#include "support/Marks.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace lanewise::autovec {

std::string describeGain(double Gain) {
  constexpr double Noticeable = 1.05;
  return Gain < Noticeable ? ""
                           : formatv("; predicted gain {0:f1}x", Gain).str();
}

void notePacked(const Function &F, const DebugLoc &Where) {
  if (report::Journal *Notes = report::Journal::of(F))
    if (report::LoopCopy *Around = Notes->loopAt(F, Where))
      Around->IsPacked = true;
}

void noteNotPacked(const Function &F, const DebugLoc &Where, StringRef Subject,
                   const Refusal &Why) {
  report::Journal *Notes = Where ? report::Journal::of(F) : nullptr;
  if (report::LoopCopy *Around = Notes ? Notes->loopAt(F, Where) : nullptr)
    Around->NotPacked = Why.inWords();
  if (Subject.empty() || isLengthVersion(F))
    return;
  if (Notes) {
    (*Notes)[F].Statements.push_back(
        {.Where = Where, .Subject = Subject.str(), .Why = Why.inWords()});
    return;
  }
  OptimizationRemarkEmitter(&F, /*BFI=*/nullptr).emit([&] {
    OptimizationRemarkMissed Remark(AutomaticRemarks, "NotPacked", Where,
                                    &F.front());
    Why.addTo(Remark << Subject);
    return Remark;
  });
}

void noteOffLimits(const Function &F, Reason Why) {
  if (report::Journal *Notes = report::Journal::of(F))
    (*Notes)[F].OffLimits = Refusal{Why}.inWords();
}

/// Of each loop in \p Nest, to two figures. The weights hold no more.
static SmallVector<unsigned> profiledTrips(const Loop &Nest,
                                           const Analyses &With) {
  return map_to_vector(
      Nest.getLoopsInPreorder(), [&](const Loop *L) -> unsigned {
        double Count = tripsOf(*L, With, /*EndsSoon=*/false).Count;
        double Unit =
            std::max(1.0, std::pow(10, std::floor(std::log10(Count)) - 1));
        return std::lround(std::round(Count / Unit) * Unit);
      });
}

void priceLoops(Function &F, FunctionAnalysisManager &AM,
                const PricedLoops &Which, function_ref<double(Loop &)> Price) {
  report::Journal *Notes = report::Journal::of(F);
  if (!Notes || Which.Line == 0 || F.hasOptNone())
    return;
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->getStartLoc() || L->getStartLoc().getLine() != Which.Line ||
        !L->isSafeToClone() || !L->getLoopLatch() || !L->getLoopPredecessor())
      continue;
    SmallVector<unsigned> Trips =
        F.hasProfileData() ? profiledTrips(*L, Analyses(F, AM)) : Which.Trips;
    // The copy that is priced has no profile.
    for (auto [Some, Count] : zip(L->getLoopsInPreorder(), Trips))
      expectTrips(*Some, Count);
    double Cycles = Price(*L);
    report::LoopCopy *Entry = Notes->entryFor(*L);
    Entry->Cycles = Cycles;
    Entry->Trips = formatv("{0:$[,]}", make_range(Trips.begin(), Trips.end()));
  }
}

} // namespace lanewise::autovec
