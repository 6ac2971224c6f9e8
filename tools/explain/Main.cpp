/// \file
/// lanewise-explain: compiles files for their optimization records alone. It
/// shows one file's beside its source, or ranks the loops of several.

#include "explain/Annotate.h"
#include "explain/Render.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>

using namespace llvm;
using namespace lanewise::explain;

constexpr StringLiteral Name = "lanewise-explain";

static void passOn(StringRef Output, size_t MostLines = SIZE_MAX) {
  for (; !Output.empty() && MostLines != 0; --MostLines) {
    auto [Line, Rest] = Output.split('\n');
    errs() << printable(Line) << '\n';
    Output = Rest;
  }
}

static Error showFile(const Request &Asked, const Unit &Own,
                      const Compiler &With) {
  StringRef Shown = Asked.Shown.empty() ? Asked.Files.front() : Asked.Shown;
  auto Source = MemoryBuffer::getFile(Shown);
  if (!Source)
    return createFileError(Shown, Source.getError());
  Compiled Result = With.compile(Own);
  passOn(Result.Output);
  if (!Result.Failure.empty())
    return createStringError(Result.Failure);

  Listing Whole = annotate(**Source, Result.Found.Findings);
  Whole.Flags = printable(join(Own.Flags, " "));
  if (Asked.Brief)
    Whole.abridge();
  if (Asked.Html.empty()) {
    printText(outs(), Whole);
    return Error::success();
  }
  return writeToOutput(Asked.Html, [&](raw_ostream &OS) {
    printPage(OS, Whole);
    return Error::success();
  });
}

static Error showProject(const Request &Asked, std::vector<Unit> Units,
                         const Compiler &With) {
  constexpr size_t LinesOfFailure = 6;
  Expected<Project> Whole = Project::study(Asked, std::move(Units), With);
  if (!Whole)
    return Whole.takeError();
  bool AnyCompiled = false;
  for (const Compiled &Result : Whole->Results) {
    AnyCompiled |= Result.Failure.empty();
    if (Result.Failure.empty())
      continue;
    WithColor::warning(errs(), Name) << printable(Result.Failure) << '\n';
    passOn(Result.Output, LinesOfFailure);
  }
  if (!AnyCompiled)
    return createStringError("no file compiles");
  if (Asked.Json != "-")
    printTable(outs(), *Whole, Asked.Top);
  if (!Asked.Json.empty())
    if (Error Failure = writeToOutput(Asked.Json, [&](raw_ostream &OS) {
          printJson(OS, *Whole);
          return Error::success();
        }))
      return Failure;
  return Asked.Html.empty() ? Error::success() : writePages(Asked.Html, *Whole);
}

static Error explain(StringRef Driver, ArrayRef<const char *> Args) {
  Expected<Request> Asked = Request::parse(Args);
  if (!Asked)
    return Asked.takeError();
  Expected<std::vector<Unit>> Units = findUnits(*Asked);
  if (!Units)
    return Units.takeError();
  static SmallString<128> Scratch;
  if (std::error_code Code = sys::fs::createUniqueDirectory(Name, Scratch))
    return createFileError("a temporary directory", Code);
  static auto Remove = [] {
    std::ignore = sys::fs::remove_directories(Scratch);
  };
  scope_exit Clean([] { Remove(); });
  sys::SetInterruptFunction([] {
    Remove();
    raise(SIGINT);
  });
  Compiler With(Driver.str(), Unit().resolve(Scratch));
  outs().enable_colors(Asked->Color || outs().has_colors());
  return Asked->wantsListing() ? showFile(*Asked, Units->front(), With)
                               : showProject(*Asked, std::move(*Units), With);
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
  WithColor::error(errs(), Name)
      << printable(toString(std::move(Failure))) << '\n';
  return 1;
}
