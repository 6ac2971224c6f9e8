/// \file
/// What Clang would do with a command line, as its own driver works it out.

#ifndef LANEWISE_DRIVER_PLAN_H
#define LANEWISE_DRIVER_PLAN_H

#include "driver/Command.h"
#include "llvm/TargetParser/Triple.h"

#include <optional>

namespace lanewise::driver {

/// Which of LLVM's vectorizers a compiler job turns on.
struct Vectorizers {
  bool Loops = false;
  bool Statements = false;
};

enum class Linker : uint8_t {
  /// Nothing is linked.
  None,
  /// The line names none, and it is not LLD.
  Default,
  /// The LLD that goes with Clang, whatever it is called.
  LLD,
  Other,
};

/// The jobs for the host. Those for an offloading device are left out.
struct Plan {
  llvm::Triple Target;
  bool Compiles = false;
  /// Set if a job optimizes IR, and so has no front end to run a plugin.
  std::optional<Vectorizers> OptimizesIR;
  Linker LinksWith = Linker::None;
  bool OptimizesAtLink = false;
  /// Whether the line says where the compiler's support routines come from.
  bool ChoosesRuntime = false;
};

/// Plans a run of the program \p Clang on \p Args. This prints nothing and
/// leaves no file. A line with mistakes may have no jobs; Clang reports them.
Plan makePlan(const char *Clang, const Arguments &Args);

} // namespace lanewise::driver

#endif
