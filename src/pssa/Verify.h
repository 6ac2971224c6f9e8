/// \file
/// The invariants of Predicated SSA:
///
///  1. An instruction belongs to at most one item, mu or output.
///  2. An operation is not a phi or a branch, but for a jump out of a region.
///  3. A value is defined before its uses, in their list or in one around it.
///     Predicates and gates use their conditions. The next value of a mu, an
///     output and the continue predicate are used at the end of their loop.
///  4. A literal tests a Boolean, or a value of the type of its cases.
///  5. A gated phi has one gate for each value, a mu two values, an output one,
///     and a loop a continue predicate.
///  6. No two gates of a phi hold together.
///  7. An invoke has its own landing pad, and comes before it and its flag.
///  8. A literal is not poison when its parent holds.
///
/// Rule 6 is checked only for equal gates, and rule 8 is not checked.

#ifndef LANEWISE_PSSA_VERIFY_H
#define LANEWISE_PSSA_VERIFY_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// Returns true if \p Body is broken, and says how on \p OS.
bool verify(const Function &Body, llvm::raw_ostream *OS = nullptr);

/// These stop the compiler if \p Stage has left broken IR.
void verifyAfter(llvm::StringRef Stage, const Function &Body);
void verifyAfter(llvm::StringRef Stage, const llvm::Function &F);

} // namespace lanewise::pssa

#endif
