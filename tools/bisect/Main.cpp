/// \file
/// lanewise-bisect: finds the one place whose vector code makes a check fail.
/// src/autovec/Selection.h is the compiler's half.

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <cstdlib>
#include <map>

using namespace llvm;

constexpr StringLiteral Name = "lanewise-bisect";
constexpr StringLiteral Usage =
    R"(usage: lanewise-bisect 'COMMAND'

Finds the loop whose automatic vectorization changes a result, slows a program
down or stops a build. The shell runs COMMAND several times, with fewer and
fewer loops in doubt. It must compile the sources again, and exit with 0 only if
all is well:

  lanewise-bisect 'make clean && make && ./check'
)";

namespace {

class Search {
public:
  Search(StringRef Command, StringRef Log, StringRef Output)
      : Command(Command), Log(Log), Output(Output) {}

  Error run();

private:
  /// With vector code only at the places whose hashes are below \p Bound.
  Expected<bool> passesBelow(uint64_t Bound);
  Error withOutput(const Twine &Message) const;

  StringRef Command, Log, Output;
  /// By their hashes. Leaving one place alone may bring another to light.
  std::map<uint64_t, std::string> Places;
};

} // namespace

Error Search::withOutput(const Twine &Message) const {
  constexpr size_t Tail = 2000;
  auto Printed = MemoryBuffer::getFile(Output);
  StringRef Text =
      Printed ? (*Printed)->getBuffer().take_back(Tail).trim() : "";
  return createStringError(Message + (Text.empty() ? "" : ". It printed:\n") +
                           Text);
}

Expected<bool> Search::passesBelow(uint64_t Bound) {
  setenv("LANEWISE_BISECT", formatv("{0} {1}", Bound, Log).str().c_str(), 1);
  for (StringRef Stale : {Log, Output})
    std::ignore = sys::fs::remove(Stale);
  int Status = sys::ExecuteAndWait("/bin/sh", {"sh", "-c", Command},
                                   std::nullopt, {"", Output, Output});
  auto Lines = MemoryBuffer::getFile(Log);
  if (!Lines)
    return withOutput("the command compiled nothing that Lanewise would "
                      "vectorize; it has to compile again each time, with "
                      "Lanewise at -O2 or -O3");
  for (StringRef Line : split((*Lines)->getBuffer(), '\n'))
    if (uint64_t Hash = 0; !Line.consumeInteger(10, Hash))
      Places[Hash] = Line.ltrim();
  return Status == 0;
}

Error Search::run() {
  uint64_t Good = 0, Bad = UINT64_MAX;
  bool Passes = false;
  if (Error Failure = passesBelow(Bad).moveInto(Passes))
    return Failure;
  if (Passes)
    return createStringError("the command passes as it is");
  outs() << "With all the vector code, the command fails.\n";
  if (Error Failure = passesBelow(Good).moveInto(Passes))
    return Failure;
  if (!Passes)
    return withOutput(
        "the command fails with none of Lanewise's automatic vector code too. "
        "LLVM's own vectorizers were still on: if -fno-vectorize mends it, "
        "look for a 'restrict' or an 'omp simd' that is not true");
  outs() << "With none, it passes.\n";

  while (true) {
    auto First = Places.lower_bound(Good);
    size_t Left = std::distance(First, Places.lower_bound(Bad));
    if (Left <= 1)
      break;
    (outs() << Left << " places are in doubt.\n").flush();
    uint64_t Middle = std::next(First, Left / 2)->first;
    if (Error Failure = passesBelow(Middle).moveInto(Passes))
      return Failure;
    (Passes ? Good : Bad) = Middle;
  }
  auto [Symbol, Place] = StringRef(Places.lower_bound(Good)->second).split(' ');
  outs() << formatv("The culprit is {0}in '{1}'.\nTo build without it, add "
                    "-fno-supervectorize={2}\n",
                    Place.empty() ? "" : ("at " + Place + ", ").str(),
                    demangle(Symbol), Symbol);
  return Error::success();
}

static Error bisect(StringRef Command) {
  SmallString<128> Log, Output;
  for (auto *Path : {&Log, &Output}) {
    if (std::error_code Code = sys::fs::createTemporaryFile(Name, "", *Path))
      return createFileError("a temporary file", Code);
    // The command may change its directory.
    std::ignore = sys::fs::make_absolute(*Path);
    sys::RemoveFileOnSignal(*Path);
  }
  FileRemover LogRemover(Log), OutputRemover(Output);
  // A cache does not know that the same command now makes other code.
  setenv("CCACHE_DISABLE", "1", 1);
  setenv("DISTCC_HOSTS", "localhost", 1);
  return Search(Command, Log, Output).run();
}

int main(int Argc, const char **Argv) {
  bool WantsHelp =
      Argc == 2 && is_contained<StringRef>({"--help", "-h"}, Argv[1]);
  if (WantsHelp || Argc != 2) {
    (WantsHelp ? outs() : errs()) << Usage;
    return WantsHelp ? 0 : 2;
  }
  Error Failure = bisect(Argv[1]);
  if (!Failure)
    return 0;
  outs().flush();
  WithColor::error(errs(), Name) << toString(std::move(Failure)) << '\n';
  return 1;
}
