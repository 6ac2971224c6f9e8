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

/// The variable or the member of `this` that \p Operand names, or null.
const ValueDecl *totalOf(const Expr *Operand) {
  const auto *Member = dyn_cast<MemberExpr>(Operand->IgnoreParenImpCasts());
  if (Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    return dyn_cast<FieldDecl>(Member->getMemberDecl());
  return variableOf(Operand);
}

bool mayBeInClause(const ValueDecl &Total) {
  QualType Ty = Total.getType();
  const auto *Var = dyn_cast<VarDecl>(&Total);
  return (Var ? Var->hasLocalStorage()
              : !cast<FieldDecl>(Total).isBitField()) &&
         !Ty->isReferenceType() &&
         (Ty->isArithmeticType() || Ty->isDependentType());
}

/// Finds the variables that a loop does nothing with but add to or multiply.
class ReductionFinder : public DynamicRecursiveASTVisitor {
public:
  std::optional<std::string> clausesFor(Stmt &Body) {
    noteStatement(&Body);
    TraverseStmt(&Body);
    std::string Clauses;
    for (auto [Var, Uses] : Found) {
      if (!Uses.Operator || Inside.contains(Var))
        continue;
      if (Uses.Others == 0 && mayBeInClause(*Var))
        Clauses += (" reduction(" + Twine(Uses.Operator) + " : " +
                    Var->getName() + ")")
                       .str();
      else
        HasStrayTotal |= Var->getType().getNonReferenceType()->isFloatingType();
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
  bool VisitExpr(Expr *Use) override {
    if (const ValueDecl *Var =
            isa<DeclRefExpr, MemberExpr>(Use) ? totalOf(Use) : nullptr)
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
    const ValueDecl *Var = totalOf(Update->getLHS());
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
  static bool isTerm(const ValueDecl &Var, const BinaryOperator &Sum) {
    const auto *Rest =
        dyn_cast<BinaryOperator>(Sum.getLHS()->IgnoreParenImpCasts());
    return totalOf(Sum.getLHS()) == &Var ||
           (totalOf(Sum.getRHS()) == &Var && Sum.getOpcode() != BO_Sub) ||
           (Rest &&
            (Rest->getOpcode() == Sum.getOpcode() ||
             (Rest->isAdditiveOp() && Sum.isAdditiveOp())) &&
            isTerm(Var, *Rest));
  }
  /// As in `totals.sum`.
  bool isOuterMember(const Expr *Place) const {
    const auto *Member = dyn_cast<MemberExpr>(Place->IgnoreParenImpCasts());
    if (!Member)
      return false;
    const Expr *Base = Member->getBase()->IgnoreParenImpCasts();
    const VarDecl *Var = variableOf(Base);
    return isa<CXXThisExpr>(Base) || isOuterMember(Base) ||
           (Var && !Member->isArrow() && !Inside.contains(Var));
  }
  void note(const Expr &Update, const ValueDecl &Var, BinaryOperatorKind Kind,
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

  llvm::MapVector<const ValueDecl *, Tally> Found;
  /// The variables that the loop declares.
  llvm::SmallPtrSet<const ValueDecl *, 8> Inside;
  /// The expressions whose values are not used.
  llvm::SmallPtrSet<const Expr *, 16> Discarded;
  bool HasStrayTotal = false;
};

} // namespace

std::optional<std::string> reductionClausesFor(Stmt &Body) {
  return ReductionFinder().clausesFor(Body);
}

} // namespace lanewise::plugin
