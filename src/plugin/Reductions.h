/// \file
/// Works out the `reduction` clauses that `omp simd` would need on a loop.

#ifndef LANEWISE_PLUGIN_REDUCTIONS_H
#define LANEWISE_PLUGIN_REDUCTIONS_H

#include "clang/AST/Expr.h"

namespace lanewise::plugin {

/// The variable that \p Operand names, or null.
const clang::VarDecl *variableOf(const clang::Expr *Operand);

/// Each with a space before it. Fails if \p Body accumulates a real that no
/// clause could name.
std::optional<std::string> reductionClausesFor(clang::Stmt &Body);

} // namespace lanewise::plugin

#endif
