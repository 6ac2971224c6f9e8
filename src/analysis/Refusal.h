/// \file
/// Why the automatic vectorizer leaves some code as it is.

#ifndef LANEWISE_ANALYSIS_REFUSAL_H
#define LANEWISE_ANALYSIS_REFUSAL_H

#include "report/Obstacle.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise {

struct Refusal {
  report::Obstacle inWords() const;
  void addTo(llvm::DiagnosticInfoOptimizationBase &Remark) const {
    report::addObstacles(Remark, inWords());
  }

  /// Whether the loop could be vectorized, but would not gain.
  bool isOfCost() const {
    return Why >= Reason::Unused && Why <= Reason::MoreInstructions;
  }

  Reason Why;
  /// The instruction at fault, if any one is.
  const llvm::Instruction *At = nullptr;
  /// The one that it conflicts with, if any.
  const llvm::Instruction *Other = nullptr;
  std::array<double, 2> Figures = {};
};

/// A refusal for going past a \p Limit.
inline Refusal beyond(unsigned Limit, Reason Why,
                      const llvm::Instruction *At = nullptr) {
  return {.Why = Why, .At = At, .Figures = {static_cast<double>(Limit)}};
}

/// A refusal of vector code that would be \p Gain times as fast in the mean.
inline Refusal gainsTooLittle(Reason Why, double Gain, double Needed) {
  return Gain < Needed ? Refusal{.Why = Why, .Figures = {Gain, Needed}}
                       : Refusal{Reason::NoGainOnSome};
}

} // namespace lanewise

#endif
