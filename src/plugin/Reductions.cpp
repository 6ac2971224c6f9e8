#include "plugin/Reductions.h"

#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace lanewise::plugin {

const VarDecl *variableOf(const Expr *Operand) {
  const auto *Named = dyn_cast<DeclRefExpr>(Operand->IgnoreParenImpCasts());
  return Named ? dyn_cast<VarDecl>(Named->getDecl()) : nullptr;
}

namespace {

/// Finds the variables that a loop does nothing with but add to or multiply.
class ReductionFinder : public DynamicRecursiveASTVisitor {
public:
  std::optional<std::string> clausesFor(Stmt &Body) {
    noteStatement(&Body);
    TraverseStmt(&Body);
    std::string Clauses;
    for (auto [Var, Uses] : Found) {
      QualType Ty = Var->getType().getNonReferenceType();
      if (!Uses.Operator || Inside.contains(Var))
        continue;
      if (Uses.Others == 0 && Var->hasLocalStorage() &&
          !Var->getType()->isReferenceType() &&
          (Ty->isArithmeticType() || Ty->isDependentType()))
        Clauses += (" reduction(" + Twine(Uses.Operator) + " : " +
                    Var->getName() + ")")
                       .str();
      else
        HasStrayTotal |= Ty->isFloatingType();
    }
    return HasStrayTotal ? std::nullopt : std::optional(Clauses);
  }

private:
  struct Tally {
    char Operator = 0;
    /// Its uses, less those that are a part of an update.
    int Others = 0;
  };

  bool VisitVarDecl(VarDecl *Var) override {
    Inside.insert(Var);
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    if (const VarDecl *Var = variableOf(Use))
      ++Found[Var].Others;
    return true;
  }
  void noteStatement(const Stmt *Own) {
    if (const auto *Value = dyn_cast_if_present<Expr>(Own))
      Discarded.insert(Value->IgnoreImplicit()->IgnoreParens());
  }
  bool VisitStmt(Stmt *Own) override {
    // An update that is a condition is not worth telling from a statement.
    if (!isa<Expr, DeclStmt, ReturnStmt>(Own))
      for (const Stmt *Part : Own->children())
        noteStatement(Part);
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *Update) override {
    if (Update->isCommaOp() && Discarded.contains(Update))
      for (const Stmt *Part : Update->children())
        noteStatement(Part);
    const VarDecl *Var = variableOf(Update->getLHS());
    const auto *Sum =
        dyn_cast<BinaryOperator>(Update->getRHS()->IgnoreParenImpCasts());
    if (Update->isCompoundAssignmentOp() && !Var)
      HasStrayTotal |= Update->getType()->isFloatingType() &&
                       isOuterMember(Update->getLHS());
    else if (Update->isCompoundAssignmentOp())
      note(*Update, *Var,
           BinaryOperator::getOpForCompoundAssignment(Update->getOpcode()), 1);
    else if (Var && Update->isAssignmentOp() && Sum && isTerm(*Var, *Sum))
      note(*Update, *Var, Sum->getOpcode(), 2);
    return true;
  }
  /// As `s` is of `s + a + b` and of `a + s`, but not of `a - s`.
  static bool isTerm(const VarDecl &Var, const BinaryOperator &Sum) {
    const auto *Rest =
        dyn_cast<BinaryOperator>(Sum.getLHS()->IgnoreParenImpCasts());
    return variableOf(Sum.getLHS()) == &Var ||
           (variableOf(Sum.getRHS()) == &Var && Sum.getOpcode() != BO_Sub) ||
           (Rest &&
            (Rest->getOpcode() == Sum.getOpcode() ||
             (Rest->isAdditiveOp() && Sum.isAdditiveOp())) &&
            isTerm(Var, *Rest));
  }
  /// As in `this->sum` or `totals.sum`.
  bool isOuterMember(const Expr *Place) const {
    const auto *Member = dyn_cast<MemberExpr>(Place->IgnoreParenImpCasts());
    if (!Member)
      return false;
    const Expr *Base = Member->getBase()->IgnoreParenImpCasts();
    const VarDecl *Var = variableOf(Base);
    return isa<CXXThisExpr>(Base) || isOuterMember(Base) ||
           (Var && !Member->isArrow() && !Inside.contains(Var));
  }
  void note(const Expr &Update, const VarDecl &Var, BinaryOperatorKind Kind,
            int Uses) {
    char Operator = Kind == BO_Mul ? '*' : '+';
    Tally &Own = Found[&Var];
    if ((Kind != BO_Mul && !BinaryOperator::isAdditiveOp(Kind)) ||
        (Own.Operator && Own.Operator != Operator))
      return;
    Own.Operator = Operator;
    // In `b[i] = s += a[i]`, each partial sum is used.
    if (Discarded.contains(&Update))
      Own.Others -= Uses;
  }

  llvm::MapVector<const VarDecl *, Tally> Found;
  /// The variables that the loop declares.
  llvm::SmallPtrSet<const VarDecl *, 8> Inside;
  /// The expressions whose values are not used.
  llvm::SmallPtrSet<const Expr *, 16> Discarded;
  bool HasStrayTotal = false;
};

} // namespace

std::optional<std::string> reductionClausesFor(Stmt &Body) {
  return ReductionFinder().clausesFor(Body);
}

} // namespace lanewise::plugin
