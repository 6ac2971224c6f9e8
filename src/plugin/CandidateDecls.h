/// \file
/// Vector candidates in the source: the attribute that marks one, and what
/// carries it to the IR.

#ifndef LANEWISE_PLUGIN_CANDIDATEDECLS_H
#define LANEWISE_PLUGIN_CANDIDATEDECLS_H

#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
} // namespace clang

namespace lanewise::plugin {

/// Checks each candidate, and ends the file with a keeper for it (see
/// ripple::KeeperPrefix). It must run before the code generator.
std::unique_ptr<clang::ASTConsumer>
createCandidateKeeper(clang::CompilerInstance &CI);

} // namespace lanewise::plugin

#endif
