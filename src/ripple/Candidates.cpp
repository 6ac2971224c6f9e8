/// \file
/// Finds vector candidates in the module and in libraries, and chooses among
/// them. The front end has already diagnosed those of the module.

#include "ripple/Candidates.h"

#include "ripple/CandidateName.h"
#include "ripple/Purity.h"
#include "ripple/Versions.h"
#include "simd/Calls.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace lanewise::ripple {

/// Holds the signature of a candidate that may become part of a library.
static constexpr StringLiteral SignatureAttribute = "lanewise-candidate";

//===--- Names ------------------------------------------------------------===//

namespace {

/// The name of a function in the source, without template arguments.
struct SourceName {
  /// Empty, or ending with "::". An anonymous namespace counts for nothing.
  std::string Scope;
  std::string Base;
};

} // namespace

static SourceName sourceNameOf(const Function &F) {
  // The versions of a function, and its copies, differ after a dot.
  StringRef Full = GlobalValue::dropLLVMManglingEscape(F.getName());
  std::string Symbol = Full.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (!Symbol.starts_with("_Z") || Demangler.partialDemangle(Symbol.c_str()) ||
      !Demangler.isFunction())
    return {.Scope = "", .Base = Symbol};
  auto Own = [](char *Text) {
    std::string Copy = Text ? Text : "";
    std::free(Text);
    return Copy;
  };
  SourceName Name;
  Name.Base = Own(Demangler.getFunctionBaseName(nullptr, nullptr));
  std::string Context =
      Own(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  for (StringRef Part : split(Context, "::"))
    if (!Part.empty() && Part != "(anonymous namespace)")
      Name.Scope += Part.str() + "::";
  return Name;
}

/// What libm adds to a name for arguments of type \p T.
static std::optional<StringRef> libmSuffix(const Type &T) {
  switch (T.getTypeID()) {
  case Type::HalfTyID:
    return "f16";
  case Type::BFloatTyID:
    return "bf16";
  case Type::FloatTyID:
    return "f";
  case Type::DoubleTyID:
    return "";
  default:
    return std::nullopt;
  }
}

/// The name by which candidates know \p I, or an empty one.
static std::string scalarNameOf(const Instruction &I) {
  const Type &T = *I.getType();
  std::optional<StringRef> Suffix = libmSuffix(T);
  if (I.getOpcode() == Instruction::FDiv)
    return Suffix ? "div" + Suffix->str() : "";
  if (I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::UDiv)
    return std::string(I.getOpcode() == Instruction::SDiv ? "divi" : "divu") +
           (T.isIntegerTy(16) ? "16" : "");

  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? versionFor(*Call) : nullptr;
  if (!Callee)
    return "";
  if (Intrinsic::ID ID = Callee->getIntrinsicID()) {
    StringRef Base = ID == Intrinsic::minnum ? "fmin"
                     : ID == Intrinsic::maxnum
                         ? "fmax"
                         : Intrinsic::getBaseName(ID).split('.').second;
    return Suffix ? (Base + *Suffix).str() : "";
  }
  SourceName Name = sourceNameOf(*Callee);
  return Name.Scope + Name.Base;
}

//===--- Discovery --------------------------------------------------------===//

static Candidate::Operand operandOf(const Tensor &T, LLVMContext &Context) {
  Type *Element = nullptr;
  switch (T.Element) {
  case Tensor::Kind::Integer:
    Element = Type::getIntNTy(Context, T.Bits);
    break;
  case Tensor::Kind::Float:
    Element = T.Bits == 16   ? Type::getHalfTy(Context)
              : T.Bits == 32 ? Type::getFloatTy(Context)
                             : Type::getDoubleTy(Context);
    break;
  case Tensor::Kind::BFloat:
    Element = Type::getBFloatTy(Context);
    break;
  case Tensor::Kind::Pointer:
    Element = PointerType::getUnqual(Context);
    break;
  }
  return {
      .Element = Element, .Lanes = T.Lanes, .IsVector = !T.Lanes.isScalar()};
}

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

/// Whether each of \p Types is one value of \p Fn, and each scalar is itself.
static bool fitsABI(const Function &Fn, const Signature &Types) {
  auto Fits = [&](const Tensor &T, Type *Passed) {
    return !T.Lanes.isScalar() ||
           operandOf(T, Fn.getContext()).Element == Passed;
  };
  return (!Types.Result || Fits(*Types.Result, Fn.getReturnType())) &&
         equal(Types.Params,
               Fn.getFunctionType()->params().drop_front(
                   Fn.hasParamAttribute(0, Attribute::StructRet)),
               Fits);
}

void Candidates::add(Function &Fn, const Function &Body,
                     const Signature &Declared) {
  SourceName Spelled = sourceNameOf(Fn);
  auto Refuse = [&](const Twine &Why) {
    Diags.error(DebugLoc(), "'" + Spelled.Base + "' of '" +
                                Body.getParent()->getModuleIdentifier() +
                                "' cannot be a vector candidate: " + Why);
  };
  Expected<CandidateName> Name = CandidateName::parse(Spelled.Base);
  if (!Name)
    return Refuse(toString(Name.takeError()));
  Expected<Signature> Types = Name->applyTo(Declared);
  if (!Types)
    return Refuse(toString(Types.takeError()));
  if (!fitsABI(Fn, *Types))
    return Refuse("the calling convention splits or converts its operands");

  Candidate New{};
  New.Fn = &Fn;
  New.ScalarName = Spelled.Scope + Name->Scalar.str();
  New.ElementWise = Name->ElementWise;
  if (Types->Result)
    New.Result = operandOf(*Types->Result, M.getContext());
  SmallPtrSet<const Value *, 4> Vectors;
  const Argument *Param = Body.arg_begin();
  if (Body.hasParamAttribute(0, Attribute::StructRet))
    Vectors.insert(Param++);
  for (const Tensor &T : Types->Params) {
    if (New.Params.emplace_back(operandOf(T, M.getContext())).IsVector)
      Vectors.insert(Param);
    ++Param;
  }
  if (Name->Masked)
    New.Mask = New.Params.pop_back_val();
  New.Pure = Name->Pure || isHarmless(Body, Vectors);
  ByName[New.ScalarName].push_back(New);
}

static Expected<std::unique_ptr<Module>> readBitcode(const std::string &Path,
                                                     const Module &For) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  auto Library = parseBitcodeFile(**Buffer, For.getContext());
  if (Library && (*Library)->getTargetTriple().getArch() !=
                     For.getTargetTriple().getArch())
    return createStringError("it is for the target " +
                             (*Library)->getTargetTriple().str());
  return Library;
}

void Candidates::readLibrary(const std::string &Path) {
  Expected<std::unique_ptr<Module>> Library = readBitcode(Path, M);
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

Candidates::Candidates(Module &M, ArrayRef<std::string> Libraries,
                       Diagnostics &Diags)
    : M(M), Diags(Diags) {
  for (GlobalVariable &Keeper : M.globals()) {
    StringRef Label = GlobalValue::dropLLVMManglingEscape(Keeper.getName());
    if (!Label.consume_front(KeeperPrefix) || !Keeper.hasInitializer())
      continue;
    Keepers.push_back(&Keeper);
    StringRef Text = Label.split(' ').first;
    std::optional<Signature> Types = Signature::parse(Text);
    if (!Types)
      continue;
    for (Function *Fn :
         versionsOf(Keeper.getInitializer()->stripPointerCastsAndAliases())) {
      Fn->addFnAttr(SignatureAttribute, Text);
      add(*Fn, *Fn, *Types);
    }
  }
  for (const std::string &Path : Libraries)
    readLibrary(Path);
}

SmallVector<Function *> Candidates::functions() const {
  SmallVector<Function *> All;
  for (const auto &Namesakes : ByName)
    for (const Candidate &C : Namesakes.second)
      All.push_back(C.Fn);
  return All;
}

void Candidates::addCopy(const Function &Fn, Function &Copy) {
  Keepers.push_back(new GlobalVariable(M, Copy.getType(), true,
                                       GlobalValue::ExternalLinkage, &Copy));
  for (auto &[Name, Namesakes] : ByName) {
    auto Original =
        find_if(Namesakes, [&](const Candidate &C) { return C.Fn == &Fn; });
    if (Original != Namesakes.end())
      Namesakes.insert(std::next(Original), Candidate(*Original))->Fn = &Copy;
  }
}

//===--- Matching ---------------------------------------------------------===//

static bool fits(const Candidate &C, const CandidateQuery &Query) {
  Type *Returned = Query.Call.getType();
  if (C.Fn == &Query.Caller || C.Params.size() != Query.Args.size() ||
      (C.Result ? C.Result->Element != Returned : !Returned->isVoidTy()))
    return false;
  // Anything else would change what an operator means.
  if (!isa<CallBase>(Query.Call) && !(C.ElementWise && C.Pure))
    return false;
  if (C.Result && C.Result->Lanes.rank() > Query.Rank)
    return false;

  std::optional<simd::Shape> All = simd::Shape();
  for (auto [Param, Arg, Given] : zip(C.Params, Query.Args, Query.ArgShapes)) {
    if (Param.Element != Arg->getType() || Param.Lanes.rank() > Query.Rank)
      return false;
    if (C.ElementWise && Param.IsVector ? !(All = broadcast(*All, Given))
                                        : Given != Param.Lanes)
      return false;
  }
  bool AllScalar = all_of(Query.ArgShapes, std::mem_fn(&simd::Shape::isScalar));
  // Pieces can be put together only if each lane has a result of its own.
  if (C.ElementWise)
    return !AllScalar && (!C.Result || C.Result->IsVector);
  if (Query.Block)
    return !C.Result || broadcast(C.Result->Lanes, *Query.Block);
  return !AllScalar;
}

bool Candidates::anyNamedFor(const Instruction &Call) const {
  return !ByName.empty() && ByName.contains(scalarNameOf(Call));
}

const Candidate *Candidates::match(const CandidateQuery &Query) const {
  const auto *Call = dyn_cast<CallBase>(&Query.Call);
  if (ByName.empty() || (Call && Call->getFunctionType()->isVarArg()))
    return nullptr;
  auto Named = ByName.find(scalarNameOf(Query.Call));
  if (Named == ByName.end())
    return nullptr;

  const Function &Caller = *Query.Call.getFunction();
  const Candidate *SecondBest = nullptr;
  const Candidate *Foreign = nullptr;
  for (const Candidate &C : Named->second) {
    if (!fits(C, Query))
      continue;
    if (!simd::missingFeature(Caller, *C.Fn).empty() ||
        !simd::whyNotCallable(Caller, *C.Fn).empty()) {
      if (!Foreign || (Query.Masked && !Foreign->Mask && !Foreign->Pure))
        Foreign = &C;
      continue;
    }
    if (Query.Masked ? C.Mask || C.Pure : !C.Mask)
      return &C;
    if (!SecondBest)
      SecondBest = &C;
  }
  // A version for an older CPU has to make do with the scalar function.
  return SecondBest || !M.ifunc_empty() ? SecondBest : Foreign;
}

//===--- Finishing --------------------------------------------------------===//

/// Erases those of \p Work that nothing needs, and then what only they needed.
static void eraseUnused(SetVector<GlobalValue *> Work) {
  while (!Work.empty()) {
    GlobalValue *Global = Work.pop_back_val();
    Global->removeDeadConstantUsers();
    bool UsedElsewhere = any_of(Global->users(), [&](const User *U) {
      return !isa<Instruction>(U) ||
             cast<Instruction>(U)->getFunction() != Global;
    });
    if (UsedElsewhere ||
        !(Global->isDeclaration() || Global->isDiscardableIfUnused()))
      continue;
    SmallVector<Value *> Operands(Global->operands());
    if (auto *Fn = dyn_cast<Function>(Global))
      for (Instruction &I : instructions(Fn))
        append_range(Operands, I.operands());
    for (Value *Operand : Operands)
      if (auto *Used = dyn_cast<GlobalValue>(Operand->stripInBoundsOffsets());
          Used && Used != Global)
        Work.insert(Used);
    Global->eraseFromParent();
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

bool Candidates::finish(bool LinkBodies) {
  if (Keepers.empty())
    return false;
  // A helper that was inlined everywhere still calls the scalar function, which
  // may have no body. At -O0 nothing else would remove it.
  SetVector<GlobalValue *> Suspects;
  for (Function &F : M)
    if (F.isDeclaration() && !F.use_empty())
      if (auto *Call = dyn_cast<CallBase>(F.user_back());
          Call && anyNamedFor(*Call))
        Suspects.insert(&F);
  for (size_t Next = 0; Next != Suspects.size(); ++Next)
    for (User *U : Suspects[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Suspects.insert(Call->getFunction());

  ByName.clear();
  for (GlobalVariable *Keeper : std::exchange(Keepers, {})) {
    if (auto *Fn = dyn_cast<GlobalValue>(Keeper->getInitializer()))
      Suspects.insert(Fn);
    Keeper->eraseFromParent();
  }
  eraseUnused(std::move(Suspects));

  for (std::unique_ptr<Module> &Library : std::exchange(LibraryModules, {})) {
    bool IsCalled = any_of(*Library, [&](const Function &Body) {
      const Function *Fn = M.getFunction(Body.getName());
      return Fn && Fn->isDeclaration() && !Body.isDeclaration() &&
             StringRef(sourceNameOf(Body).Base).starts_with(CandidatePrefix);
    });
    if (LinkBodies && IsCalled)
      link(std::move(Library));
  }
  return true;
}

} // namespace lanewise::ripple
