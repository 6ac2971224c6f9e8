/// \file
/// Reads LLVM's optimization records, and keeps those that a programmer needs:
/// one verdict for each loop, and notes on the lines that have vector code.

#ifndef LANEWISE_EXPLAIN_RECORDS_H
#define LANEWISE_EXPLAIN_RECORDS_H

#include "explain/Listing.h"
#include "explain/Loops.h"

#include "llvm/Support/Error.h"

namespace lanewise::explain {

/// Matches the passes whose records are of use.
inline constexpr llvm::StringLiteral RecordedPasses =
    "^(ripple|supervectorize|lanewise-loops|slp-vectorizer|loop-(vectorize|"
    "unroll|idiom|delete))$";

struct Finding {
  std::string File;
  unsigned Line;
  /// In bytes, from 1, or 0 if unknown.
  unsigned Column;
  /// The symbol of the function that the code was in, after any inlining. Empty
  /// if the finding is of them all.
  std::string Function;
  std::string Pass;
  Note::Kind Is;
  /// Empty if there is nothing to show.
  std::string Text;
  decltype(explain::Line::Margin) Margin = {};
  /// The length of the untried advice that ends the text.
  size_t HintSize = 0;
};

struct Records {
  std::vector<LoopRecord> Loops;
  std::vector<FunctionRecord> Functions;
  /// These take in the verdicts.
  std::vector<Finding> Findings;
};

/// \p Saved is in LLVM's bitstream format, which keeps file names intact.
llvm::Expected<Records> readRecords(llvm::StringRef Saved);

} // namespace lanewise::explain

#endif
