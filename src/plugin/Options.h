/// \file
/// The plugin's settings.

#ifndef LANEWISE_PLUGIN_OPTIONS_H
#define LANEWISE_PLUGIN_OPTIONS_H

#include "autovec/Pass.h"
#include "report/SourceText.h"
#include "ripple/Ripple.h"

#include <memory>

namespace lanewise::plugin {

struct Options {
  /// The defaults, with verifiers on if LANEWISE_VERIFY is in the environment.
  Options();

  /// For a run with no front end: with the arguments that the driver has left
  /// in LANEWISE_ARGUMENTS, one to a line.
  static Options fromEnvironment();

  /// For link-time optimization, where the choices of each file are in its IR.
  static Options forLinker();

  /// Applies the ARG of `-fplugin-arg-lanewise-ARG`. False if it is unknown.
  bool apply(llvm::StringRef Arg);

  ripple::Options Ripple;
  bool ShowWarnings = true;
  /// Overrides -Werror for Ripple's warnings.
  std::optional<bool> WarningsAreErrors;

  bool SuperVectorize = true;
  autovec::Options Autovec;

  /// For `lanewise-explain`: whether to make a record of each loop.
  bool RecordLoops = false;
  /// Empty if there is no front end.
  std::function<report::SourceText()> ReadSource;

  bool PSSARoundTrip = false;
  bool EmitPSSA = false;
  /// Opens the output file of the compilation, for EmitPSSA.
  std::function<std::unique_ptr<llvm::raw_ostream>()> OpenOutput;

  /// The module has source locations only because our diagnostics need them.
  bool StripLocations = false;
  /// The output is IR, which may yet be linked and optimized again.
  bool EmitsIR = false;
};

} // namespace lanewise::plugin

#endif
