/// \file
/// Why some code stays scalar, in words.

#ifndef LANEWISE_REPORT_OBSTACLE_H
#define LANEWISE_REPORT_OBSTACLE_H

#include "report/Reason.h"
#include "llvm/IR/DiagnosticInfo.h"

namespace lanewise::report {

struct Obstacle {
  /// For a reason whose text has no blanks to fill.
  static Obstacle of(Reason Why) {
    return {.Why = Why, .Text = wordingOf(Why).Text.str()};
  }
  bool operator==(const Obstacle &) const = default;

  Reason Why;
  std::string Text;
  /// What the programmer might do. Nobody has tried it.
  llvm::StringRef Remedy = {};
};

/// A saved record has each part under a key of its own.
void addObstacles(llvm::DiagnosticInfoOptimizationBase &Remark,
                  llvm::ArrayRef<Obstacle> All);

} // namespace lanewise::report

#endif
