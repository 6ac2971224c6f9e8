/// \file
/// Which calls may be in a loop whose iterations are lanes.

#ifndef LANEWISE_AUTOVEC_NESTS_CALLS_H
#define LANEWISE_AUTOVEC_NESTS_CALLS_H

#include "autovec/nests/Facts.h"

namespace lanewise::autovec {

enum class CallEffect : uint8_t {
  None,
  /// For all but rare arguments it has none, and a quick form: `sqrt`, `lrint`
  /// and `lround`.
  MostlyNone,
  /// It has none but to set `errno`.
  Errno,
  /// It has none on other iterations: a pragma says so, or it only touches
  /// locals of its own iteration.
  InOwnLane,
  Unknown,
};

/// Requires: \p Facts has its promise and its private locals.
CallEffect effectOf(const llvm::CallInst &Call, const LoopFacts &Facts,
                    const Analyses &With);

/// Whether \p V calls the run-time library for a complex product or quotient,
/// which is pure, though Clang does not say so.
bool isComplexArithmetic(const llvm::Value &V);
bool isPartOfComplexResult(const llvm::Instruction &I);

/// Keeps the calls of \p Facts in order with each other and with its accesses.
std::optional<Refusal> orderCalls(LoopFacts &Facts, const Analyses &With);

} // namespace lanewise::autovec

#endif
