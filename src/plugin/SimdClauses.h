/// \file
/// Annotates the variables of `omp simd` directives with what their clauses
/// say, most of which Clang leaves out of the IR.

#ifndef LANEWISE_PLUGIN_SIMDCLAUSES_H
#define LANEWISE_PLUGIN_SIMDCLAUSES_H

#include "clang/AST/ASTConsumer.h"

namespace lanewise::plugin {

std::unique_ptr<clang::ASTConsumer> createSimdClauseTagger();

} // namespace lanewise::plugin

#endif
