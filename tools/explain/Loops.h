/// \file
/// The compiler's verdict on each copy of a loop, as src/report records it.

#ifndef LANEWISE_EXPLAIN_LOOPS_H
#define LANEWISE_EXPLAIN_LOOPS_H

#include "report/Reason.h"
#include "report/Terms.h"
#include "support/Names.h"

#include "llvm/Remarks/Remark.h"

#include <string>
#include <vector>

namespace lanewise::explain {

struct Obstacle {
  bool operator==(const Obstacle &) const = default;

  Reason Why;
  std::string Text = {};
  /// What the compiler suggests, without having tried it.
  std::string Hint = {};
};

using report::Edit;
using report::VerdictKind;

struct LoopRecord {
  /// A line and a column.
  using Position = std::pair<unsigned, unsigned>;

  static LoopRecord read(const llvm::remarks::Remark &Saved);

  /// As in "dot, inlined into main".
  std::string place() const;
  /// Whether its own instructions are scalar.
  bool isScalar() const;
  /// The verdict with its first obstacle, and then each of the others.
  std::vector<std::string> inWords(bool WithHints = true) const;

  /// The programmer's line, which may lead to a loop in a system header.
  std::string File;
  Position At;
  /// Where the loop itself is written.
  std::string OwnFile;
  Position First, Last;
  /// The function that it is written in, without its scopes.
  std::string WrittenIn;
  bool IsInSystemHeader = false;
  /// Whether it is worth a mention only if it is hot.
  bool IsQuiet = false;
  /// Whether it spends time in the C library's math functions.
  bool CallsMath = false;
  /// The symbol of the function that it is in after inlining, and the lines of
  /// the calls that were inlined, from the innermost.
  std::string Function;
  std::vector<unsigned> Calls;
  /// The length of vector that this function is a version for, or 0.
  unsigned Bits = 0;

  VerdictKind Verdict = VerdictKind::Scalar;
  std::string Pass, Text;
  std::vector<Obstacle> Obstacles;
  std::vector<Edit> Edits;
  /// The instructions that it executes by the profile, or else by a guess.
  double Work = 0;
  /// The estimate for one run of it, in a trial.
  double Cycles = 0;
  /// The iterations of each loop of its nest by the profile, as in "200,8".
  std::string Trips;
};

struct FunctionRecord {
  static FunctionRecord read(const llvm::remarks::Remark &Saved);

  std::string Symbol;
  /// Where it is written.
  std::string File;
  double Work = 0;
  bool IsLocal = false, HasProfile = false;
  /// As in LoopRecord, outside its loops.
  bool CallsMath = false;
};

/// Empty if \p Saved has no such argument.
llvm::StringRef valueOf(const llvm::remarks::Remark &Saved,
                        llvm::StringRef Key);

} // namespace lanewise::explain

#endif
