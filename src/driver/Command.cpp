#include "driver/Command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::driver {

/// The flags of Clang's whose value might pass for a flag or an input.
static bool takesValue(StringRef Flag) {
  return is_contained({"-D",          "-I",        "-L",       "-MF",
                       "-MJ",         "-MQ",       "-MT",      "-U",
                       "-Xassembler", "-Xclang",   "-Xlinker", "-Xpreprocessor",
                       "-idirafter",  "-imacros",  "-include", "-include-pch",
                       "-iquote",     "-isysroot", "-isystem", "-mllvm",
                       "-o",          "--sysroot", "-target",  "-x"},
                      Flag);
}

void Command::addLibrary(StringRef Path) {
  ForPlugin.push_back(("ripple-lib=" + Path).str());
  Libraries.push_back(Path.str());
}

/// Consumes the first of \p Args, and its value, if it is a flag of ours.
bool Command::takeOwnFlag(ArrayRef<const char *> &Args) {
  StringRef Flag = Args.front();
  StringRef Value = Args.size() > 1 ? Args[1] : "";
  size_t Length = 1;
  if (Flag == "-fripple-lib" && !Value.empty()) {
    addLibrary(Value);
    Length = 2;
  } else if (Flag.consume_front("-fripple-lib=")) {
    addLibrary(Flag);
  } else if (Flag == "-mllvm" &&
             (Value.consume_front("--") || Value.consume_front("-")) &&
             Value.starts_with("ripple-")) {
    // Upstream Ripple's other switches tune a compiler that this is not.
    if (Value == "ripple-disable-link")
      ForPlugin.push_back(Value.str());
    Length = 2;
  } else if (is_contained({"-fpssa-roundtrip", "-fsupervectorize",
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

void Command::noteFlag(StringRef Flag) {
  Flags.push_back(Flag.str());
  if (Flag.consume_front("--target=") || Flag.consume_front("-target"))
    Triple = Flag;
  else if (Flag.consume_front("-x"))
    Language = Flag;
  else if (Flag.consume_front("-fuse-ld=") || Flag.consume_front("--ld-path="))
    Linker = sys::path::filename(Flag);
  else if (Flag == "-fvectorize" || Flag == "-fno-vectorize")
    Vectorizes = Flag == "-fvectorize";
  else if (Flag.split('=').first == "-flto" || Flag == "-fno-lto")
    OptimizesAtLink = Flag != "-fno-lto";
  else if (Flag.starts_with("-l") || Flag.starts_with("-Wl,") ||
           Flag.starts_with("-Xlinker"))
    MayLink = true;
  else if (Flag.ltrim('-').starts_with("rtlib") ||
           Flag.starts_with("-resource-dir"))
    ChoosesRuntime = true;
  else if (Flag.ltrim('-').starts_with("save-temps") ||
           Flag.starts_with("-fthinlto-index="))
    CompilesIR = true;
}

void Command::noteInput(StringRef Path) {
  auto IsNamed = [&](std::initializer_list<StringRef> Extensions) {
    return Language == "none" &&
           is_contained(Extensions, sys::path::extension(Path));
  };
  MayLink |= !Language.ends_with("-header") &&
             !IsNamed({".h", ".H", ".hh", ".hpp", ".hxx"});
  MayCompile |= !IsNamed({".o", ".a", ".so"});
  CompilesIR |= Language == "ir" || IsNamed({".ll", ".bc"});
}

Command::Command(ArrayRef<const char *> Line) {
  BumpPtrAllocator Storage;
  SmallVector<const char *> Expanded(Line);
  // Clang reports a response file that is unreadable.
  if (errorToBool(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Expanded)))
    Expanded.assign(Line);

  ArrayRef<const char *> Args = Expanded;
  while (!Args.empty() && StringRef(Args.front()) != "--") {
    if (takeOwnFlag(Args))
      continue;
    std::string Arg = ForClang.emplace_back(Args.consume_front());
    if (takesValue(Arg) && !Args.empty())
      Arg += ForClang.emplace_back(Args.consume_front());
    if (Arg.starts_with('-') && Arg != "-")
      noteFlag(Arg);
    else
      noteInput(Arg);
  }
  append_range(ForClang, Args);
  if (!Args.empty())
    for (StringRef Path : Args.drop_front())
      noteInput(Path);
}

bool Command::has(StringRef Flag) const { return is_contained(Flags, Flag); }

} // namespace lanewise::driver
