/// \file
/// An AST consumer that costs nothing in a file without Ripple code.

#ifndef LANEWISE_PLUGIN_CONSTRUCTCONSUMER_H
#define LANEWISE_PLUGIN_CONSTRUCTCONSUMER_H

#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"

namespace lanewise::plugin {

/// Visits each declaration once the file has used one function of ripple.h.
class ConstructConsumer : public clang::ASTConsumer {
public:
  using Visitor = void (*)(clang::Decl &, const clang::FunctionDecl &Construct);

  ConstructConsumer(llvm::StringRef Name, Visitor Visit)
      : Name(Name), Visit(Visit) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef Group) override {
    for (clang::Decl *D : Group)
      consume(*D);
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl *F) override {
    consume(*F);
  }

private:
  void consume(clang::Decl &D) {
    clang::ASTContext &Context = D.getASTContext();
    if (!Construct)
      Construct = Context.getTranslationUnitDecl()
                      ->lookup(&Context.Idents.get(Name))
                      .find_first<clang::FunctionDecl>();
    if (Construct && Construct->isReferenced() &&
        !Context.getDiagnostics().hasErrorOccurred())
      Visit(D, *Construct);
  }

  llvm::StringRef Name;
  Visitor Visit;
  const clang::FunctionDecl *Construct = nullptr;
};

} // namespace lanewise::plugin

#endif
