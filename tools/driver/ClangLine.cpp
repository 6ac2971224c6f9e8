#include "driver/ClangLine.h"

#include "driver/Plan.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <sys/mman.h>

using namespace llvm;
using namespace clang::options;

namespace lanewise::driver {

static std::string pluginIn(const std::string &Home) {
  return Home + "/" LANEWISE_PLUGIN;
}

static Arguments preprocessorFlags(const std::string &Home) {
  // The plugin defines the macro too, but Clang does not ask it under -E.
  return {"-isystem" + Home + "/include", "-D__RIPPLE__=1"};
}

/// ccache knows a compilation by its preprocessed text and by the files that
/// the line markers name. These flags add a marker that names the plugin, and
/// whose line number is a hash of it.
static Arguments fingerprintFlags(const std::string &Home) {
  std::string Plugin = pluginIn(Home);
  auto Contents = MemoryBuffer::getFile(Plugin);
  // Clang reports that.
  if (!Contents)
    return {};
  uint64_t Line = xxh3_64bits((*Contents)->getBuffer()) % INT32_MAX + 1;
  std::string Macro;
  raw_string_ostream OS(Macro);
  OS << "-D__LANEWISE_FINGERPRINT=" << Line << " \"";
  OS.write_escaped(Plugin) << '"';
  return {Macro, "-imacros" + Home + "/fingerprint.h"};
}

/// A pass plugin has no arguments, nor any sight of Clang's.
static void exportArguments(const Command &User, Vectorizers Allowed) {
  Arguments Settings = User.ForPlugin;
  if (!Allowed.Loops)
    Settings.emplace_back("no-supervectorize");
  if (!Allowed.Statements)
    Settings.emplace_back("supervectorize-loops-only");
  setenv("LANEWISE_ARGUMENTS", join(Settings, "\n").c_str(), /*overwrite=*/1);
}

static Arguments compileFlags(const Command &User, const Plan &Jobs,
                              const std::string &Home) {
  Arguments Flags = {"-fplugin=" + pluginIn(Home)};
  append_range(Flags, preprocessorFlags(Home));
  for (const std::string &Arg : User.ForPlugin)
    Flags.push_back("-fplugin-arg-lanewise-" + Arg);
  for (const std::string &Library : User.Libraries)
    Flags.push_back("-Xclang=-fdepfile-entry=" + Library);
  if (User.has(OPT_E))
    append_range(Flags, fingerprintFlags(Home));
  if (Jobs.OptimizesIR) {
    Flags.push_back("-fpass-plugin=" + pluginIn(Home));
    exportArguments(User, *Jobs.OptimizesIR);
  }
  return Flags;
}

static Arguments linkFlags(const Plan &Jobs, const std::string &Home) {
  Arguments Flags;
  if (Jobs.LinksWith == Linker::None || !Jobs.Target.isOSLinux())
    return Flags;
  if (Jobs.Target.getArch() == Triple::aarch64)
    Flags.push_back("--config=" + Home + "/aarch64/runtime.cfg");

  // No other linker can load a pass plugin. LLD does so if it meets bitcode.
  bool ChooseLLD = Jobs.LinksWith == Linker::Default && Jobs.OptimizesAtLink;
  if (ChooseLLD)
    Flags.emplace_back("-fuse-ld=lld");
  if (ChooseLLD || Jobs.LinksWith == Linker::LLD)
    Flags.push_back("--for-linker=--load-pass-plugin=" + Home +
                    "/" LANEWISE_OPT_PLUGIN);
  return Flags;
}

/// On AArch64, Clang ignores `target_clones` unless it expects to link with
/// compiler-rt. What the program needs from that is in our runtime.
static Arguments multiversioningFlags(const Plan &Jobs,
                                      const std::string &Home) {
  if (!Jobs.Compiles || Jobs.ChoosesRuntime ||
      Jobs.Target.str() != "aarch64-unknown-linux-gnu")
    return {};
  Arguments Flags = {"--rtlib=compiler-rt"};
  if (Jobs.LinksWith != Linker::None)
    append_range(Flags, Arguments{"--unwindlib=libgcc",
                                  "-resource-dir=" + Home + "/aarch64/clang"});
  return Flags;
}

static Arguments driverFlags(const Command &User, const Plan &Jobs,
                             const std::string &Home) {
  // None of them is needed by every kind of run.
  Arguments Flags = {"--start-no-unused-arguments"};
  append_range(Flags, compileFlags(User, Jobs, Home));
  append_range(Flags, linkFlags(Jobs, Home));
  append_range(Flags, multiversioningFlags(Jobs, Home));
  Flags.emplace_back("--end-no-unused-arguments");
  return Flags;
}

/// One of Clang's integrated tools is run with no driver to translate for it.
static Arguments toolFlags(const Command &User, const std::string &Home) {
  Arguments Flags = {User.Tool};
  if (User.Tool != "-cc1")
    return Flags;
  append_range(Flags, Arguments{"-load", pluginIn(Home),
                                "-fpass-plugin=" + pluginIn(Home)});
  append_range(Flags, preprocessorFlags(Home));
  for (const std::string &Arg : User.ForPlugin)
    append_range(Flags, Arguments{"-plugin-arg-lanewise", Arg});
  exportArguments(User, {.Loops = User.has(OPT_vectorize_loops),
                         .Statements = User.has(OPT_vectorize_slp)});
  return Flags;
}

/// Response files may hold more than a command line can. The one that takes
/// their place has no name, so there is nothing to clean up.
static void fitWithinLimits(Arguments &Line) {
  if (sys::commandLineFitsWithinSystemLimits(Line.front(),
                                             to_vector_of<StringRef>(Line)))
    return;
  int File = memfd_create("arguments", 0);
  raw_fd_ostream OS(File, /*shouldClose=*/false);
  for (StringRef Arg : drop_begin(Line)) {
    sys::printArg(OS, Arg, /*Quote=*/true);
    OS << '\n';
  }
  Line = {Line.front(), "@/proc/self/fd/" + std::to_string(File)};
}

Arguments makeClangLine(const char *Clang, const Command &User,
                        const std::string &Home) {
  Arguments Line = {Clang};
  append_range(Line,
               User.Tool.empty()
                   ? driverFlags(User, makePlan(Clang, User.ForClang), Home)
                   : toolFlags(User, Home));
  append_range(Line, User.ForClang);
  fitWithinLimits(Line);
  return Line;
}

} // namespace lanewise::driver
