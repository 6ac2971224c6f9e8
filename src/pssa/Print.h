/// \file
/// Predicated SSA as text for people.

#ifndef LANEWISE_PSSA_PRINT_H
#define LANEWISE_PSSA_PRINT_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// Prints one item per line, with its predicate in the margin unless it is
/// `true`. A predicate is spelled out just before its first use in a list.
void print(const Function &Body, llvm::raw_ostream &OS);

} // namespace lanewise::pssa

#endif
