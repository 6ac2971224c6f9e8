/// \file
/// The files to compile, with flags that write nothing and that Clang knows.

#ifndef LANEWISE_EXPLAIN_UNITS_H
#define LANEWISE_EXPLAIN_UNITS_H

#include "explain/Request.h"

namespace lanewise::explain {

struct Unit {
  /// The real path of a file that its records or its flags name.
  std::string resolve(llvm::StringRef Path) const;

  /// Where it is compiled.
  std::string Directory = ".";
  std::string File = {};
  std::vector<std::string> Flags = {};
};

llvm::Expected<std::vector<Unit>> findUnits(const Request &Asked);

} // namespace lanewise::explain

#endif
