/// \file
/// Reads LLVM's optimization records, and keeps those that a programmer needs.
///
/// Three vectorizers look at a loop in turn, and the later ones also see the
/// vector code and the scalar remainder that an earlier one left. Their
/// refusals of those would contradict it, and are dropped.

#ifndef LANEWISE_EXPLAIN_RECORDS_H
#define LANEWISE_EXPLAIN_RECORDS_H

#include "explain/Listing.h"
#include "llvm/Support/Error.h"

namespace lanewise::explain {

/// Matches the passes whose records are of use. LLVM's loop vectorizer gives
/// no name where a pragma has asked for it.
inline constexpr llvm::StringLiteral RecordedPasses =
    "^(ripple|supervectorize|slp-vectorizer|loop-(vectorize|unroll|idiom|"
    "delete))?$";

struct Finding {
  /// A later role at one line gives way to an earlier one.
  enum class Role : uint8_t {
    Lanes,   ///< This line has lanes, which the margin may describe.
    Refusal, ///< Why a loop or a group of statements stays scalar.
    Removal, ///< Why no vectorizer saw a loop.
  };

  std::string File;
  unsigned Line;
  /// In bytes, from 1, or 0 if unknown.
  unsigned Column;
  /// The symbol of the function that the code was in, after any inlining.
  std::string Function;
  std::string Pass;
  Role Plays;
  Note::Kind Is;
  /// Empty if there is nothing to show.
  std::string Text;
  decltype(explain::Line::Margin) Margin = {};
};

/// \p Records are in LLVM's bitstream format, which keeps file names intact.
llvm::Expected<std::vector<Finding>> readFindings(llvm::StringRef Records);

} // namespace lanewise::explain

#endif
