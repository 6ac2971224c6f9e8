/// \file
/// lanewise-explain: compiles a file for its optimization records alone, and
/// shows them beside the source.

#include "explain/Annotate.h"
#include "explain/Render.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace lanewise::explain;

constexpr StringLiteral Usage =
    R"(usage: lanewise-explain FILE [OPTION...] [COMPILER FLAG...]

Shows FILE with the shape, registers and mask of each line, what is slow, and
why a loop stays scalar. It compiles at -O2 unless a flag says otherwise.

  --html=PAGE      write a web page instead
  --brief          leave out the lines that are far from any annotation
  --source=HEADER  show a file that FILE includes
  --color          use colour even in a pipe
)";

namespace {

struct Request {
  static Expected<Request> parse(ArrayRef<const char *> Args);

  StringRef File;
  std::vector<StringRef> Flags;
  StringRef Shown;
  std::optional<StringRef> Page;
  bool Brief = false;
  bool Color = false;
};

} // namespace

Expected<Request> Request::parse(ArrayRef<const char *> Args) {
  Request Parsed;
  for (StringRef Arg : Args) {
    if (Arg.consume_front("--html="))
      Parsed.Page = Arg;
    else if (Arg.consume_front("--source="))
      Parsed.Shown = Arg;
    else if (Arg == "--brief")
      Parsed.Brief = true;
    else if (Arg == "--color")
      Parsed.Color = true;
    else if (Arg == "--html" || Arg == "--source")
      return createStringError("write '" + Arg + "=PATH'");
    else if (!Parsed.File.empty())
      Parsed.Flags.push_back(Arg);
    else if (Arg.starts_with("-"))
      break;
    else
      Parsed.File = Arg;
  }
  if (Parsed.File.empty())
    return createStringError(
        "name a source file, ahead of the compiler's flags; see --help");
  if (Parsed.Shown.empty())
    Parsed.Shown = Parsed.File;
  for (StringRef Input : {Parsed.File, Parsed.Shown}) {
    if (!sys::fs::is_regular_file(Input))
      return createStringError("'" + Input + "' is not a file");
    if (Parsed.Page && sys::fs::equivalent(Input, *Parsed.Page))
      return createStringError("the page would overwrite '" + Input + "'");
  }
  if (none_of(Parsed.Flags, [](StringRef F) { return F.starts_with("-O"); }))
    Parsed.Flags.insert(Parsed.Flags.begin(), "-O2");
  return Parsed;
}

/// The flags may be those of a real build, whose outputs must stay as they are.
static Expected<std::vector<Finding>> compile(StringRef Driver,
                                              const Request &Asked) {
  SmallString<128> Scratch;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("lanewise-explain", Scratch))
    return createFileError("a temporary directory", Code);
  scope_exit Clean([&] { std::ignore = sys::fs::remove_directories(Scratch); });
  std::string Records = (Scratch + "/records").str();

  std::vector<std::string> Line{Driver.str()};
  // The records must name files as they can be opened from here.
  for (StringRef Flag : Asked.Flags)
    if (!Flag.starts_with("-ffile-prefix-map=") &&
        !Flag.starts_with("-fdebug-prefix-map="))
      Line.push_back(Flag.str());
  Line.insert(Line.end(),
              {"-fdebug-compilation-dir=.", "-Qunused-arguments", "-fno-lto",
               "-S", "-emit-llvm", "-o", (Scratch + "/output").str(), "-MF",
               (Scratch + "/dependencies").str(),
               "-fsave-optimization-record=bitstream",
               "-foptimization-record-file=" + Records,
               ("-foptimization-record-passes=" + RecordedPasses).str(),
               Asked.File.str()});
  std::string Trouble;
  int Status = sys::ExecuteAndWait(Driver, to_vector_of<StringRef>(Line),
                                   std::nullopt, {}, 0, 0, &Trouble);
  if (Status < 0)
    return createStringError("'" + Driver + "' failed: " + Trouble);
  if (Status > 0)
    return createStringError("'" + Asked.File + "' does not compile");

  auto Buffer = MemoryBuffer::getFile(Records);
  if (!Buffer)
    return createStringError(
        "compiling '" + Asked.File +
        "' so makes no code; for a header, name a file that uses it and add "
        "--source=HEADER");
  return readFindings((*Buffer)->getBuffer());
}

static Error explain(StringRef Driver, ArrayRef<const char *> Args) {
  Expected<Request> Asked = Request::parse(Args);
  if (!Asked)
    return Asked.takeError();
  auto Source = MemoryBuffer::getFile(Asked->Shown);
  if (!Source)
    return createFileError(Asked->Shown, Source.getError());
  Expected<std::vector<Finding>> Found = compile(Driver, *Asked);
  if (!Found)
    return Found.takeError();

  Listing Result = annotate(**Source, *Found);
  Result.Flags = printable(join(Asked->Flags, " "));
  if (Asked->Brief)
    Result.abridge();
  if (Asked->Page)
    return writeToOutput(*Asked->Page, [&](raw_ostream &OS) {
      printPage(OS, Result);
      return Error::success();
    });
  outs().enable_colors(Asked->Color || outs().has_colors());
  printText(outs(), Result);
  return Error::success();
}

int main(int Argc, const char **Argv) {
  ArrayRef<const char *> Args(Argv + 1, Argv + Argc);
  if (any_of(Args, [](StringRef A) { return A == "--help" || A == "-h"; })) {
    outs() << Usage;
    return 0;
  }
  static int InThisProgram;
  SmallString<128> Driver(sys::fs::getMainExecutable(Argv[0], &InThisProgram));
  sys::path::remove_filename(Driver);
  sys::path::append(Driver, "lanewise-cc");

  Error Failure = explain(Driver, Args);
  if (!Failure)
    return 0;
  WithColor::error(errs(), "lanewise-explain")
      << printable(toString(std::move(Failure))) << '\n';
  return 1;
}
