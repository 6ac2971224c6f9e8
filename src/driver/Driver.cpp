/// \file
/// lanewise-cc and lanewise-c++: Clang with the plugin, the headers and the
/// runtime. The process becomes Clang, so its streams, signals and exit status
/// are Clang's.

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <unistd.h>

using namespace llvm;

namespace {

using Arguments = std::vector<std::string>;

/// A user's command line, sorted into what Clang knows and what it does not.
struct Command {
  void add(ArrayRef<const char *> Args);

  Arguments ForClang;
  Arguments ForPlugin;
  std::string Triple = LANEWISE_HOST_TRIPLE;
  bool Vectorizes = true;

private:
  bool takeOwnFlag(ArrayRef<const char *> &Args);
  void addResponseFile(const char *Arg);
};

} // namespace

/// Consumes the first of \p Args, and its value, if it is a flag of ours.
bool Command::takeOwnFlag(ArrayRef<const char *> &Args) {
  StringRef Flag = Args.front();
  StringRef Value = Args.size() > 1 ? Args[1] : "";
  size_t Length = 1;
  if (Flag == "-fripple-lib" && !Value.empty()) {
    ForPlugin.push_back(("ripple-lib=" + Value).str());
    Length = 2;
  } else if (Flag == "-mllvm" &&
             (Value.consume_front("--") || Value.consume_front("-")) &&
             Value.starts_with("ripple-")) {
    // Upstream Ripple's other switches tune a compiler that this is not.
    if (Value == "ripple-disable-link")
      ForPlugin.push_back(Value.str());
    Length = 2;
  } else if (Flag.starts_with("-fripple-lib=") ||
             is_contained({"-fpssa-roundtrip", "-fsupervectorize",
                           "-fno-supervectorize"},
                          Flag)) {
    ForPlugin.push_back(Flag.drop_front(2).str());
  } else if (is_contained({"-Wripple", "-Wno-ripple", "-Werror=ripple",
                           "-Wno-error=ripple"},
                          Flag)) {
    ForPlugin.push_back(Flag.drop_front().str());
  } else if (Flag == "-emit-pssa") {
    // Clang names the output and runs the pipeline, and the plugin writes.
    append_range(ForClang,
                 Arguments{"-S", "-emit-llvm", "-Xclang", "-emit-llvm-only"});
    ForPlugin.emplace_back("emit-pssa");
  } else if (Flag != "-fenable-ripple" && Flag != "-fdisable-ripple-lib") {
    return false;
  }
  Args = Args.drop_front(Length);
  return true;
}

/// A response file may hold more than a command line can, so it stays a file
/// unless something in it has to change. Clang reports one that is unreadable.
void Command::addResponseFile(const char *Arg) {
  BumpPtrAllocator Storage;
  SmallVector<const char *> Contents = {Arg};
  Error Failure = cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Contents);
  if (errorToBool(std::move(Failure)) ||
      any_of(Contents, [](StringRef A) { return A.starts_with("@"); })) {
    ForClang.emplace_back(Arg);
    return;
  }
  size_t Start = ForClang.size();
  add(Contents);
  if (equal(drop_begin(ForClang, Start), Contents) &&
      sys::fs::is_regular_file(Arg + 1)) {
    ForClang.resize(Start);
    ForClang.emplace_back(Arg);
  }
}

void Command::add(ArrayRef<const char *> Args) {
  while (!Args.empty() && StringRef(Args.front()) != "--") {
    if (takeOwnFlag(Args))
      continue;
    if (Args.front()[0] == '@') {
      addResponseFile(Args.consume_front());
      continue;
    }
    StringRef Arg = Args.consume_front();
    ForClang.push_back(Arg.str());
    if (Arg.consume_front("--target="))
      Triple = Arg;
    else if (Arg == "-target" && !Args.empty())
      Triple = Args.front();
    else if (Arg == "-fvectorize" || Arg == "-fno-vectorize")
      Vectorizes = Arg == "-fvectorize";
  }
  append_range(ForClang, Args);
}

static bool needsRuntime(const Command &User) {
  // Precompiling a header takes no -c, and a library would make it a link.
  auto NamesHeader = [](StringRef Arg) {
    return Arg.ends_with("c-header") || Arg.ends_with("c++-header") ||
           Arg.ends_with(".gch") || Arg.ends_with(".pch");
  };
  StringRef Triple = User.Triple;
  return Triple.starts_with("aarch64-") && Triple.contains("linux") &&
         none_of(User.ForClang, NamesHeader);
}

/// Clang optimizes such input with no front end, so -fplugin= has no effect.
static bool compilesIR(const Command &User) {
  return any_of(User.ForClang, [](StringRef Arg) {
    return Arg.ltrim('-').starts_with("save-temps") || Arg.ends_with(".ll") ||
           Arg.ends_with(".bc");
  });
}

/// What makes Clang into Lanewise. None of it is needed by every kind of run.
static Arguments setUpFlags(const Command &User, const std::string &Home) {
  std::string Plugin = Home + "/" LANEWISE_PLUGIN;
  // The plugin defines the macro too, but Clang does not ask it under -E.
  Arguments Flags = {"--start-no-unused-arguments", "-fplugin=" + Plugin,
                     "-isystem" + Home + "/include", "-D__RIPPLE__=1"};
  for (const std::string &Arg : User.ForPlugin)
    Flags.push_back("-fplugin-arg-lanewise-" + Arg);
  if (compilesIR(User)) {
    Flags.push_back("-fpass-plugin=" + Plugin);
    // A pass plugin has no arguments, nor any sight of Clang's.
    Arguments Settings = User.ForPlugin;
    if (!User.Vectorizes)
      Settings.emplace_back("no-supervectorize");
    setenv("LANEWISE_ARGUMENTS", join(Settings, "\n").c_str(), /*overwrite=*/1);
  }
  Flags.emplace_back("--end-no-unused-arguments");
  if (needsRuntime(User))
    Flags.push_back("--config=" + Home + "/aarch64/runtime.cfg");
  return Flags;
}

int main(int Argc, char **Argv) {
  static int InThisProgram;
  std::string Self = sys::fs::getMainExecutable(Argv[0], &InThisProgram);
  std::string Home =
      (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/lanewise")
          .str();

  Command User;
  User.add(ArrayRef<const char *>(Argv + 1, Argv + Argc));

  if (is_contained(User.ForClang, "--version")) {
    outs() << "Lanewise " LANEWISE_VERSION "\n";
    outs().flush();
  }

  StringRef Name = sys::path::filename(Argv[0]);
  Arguments Line = {Name.contains("++") ? LANEWISE_CLANG "++" : LANEWISE_CLANG};
  append_range(Line, setUpFlags(User, Home));
  append_range(Line, User.ForClang);

  std::vector<char *> Pointers;
  for (std::string &Arg : Line)
    Pointers.push_back(Arg.data());
  Pointers.push_back(nullptr);
  execv(Pointers.front(), Pointers.data());
  errs() << Name << ": error: cannot run " << Line.front() << ": "
         << std::strerror(errno) << '\n';
  return 127;
}
