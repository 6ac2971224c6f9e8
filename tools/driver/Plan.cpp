#include "driver/Plan.h"

#include "clang/Basic/Diagnostic.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/TargetParser/Host.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using namespace clang::options;
using clang::driver::Action;
using clang::driver::Compilation;
using Job = clang::driver::Command;

namespace lanewise::driver {
namespace {

/// Discards what is written to a standard stream, for as long as it lives.
class Silencer {
public:
  explicit Silencer(int Stream) : Stream(Stream), Saved(dup(Stream)) {
    int Null = open("/dev/null", O_WRONLY);
    dup2(Null, Stream);
    close(Null);
  }
  ~Silencer() {
    outs().flush();
    dup2(Saved, Stream);
    close(Saved);
  }

private:
  int Stream, Saved;
};

} // namespace

static bool has(const Job &J, StringRef Flag) {
  return is_contained(J.getArguments(), Flag);
}

static bool optimizesIR(const Job &Compiler) {
  return !has(Compiler, "-disable-llvm-passes") &&
         any_of(Compiler.getInputInfos(), [](const auto &Input) {
           return clang::driver::types::isLLVMIR(Input.getType());
         });
}

/// Goes by the program, as Clang believes -fuse-ld whatever --ld-path names.
static Linker linkerOf(const Compilation &C) {
  std::string Path = C.getDefaultToolChain().GetLinkerPath();
  if (is_contained({"ld.lld", "ld.lld-22"}, sys::path::filename(Path)) ||
      sys::fs::equivalent(Path, C.getDriver().Dir + "/ld.lld"))
    return Linker::LLD;
  return C.getArgs().hasArg(OPT_fuse_ld_EQ, OPT_ld_path_EQ) ? Linker::Other
                                                            : Linker::Default;
}

static Plan summarize(const Compilation &C) {
  Plan Result;
  Result.Target = C.getDefaultToolChain().getTriple();
  Result.OptimizesAtLink = C.getDriver().isUsingLTO();
  Result.ChoosesRuntime = C.getArgs().hasArg(OPT_rtlib_EQ, OPT_resource_dir);
  for (const Job &J : C.getJobs()) {
    const Action &Step = J.getSource();
    if (Step.getOffloadingDeviceKind() != Action::OFK_None)
      continue;
    if (isa<clang::driver::LinkJobAction,
            clang::driver::LinkerWrapperJobAction>(Step)) {
      Result.LinksWith = linkerOf(C);
    } else if (has(J, "-cc1")) {
      Result.Compiles = true;
      if (optimizesIR(J))
        Result.OptimizesIR = {.Loops = has(J, "-vectorize-loops"),
                              .Statements = has(J, "-vectorize-slp")};
    }
  }
  return Result;
}

Plan makePlan(const char *Clang, const Arguments &Args) {
  // Flags such as -v and -print-search-dirs act while the jobs are made.
  Silencer Output(STDOUT_FILENO), Errors(STDERR_FILENO);

  // Under -###, -MJ and its like write nothing.
  SmallVector<const char *> Line = {Clang, "-###"};
  for (const std::string &Arg : Args)
    Line.push_back(Arg.c_str());
  StringSet<> Storage;
  if (const char *Edits = std::getenv("CCC_OVERRIDE_OPTIONS"))
    clang::driver::applyOverrideOptions(Line, Edits, Storage,
                                        "CCC_OVERRIDE_OPTIONS");

  clang::DiagnosticOptions Options;
  clang::DiagnosticsEngine Diags(clang::DiagnosticIDs::create(), Options,
                                 new clang::IgnoringDiagConsumer);
  clang::driver::Driver Driver(Clang, sys::getDefaultTargetTriple(), Diags);
  Driver.setTargetAndMode(
      clang::driver::ToolChain::getTargetAndModeFromProgramName(Clang));
  std::unique_ptr<Compilation> C(Driver.BuildCompilation(Line));
  // It would keep them under -save-temps.
  C->CleanupFileList(C->getTempFiles());
  return summarize(*C);
}

} // namespace lanewise::driver
