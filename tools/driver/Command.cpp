#include "driver/Command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

using namespace llvm;
using namespace clang::options;

namespace lanewise::driver {

void Command::addLibrary(StringRef Path) {
  ForPlugin.push_back(("ripple-lib=" + Path).str());
  Libraries.push_back(Path.str());
}

/// False if \p Flag is not ours.
bool Command::takeOwnFlag(StringRef Flag) {
  if (Flag.consume_front("-fripple-lib=")) {
    addLibrary(Flag);
  } else if (Flag.consume_front("-fplugin-arg-lanewise-")) {
    // In one list with our own spellings, so that the later of two wins.
    if (Flag.consume_front("ripple-lib="))
      addLibrary(Flag);
    else
      ForPlugin.push_back(Flag.str());
  } else if (is_contained({"-fpssa-roundtrip", "-fsupervectorize",
                           "-fno-supervectorize", "-flength-versions",
                           "-fno-length-versions"},
                          Flag) ||
             Flag.starts_with("-fno-supervectorize=")) {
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
  } else {
    return Flag == "-fenable-ripple" || Flag == "-fdisable-ripple-lib";
  }
  return true;
}

/// False unless \p Flag, the value of an -mllvm, is upstream Ripple's.
bool Command::takeLLVMFlag(StringRef Flag) {
  if (std::exchange(AwaitsLibrary, false)) {
    addLibrary(Flag);
    return true;
  }
  if (!Flag.consume_front("-ripple-") && !Flag.consume_front("--ripple-"))
    return false;
  auto [Name, Value] = Flag.split('=');
  if (Flag == "lib")
    AwaitsLibrary = true;
  else if (Name == "lib")
    addLibrary(Value);
  else if (Name == "disable-link" && Value != "0" &&
           !Value.equals_insensitive("false"))
    ForPlugin.emplace_back("ripple-disable-link");
  // The other switches tune a compiler that this is not.
  return true;
}

Command::Command(ArrayRef<const char *> Line) {
  BumpPtrAllocator Storage;
  SmallVector<const char *> Words(Line);
  // Clang reports a response file that is unreadable.
  if (errorToBool(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                      .expandResponseFiles(Words)))
    Words.assign(Line);

  unsigned Next = 0;
  if (!Words.empty() && StringRef(Words.front()).starts_with("-cc1"))
    Tool = Words[Next++];
  opt::Visibility Known(Tool.empty() ? ClangOption : CC1Option | CC1AsOption);

  // Clang's table says where each flag ends, and so where one of ours may be.
  opt::InputArgList List(Words.begin(), Words.end());
  while (Next < Words.size()) {
    ArrayRef<const char *> Rest = ArrayRef(Words).drop_front(Next);
    if (Rest.size() > 1 && StringRef(Rest.front()) == "-fripple-lib") {
      addLibrary(Rest[1]);
      Next += 2;
      continue;
    }
    if (takeOwnFlag(Rest.front())) {
      ++Next;
      continue;
    }
    unsigned First = Next;
    // This is null if a value is missing, which Clang reports.
    if (std::unique_ptr<opt::Arg> Flag =
            clang::getDriverOptTable().ParseOneArg(List, Next, Known)) {
      if (Flag->getOption().matches(OPT_mllvm) &&
          takeLLVMFlag(Flag->getValue()))
        continue;
      Options.push_back(Flag->getOption().getID());
    }
    append_range(ForClang, Rest.take_front(Next - First));
  }
  // As a library with no name, it draws an error.
  if (AwaitsLibrary)
    addLibrary("");
}

bool Command::has(ID Option) const { return is_contained(Options, Option); }

} // namespace lanewise::driver
