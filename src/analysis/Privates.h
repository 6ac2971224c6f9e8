/// \file
/// The locals that live for one iteration of a loop, such as an array declared
/// in its body. Each lane can have a copy of its own.

#ifndef LANEWISE_ANALYSIS_PRIVATES_H
#define LANEWISE_ANALYSIS_PRIVATES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace lanewise {

struct Privates {
  static Privates of(const llvm::Loop &L);

  /// The one that \p Address points into, or null.
  llvm::AllocaInst *holds(const llvm::Value *Address) const;

  llvm::SetVector<llvm::AllocaInst *> Locals;
  /// Their size, for one lane.
  uint64_t Bytes = 0;
};

} // namespace lanewise

#endif
