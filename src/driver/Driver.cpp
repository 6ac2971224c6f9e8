/// \file
/// lanewise-cc and lanewise-c++: Clang with the plugin, the headers and the
/// runtime. The process becomes Clang, so its streams, signals and exit status
/// are Clang's.

#include "driver/Command.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace lanewise::driver;

static constexpr StringLiteral Help =
    R"(Lanewise compiles C and C++ into vector and matrix code. It takes these options,
and all of Clang's, which follow.

  -fno-supervectorize          Turn off automatic vectorization (on at -O2, -O3)
  -Rpass=NAME                  Say what was vectorized; NAME is ripple or supervectorize
  -Rpass-missed=NAME           Say what is slow or stayed scalar, and why
  -Wno-ripple, -Werror=ripple  Hide Ripple's warnings, or make them errors
  -fripple-lib=FILE            Take vector candidates from a bitcode file
  -fpssa-roundtrip             Take every function to Predicated SSA and back
  -emit-pssa                   Print Predicated SSA in place of LLVM IR

)";

/// ccache knows a compilation by its preprocessed text and by the files that
/// the line markers name. These flags add a marker that names the plugin, and
/// whose line number is a hash of it.
static Arguments fingerprintFlags(const std::string &Home,
                                  const std::string &Plugin) {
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

/// What makes Clang into Lanewise. None of it is needed by every kind of run.
static Arguments compileFlags(const Command &User, const std::string &Home) {
  std::string Plugin = Home + "/" LANEWISE_PLUGIN;
  // The plugin defines the macro too, but Clang does not ask it under -E.
  Arguments Flags = {"-fplugin=" + Plugin, "-isystem" + Home + "/include",
                     "-D__RIPPLE__=1"};
  for (const std::string &Arg : User.ForPlugin)
    Flags.push_back("-fplugin-arg-lanewise-" + Arg);
  for (const std::string &Library : User.Libraries)
    Flags.push_back("-Xclang=-fdepfile-entry=" + Library);
  if (User.has("-E"))
    append_range(Flags, fingerprintFlags(Home, Plugin));
  if (User.CompilesIR) {
    Flags.push_back("-fpass-plugin=" + Plugin);
    // A pass plugin has no arguments, nor any sight of Clang's.
    Arguments Settings = User.ForPlugin;
    if (!User.Vectorizes)
      Settings.emplace_back("no-supervectorize");
    setenv("LANEWISE_ARGUMENTS", join(Settings, "\n").c_str(), /*overwrite=*/1);
  }
  return Flags;
}

static Arguments linkFlags(const Command &User, const std::string &Home) {
  Arguments Flags;
  StringRef Triple = User.Triple;
  if (!User.MayLink || !Triple.contains("linux"))
    return Flags;
  if (Triple.starts_with("aarch64-"))
    Flags.push_back("--config=" + Home + "/aarch64/runtime.cfg");

  // No other linker can load a pass plugin. LLD does so if it meets bitcode.
  StringRef Linker = User.Linker;
  if (Linker.empty() && User.OptimizesAtLink) {
    Linker = "lld";
    Flags.emplace_back("-fuse-ld=lld");
  }
  Linker.consume_front("ld.");
  if (Linker == "lld" || Linker == "lld-22")
    Flags.push_back("--for-linker=--load-pass-plugin=" + Home +
                    "/" LANEWISE_OPT_PLUGIN);
  return Flags;
}

/// On AArch64, Clang ignores `target_clones` unless it expects to link with
/// compiler-rt. What the program needs from that is in our runtime.
static Arguments multiversioningFlags(const Command &User,
                                      const std::string &Home) {
  if (!User.MayCompile || User.ChoosesRuntime ||
      !is_contained({"aarch64-linux-gnu", "aarch64-unknown-linux-gnu"},
                    User.Triple))
    return {};
  Arguments Flags = {"--rtlib=compiler-rt"};
  if (User.MayLink && none_of(std::array{"-c", "-S", "-E", "-M", "-MM"},
                              [&](StringRef Stop) { return User.has(Stop); }))
    append_range(Flags, Arguments{"--unwindlib=libgcc",
                                  "-resource-dir=" + Home + "/aarch64/clang"});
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

/// Build systems take the first number that they see for Clang's version.
static int printVersion(const Arguments &Line) {
  outs() << "Lanewise on ";
  outs().flush();
  int Status = sys::ExecuteAndWait(Line.front(), to_vector_of<StringRef>(Line));
  outs() << "Lanewise " LANEWISE_VERSION "\n";
  return Status;
}

int main(int Argc, char **Argv) {
  static int InThisProgram;
  std::string Self = sys::fs::getMainExecutable(Argv[0], &InThisProgram);
  std::string Home =
      (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/lanewise")
          .str();
  StringRef Name = sys::path::filename(Argv[0]);
  Command User(ArrayRef<const char *>(Argv + 1, Argv + Argc));

  const char *Clang =
      Name.contains("++") ? LANEWISE_CLANG "++" : LANEWISE_CLANG;
  Arguments Line = {Clang, "--start-no-unused-arguments"};
  append_range(Line, compileFlags(User, Home));
  append_range(Line, linkFlags(User, Home));
  append_range(Line, multiversioningFlags(User, Home));
  Line.emplace_back("--end-no-unused-arguments");
  append_range(Line, User.ForClang);
  fitWithinLimits(Line);

  if (User.has("--help") || User.has("-help"))
    (outs() << Help).flush();
  else if (User.has("--version") && sys::fs::can_execute(Clang))
    return printVersion(Line);

  std::vector<char *> Pointers;
  for (std::string &Arg : Line)
    Pointers.push_back(Arg.data());
  Pointers.push_back(nullptr);
  execv(Clang, Pointers.data());
  errs() << Name << ": error: Lanewise needs Clang 22 (Debian's clang-22), and "
         << "cannot run " << Clang << ": " << std::strerror(errno) << '\n';
  return 127;
}
