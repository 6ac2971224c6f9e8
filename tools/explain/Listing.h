/// \file
/// A source file with what is known of each line: what the terminal and the web
/// page both show.

#ifndef LANEWISE_EXPLAIN_LISTING_H
#define LANEWISE_EXPLAIN_LISTING_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <string>
#include <vector>

namespace lanewise::explain {

struct Note {
  enum class Kind : uint8_t { Vectorized, Slow, Scalar, Detail };
  static constexpr std::array Verdicts{Kind::Vectorized, Kind::Slow,
                                       Kind::Scalar};

  Kind Is;
  /// How far from the left of its line it points, in characters' widths.
  unsigned Indent;
  std::string Text;
  /// The name by which `-Rpass` knows who said it.
  std::string Pass;
};

/// One lower-case word.
llvm::StringRef nameOf(Note::Kind Kind);

inline constexpr std::array<llvm::StringLiteral, 3> MarginTitles{
    "shape", "registers", "mask"};

struct Line {
  bool has(Note::Kind Kind) const;
  bool isAnnotated() const { return !Notes.empty() || !Margin[0].empty(); }

  unsigned Number;
  std::string Text;
  std::array<std::string, MarginTitles.size()> Margin = {};
  std::vector<Note> Notes = {};
};

/// Invariant: all its text has been through printable().
struct Listing {
  /// The number of lines with such a note.
  size_t count(Note::Kind Kind) const;
  /// Drops the lines that are far from any annotation.
  void abridge();

  std::string Name;
  std::string Flags;
  std::vector<Line> Lines;
  /// The other files in which something was vectorized.
  std::vector<std::string> Elsewhere;
  /// Whether it is one of a project's pages.
  bool HasIndex = false;
};

/// \p Bytes with spaces for tabs, and with `<U+001B>` or `<E9>` for whatever is
/// not a visible character in UTF-8. No such text can steer a terminal, or
/// change the direction of the text around it.
std::string printable(llvm::StringRef Bytes);

} // namespace lanewise::explain

#endif
