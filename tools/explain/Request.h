/// \file
/// The command line.

#ifndef LANEWISE_EXPLAIN_REQUEST_H
#define LANEWISE_EXPLAIN_REQUEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace lanewise::explain {

struct Request {
  static llvm::Expected<Request> parse(llvm::ArrayRef<const char *> Args);

  /// Whether it is for one file's listing, and not for a table of loops.
  bool wantsListing() const;

  /// With a database, these choose among its files, and may be directories.
  std::vector<std::string> Files;
  std::vector<std::string> Flags;
  std::string Build;
  std::string Perf, Profile;
  std::string Shown, Html, Json;
  unsigned Top = 10;
  /// 0 is one for each core.
  unsigned Jobs = 0;
  bool Table = false, Brief = false, Color = false;
};

extern const char *const Usage;

} // namespace lanewise::explain

#endif
