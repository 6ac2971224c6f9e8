#include "explain/Request.h"

#include "clang/Driver/Types.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::explain {

const char *const Usage =
    R"(usage: lanewise-explain FILE [OPTION...] [COMPILER FLAG...]
       lanewise-explain FILE FILE... [OPTION...] [COMPILER FLAG...]
       lanewise-explain -p BUILD [PATH...] [OPTION...] [COMPILER FLAG...]

For one file, shows the shape, registers and mask of each line, what is slow,
and why a loop stays scalar. For several, lists the hottest scalar loops, and
tries remedies on them. Without -p, it compiles at -O2 unless a flag says
otherwise. It changes no source and nothing in the build.

  -p BUILD         take files and flags from BUILD/compile_commands.json
  --perf=FILE      rank the loops by the samples of 'perf record'
  --profile=FILE   rank them by a profile from 'llvm-profdata merge'
  --top=N          list that many loops, and try remedies on them (10)
  --json=FILE      also write all the loops as JSON
  --html=PATH      write a page for one file, or a directory of pages for several
  --table          list the loops, though there is only one file
  -j N             compile that many files at a time (one for each core)
  --brief          leave out the lines that are far from any annotation
  --source=HEADER  show a file that FILE includes
  --color          use colour even in a pipe
)";

/// Takes the first of \p Args, and its value, if it is an option of ours.
static Expected<bool> takeOption(ArrayRef<const char *> &Args,
                                 Request &Parsed) {
  StringRef Arg = Args.front();
  auto [Name, Value] = Arg.split('=');
  size_t Taken = 1;
  if (Arg == "-p" || Arg == "-j") {
    Value = Args.size() > 1 ? Args[Taken++] : "";
  } else if (Arg.starts_with("-j")) {
    Name = "-j";
    Value = Arg.drop_front(2);
  }
  const StringMap<std::string *> Paths{
      {"-p", &Parsed.Build},          {"--perf", &Parsed.Perf},
      {"--profile", &Parsed.Profile}, {"--source", &Parsed.Shown},
      {"--html", &Parsed.Html},       {"--json", &Parsed.Json}};
  const StringMap<unsigned *> Counts{{"--top", &Parsed.Top},
                                     {"-j", &Parsed.Jobs}};
  const StringMap<bool *> Switches{{"--table", &Parsed.Table},
                                   {"--brief", &Parsed.Brief},
                                   {"--color", &Parsed.Color}};
  StringRef Between = Name.starts_with("--") ? "=" : " ";
  if (std::string *Path = Paths.lookup(Name)) {
    if (Value.empty())
      return createStringError("write '" + Name + Between + "PATH'");
    *Path = Value;
  } else if (unsigned *Count = Counts.lookup(Name)) {
    if (Value.getAsInteger(10, *Count))
      return createStringError("write '" + Name + Between + "NUMBER'");
  } else if (bool *Switch = Switches.lookup(Arg)) {
    *Switch = true;
  } else {
    return false;
  }
  Args = Args.drop_front(Taken);
  return true;
}

static Error checkPaths(const Request &Asked) {
  std::vector<std::string> Inputs = Asked.Files;
  Inputs.insert(Inputs.end(), {Asked.Shown, Asked.Perf, Asked.Profile});
  for (const auto &[Index, Input] : enumerate(Inputs)) {
    bool MayBeDirectory = !Asked.Build.empty() && Index < Asked.Files.size();
    if (!Input.empty() && !sys::fs::is_regular_file(Input) &&
        !(MayBeDirectory && sys::fs::is_directory(Input)))
      return createStringError("'" + Input + "' is not a file");
    if (sys::fs::equivalent(Input, Asked.Html))
      return createStringError("the page would overwrite '" + Input + "'");
    if (sys::fs::equivalent(Input, Asked.Json))
      return createStringError("the JSON would overwrite '" + Input + "'");
  }
  // These may be inputs that only the compiler knows of.
  for (StringRef Output : {StringRef(Asked.Html), StringRef(Asked.Json)})
    if (sys::path::filename(Output) == "compile_commands.json" ||
        (sys::fs::is_regular_file(Output) &&
         sys::fs::equivalent(Output, Asked.Build)) ||
        clang::driver::types::isAcceptedByClang(
            clang::driver::types::lookupTypeForExtension(
                sys::path::extension(Output).substr(1))))
      return createStringError("'" + Output +
                               "' is the name of an input, and is not written");
  return Error::success();
}

Expected<Request> Request::parse(ArrayRef<const char *> Args) {
  Request Parsed;
  while (!Args.empty()) {
    Expected<bool> IsOurs = takeOption(Args, Parsed);
    if (!IsOurs)
      return IsOurs.takeError();
    if (*IsOurs)
      continue;
    StringRef Arg = Args.consume_front();
    bool IsFile =
        Parsed.Flags.empty() && !Arg.starts_with("-") && !Arg.starts_with("@");
    (IsFile ? Parsed.Files : Parsed.Flags).push_back(Arg.str());
  }
  if (Parsed.Files.empty() && Parsed.Build.empty())
    return createStringError("name a source file, ahead of the compiler's "
                             "flags, or a build with -p; see --help");
  if (!Parsed.Perf.empty() && !Parsed.Profile.empty())
    return createStringError("give --perf or --profile, and not both");
  if (!Parsed.Shown.empty() && !Parsed.wantsListing())
    return createStringError("--source is for the listing of one file");
  if (Error Wrong = checkPaths(Parsed))
    return Wrong;
  return Parsed;
}

bool Request::wantsListing() const {
  return Files.size() == 1 && !sys::fs::is_directory(Files.front()) && !Table &&
         Perf.empty() && Profile.empty() && Json.empty();
}

} // namespace lanewise::explain
