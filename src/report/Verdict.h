/// \file
/// What became of a loop, judged by the code that is left once all the
/// vectorizers have run.

#ifndef LANEWISE_REPORT_VERDICT_H
#define LANEWISE_REPORT_VERDICT_H

#include "report/Journal.h"

namespace lanewise::report {

struct Verdict {
  const LoopCopy *Loop;
  VerdictKind Is;
  /// The name of the pass that has the credit or the blame.
  const char *Pass = AutomaticRemarks;
  std::string Text = {};
  llvm::SmallVector<Obstacle, 0> Obstacles = {};
  /// Whether it is a library's loop that nobody would expect to be vectorized,
  /// and so is mentioned only if it is hot.
  bool IsQuiet = false;
  /// As in LoopCopy, with the loops that are unrolled into it, and less what
  /// vectors save.
  double Work = 0;
  bool CallsMath = false;
};

/// Whether \p I counts as work.
bool isCode(const llvm::Instruction &I);

bool usesVectors(const llvm::Instruction &I);

/// Whether \p I will spend time in the C library's math functions.
bool callsMathLibrary(const llvm::Instruction &I);

/// Outer loops come first. A loop of which nothing is left has no verdict, and
/// nor has one that is unrolled into another.
std::vector<Verdict> judgeLoops(const llvm::Function &F,
                                const llvm::LoopInfo &Loops, Journal &Notes);

/// The line of the programmer's own that leads to \p Own in \p F, which may be
/// in a system header. That header's line if there is no such, or several.
const llvm::DILocation &userLineOf(const LoopCopy &Own, const llvm::Function &F,
                                   const SourceText &Source);

} // namespace lanewise::report

#endif
