/// \file
/// The names that the programmer knows functions and operations by.

#ifndef LANEWISE_RIPPLE_DIAGNOSTICS_SOURCENAME_H
#define LANEWISE_RIPPLE_DIAGNOSTICS_SOURCENAME_H

#include "llvm/IR/Function.h"

namespace lanewise::ripple {

/// The name of a function in the source, without template arguments.
struct SourceName {
  /// Empty, or ending with "::". An anonymous namespace counts for nothing.
  std::string Scope;
  std::string Base;
  /// The C++ module that it is attached to, if any.
  std::string Module;
};

SourceName sourceNameOf(const llvm::Function &F);

/// The name by which candidates know \p I, or an empty one.
std::string scalarNameOf(const llvm::Instruction &I);

/// The C++ module of the function that \p I calls, or an empty name.
std::string calleeModuleOf(const llvm::Instruction &I);

} // namespace lanewise::ripple

#endif
