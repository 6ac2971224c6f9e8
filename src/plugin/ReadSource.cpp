#include "plugin/ReadSource.h"

#include "plugin/Reductions.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace lanewise::plugin {

using report::Edit;
using report::SourceText;

namespace {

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

  bool TraverseLambdaExpr(LambdaExpr *Lambda) override {
    llvm::SaveAndRestore<const FunctionDecl *> Inside(
        Function, Lambda->getCallOperator());
    return DynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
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
  std::optional<std::string> Clauses;
  if (Ranged || (Counted && Counted->getInit() && Counted->getCond() &&
                 Counted->getInc()))
    Clauses =
        reductionClausesFor(*(Ranged ? Ranged->getBody() : Counted->getBody()));
  if (Clauses)
    addEdit(Edits,
            Clauses->empty() ? Edit::Kind::Simd : Edit::Kind::SimdReduction,
            "omp simd" + *Clauses, Loop.getBeginLoc(),
            "_Pragma(\"omp simd" + *Clauses + "\") ");
  if (!Edits.empty() && Counted)
    Edits.back().HasOuterCounter = !isa<DeclStmt>(Counted->getInit());
  for (const ParmVarDecl *Parameter :
       Function ? Function->parameters() : ArrayRef<ParmVarDecl *>()) {
    QualType Ty = Parameter->getType();
    // A macro may use its argument as an expression too.
    if (Files.isMacroArgExpansion(Parameter->getLocation()) ||
        !Ty->isObjectPointerType() || Ty.isRestrictQualified() ||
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
  auto Note = [&](const SrcMgr::SLocEntry &Entry) {
    if (Entry.isFile() && isSystem(Entry.getFile().getFileCharacteristic()))
      Whole.Result.SystemFiles.insert(SourceText::normalize(
          CI.getCodeGenOpts().DebugCompilationDir, Entry.getFile().getName()));
  };
  for (unsigned Index : llvm::seq(Files.local_sloc_entry_size()))
    Note(Files.getLocalSLocEntry(Index));
  // These come from a precompiled header or a module.
  for (unsigned Index : llvm::seq(Files.loaded_sloc_entry_size()))
    Note(Files.getLoadedSLocEntry(Index));
  return std::move(Whole.Result);
}

} // namespace lanewise::plugin
