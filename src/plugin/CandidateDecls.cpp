/// \file
/// Nothing refers to a candidate until the vectorizer does, and by then the ABI
/// has turned its vectors into pointers and integers. So this adds, for each,
///
///     void *keeper __asm__("lanewise.candidate t8f32,t8f32@ ...") = candidate;

#include "plugin/CandidateDecls.h"

#include "plugin/ClangDiagnostics.h"
#include "plugin/ModuleCandidates.h"
#include "ripple/calls/CandidateName.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/Attr.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using lanewise::ripple::Signature;
using lanewise::ripple::Tensor;

namespace lanewise::plugin {

/// A plugin has no attribute classes of its own. Of Clang's that hold a string,
/// this one alone leaves no trace in the IR.
using MarkAttr = SwiftAttrAttr;
static constexpr llvm::StringLiteral Mark = "ripple_vector_candidate";

static bool isMarked(const FunctionDecl &F) {
  return llvm::any_of(F.specific_attrs<MarkAttr>(), [](const MarkAttr *A) {
    return A->getAttribute() == Mark;
  });
}

static bool hasCandidateName(const FunctionDecl &F) {
  auto IsVector = [](const ParmVarDecl *P) {
    return P->getType()->isVectorType();
  };
  return F.getIdentifier() &&
         F.getName().starts_with(ripple::CandidatePrefix) &&
         (!F.getLangOpts().CPlusPlus || F.isExternC() ||
          F.isInExternCContext()) &&
         (F.getReturnType()->isVectorType() ||
          llvm::any_of(F.parameters(), IsVector));
}

static bool isCandidate(const FunctionDecl *F) {
  return isMarked(*F) || hasCandidateName(*F);
}

static Expected<Tensor> tensorOf(QualType Declared, const ASTContext &Context) {
  Tensor Result = {.Element = Tensor::Kind::Integer, .Bits = 64, .Lanes = {}};
  QualType Element = Declared;
  if (const auto *Vector = Declared->getAs<VectorType>()) {
    Element = Vector->getElementType();
    Result.Lanes[0] = Vector->getNumElements();
  }
  if (Element->hasPointerRepresentation()) {
    Result.Element = Tensor::Kind::Pointer;
    return Result;
  }
  if (Element->isIntegralOrEnumerationType()) {
    Result.Bits = Context.getIntWidth(Element);
  } else if (Element->isRealFloatingType()) {
    Result.Element =
        Element->isBFloat16Type() ? Tensor::Kind::BFloat : Tensor::Kind::Float;
    Result.Bits = Context.getTypeSize(Element);
  } else {
    Result.Bits = 0;
  }
  if (!Tensor::parse(Result.str()))
    return llvm::createStringError(
        "'" + Declared.getAsString(Context.getPrintingPolicy()) +
        "' is neither an element type nor a vector of a fixed number of them");
  return Result;
}

static Expected<Signature> signatureOf(const FunctionDecl &F) {
  if (F.isVariadic())
    return llvm::createStringError("it is variadic");
  if (F.isCXXInstanceMember())
    return llvm::createStringError("it is a non-static member function");
  Signature Types;
  if (!F.getReturnType()->isVoidType())
    if (llvm::Error Fault = tensorOf(F.getReturnType(), F.getASTContext())
                                .moveInto(Types.Result))
      return Fault;
  for (const ParmVarDecl *Param : F.parameters())
    if (llvm::Error Fault = tensorOf(Param->getType(), F.getASTContext())
                                .moveInto(Types.Params.emplace_back()))
      return Fault;
  return Types;
}

namespace {

struct CandidateAttribute : ParsedAttrInfo {
  CandidateAttribute() {
    static constexpr Spelling All[] = {
        {ParsedAttr::AS_GNU, "ripple_vector_candidate"},
        {ParsedAttr::AS_CXX11, "clang::ripple_vector_candidate"},
        {ParsedAttr::AS_C23, "clang::ripple_vector_candidate"}};
    Spellings = All;
  }

  AttrHandling handleDeclAttribute(Sema &S, Decl *D,
                                   const ParsedAttr &A) const override {
    if (!isa<FunctionDecl>(D)) {
      S.Diag(A.getLoc(),
             S.Diags.getCustomDiagID(DiagnosticsEngine::Error,
                                     "%0 attribute only applies to functions"))
          << A;
      return AttributeNotApplied;
    }
    D->addAttr(MarkAttr::CreateImplicit(S.Context, Mark));
    D->addAttr(UnusedAttr::CreateImplicit(S.Context));
    return AttributeApplied;
  }
};

class CandidateKeeper : public ASTConsumer {
public:
  explicit CandidateKeeper(CompilerInstance &CI) : CI(CI) {}

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      collect(*D);
    return true;
  }
  void HandleTranslationUnit(ASTContext &) override;

private:
  void collect(Decl &D);
  std::optional<Signature> check(const FunctionDecl &F);
  void keep(FunctionDecl &F, const Signature &Types, StringRef ScalarModule);

  CompilerInstance &CI;
  /// First declarations of candidates, and of templates of them.
  llvm::SetVector<FunctionDecl *> Found;
  /// The names of the keepers that the code generator has been given.
  llvm::StringSet<> Kept;
};

} // namespace

void CandidateKeeper::collect(Decl &D) {
  if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(D)) {
    for (Decl *Member : cast<DeclContext>(D).noload_decls())
      collect(*Member);
    return;
  }
  // A precompiled header brings its keepers along, and so does a BMI that is
  // compiled to an object.
  if (auto *Var = dyn_cast<VarDecl>(&D);
      Var && Var->getIdentifier() &&
      Var->getName().starts_with(ripple::KeeperPrefix))
    Kept.insert(Var->getName());
  FunctionDecl *F = D.getAsFunction();
  if (!F || F->isFromASTFile() || !isCandidate(F))
    return;
  if (!F->hasAttr<UnusedAttr>())
    F->addAttr(UnusedAttr::CreateImplicit(F->getASTContext()));
  Found.insert(F->getFirstDecl());
}

std::optional<Signature> CandidateKeeper::check(const FunctionDecl &F) {
  DiagnosticsEngine &Engine = CI.getDiagnostics();
  std::string Spelled = F.getNameAsString();
  auto Refuse = [&](llvm::Error Why, bool IsError) {
    Engine.Report(F.getLocation(), IsError ? Engine.getCustomDiagID(
                                                 DiagnosticsEngine::Error, "%0")
                                           : rippleWarningID(Engine))
        << "'" + Spelled +
               "' cannot be a vector candidate: " + toString(std::move(Why));
    return std::nullopt;
  };
  auto Name = ripple::CandidateName::parse(Spelled);
  if (!Name)
    return Refuse(Name.takeError(), /*IsError=*/false);
  // Without the attribute, it may never have been meant as one.
  Expected<Signature> Types = signatureOf(F);
  if (!Types)
    return Refuse(Types.takeError(), isMarked(F));
  if (llvm::Error Fault = Name->applyTo(*Types).takeError())
    return Refuse(std::move(Fault), /*IsError=*/true);
  return *Types;
}

void CandidateKeeper::keep(FunctionDecl &F, const Signature &Types,
                           StringRef ScalarModule) {
  Sema &S = CI.getSema();
  ASTContext &Context = S.Context;
  SourceLocation Loc = F.getLocation();
  std::string Label;
  llvm::raw_string_ostream OS(Label);
  OS << ripple::KeeperPrefix << Types.str() << '@' << ScalarModule << ' ';
  F.getNameForDiagnostic(OS, Context.getPrintingPolicy(), /*Qualified=*/true);
  OS << ' ' << F.getType().getCanonicalType();
  if (!Kept.insert(Label).second)
    return;

  QualType Pointer = Context.getPointerType(F.getType());
  auto *Keeper =
      VarDecl::Create(Context, Context.getTranslationUnitDecl(), Loc, Loc,
                      &Context.Idents.get(Label), Pointer,
                      Context.getTrivialTypeSourceInfo(Pointer, Loc), SC_None);
  Keeper->setImplicit();
  Keeper->addAttr(AsmLabelAttr::CreateImplicit(Context, Label));
  Keeper->addAttr(NoDebugAttr::CreateImplicit(Context));
  Keeper->setInit(ImplicitCastExpr::Create(
      Context, Pointer, CK_FunctionToPointerDecay,
      new (Context)
          DeclRefExpr(Context, &F, false, F.getType(), VK_LValue, Loc),
      nullptr, VK_PRValue, FPOptionsOverride()));
  Context.getTranslationUnitDecl()->addHiddenDecl(Keeper);
  CI.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(Keeper));
}

/// \p Candidates with the instances of each template in its place.
static CandidateMap instancesOf(const CandidateMap &Candidates) {
  CandidateMap Instances;
  for (auto [F, ScalarModule] : Candidates) {
    if (FunctionTemplateDecl *Template = F->getDescribedFunctionTemplate()) {
      for (FunctionDecl *Instance : Template->specializations())
        if (Instance->isReferenced() ||
            Instance->getTemplateSpecializationKind() !=
                TSK_ImplicitInstantiation)
          Instances.try_emplace(Instance->getFirstDecl(), ScalarModule);
    } else if (!F->isTemplated()) {
      Instances.try_emplace(F, ScalarModule);
    }
  }
  return Instances;
}

void CandidateKeeper::HandleTranslationUnit(ASTContext &Context) {
  const LangOptions &Language = Context.getLangOpts();
  CandidateMap All, Own;
  if (Language.CPlusPlus)
    All = importCandidates(Context);
  for (FunctionDecl *F : Found.takeVector())
    if (auto [Entry, IsNew] = All.try_emplace(F, scalarModuleOf(*F)); IsNew)
      Own.insert(*Entry);
  if (Language.CPlusPlus && Language.isCompilingModule())
    exportCandidates(Context, Own);

  for (auto [First, ScalarModule] : instancesOf(All)) {
    FunctionDecl &F = *First->getMostRecentDecl();
    if (F.isInvalidDecl() || F.isDeleted())
      continue;
    if (std::optional<Signature> Types = check(F))
      keep(F, *Types, ScalarModule);
  }
}

std::unique_ptr<ASTConsumer> createCandidateKeeper(CompilerInstance &CI) {
  return std::make_unique<CandidateKeeper>(CI);
}

static const ParsedAttrInfoRegistry::Add<CandidateAttribute>
    Registration("ripple_vector_candidate",
                 "marks a vector form of a scalar function");

} // namespace lanewise::plugin
