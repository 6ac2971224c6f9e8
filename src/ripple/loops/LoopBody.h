/// \file
/// The body of an annotated loop, and the ways out of it.
///
/// An iteration that leaves the loop only records its lane. That masks it and
/// all later lanes at their next statement, while earlier lanes finish the
/// body. The exit path then runs once, after the block, for the first lane that
/// left:
///
///     if (c) { found = i; break; }        if (c) leave(lane)
///     rest                           =>   if (lane < first_out()) rest
///                                         ...
///                                         if (lane == first) found = pick(i)

#ifndef LANEWISE_RIPPLE_LOOPS_LOOPBODY_H
#define LANEWISE_RIPPLE_LOOPS_LOOPBODY_H

#include "ripple/loops/LoopHeader.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace lanewise::ripple {

class LoopBody {
public:
  /// Reports what cannot be in the body of an annotated loop.
  static std::optional<LoopBody> read(const LoopHeader &Header,
                                      Diagnostics &Diags);

  /// The blocks of an iteration that stays in the loop, entry first.
  llvm::ArrayRef<llvm::BasicBlock *> core() const { return Core.getArrayRef(); }
  /// All the blocks that the programmer wrote in the body.
  llvm::ArrayRef<llvm::BasicBlock *> lexical() const {
    return Lexical.getArrayRef();
  }
  bool contains(llvm::BasicBlock *Block) const {
    return Lexical.contains(Block);
  }
  bool isCore(llvm::BasicBlock *Block) const { return Core.contains(Block); }
  bool isExitPath(llvm::BasicBlock *Block) const {
    return ExitPaths.contains(Block);
  }
  bool hasExits() const { return !ExitEdges.empty(); }

  /// A variable for the expansion of this loop.
  llvm::AllocaInst *createVariable(llvm::Type *Ty) const;

  /// Turns the body into a template for emitCopy. \p Dims are the loop's.
  void prepare(block::DimSet Dims);

  /// Runs a copy of the body at \p B, and leaves \p B after it. \p Lane is the
  /// i64 position in a block of \p Count. With exits, returns the first lane
  /// that left or else \p Count, and null otherwise.
  llvm::Value *emitCopy(llvm::IRBuilderBase &B, llvm::Value *Lane,
                        llvm::Value *Count);

  /// Gives later copies new locals, whose shapes owe nothing to earlier copies.
  void renewLocals();

  /// Ends the block of \p B with the exit path of lane \p First. \p After
  /// follows the loop.
  void emitExit(llvm::IRBuilderBase &B, llvm::Value *Lane, llvm::Value *First,
                llvm::BasicBlock *After);

private:
  struct SavedLocal {
    llvm::AllocaInst *Local;
    llvm::AllocaInst *Copy;
  };

  void classify(llvm::BasicBlock *Entry);
  bool
  endsInBody(llvm::BasicBlock *Block,
             llvm::function_ref<bool(const llvm::Instruction &)> Leaves) const;
  bool isCopied(const llvm::User *U) const;
  void keepValuesInMemory();
  void findOwnLocals();
  SavedLocal saveForExits(llvm::AllocaInst &Local);
  void findSavedLocals();
  void findSavedObjects();
  void recordExits();
  void guardAfterExits();

  /// Ends an iteration; empty, and last in the template.
  llvm::BasicBlock *End = nullptr;
  llvm::SetVector<llvm::BasicBlock *> Lexical;
  llvm::SetVector<llvm::BasicBlock *> Core;
  /// What is left of an iteration that aborts at once.
  llvm::SetVector<llvm::BasicBlock *> DeadEnds;
  /// What is left of one that leaves the loop, or throws.
  llvm::SetVector<llvm::BasicBlock *> ExitPaths;
  llvm::SetVector<std::pair<llvm::BasicBlock *, llvm::BasicBlock *>> ExitEdges;

  block::DimSet Dims = 0;
  /// The locals of the body that no exit path needs.
  llvm::SmallVector<llvm::Instruction *> Own;
  /// The scalars that an exit path reads, as they were when its lane left.
  llvm::SmallVector<SavedLocal> Saved;
  /// Likewise, the arrays and structs of the body.
  llvm::SmallVector<SavedLocal> SavedObjects;
  llvm::SmallPtrSet<llvm::BasicBlock *, 4> Recorders;
  llvm::AllocaInst *LaneVar = nullptr;
  llvm::AllocaInst *RecordVar = nullptr;
  llvm::AllocaInst *ExitVar = nullptr;
};

} // namespace lanewise::ripple

#endif
