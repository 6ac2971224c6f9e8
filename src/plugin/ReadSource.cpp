#include "plugin/ReadSource.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace lanewise::plugin {

using report::Edit;
using report::SourceText;

namespace {

const VarDecl *variableOf(const Expr *Operand) {
  const auto *Named = dyn_cast<DeclRefExpr>(Operand->IgnoreParenImpCasts());
  return Named ? dyn_cast<VarDecl>(Named->getDecl()) : nullptr;
}

/// Finds the variables that a loop does nothing with but add to or multiply.
class ReductionFinder : public DynamicRecursiveASTVisitor {
public:
  std::string clausesFor(Stmt &Body) {
    TraverseStmt(&Body);
    std::string Clauses;
    for (auto [Var, Uses] : Found)
      if (Uses.Others == 0 && Uses.Operator && Var->hasLocalStorage() &&
          (Var->getType()->isArithmeticType() ||
           Var->getType()->isDependentType()))
        Clauses += (" reduction(" + Twine(Uses.Operator) + " : " +
                    Var->getName() + ")")
                       .str();
    return Clauses;
  }

private:
  struct Tally {
    char Operator = 0;
    /// Its uses, less those that are a part of an update.
    int Others = 0;
  };

  bool VisitVarDecl(VarDecl *Inside) override {
    ++Found[Inside].Others;
    return true;
  }
  bool VisitDeclRefExpr(DeclRefExpr *Use) override {
    if (const VarDecl *Var = variableOf(Use))
      ++Found[Var].Others;
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *Update) override {
    const VarDecl *Var = variableOf(Update->getLHS());
    const auto *Sum =
        dyn_cast<BinaryOperator>(Update->getRHS()->IgnoreParenImpCasts());
    if (Var && Update->isCompoundAssignmentOp())
      note(*Var,
           BinaryOperator::getOpForCompoundAssignment(Update->getOpcode()), 1);
    else if (Var && Update->isAssignmentOp() && Sum &&
             variableOf(Sum->getLHS()) == Var)
      note(*Var, Sum->getOpcode(), 2);
    return true;
  }
  void note(const VarDecl &Var, BinaryOperatorKind Kind, int Uses) {
    char Operator = Kind == BO_Mul ? '*' : '+';
    Tally &Own = Found[&Var];
    if ((Kind != BO_Mul && !BinaryOperator::isAdditiveOp(Kind)) ||
        (Own.Operator && Own.Operator != Operator))
      return;
    Own.Operator = Operator;
    Own.Others -= Uses;
  }

  llvm::MapVector<const VarDecl *, Tally> Found;
};

class Reader : public DynamicRecursiveASTVisitor {
public:
  explicit Reader(ASTContext &Context)
      : Context(Context), Files(Context.getSourceManager()) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *D) override {
    if (!D || Files.isInSystemHeader(D->getLocation()))
      return true;
    auto *Own = dyn_cast<FunctionDecl>(D);
    llvm::SaveAndRestore Inside(Function, Own ? Own : Function);
    return DynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  SourceText Result;

private:
  bool VisitImplicitCastExpr(ImplicitCastExpr *Cast) override {
    if (Cast->getCastKind() == CK_LValueToRValue)
      quote(Result.Loaded, *Cast->getSubExpr(), *Cast->getSubExpr());
    return true;
  }
  bool VisitBinaryOperator(BinaryOperator *Update) override {
    if (Update->isAssignmentOp())
      quote(Result.Stored, *Update, *Update->getLHS());
    if (Update->isCompoundAssignmentOp())
      quote(Result.Loaded, *Update, *Update->getLHS());
    return true;
  }
  bool VisitUnaryOperator(UnaryOperator *Update) override {
    if (Update->isIncrementDecrementOp())
      for (auto *Spelt : {&Result.Loaded, &Result.Stored})
        quote(*Spelt, *Update, *Update->getSubExpr());
    return true;
  }
  bool VisitStmt(Stmt *Loop) override {
    if (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt>(Loop))
      findEdits(*Loop);
    return true;
  }

  SourceText::Point pointOf(SourceLocation Where) const {
    PresumedLoc At = Files.getPresumedLoc(Where);
    if (At.isInvalid())
      return {};
    return {llvm::sys::path::filename(At.getFilename()).str(), At.getLine(),
            At.getColumn()};
  }
  void quote(std::map<SourceText::Point, std::string> &Spelt,
             const Expr &Access, const Expr &Operand);
  void findEdits(Stmt &Loop);
  void addEdit(std::vector<Edit> &Edits, Edit::Kind Is, std::string Subject,
               SourceLocation Before, std::string Text) const;

  ASTContext &Context;
  SourceManager &Files;
  const FunctionDecl *Function = nullptr;
};

void Reader::quote(std::map<SourceText::Point, std::string> &Spelt,
                   const Expr &Access, const Expr &Operand) {
  constexpr size_t Longest = 48;
  // It will be in a register, and may share a point with an element of it.
  if (const VarDecl *Var = variableOf(&Operand);
      Var && Var->hasLocalStorage() && !Var->getType()->isReferenceType())
    return;
  StringRef Text = Lexer::getSourceText(
      CharSourceRange::getTokenRange(Operand.IgnoreParens()->getSourceRange()),
      Files, Context.getLangOpts());
  if (Text.size() > Longest || Text.find_first_of("\r\n") != StringRef::npos)
    Text = "";
  // An element comes ahead of the pointer that leads to it.
  auto [Known, IsNew] = Spelt.try_emplace(pointOf(Access.getExprLoc()), Text);
  if (!IsNew && Access.getExprLoc().isMacroID() && Known->second != Text)
    Known->second.clear();
}

void Reader::addEdit(std::vector<Edit> &Edits, Edit::Kind Is,
                     std::string Subject, SourceLocation Before,
                     std::string Text) const {
  Before = Files.getSpellingLoc(Before);
  if (StringRef File = Files.getFilename(Before);
      !File.empty() && !Files.isInSystemHeader(Before))
    Edits.push_back({.Is = Is,
                     .Subject = std::move(Subject),
                     .File = File.str(),
                     .Line = Files.getSpellingLineNumber(Before),
                     .Offset = Files.getFileOffset(Before),
                     .Text = std::move(Text)});
}

/// Of the loops in one macro, the last has its edits kept.
void Reader::findEdits(Stmt &Loop) {
  std::vector<Edit> Edits;
  auto *Counted = dyn_cast<ForStmt>(&Loop);
  auto *Ranged = dyn_cast<CXXForRangeStmt>(&Loop);
  if (Ranged || (Counted && Counted->getInit() && Counted->getCond() &&
                 Counted->getInc())) {
    std::string Pragma =
        "omp simd" + ReductionFinder().clausesFor(
                         *(Ranged ? Ranged->getBody() : Counted->getBody()));
    addEdit(Edits, Edit::Kind::Simd, Pragma, Loop.getBeginLoc(),
            "_Pragma(\"" + Pragma + "\") ");
  }
  for (const ParmVarDecl *Parameter :
       Function ? Function->parameters() : ArrayRef<ParmVarDecl *>()) {
    QualType Ty = Parameter->getType();
    if (!Ty->isObjectPointerType() || Ty.isRestrictQualified() ||
        !Parameter->isReferenced() || !Parameter->getIdentifier())
      continue;
    Edit::Kind Is =
        Context.getBaseElementType(Ty->getPointeeType()).isConstQualified()
            ? Edit::Kind::RestrictRead
            : Edit::Kind::RestrictWritten;
    std::string Name = Parameter->getName().str();
    if (!Parameter->getOriginalType()->isArrayType())
      addEdit(Edits, Is, Name, Parameter->getLocation(), " __restrict ");
    else if (auto Array = Parameter->getTypeSourceInfo()
                              ->getTypeLoc()
                              .getAsAdjusted<ArrayTypeLoc>();
             Array && !Context.getLangOpts().CPlusPlus)
      addEdit(Edits, Is, Name,
              Files.getSpellingLoc(Array.getLBracketLoc()).getLocWithOffset(1),
              "__restrict ");
  }
  Result.Edits[pointOf(Loop.getBeginLoc())] = std::move(Edits);
}

} // namespace

SourceText readSource(CompilerInstance &CI) {
  Reader Whole(CI.getASTContext());
  Whole.TraverseDecl(CI.getASTContext().getTranslationUnitDecl());
  const SourceManager &Files = CI.getSourceManager();
  for (unsigned Index : llvm::seq(Files.local_sloc_entry_size()))
    if (const SrcMgr::SLocEntry &Entry = Files.getLocalSLocEntry(Index);
        Entry.isFile() && isSystem(Entry.getFile().getFileCharacteristic()))
      Whole.Result.SystemFiles.insert(SourceText::normalize(
          CI.getCodeGenOpts().DebugCompilationDir, Entry.getFile().getName()));
  return std::move(Whole.Result);
}

} // namespace lanewise::plugin
