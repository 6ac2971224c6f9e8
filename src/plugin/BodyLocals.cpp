/// \file
/// Finds annotated loops in the AST by the marker in their increment.

#include "plugin/BodyLocals.h"

#include "plugin/ConstructConsumer.h"
#include "ripple/Constructs.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace lanewise::plugin {
namespace {

class LoopVisitor : public DynamicRecursiveASTVisitor {
public:
  explicit LoopVisitor(const Decl &StepMarker) : StepMarker(StepMarker) {}

  bool TraverseForStmt(ForStmt *Loop) override {
    if (!startsWithMarker(Loop->getInc()))
      return DynamicRecursiveASTVisitor::TraverseForStmt(Loop);
    TraverseStmt(Loop->getInit());
    llvm::SaveAndRestore Inside(InBody, true);
    return TraverseStmt(Loop->getBody());
  }

  /// The pragma wraps the body of an OpenMP loop in an `else`.
  bool TraverseIfStmt(IfStmt *Wrapper) override {
    llvm::SaveAndRestore Inside(InBody,
                                InBody || startsWithMarker(Wrapper->getCond()));
    return DynamicRecursiveASTVisitor::TraverseIfStmt(Wrapper);
  }

  bool VisitVarDecl(VarDecl *Var) override {
    auto IsTag = [](const AnnotateAttr *A) {
      return A->getAnnotation() == ripple::BodyLocalTag;
    };
    // An instance of a template has the tag already if its pattern did.
    if (InBody && Var->isLocalVarDecl() && Var->hasLocalStorage() &&
        !Var->getType()->isReferenceType() &&
        llvm::none_of(Var->specific_attrs<AnnotateAttr>(), IsTag))
      Var->addAttr(AnnotateAttr::CreateImplicit(
          Var->getASTContext(), ripple::BodyLocalTag, nullptr, 0));
    return true;
  }

private:
  bool startsWithMarker(const Expr *Sequence) const {
    const auto *Comma = dyn_cast_if_present<BinaryOperator>(
        Sequence ? Sequence->IgnoreImplicit() : nullptr);
    const auto *Call = Comma ? dyn_cast<CallExpr>(Comma->getLHS()) : nullptr;
    return Call && declaresSameEntity(Call->getCalleeDecl(), &StepMarker);
  }

  const Decl &StepMarker;
  bool InBody = false;
};

} // namespace

std::unique_ptr<ASTConsumer> createBodyLocalTagger() {
  return std::make_unique<ConstructConsumer>(
      "__ripple_loop_step", [](Decl &D, const FunctionDecl &StepMarker) {
        LoopVisitor(StepMarker).TraverseDecl(&D);
      });
}

} // namespace lanewise::plugin
