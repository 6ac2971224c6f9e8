/// \file
/// The reasons for which plain code stays scalar, as the compiler and
/// `lanewise-explain` both know them.

#ifndef LANEWISE_REPORT_REASON_H
#define LANEWISE_REPORT_REASON_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSwitch.h"

namespace lanewise {

enum class Reason : uint8_t {
#define REASON(Name, Text, Remedy) Name,
#include "report/Reasons.def"
};

/// Whether iterations are known or likely to meet in memory, so that a promise
/// that they do not would be false.
inline bool sharesMemory(Reason Why) {
  using enum Reason;
  return llvm::is_contained(
      {RepeatedIndex, SameArray, NearDependence, Dependence, DependenceCycle},
      Why);
}

/// Likewise for `omp simd`, which promises more.
inline bool needsOrder(Reason Why) {
  return sharesMemory(Why) || Why == Reason::Recurrence ||
         Why == Reason::ValueCycle;
}

inline Reason reasonNamed(llvm::StringRef Name) {
  return llvm::StringSwitch<Reason>(Name)
#define REASON(Name, Text, Remedy) .Case(#Name, Reason::Name)
#include "report/Reasons.def"
      ;
}

struct Wording {
  /// What records and JSON call the reason.
  llvm::StringLiteral Name;
  llvm::StringLiteral Text, Remedy;
};

inline const Wording &wordingOf(Reason Why) {
  static constexpr Wording All[] = {
#define REASON(Name, Text, Remedy) {#Name, Text, Remedy},
#include "report/Reasons.def"
  };
  return All[static_cast<size_t>(Why)];
}

} // namespace lanewise

#endif
