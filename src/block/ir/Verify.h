/// \file
/// The rules of the block IR, beyond those of LLVM IR:
///
///  1. The name of an operation can be parsed, and names only dimensions,
///     operators and functions that there are.
///  2. An operation is only ever called.
///  3. Its operands and its result are those that Op.h and Access.h list, with
///  as
///     many lanes as its name says.
///  4. An access to a group of fields has a base for each.
///
/// That a mask is never poison is not checked.

#ifndef LANEWISE_BLOCK_IR_VERIFY_H
#define LANEWISE_BLOCK_IR_VERIFY_H

#include "llvm/IR/Function.h"

namespace lanewise::block {

/// Returns true if \p F is broken, and says how on \p OS.
bool verify(const llvm::Function &F, llvm::raw_ostream &OS);

} // namespace lanewise::block

#endif
