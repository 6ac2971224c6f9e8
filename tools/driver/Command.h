/// \file
/// A user's command line, sorted into Clang's flags and ours.

#ifndef LANEWISE_DRIVER_COMMAND_H
#define LANEWISE_DRIVER_COMMAND_H

#include "clang/Options/Options.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace lanewise::driver {

using Arguments = std::vector<std::string>;

class Command {
public:
  /// Reads \p Line and the response files that it names.
  explicit Command(llvm::ArrayRef<const char *> Line);

  /// Whether Clang's \p Option is given, in any of its spellings.
  bool has(clang::options::ID Option) const;

  /// The flag that asks for one of Clang's integrated tools, such as -cc1, in
  /// place of its driver. It is not among the others.
  std::string Tool;
  Arguments ForClang;
  Arguments ForPlugin;
  /// The files of -fripple-lib.
  Arguments Libraries;

private:
  void addLibrary(llvm::StringRef Path);
  bool takeOwnFlag(llvm::StringRef Flag);
  bool takeLLVMFlag(llvm::StringRef Flag);

  std::vector<unsigned> Options;
  /// Whether the last -mllvm gave -ripple-lib, so that the next names the file.
  bool AwaitsLibrary = false;
};

} // namespace lanewise::driver

#endif
