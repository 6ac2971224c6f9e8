#include "explain/Units.h"

#include "driver/Command.h"

#include "clang/Driver/Types.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/VirtualFileSystem.h"

#include <set>

using namespace llvm;

namespace lanewise::explain {

using namespace clang::options;

namespace {

/// Whether \p Flag names an input or an output, or changes what records name.
bool getsInTheWay(const opt::Arg &Flag) {
  constexpr ID Groups[] = {OPT_INPUT,
                           OPT_o,
                           OPT_Action_Group,
                           OPT_M_Group,
                           OPT_R_Group,
                           OPT_save_temps_EQ,
                           OPT_save_stats_EQ,
                           OPT__serialize_diags,
                           OPT_ftime_trace,
                           OPT_ftime_trace_EQ,
                           OPT_fmodule_output,
                           OPT_fmodule_output_EQ,
                           OPT_ffile_prefix_map_EQ,
                           OPT_fdebug_prefix_map_EQ,
                           OPT_coverage,
                           OPT_fproc_stat_report,
                           OPT_fproc_stat_report_EQ,
                           OPT_fdiagnostics_format_EQ,
                           OPT_ftest_coverage,
                           OPT_fprofile_arcs,
                           OPT_fprofile_generate,
                           OPT_fprofile_generate_EQ,
                           OPT_fprofile_instr_generate,
                           OPT_fprofile_instr_generate_EQ,
                           OPT_fcoverage_mapping,
                           OPT__DASH_DASH};
  return any_of(Groups,
                [&](ID Own) { return Flag.getOption().matches(Own); }) ||
         (Flag.getOption().matches(OPT_Wp_COMMA) && Flag.getNumValues() != 0 &&
          StringRef(Flag.getValue()).starts_with("-M"));
}

/// Whether Clang would refuse \p Flag, which may be one of GCC's.
bool isRefused(const opt::Arg &Flag, bool IsGCC) {
  const opt::Option &Kind = Flag.getOption();
  if (Kind.matches(OPT_UNKNOWN) || Kind.hasFlag(Unsupported))
    return true;
  // GCC has more values for these.
  StringRef Value = Flag.getNumValues() != 0 ? Flag.getValue() : "";
  switch (Kind.getID()) {
  case OPT_falign_functions_EQ:
  case OPT_falign_loops_EQ:
    return Value.contains(':');
  case OPT_mfpmath_EQ:
    return Value != "sse";
  case OPT_mtune_EQ:
    return Value == "intel";
  case OPT_mfunction_return_EQ:
    return Value != "thunk-extern";
  case OPT_fprofile_use:
  case OPT_fprofile_use_EQ:
    return IsGCC;
  default:
    return false;
  }
}

/// The \p Words are meant for \p Compiler, or for ours if that is empty.
std::vector<std::string> cleanFlags(ArrayRef<std::string> Words,
                                    StringRef Compiler) {
  bool AreForeign = !Compiler.empty();
  bool IsGCC = Compiler.contains("gcc") ||
               (Compiler.contains("g++") && !Compiler.contains("clang"));
  driver::Command Split(
      to_vector(map_range(Words, std::mem_fn(&std::string::c_str))));
  auto Line =
      to_vector(map_range(Split.ForClang, std::mem_fn(&std::string::c_str)));
  std::vector<std::string> Kept;
  opt::InputArgList List(Line.begin(), Line.end());
  for (unsigned Next = 0; Next < Line.size();) {
    ArrayRef<const char *> Rest = ArrayRef(Line).drop_front(Next);
    // A precompiled header is tied to the flags and the compiler that made it.
    if (AreForeign && Rest.size() >= 4 && StringRef(Rest[0]) == "-Xclang" &&
        StringRef(Rest[1]) == "-include-pch") {
      Next += 4;
      continue;
    }
    unsigned First = Next;
    std::unique_ptr<opt::Arg> Flag = clang::getDriverOptTable().ParseOneArg(
        List, Next, opt::Visibility(ClangOption));
    if (Flag &&
        (getsInTheWay(*Flag) || (AreForeign && isRefused(*Flag, IsGCC))))
      continue;
    if (Flag && Flag->getOption().matches(OPT_include))
      Kept.insert(Kept.end(), {"-Xpreprocessor", "-include", "-Xpreprocessor",
                               Flag->getValue()});
    else
      append_range(Kept, Rest.take_front(Next - First));
  }
  for (const std::string &Own : Split.ForPlugin)
    Kept.push_back("-fplugin-arg-lanewise-" + Own);
  return Kept;
}

bool isSource(StringRef File) {
  using namespace clang::driver::types;
  return is_contained(
      {TY_C, TY_CXX, TY_CXXModule},
      lookupTypeForExtension(sys::path::extension(File).substr(1)));
}

bool compilesSource(const clang::tooling::CompileCommand &Command) {
  StringRef Language, Before;
  for (StringRef Word : Command.CommandLine) {
    if (Before == "-x" || (Word.starts_with("-x") && Word != "-x"))
      Language = Word.substr(Before == "-x" ? 0 : 2);
    Before = Word;
  }
  return !Command.CommandLine.empty() &&
         !is_contained(Command.CommandLine, "-cc1") &&
         (Language.empty() || Language == "none"
              ? isSource(Command.Filename)
              : is_contained({"c", "c++", "c++-module"}, Language));
}

bool isWithin(StringRef File, StringRef Chosen) {
  return File.consume_front(Chosen) &&
         (File.empty() || File.starts_with("/") || Chosen == "/");
}

/// A source among the flags would be dropped without a word.
Error checkForStraySource(const Request &Asked) {
  auto Line =
      to_vector(map_range(Asked.Flags, std::mem_fn(&std::string::c_str)));
  unsigned Index = 0, Missing = 0;
  for (const std::string &Input :
       clang::getDriverOptTable()
           .ParseArgs(Line, Index, Missing, opt::Visibility(ClangOption))
           .getAllArgValues(OPT_INPUT))
    if (isSource(Input) && !is_contained(Asked.Files, Input))
      return createStringError("name '" + Input +
                               "' ahead of the compiler's flags");
  return Error::success();
}

Expected<std::vector<clang::tooling::CompileCommand>>
readDatabase(StringRef Build) {
  using namespace clang::tooling;
  SmallString<128> Path(Build);
  if (sys::fs::is_directory(Path))
    sys::path::append(Path, "compile_commands.json");
  auto Text = MemoryBuffer::getFile(Path);
  if (!Text)
    return createStringError(
        "cannot read '" + Path + "': " + Text.getError().message() +
        "; CMake writes it under -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, Meson "
        "always, and Bear for 'bear -- make'");
  std::string Trouble;
  std::unique_ptr<CompilationDatabase> Database =
      JSONCompilationDatabase::loadFromBuffer((*Text)->getBuffer(), Trouble,
                                              JSONCommandLineSyntax::Gnu);
  if (!Database)
    return createStringError("'" + Path +
                             "' is no compilation database: " + Trouble);
  // The name of a cross compiler is believed only if LLVM knows the target.
  InitializeAllTargetInfos();
  std::vector<CompileCommand> All =
      inferTargetAndDriverMode(
          expandResponseFiles(std::move(Database), vfs::getRealFileSystem()))
          ->getAllCompileCommands();
  sys::path::remove_filename(Path);
  for (CompileCommand &Next : All)
    Next.Directory =
        Unit{.Directory = Path.empty() ? "." : Path.str().str()}.resolve(
            Next.Directory);
  return All;
}

Expected<std::vector<Unit>> unitsOfBuild(const Request &Asked) {
  auto Commands = readDatabase(Asked.Build);
  if (!Commands)
    return Commands.takeError();
  auto Chosen = to_vector(map_range(
      Asked.Files, [](StringRef Path) { return Unit().resolve(Path); }));
  std::vector<Unit> All;
  // A file is often compiled once for each library that has it.
  std::set<std::pair<std::string, std::vector<std::string>>> Seen;
  for (clang::tooling::CompileCommand &Next : *Commands) {
    if (!compilesSource(Next))
      continue;
    append_range(Next.CommandLine, Asked.Flags);
    Unit Own{.Directory = Next.Directory,
             .File = Next.Filename,
             .Flags =
                 cleanFlags(ArrayRef(Next.CommandLine).drop_front(),
                            sys::path::filename(Next.CommandLine.front()))};
    Own.Flags.emplace_back("-w");
    std::string Path = Own.resolve(Own.File);
    if ((Chosen.empty() ||
         any_of(Chosen,
                [&](StringRef Some) { return isWithin(Path, Some); })) &&
        Seen.emplace(Path, Own.Flags).second)
      All.push_back(std::move(Own));
  }
  if (All.empty())
    return createStringError(
        "the build in '" + Asked.Build + "' compiles no C or C++ file" +
        (Chosen.empty() ? ""
                        : " of those that are named; for a header, name a file "
                          "that uses it and add --source=HEADER"));
  return All;
}

} // namespace

std::string Unit::resolve(StringRef Path) const {
  SmallString<128> Joined(Path), Real;
  sys::path::make_absolute(Directory, Joined);
  return (sys::fs::real_path(Joined, Real) ? Joined : Real).str().str();
}

Expected<std::vector<Unit>> findUnits(const Request &Asked) {
  if (Error Stray = checkForStraySource(Asked))
    return Stray;
  if (!Asked.Build.empty())
    return unitsOfBuild(Asked);
  std::vector<std::string> Flags = cleanFlags(Asked.Flags, /*Compiler=*/"");
  if (none_of(Flags, [](StringRef Flag) { return Flag.starts_with("-O"); }))
    Flags.insert(Flags.begin(), "-O2");
  std::vector<Unit> All;
  All.reserve(Asked.Files.size());
  for (const std::string &File : Asked.Files)
    All.push_back({.File = File, .Flags = Flags});
  return All;
}

} // namespace lanewise::explain
