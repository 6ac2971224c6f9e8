/// \file
/// lanewise-cc and lanewise-c++: Clang with the plugin, the headers and the
/// runtime. The process becomes Clang, so its streams, signals and exit status
/// are Clang's. As lanewise-clang-scan-deps, it becomes Clang's scanner.

#include "driver/ClangLine.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>
#include <unistd.h>

using namespace llvm;
using namespace lanewise::driver;

static constexpr StringLiteral Help =
    R"(Lanewise compiles C and C++ into vector and matrix code. It takes these options,
and all of Clang's, which follow.

  -fno-supervectorize          Turn off automatic vectorization (on at -O2, -O3)
  -fno-supervectorize=FUNCTION Turn it off for one function
  -fno-length-versions         Make no versions for longer SVE or RISC-V vectors
  -Rpass=NAME                  Say what was vectorized; NAME is ripple or supervectorize
  -Rpass-missed=NAME           Say what is slow or stayed scalar, and why
  -Wno-ripple, -Werror=ripple  Hide Ripple's warnings, or make them errors
  -fripple-lib=FILE            Take vector candidates from a file of LLVM IR
  -fpssa-roundtrip             Take every function to Predicated SSA and back
  -emit-pssa                   Print Predicated SSA in place of LLVM IR

)";

/// The Clang for which the driver at \p Path stands.
static const char *clangFor(StringRef Path) {
  return sys::path::filename(Path).contains("++") ? LANEWISE_CLANG "++"
                                                  : LANEWISE_CLANG;
}

/// Returns only if the program of \p Line cannot be run.
static int become(Arguments Line, StringRef Name) {
  std::vector<char *> Pointers;
  for (std::string &Arg : Line)
    Pointers.push_back(Arg.data());
  Pointers.push_back(nullptr);
  execv(Pointers.front(), Pointers.data());
  errs() << Name << ": error: Lanewise needs Clang 22 (Debian's clang-22), and "
         << "cannot run " << Line.front() << ": " << std::strerror(errno)
         << '\n';
  return 127;
}

/// Build systems take the first number that they see for Clang's version.
static int printVersion(const Arguments &Line) {
  outs() << "Lanewise on ";
  outs().flush();
  int Status = sys::ExecuteAndWait(Line.front(), to_vector_of<StringRef>(Line));
  outs() << "Lanewise " LANEWISE_VERSION "\n";
  return Status;
}

/// The scanner reads the command after `--` as Clang's, and does not run it.
static Arguments makeScannerLine(ArrayRef<const char *> Args,
                                 const std::string &Home) {
  Arguments Line = {LANEWISE_CLANG "-scan-deps"};
  while (!Args.empty() && Line.back() != "--")
    Line.emplace_back(Args.consume_front());
  if (!Args.empty())
    append_range(Line, makeClangLine(clangFor(Args.front()),
                                     Command(Args.drop_front()), Home));
  return Line;
}

int main(int Argc, char **Argv) {
  // As in Clang, no file may be opened in the place of a closed stream.
  if (sys::Process::FixupStandardFileDescriptors())
    return 1;
  static int InThisProgram;
  std::string Self = sys::fs::getMainExecutable(Argv[0], &InThisProgram);
  std::string Home =
      (sys::path::parent_path(sys::path::parent_path(Self)) + "/lib/lanewise")
          .str();
  StringRef Name = sys::path::filename(Argv[0]);
  ArrayRef<const char *> Args(Argv + 1, Argv + Argc);
  if (Name.ends_with("clang-scan-deps"))
    return become(makeScannerLine(Args, Home), Name);

  Command User(Args);
  Arguments Line = makeClangLine(clangFor(Name), User, Home);
  if (User.has(clang::options::OPT_help))
    (outs() << Help).flush();
  else if (User.has(clang::options::OPT__version) &&
           sys::fs::can_execute(Line.front()))
    return printVersion(Line);
  return become(std::move(Line), Name);
}
