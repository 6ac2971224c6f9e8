/// \file
/// Reads the plugin's arguments.

#include "plugin/Options.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>

using namespace llvm;

namespace lanewise::plugin {

Options::Options() {
  Ripple.Stages.Verify = Autovec.Stages.Verify =
      std::getenv("LANEWISE_VERIFY") != nullptr;
}

Options Options::fromEnvironment() {
  Options Result;
  for (StringRef Arg : split(std::getenv("LANEWISE_ARGUMENTS"), '\n'))
    Result.apply(Arg);
  // Only the front end knows where the output goes.
  Result.EmitPSSA = false;
  return Result;
}

Options Options::forLinker() {
  Options Result;
  Result.Autovec.OnlyDeferred = true;
  Result.Autovec.Statements = false;
  Result.Autovec.LengthVersions = false;
  return Result;
}

bool Options::apply(StringRef Arg) {
  if (Arg.consume_front("ripple-lib="))
    Ripple.Libraries.push_back(Arg.str());
  else if (Arg == "ripple-disable-link")
    Ripple.LinkLibraries = false;
  else if (Arg == "verify")
    Ripple.Stages.Verify = Autovec.Stages.Verify = true;
  else if (Arg == "print-stages")
    Ripple.Stages.Print = Autovec.Stages.Print = true;
  else if (Arg == "supervectorize" || Arg == "no-supervectorize")
    SuperVectorize = Arg == "supervectorize";
  else if (Arg.consume_front("no-supervectorize="))
    Autovec.Selected.Skipped.push_back(Arg.str());
  else if (Arg == "record-loops")
    RecordLoops = true;
  else if (Arg.consume_front("focus="))
    return !Arg.getAsInteger(10, Autovec.Priced.Line);
  else if (Arg.consume_front("focus-trips="))
    return Arg.empty() || all_of(split(Arg, ','), [&](StringRef Count) {
             return !Count.getAsInteger(10,
                                        Autovec.Priced.Trips.emplace_back());
           });
  else if (Arg == "crash")
    Autovec.CrashesForTest = true;
  else if (Arg == "length-versions" || Arg == "no-length-versions")
    Ripple.LengthVersions = Autovec.LengthVersions = Arg == "length-versions";
  else if (Arg == "supervectorize-always")
    Autovec.IgnoreCosts = true;
  else if (Arg == "supervectorize-loops-only")
    Autovec.Statements = false;
  else if (Arg == "supervectorize-statements-only")
    Autovec.Loops = false;
  else if (Arg == "pssa-roundtrip")
    PSSARoundTrip = true;
  else if (Arg == "emit-pssa")
    EmitPSSA = true;
  else if (Arg == "Wripple")
    ShowWarnings = true;
  else if (Arg == "Wno-ripple")
    ShowWarnings = false;
  else if (Arg == "Werror=ripple")
    WarningsAreErrors = ShowWarnings = true;
  else if (Arg == "Wno-error=ripple")
    WarningsAreErrors = false;
  else
    return false;
  return true;
}

} // namespace lanewise::plugin
