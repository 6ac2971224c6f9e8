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

/// An expression for \p Size that names no variable, as a reader may not have
/// captured it. Null unless it is arithmetic on constants and native lanes.
Expr *standAlone(Expr *Size, ASTContext &Context) {
  QualType Type = Size->getType().getUnqualifiedType();
  if (!Type->isIntegerType() || Size->isValueDependent())
    return nullptr;
  auto Converted = [&](Expr *From) -> Expr * {
    return From ? ImplicitCastExpr::Create(Context, Type, CK_IntegralCast, From,
                                           nullptr, VK_PRValue, {})
                : nullptr;
  };
  if (Expr::EvalResult Known; Size->EvaluateAsInt(Known, Context))
    return Converted(
        IntegerLiteral::Create(Context, Known.Val.getInt().extOrTrunc(64),
                               Context.getSizeType(), Size->getExprLoc()));

  Size = Size->IgnoreParens();
  if (auto *Cast = dyn_cast<CastExpr>(Size);
      Cast && Cast->getCastKind() != CK_IntegralToBoolean)
    return Converted(standAlone(Cast->getSubExpr(), Context));
  if (auto *Call = dyn_cast<CallExpr>(Size)) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    return Callee && Callee->getIdentifier() &&
                   Callee->getName() == "__ripple_native_bytes"
               ? Call
               : nullptr;
  }
  if (auto *Name = dyn_cast<DeclRefExpr>(Size)) {
    auto *Var = dyn_cast<VarDecl>(Name->getDecl());
    bool IsFixed =
        Var && Var->isLocalVarDecl() && Var->hasInit() &&
        Var->getType().isConstQualified() &&
        !Var->getInit()->getSourceRange().fullyContains(Name->getSourceRange());
    return IsFixed ? standAlone(Var->getInit(), Context) : nullptr;
  }
  auto *Op = dyn_cast<BinaryOperator>(Size);
  Expr *Left = Op ? standAlone(Op->getLHS(), Context) : nullptr;
  Expr *Right = Left ? standAlone(Op->getRHS(), Context) : nullptr;
  return Right ? BinaryOperator::Create(Context, Left, Right, Op->getOpcode(),
                                        Type, VK_PRValue, OK_Ordinary,
                                        Op->getOperatorLoc(), {})
               : nullptr;
}

void replaceReads(VarDecl &Var, ArrayRef<ImplicitCastExpr *> Reads) {
  ASTContext &Context = Var.getASTContext();
  auto *Call = cast<CallExpr>(Var.getInit());
  SmallVector<Expr *> Args;
  for (Expr *Arg : Call->arguments())
    if (!Args.emplace_back(standAlone(Arg, Context)))
      return;
  auto *Declaration =
      CallExpr::Create(Context, Call->getCallee(), Args, Call->getType(),
                       VK_PRValue, Call->getRParenLoc(), {});
  for (ImplicitCastExpr *Read : Reads) {
    Read->setCastKind(CK_NoOp);
    Read->setSubExpr(Declaration);
  }
  Call->setArg(0, IntegerLiteral::Create(
                      Context, llvm::APInt(64, ripple::UnreadBlock),
                      Call->getArg(0)->getType(), Call->getExprLoc()));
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
