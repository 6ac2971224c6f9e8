/// \file
/// Finds the least that would vectorize a loop, by compiling again. Edits are
/// made in copies of the files, which the compiler reads in their place.

#ifndef LANEWISE_EXPLAIN_REMEDIES_H
#define LANEWISE_EXPLAIN_REMEDIES_H

#include "explain/Compiler.h"

namespace lanewise::explain {

struct Remedy {
  /// What to do, and what the programmer thereby promises. The second may be
  /// empty.
  std::string Action, Promise;
  /// The action in a word or two.
  std::string Label;
  /// It is either flags, or an edit with the flags that it needs.
  std::vector<std::string> Flags = {};
  std::vector<Edit> Edits = {};
  /// The edit is a pragma, which not every loop can take.
  bool IsPragma = false;
};

struct Trial {
  /// The fewest that work together. Empty if all of them do not.
  std::vector<Remedy> Needed;
  /// How many times faster the loop would then be, or 0 if that is unknown.
  double Gain = 0;
  /// The iterations in a run by the profile, or 0 if the gain is for a guess.
  unsigned Trips = 0;
  /// The labels of those that were tried.
  std::vector<std::string> Tried;
};

/// \p Flags are those that \p Own was compiled with, beyond its own.
Trial tryRemedies(const LoopRecord &Loop, const Unit &Own,
                  llvm::ArrayRef<std::string> Flags, const Compiler &With,
                  bool HasProfile);

} // namespace lanewise::explain

#endif
