#include "plugin/Passes.h"
#include "autovec/openmp/SimdBodies.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace lanewise::plugin {

PreservedAnalyses StripLocationsPass::run(Module &M,
                                          ModuleAnalysisManager &) const {
  if (!M.getModuleFlag("Debug Info Version") ||
      (UnlessNeeded && autovec::hasRequests(M)))
    return PreservedAnalyses::all();
  StripDebugInfo(M);
  if (NamedMDNode *Flags = M.getModuleFlagsMetadata()) {
    SmallVector<MDNode *> All(Flags->operands());
    Flags->clearOperands();
    for (MDNode *Flag : All)
      if (!Flag->getOperand(1).equalsStr("Debug Info Version"))
        Flags->addOperand(Flag);
  }
  return PreservedAnalyses::none();
}

static std::string describe(const ripple::Message &M, StringRef Label) {
  std::string Text;
  raw_string_ostream OS(Text);
  M.Where.print(OS);
  OS << (M.Where ? ": " : "") << Label << M.Text;
  return Text;
}

PreservedAnalyses StandaloneRipplePass::run(Module &M,
                                            ModuleAnalysisManager &AM) const {
  ripple::Options Opts = Options::fromEnvironment().Ripple;
  Opts.LengthVersions &= LengthVersions;
  Opts.Sink = [&](const ripple::Diagnostic &D) {
    std::string Text = describe(D.Main, "");
    for (const ripple::Message &Note : D.Notes)
      Text += "\n" + describe(Note, "note: ");
    bool IsError = D.Level == ripple::Diagnostic::Severity::Error;
    M.getContext().diagnose(
        DiagnosticInfoGeneric(Text, IsError ? DS_Error : DS_Warning));
  };
  return ripple::RipplePass(Opts).run(M, AM);
}

} // namespace lanewise::plugin
