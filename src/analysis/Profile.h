/// \file
/// How often tests pass and loops go round: by a profile, by
/// `__builtin_expect`, by a constant bound, or else by a guess.

#ifndef LANEWISE_ANALYSIS_PROFILE_H
#define LANEWISE_ANALYSIS_PROFILE_H

#include "analysis/Analyses.h"
#include "pssa/Predicate.h"

namespace lanewise {

/// The chance that \p Test passes, if its branch has weights.
std::optional<double> knownChanceOf(const pssa::Literal &Test);
/// The same, or else that of a test whose outcomes are equally likely.
double chanceOf(const pssa::Literal &Test);

/// Weights for a branch that is taken with the given \p Chance.
llvm::MDNode *weightsFor(llvm::LLVMContext &Context, double Chance);

/// Where nothing is known, a loop is taken to be long, since vector code leaves
/// its short runs to scalar code.
constexpr double GuessedTrips = 200;

/// What is expected of one run of a loop.
struct Trips {
  enum class Known : uint8_t {
    /// The count is a constant.
    Always,
    /// It can be computed before the loop starts.
    OnEntry,
    /// It depends on the data.
    OnExit,
  };

  double Count;
  Known When = Known::OnEntry;
};

/// \p EndsSoon is what to assume if the count depends on the data.
Trips tripsOf(const llvm::Loop &L, const Analyses &With, bool EndsSoon);

/// Tells tripsOf that \p L goes round \p Count times, for want of better.
void expectTrips(llvm::Loop &L, unsigned Count);

/// Tells tripsOf what a profile says of each loop in \p Nest. A copy of the
/// nest has no profile, and a rewrite outdates it.
void expectProfiledTrips(llvm::Loop &Nest, const Analyses &With);

/// Multiplies what tripsOf has been told of \p L, or else its guess.
void expectMoreTrips(llvm::Loop &L, unsigned Times);

/// Whether a profile says that \p L did not run.
bool isUnused(const llvm::Loop &L, const Analyses &With);

} // namespace lanewise

#endif
