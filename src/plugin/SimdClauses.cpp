#include "plugin/SimdClauses.h"

#include "autovec/openmp/Clauses.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace lanewise::plugin {

namespace {

void annotate(Expr *Reference, llvm::StringRef Text) {
  auto *Name = dyn_cast_if_present<DeclRefExpr>(Reference);
  if (Decl *Variable = Name ? Name->getDecl() : nullptr;
      Variable && !Variable->hasAttr<AnnotateAttr>())
    Variable->addAttr(AnnotateAttr::CreateImplicit(Variable->getASTContext(),
                                                   Text, nullptr, 0));
}

bool hasOrderedRegion(const Stmt *Code) {
  if (const auto *Region = dyn_cast_if_present<CapturedStmt>(Code))
    return hasOrderedRegion(Region->getCapturedStmt());
  return Code && (isa<OMPOrderedDirective>(Code) ||
                  llvm::any_of(Code->children(), hasOrderedRegion));
}

class Tagger : public ASTConsumer, public DynamicRecursiveASTVisitor {
public:
  void Initialize(ASTContext &Given) override { Context = &Given; }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (Decl *D : Group)
      consume(D);
    return true;
  }

  void HandleInlineFunctionDefinition(FunctionDecl *F) override { consume(F); }

  bool VisitOMPLoopDirective(OMPLoopDirective *Directive) override;
  bool VisitFunctionDecl(FunctionDecl *F) override;
  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    return VisitFunctionDecl(Lambda->getCallOperator());
  }

private:
  void consume(Decl *D) {
    if (Context->getLangOpts().OpenMP &&
        !Context->getDiagnostics().hasErrorOccurred())
      TraverseDecl(D);
  }

  /// Sema has checked that it is a positive constant.
  unsigned valueOf(const Expr *Length) const {
    return Length->EvaluateKnownConstInt(*Context).getLimitedValue(UINT_MAX);
  }

  bool ownsMemory(const Expr *Variable) const {
    return Context->getBaseElementType(Variable->getType()).isDestructedType();
  }

  void repeatDeclareSimd(FunctionDecl *F) const;

  ASTContext *Context = nullptr;
};

bool Tagger::VisitOMPLoopDirective(OMPLoopDirective *Directive) {
  // In a template it has no counter yet. Each instance comes here too.
  if (!isOpenMPSimdDirective(Directive->getDirectiveKind()) ||
      Directive->getInnermostCapturedStmt()
          ->getCapturedDecl()
          ->isDependentContext())
    return true;
  autovec::SimdClauses Given{.IsOrdered =
                                 hasOrderedRegion(Directive->getRawStmt())};
  auto AnyOwnsMemory = [&](const auto *Clause) {
    return Clause && llvm::any_of(Clause->varlist(),
                                  [&](const Expr *E) { return ownsMemory(E); });
  };
  for (OMPClause *Clause : Directive->clauses()) {
    if (const auto *Length = dyn_cast<OMPSimdlenClause>(Clause))
      Given.SimdLength = valueOf(Length->getSimdlen());
    if (const auto *Length = dyn_cast<OMPSafelenClause>(Clause))
      Given.SafeLength = valueOf(Length->getSafelen());
    Given.HasReduction |= isa<OMPReductionClause>(Clause);
    Given.SharesObject |=
        AnyOwnsMemory(dyn_cast<OMPPrivateClause>(Clause)) ||
        AnyOwnsMemory(dyn_cast<OMPLastprivateClause>(Clause)) ||
        AnyOwnsMemory(dyn_cast<OMPReductionClause>(Clause));
    // A task keeps its copies on the heap.
    Given.SharesObject |=
        isOpenMPTaskLoopDirective(Directive->getDirectiveKind()) &&
        isa<OMPPrivateClause, OMPLastprivateClause, OMPReductionClause,
            OMPInReductionClause>(Clause);
    if (auto *Private = dyn_cast<OMPPrivateClause>(Clause))
      for (Expr *Copy : Private->private_copies())
        if (Copy && Copy->getType().isTrivialType(*Context))
          annotate(Copy, autovec::PrivateAnnotation);
  }
  annotate(Directive->getIterationVariable(), Given.annotation());
  return true;
}

/// Clang names a function's variants only if its last declaration has a
/// `declare simd` itself. That is mostly in a header, so this repeats one.
void Tagger::repeatDeclareSimd(FunctionDecl *F) const {
  for (const FunctionDecl *Earlier : F->redecls()) {
    const auto *Given = Earlier->getAttr<OMPDeclareSimdDeclAttr>();
    if (!Given || Earlier->getNumParams() != F->getNumParams())
      continue;
    OMPDeclareSimdDeclAttr *Own = Given->clone(*Context);
    for (auto Names :
         {Own->uniforms(), Own->aligneds(), Own->linears(), Own->steps()})
      for (Expr *&Name : Names) {
        const auto *Use =
            Name ? dyn_cast<DeclRefExpr>(Name->IgnoreParenImpCasts()) : nullptr;
        if (const auto *Param =
                Use ? dyn_cast<ParmVarDecl>(Use->getDecl()) : nullptr)
          Name = DeclRefExpr::Create(
              *Context, {}, {}, F->getParamDecl(Param->getFunctionScopeIndex()),
              false, Use->getLocation(), Use->getType(), Use->getValueKind());
      }
    F->addAttr(Own);
    break;
  }
}

bool Tagger::VisitFunctionDecl(FunctionDecl *F) {
  if (F->isDependentContext())
    return true;
  if (!F->hasAttr<OMPDeclareSimdDeclAttr>())
    repeatDeclareSimd(F);
  if (F->doesThisDeclarationHaveABody() && hasOrderedRegion(F->getBody()))
    F->addAttr(
        OMPAssumeAttr::CreateImplicit(*Context, autovec::OrderedAssumption));
  return true;
}

} // namespace

std::unique_ptr<ASTConsumer> createSimdClauseTagger() {
  return std::make_unique<Tagger>();
}

} // namespace lanewise::plugin
