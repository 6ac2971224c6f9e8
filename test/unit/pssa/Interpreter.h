/// \file
/// Runs a function as a control-flow graph or as Predicated SSA. Unlike machine
/// code, the interpreter notices a branch on poison.
///
/// It knows arithmetic, loads and stores of 32-bit words in globals, and calls.
/// A call is observed, with its argument and all of memory; it throws if it is
/// an invoke and its argument is odd, and ends the run if there have been many.

#ifndef LANEWISE_TEST_UNIT_PSSA_INTERPRETER_H
#define LANEWISE_TEST_UNIT_PSSA_INTERPRETER_H

#include "pssa/IR.h"

namespace lanewise::pssa {

/// What a run showed, or nothing if its behaviour was undefined.
using Trace = std::optional<std::vector<uint64_t>>;

Trace interpret(llvm::Function &F, llvm::ArrayRef<unsigned> Arguments);
Trace interpret(const Function &Body, llvm::ArrayRef<unsigned> Arguments);

} // namespace lanewise::pssa

#endif
