/// \file
/// Carries vector candidates from a C++ module to the files that import it.

#ifndef LANEWISE_PLUGIN_MODULECANDIDATES_H
#define LANEWISE_PLUGIN_MODULECANDIDATES_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringRef.h"

namespace clang {
class ASTContext;
class FunctionDecl;
} // namespace clang

namespace lanewise::plugin {

/// First declarations of candidates, or of templates of them, each with the
/// result of scalarModuleOf() in the file that declared it.
using CandidateMap = llvm::MapVector<clang::FunctionDecl *, llvm::StringRef>;

/// The module that has the scalar function of \p Candidate, or an empty name.
/// Other modules may each have a different function of the same name.
llvm::StringRef scalarModuleOf(const clang::FunctionDecl &Candidate);

/// Records the candidates of the module that is being compiled in its AST.
void exportCandidates(clang::ASTContext &Context, const CandidateMap &Own);

/// The candidates of all modules that this file imports, directly or not.
CandidateMap importCandidates(clang::ASTContext &Context);

} // namespace lanewise::plugin

#endif
