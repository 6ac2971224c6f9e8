/// \file
/// Why the automatic vectorizer leaves some code as it is.

#ifndef LANEWISE_ANALYSIS_REFUSAL_H
#define LANEWISE_ANALYSIS_REFUSAL_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace lanewise {

enum class Reason : uint8_t {
#define REFUSAL(Name, Text, Remedy) Name,
#include "analysis/Refusals.def"
};

struct Refusal {
  /// Adds the text and the remedy to \p Remark. A saved record has them, and
  /// the name of the reason, under keys of their own.
  void addTo(llvm::DiagnosticInfoOptimizationBase &Remark) const;

  /// Whether the loop could be vectorized, but would not gain.
  bool isOfCost() const {
    return Why >= Reason::Unused && Why <= Reason::MoreInstructions;
  }

  Reason Why;
  /// The instruction at fault, if any one is.
  const llvm::Instruction *At = nullptr;
  /// The one that it conflicts with, if any.
  const llvm::Instruction *Other = nullptr;
  std::array<double, 3> Figures = {};
};

/// A refusal for going past a \p Limit.
inline Refusal beyond(unsigned Limit, Reason Why,
                      const llvm::Instruction *At = nullptr) {
  return {.Why = Why, .At = At, .Figures = {static_cast<double>(Limit)}};
}

} // namespace lanewise

#endif
