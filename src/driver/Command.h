/// \file
/// What a user's command line asks for.

#ifndef LANEWISE_DRIVER_COMMAND_H
#define LANEWISE_DRIVER_COMMAND_H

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

  /// Whether \p Flag is given as a flag, and not as the value of another.
  bool has(llvm::StringRef Flag) const;

  /// The line, sorted into what Clang knows and what it does not.
  Arguments ForClang;
  Arguments ForPlugin;
  /// The files of -fripple-lib.
  Arguments Libraries;

  std::string Triple = LANEWISE_HOST_TRIPLE;
  /// The name of the linker, if one is chosen.
  std::string Linker;
  bool Vectorizes = true;
  bool OptimizesAtLink = false;
  /// Whether there is any input but headers, which are only precompiled.
  bool MayLink = false;
  /// Whether there is any input but objects and libraries.
  bool MayCompile = false;
  /// Whether the line says where the compiler's support routines come from.
  bool ChoosesRuntime = false;
  /// Whether Clang optimizes in a run with no front end.
  bool CompilesIR = false;

private:
  void addLibrary(llvm::StringRef Path);
  bool takeOwnFlag(llvm::ArrayRef<const char *> &Args);
  void noteFlag(llvm::StringRef Flag);
  void noteInput(llvm::StringRef Path);

  /// Clang's flags, each joined to its value.
  Arguments Flags;
  /// The latest -x.
  std::string Language = "none";
};

} // namespace lanewise::driver

#endif
