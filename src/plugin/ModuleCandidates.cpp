/// \file
/// An importer reads only the declarations that it looks up, and a reduced BMI
/// has only those that something refers to. Nothing names a candidate, so a
/// module lists its own on a namespace that every importer looks up:
///
///     namespace [[clang::annotate("M", candidate)]] __ripple_candidates {}
///
/// That includes those it does not export, as its templates may need them.

#include "plugin/ModuleCandidates.h"

#include "plugin/ClangDiagnostics.h"
#include "ripple/calls/CandidateName.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/Module.h"

using namespace clang;

namespace lanewise::plugin {

static IdentifierInfo *listName(ASTContext &Context) {
  return &Context.Idents.get("__ripple_candidates");
}

static NamespaceDecl *findList(ASTContext &Context) {
  return Context.getTranslationUnitDecl()
      ->lookup(listName(Context))
      .find_first<NamespaceDecl>();
}

/// The declarations that have the name of \p Candidate's scalar function.
static DeclContextLookupResult scalarsOf(const FunctionDecl &Candidate) {
  std::string Spelled = Candidate.getNameAsString();
  auto Name = llvm::expectedToOptional(ripple::CandidateName::parse(Spelled));
  if (!Name)
    return {};
  const DeclContext *Scope = Candidate.getDeclContext()->getRedeclContext();
  while (Scope->isNamespace() &&
         cast<NamespaceDecl>(Scope)->isAnonymousNamespace())
    Scope = Scope->getParent()->getRedeclContext();
  return Scope->lookup(&Candidate.getASTContext().Idents.get(Name->Scalar));
}

StringRef scalarModuleOf(const FunctionDecl &Candidate) {
  if (!Candidate.getLangOpts().CPlusPlusModules)
    return {};
  SmallVector<StringRef> Modules;
  for (const NamedDecl *Scalar : scalarsOf(Candidate)) {
    // A member's module is in the name of its class.
    if (!Scalar->isInNamedModule() || !Scalar->isExternallyVisible() ||
        Scalar->isCXXClassMember() || !Scalar->getAsFunction())
      return {};
    Modules.push_back(
        Scalar->getOwningModule()->getPrimaryModuleInterfaceName());
  }
  return !Modules.empty() && llvm::all_equal(Modules) ? Modules.front() : "";
}

namespace {

/// Finds what has internal linkage, and so must be copied to an importer.
struct LocalFinder : DynamicRecursiveASTVisitor {
  void reach(ValueDecl &D) {
    auto *Var = dyn_cast<VarDecl>(&D);
    auto *F = dyn_cast<FunctionDecl>(&D);
    if (!(F || (Var && Var->hasGlobalStorage())) || D.isExternallyVisible() ||
        !Locals.insert(&D))
      return;
    if (Var && !(Var->getType().isConstant(Var->getASTContext()) &&
                 Var->hasConstantInitialization()))
      State = Var;
    TraverseStmt(F ? F->getBody() : Var->getInit());
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    reach(*Name->getDecl());
    return true;
  }
  bool VisitMemberExpr(MemberExpr *Name) override {
    reach(*Name->getMemberDecl());
    return true;
  }
  bool VisitCXXConstructExpr(CXXConstructExpr *Call) override {
    reach(*Call->getConstructor());
    return true;
  }

  llvm::SetVector<ValueDecl *> Locals;
  /// One of them for which a copy would not do.
  const VarDecl *State = nullptr;
};

} // namespace

/// Lets importers compile their own copy of a `static` candidate, and of its
/// helpers. Fails, with a warning, if that would change what it does.
static bool makeCopyable(FunctionDecl &Candidate, const Module &Owner) {
  ASTContext &Context = Candidate.getASTContext();
  LocalFinder Finder;
  Finder.reach(Candidate);
  if (Finder.State) {
    DiagnosticsEngine &Engine = Context.getDiagnostics();
    Engine.Report(Candidate.getLocation(), rippleWarningID(Engine))
        << "importers cannot use the candidate '" +
               Candidate.getNameAsString() + "', since it has internal " +
               "linkage and uses the variable '" +
               Finder.State->getNameAsString() + "'; give it external linkage";
    return false;
  }
  // The tag keeps a copy's symbol apart from the importer's own.
  std::string Tag = Owner.getFullModuleName();
  std::ranges::replace_if(Tag, std::not_fn(llvm::isAlnum), '_');
  StringRef Tags[] = {Tag};
  for (ValueDecl *Local : Finder.Locals) {
    for (Decl *D : Local->redecls()) {
      if (D->isFromASTFile())
        continue;
      if (!D->hasAttr<AbiTagAttr>())
        D->addAttr(AbiTagAttr::CreateImplicit(Context, Tags, 1));
      // A reduced BMI has the bodies of inline functions only.
      if (auto *F = dyn_cast<FunctionDecl>(D))
        F->setImplicitlyInline();
    }
  }
  return true;
}

/// Whether no other file can call the function that \p Candidate stands for.
static bool servesOnlyThisFile(const FunctionDecl &Candidate) {
  DeclContextLookupResult Scalars = scalarsOf(Candidate);
  return !Scalars.empty() && llvm::none_of(Scalars, [](const NamedDecl *D) {
    return D->getUnderlyingDecl()->isExternallyVisible();
  });
}

void exportCandidates(ASTContext &Context, const CandidateMap &Own) {
  TranslationUnitDecl *File = Context.getTranslationUnitDecl();
  // A header unit stands for its text, `static` and all.
  const Module *Named = Context.getCurrentNamedModule();
  if (Named && !Named->isNamedModule())
    Named = nullptr;

  AttrVec Entries;
  for (auto [F, ScalarModule] : Own) {
    if (Named && (servesOnlyThisFile(*F) || !makeCopyable(*F, *Named)))
      continue;
    Expr *Name = new (Context) DeclRefExpr(Context, F, false, F->getType(),
                                           VK_LValue, F->getLocation());
    Entries.push_back(
        AnnotateAttr::CreateImplicit(Context, ScalarModule, &Name, 1));
  }
  if (Entries.empty())
    return;
  NamespaceDecl *Imported = findList(Context);
  auto *List = NamespaceDecl::Create(
      Context, File, /*Inline=*/false, {}, {}, listName(Context),
      Imported ? Imported->getMostRecentDecl() : nullptr, /*Nested=*/false);
  List->setImplicit();
  List->setAttrs(Entries);
  File->addDecl(List);
}

CandidateMap importCandidates(ASTContext &Context) {
  NamespaceDecl *Found = findList(Context);
  if (!Found)
    return {};
  // Earlier declarations are preferred, and the chain starts at the latest.
  SmallVector<NamespaceDecl *> Lists(Found->getMostRecentDecl()->redecls());
  CandidateMap Imported;
  for (const NamespaceDecl *List : llvm::reverse(Lists))
    for (const auto *Entry : List->specific_attrs<AnnotateAttr>()) {
      ValueDecl *F = cast<DeclRefExpr>(*Entry->args_begin())->getDecl();
      Imported.try_emplace(cast<FunctionDecl>(F)->getFirstDecl(),
                           Entry->getAnnotation());
    }
  return Imported;
}

} // namespace lanewise::plugin
