/// \file
/// Reads vector candidates from files of IR, and links in those that are used.

#include "ripple/calls/Candidates.h"

#include "ripple/calls/CandidateName.h"
#include "ripple/diagnostics/SourceName.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise::ripple {

static std::optional<Tensor> tensorOf(Type *T) {
  if (isa<ScalableVectorType>(T))
    return std::nullopt;
  Type *Element = T->getScalarType();
  Tensor Result = {.Element = Tensor::Kind::Integer,
                   .Bits = Element->getScalarSizeInBits(),
                   .Lanes = {}};
  if (Element->isPointerTy())
    Result = {.Element = Tensor::Kind::Pointer, .Bits = 64, .Lanes = {}};
  else if (Element->isFloatingPointTy())
    Result.Element =
        Element->isBFloatTy() ? Tensor::Kind::BFloat : Tensor::Kind::Float;
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    Result.Lanes[0] = Vector->getNumElements();
  return Tensor::parse(Result.str());
}

/// The signature of a function compiled without the plugin. Where the ABI has
/// made a scalar of a vector, only the name can say so.
static std::optional<Signature> guessSignature(const Function &F,
                                               const CandidateName &Name) {
  auto Guess = [](Type *T, std::optional<Tensor> Stated) {
    std::optional<Tensor> Seen = tensorOf(T);
    return Seen && Stated && !T->isVectorTy() &&
                   (T->isPointerTy() || Seen->Bits >= Stated->totalBits())
               ? Stated
               : Seen;
  };
  Signature Types;
  bool ReturnsInMemory = F.hasParamAttribute(0, Attribute::StructRet);
  Type *Result =
      ReturnsInMemory ? F.getParamStructRetType(0) : F.getReturnType();
  if (!Result->isVoidTy() && !(Types.Result = Guess(Result, Name.Result)))
    return std::nullopt;
  for (const Argument &Param : drop_begin(F.args(), ReturnsInMemory)) {
    auto Stated = Name.Params.find(Types.Params.size());
    std::optional<Tensor> Guessed = Guess(
        Param.hasByValAttr() ? Param.getParamByValType() : Param.getType(),
        Stated != Name.Params.end() ? std::optional(Stated->second)
        : Param.hasAttribute(Attribute::DeadOnReturn) ? Name.Uniform
                                                      : std::nullopt);
    if (!Guessed)
      return std::nullopt;
    Types.Params.push_back(*Guessed);
  }
  return Types;
}

/// Reads bitcode, or IR as text.
static Expected<std::unique_ptr<Module>> readIR(const std::string &Path,
                                                const Module &For) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());

  // Text refers to values by name, and Clang has the context discard those.
  LLVMContext &Context = For.getContext();
  bool Discards = Context.shouldDiscardValueNames();
  Context.setDiscardValueNames(false);
  SMDiagnostic Fault;
  std::unique_ptr<Module> Library = parseIR(**Buffer, Fault, Context);
  Context.setDiscardValueNames(Discards);
  if (!Library)
    return createStringError(
        Fault.getLineNo() > 0
            ? formatv("it is neither bitcode nor valid IR (line {0}: {1})",
                      Fault.getLineNo(), Fault.getMessage())
            : Fault.getMessage().str());

  std::string Why;
  if (raw_string_ostream OS(Why); verifyModule(*Library, &OS))
    return createStringError(StringRef(Why).split('\n').first);
  // IR that is written by hand often names no target.
  const Triple &Target = Library->getTargetTriple();
  if (!Target.empty() && Target.getArch() != For.getTargetTriple().getArch())
    return createStringError("it is for the target " + Target.str());
  return Library;
}

void Candidates::readLibrary(const std::string &Path) {
  Expected<std::unique_ptr<Module>> Library = readIR(Path, M);
  if (!Library) {
    Diags.error(DebugLoc(), "cannot use the Ripple library '" + Path +
                                "': " + toString(Library.takeError()));
    return;
  }
  for (Function &Body : *LibraryModules.emplace_back(std::move(*Library))) {
    if (Body.isDeclaration() || Body.hasLocalLinkage())
      continue;
    std::optional<Signature> Types;
    if (Body.hasFnAttribute(SignatureAttribute))
      Types = Signature::parse(
          Body.getFnAttribute(SignatureAttribute).getValueAsString());
    else if (auto Name =
                 expectedToOptional(CandidateName::parse(Body.getName())))
      Types = guessSignature(Body, *Name);
    if (!Types || !Types->hasVector())
      continue;

    auto *Fn = dyn_cast<Function>(M.getOrInsertFunction(Body.getName(),
                                                        Body.getFunctionType(),
                                                        Body.getAttributes())
                                      .getCallee());
    if (!Fn || Fn->getFunctionType() != Body.getFunctionType()) {
      Diags.error(DebugLoc(), "'" + Body.getName() + "' has another type in '" +
                                  Path + "' than in this file");
    } else if (Fn->isDeclaration()) {
      Fn->setCallingConv(Body.getCallingConv());
      Keepers.push_back(new GlobalVariable(M, Fn->getType(), true,
                                           GlobalValue::ExternalLinkage, Fn));
      add(*Fn, Body, *Types);
    }
  }
}

namespace {

/// Clang's own handler expects to have started any link that fails.
struct LinkErrorHandler : DiagnosticHandler {
  explicit LinkErrorHandler(std::string &Text) : OS(Text) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    DiagnosticPrinterRawOStream Printer(OS);
    if (Info.getSeverity() == DS_Error)
      Info.print(Printer);
    return true;
  }

  raw_string_ostream OS;
};

} // namespace

void Candidates::link(std::unique_ptr<Module> Library) {
  // Only code is wanted, and the settings of the module prevail.
  StripDebugInfo(*Library);
  for (NamedMDNode &Node : make_early_inc_range(Library->named_metadata()))
    Library->eraseNamedMetadata(&Node);
  removeFromUsedLists(*Library, [](Constant *) { return true; });
  Library->setTargetTriple(M.getTargetTriple());
  // Any number of files may take a copy, and must still share its variables.
  for (GlobalValue &Global : Library->global_values())
    if (!Global.isDeclaration() && Global.hasExternalLinkage())
      Global.setLinkage(GlobalValue::LinkOnceODRLinkage);

  LLVMContext &Context = M.getContext();
  std::string Path = Library->getModuleIdentifier(), Why;
  std::unique_ptr<DiagnosticHandler> Outer = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<LinkErrorHandler>(Why));
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded))
    Diags.error(DebugLoc(),
                "cannot link the Ripple library '" + Path + "': " + Why);
  Context.setDiagnosticHandler(std::move(Outer));
}

void Candidates::linkCalledLibraries() {
  for (std::unique_ptr<Module> &Library : std::exchange(LibraryModules, {})) {
    bool IsCalled = any_of(*Library, [&](const Function &Body) {
      const Function *Fn = M.getFunction(Body.getName());
      return Fn && Fn->isDeclaration() && !Body.isDeclaration() &&
             StringRef(sourceNameOf(Body).Base).starts_with(CandidatePrefix);
    });
    if (IsCalled)
      link(std::move(Library));
  }
}

} // namespace lanewise::ripple
