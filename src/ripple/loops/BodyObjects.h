/// \file
/// Gives each iteration of an annotated loop its own locals and allocations.
///
/// An object with a destructor is made and destroyed in every lane. Lanes that
/// an exit or an exception cuts short skip the end of its scope, so a flag
/// tells in which of them it is still alive.

#ifndef LANEWISE_RIPPLE_LOOPS_BODYOBJECTS_H
#define LANEWISE_RIPPLE_LOOPS_BODYOBJECTS_H

#include "ripple/loops/LoopBody.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace lanewise::ripple {

class Sources;

class BodyObjects {
public:
  /// \p LaneVar holds the position of the iteration in its block.
  BodyObjects(const LoopBody &Body, llvm::AllocaInst &LaneVar);

  /// \p Dims are the loop's. Requires: the body has not been copied yet.
  void separate(block::DimSet Dims, const Sources &Functions);

  /// Destroys what is alive in the lanes where \p Abandoned holds.
  void emitDestruction(llvm::IRBuilderBase &B, llvm::Value *Abandoned) const;

private:
  struct Lifetime {
    /// One of the calls that end it.
    llvm::CallBase *Destructor = nullptr;
    /// Null if every iteration reaches the end of the object's scope.
    llvm::AllocaInst *Alive = nullptr;
  };

  void findLocals();
  llvm::SmallVector<llvm::CallBase *> calls() const;
  llvm::CallBase *runInEachLane(llvm::CallBase &Call) const;
  llvm::AllocaInst *trackLife(llvm::AllocaInst &Object) const;

  const LoopBody &Body;
  llvm::AllocaInst &LaneVar;
  /// The body, and the handlers that it unwinds to.
  llvm::SetVector<llvm::BasicBlock *> Blocks;
  llvm::SmallPtrSet<llvm::AllocaInst *, 16> Locals;
  llvm::MapVector<llvm::Value *, Lifetime> Objects;
};

} // namespace lanewise::ripple

#endif
