/// \file
/// What the front end knows of the source and IR does not, for remarks to use.

#ifndef LANEWISE_REPORT_SOURCETEXT_H
#define LANEWISE_REPORT_SOURCETEXT_H

#include "report/Terms.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <map>

namespace lanewise::report {

struct SourceText {
  /// The last part of a file's name, a line and a column.
  using Point = std::tuple<std::string, unsigned, unsigned>;
  static Point pointOf(const llvm::DILocation &Where);
  /// The form of a path that SystemFiles has.
  static std::string normalize(llvm::StringRef Directory, llvm::StringRef File);

  bool isInSystemHeader(const llvm::DILocation &Where) const;
  /// \p Where, or the first call that it was inlined at, that is on a line of
  /// the programmer's own; or null.
  const llvm::DILocation *
  outsideSystemHeaders(const llvm::DILocation *Where) const;
  /// How the source spells what \p Access loads or stores, or else empty.
  llvm::StringRef operandOf(const llvm::Instruction &Access) const;

  llvm::StringSet<> SystemFiles;
  /// Empty where a macro has put different ones at one point.
  std::map<Point, std::string> Loaded, Stored;
  /// By the point at which a loop starts.
  std::map<Point, std::vector<Edit>> Edits;
};

} // namespace lanewise::report

#endif
