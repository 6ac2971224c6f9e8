/// \file
/// Compiles many files, and ranks their loops.

#ifndef LANEWISE_EXPLAIN_PROJECT_H
#define LANEWISE_EXPLAIN_PROJECT_H

#include "explain/Remedies.h"
#include "explain/Samples.h"

namespace lanewise::explain {

/// The copies of a loop that have one verdict. Those of system headers count as
/// one loop for each line that uses them.
struct Row {
  /// The one that takes the most time, and the index of its unit.
  const LoopRecord *Hottest;
  size_t Unit;
  /// Of all the time, from 0 to 1.
  double Share = 0;
  /// Only the hottest rows have one.
  std::optional<Trial> Remedies = {};
};

struct Project {
  static llvm::Expected<Project>
  study(const Request &Asked, std::vector<Unit> Units, const Compiler &With);

  enum class Ranking : uint8_t { Guess, Samples, Profile };

  /// The scalar rows that the table lists.
  std::vector<const Row *> hottest(unsigned Most) const;

  std::vector<Unit> Units;
  /// One for each unit.
  std::vector<Compiled> Results;
  Ranking By = Ranking::Guess;
  /// By their shares, from the largest.
  std::vector<Row> Rows;
  /// As in Weights, but from 0 to 1.
  double InProject = 0, Guessed = 0, InMath = 0;
  /// A source or a program with samples that is newer than they are, or empty.
  std::string Changed;
};

/// \p Path as it is reached from the current directory, if that is shorter.
std::string shorten(llvm::StringRef Path);

} // namespace lanewise::explain

#endif
