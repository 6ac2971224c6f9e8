/// \file
/// The reasons for which plain code stays scalar, as the compiler and
/// `lanewise-explain` both know them.

#ifndef LANEWISE_REPORT_REASON_H
#define LANEWISE_REPORT_REASON_H

#include "llvm/ADT/StringRef.h"

namespace lanewise {

enum class Reason : uint8_t {
#define REASON(Name, Text, Remedy) Name,
#include "report/Reasons.def"
};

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
