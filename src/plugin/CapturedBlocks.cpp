#include "plugin/CapturedBlocks.h"

#include "plugin/ConstructConsumer.h"
#include "ripple/Constructs.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace lanewise::plugin {
namespace {

struct BlockVariable {
  SmallVector<ImplicitCastExpr *> Reads;
  bool IsCaptured = false;
  /// Whether it is assigned, or referred to by something that might.
  bool MayChange = false;
};

/// Captures are not uses: once the reads are replaced, nothing looks at them.
class UseFinder : public DynamicRecursiveASTVisitor {
public:
  explicit UseFinder(const Decl &Declarer) : Declarer(Declarer) {}

  bool VisitVarDecl(VarDecl *Var) override {
    const auto *Call = dyn_cast_if_present<CallExpr>(Var->getInit());
    if (Call && declaresSameEntity(Call->getCalleeDecl(), &Declarer) &&
        Var->isLocalVarDecl() && !Var->getDeclContext()->isDependentContext())
      Variables.try_emplace(Var);
    return true;
  }

  bool VisitDeclRefExpr(DeclRefExpr *Name) override {
    if (BlockVariable *Block = variableOf(Name))
      Block->MayChange = true;
    return true;
  }

  bool TraverseImplicitCastExpr(ImplicitCastExpr *Cast) override {
    auto *Name = dyn_cast<DeclRefExpr>(Cast->getSubExpr()->IgnoreParens());
    BlockVariable *Block = Name ? variableOf(Name) : nullptr;
    if (!Block || Cast->getCastKind() != CK_LValueToRValue)
      return DynamicRecursiveASTVisitor::TraverseImplicitCastExpr(Cast);
    Block->Reads.push_back(Cast);
    Block->IsCaptured |= Name->refersToEnclosingVariableOrCapture();
    return true;
  }

  bool TraverseLambdaCapture(LambdaExpr *Lambda, const LambdaCapture *Capture,
                             Expr *Init) override {
    return !Lambda->isInitCapture(Capture) ||
           DynamicRecursiveASTVisitor::TraverseLambdaCapture(Lambda, Capture,
                                                             Init);
  }

  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    if (FunctionTemplateDecl *Generic = Lambda->getDependentCallOperator())
      for (FunctionDecl *Instance : Generic->specializations())
        TraverseStmt(Instance->getBody());
    return true;
  }

  bool TraverseCapturedStmt(CapturedStmt *Region) override {
    return TraverseStmt(Region->getCapturedStmt());
  }

  bool dataTraverseStmtPre(Stmt *S) override {
    auto *Directive = dyn_cast<OMPExecutableDirective>(S);
    if (!Directive || !Directive->hasAssociatedStmt())
      return true;
    // A clause such as `num_threads` may read a block, but `shared` only names
    // it.
    for (OMPClause *Clause : Directive->clauses())
      for (Stmt *Operand : Clause->children())
        if (!isa_and_nonnull<DeclRefExpr>(Operand))
          TraverseStmt(Operand);
    TraverseStmt(Directive->getAssociatedStmt());
    return false;
  }

  llvm::MapVector<ValueDecl *, BlockVariable> Variables;

private:
  BlockVariable *variableOf(DeclRefExpr *Name) {
    auto *Found = Variables.find(Name->getDecl());
    return Found == Variables.end() ? nullptr : &Found->second;
  }

  const Decl &Declarer;
};

void replaceReads(VarDecl &Var, ArrayRef<ImplicitCastExpr *> Reads) {
  ASTContext &Context = Var.getASTContext();
  auto *Call = cast<CallExpr>(Var.getInit());
  auto Literal = [&](uint64_t Value) {
    return IntegerLiteral::Create(Context, llvm::APInt(64, Value),
                                  Call->getArg(0)->getType(),
                                  Call->getExprLoc());
  };
  // A size may name a constant that the reader has not captured.
  SmallVector<Expr *> Args;
  for (const Expr *Arg : Call->arguments()) {
    Expr::EvalResult Known;
    if (!Arg->EvaluateAsInt(Known, Context))
      return;
    Args.push_back(Literal(Known.Val.getInt().getZExtValue()));
  }
  auto *Declaration =
      CallExpr::Create(Context, Call->getCallee(), Args, Call->getType(),
                       VK_PRValue, Call->getRParenLoc(), {});
  for (ImplicitCastExpr *Read : Reads) {
    Read->setCastKind(CK_NoOp);
    Read->setSubExpr(Declaration);
  }
  Call->setArg(0, Literal(ripple::UnreadBlock));
}

void inlineCapturedBlocks(Decl &D, const FunctionDecl &Declarer) {
  UseFinder Finder(Declarer);
  Finder.TraverseDecl(&D);
  for (auto &[Var, Block] : Finder.Variables)
    if (Block.IsCaptured && !Block.MayChange)
      replaceReads(*cast<VarDecl>(Var), Block.Reads);
}

} // namespace

std::unique_ptr<ASTConsumer> createCapturedBlockInliner() {
  return std::make_unique<ConstructConsumer>("__ripple_block",
                                             inlineCapturedBlocks);
}

} // namespace lanewise::plugin
