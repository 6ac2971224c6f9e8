/// \file
/// An IRBuilder whose instructions become items at the end of a list.

#ifndef LANEWISE_PSSA_LISTBUILDER_H
#define LANEWISE_PSSA_LISTBUILDER_H

#include "pssa/IR.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/SaveAndRestore.h"

namespace lanewise::pssa {

class ListBuilder : public llvm::IRBuilder<llvm::TargetFolder,
                                           llvm::IRBuilderCallbackInserter> {
public:
  /// Starts at the end of the top list of \p Body, under `true`.
  explicit ListBuilder(Function &Body);

  Function &body() const { return Body; }
  /// The predicate of what is added next.
  const Predicate *predicate() const { return Pred; }
  /// The current predicate and \p Condition. A null condition is true.
  const Predicate *where(llvm::Value *Condition, bool Negated = false,
                         llvm::MDNode *Weights = nullptr);

  /// Makes \p P the current predicate for as long as the result lives.
  [[nodiscard]] llvm::SaveAndRestore<const Predicate *>
  under(const Predicate *P) {
    return {Pred, P};
  }

  /// Adds an item that is in no list, under the current predicate.
  void append(Item &New);

  /// A stack slot for the whole function.
  llvm::AllocaInst *createSlot(llvm::Type *Ty, llvm::MaybeAlign AtLeast = {});

  llvm::Value *createGatedPhi(llvm::ArrayRef<const Predicate *> Gates,
                              llvm::ArrayRef<llvm::Value *> Values);

  using Emit = llvm::function_ref<llvm::Value *()>;
  /// Runs one arm, and merges the results unless they are null.
  llvm::Value *createIfElse(llvm::Value *Condition, Emit Then, Emit Else);

  /// Adds a loop, whose items \p EmitBody adds starting from `true`. It returns
  /// the predicate under which to go round again.
  void createLoop(Loop &New, llvm::function_ref<const Predicate *()> EmitBody);
  /// A mu whose next value is yet to be set, with setNext.
  llvm::PHINode *createMu(Loop &Of, llvm::Value *Initial);
  static void setNext(llvm::Value *Mu, llvm::Value *Next);
  llvm::PHINode *createOutput(Loop &Of, llvm::Value *Inner);

  /// A loop over the i64 indices below \p Count, which is not 0.
  void createCountedLoop(uint64_t Count,
                         llvm::function_ref<void(llvm::Value *)> EmitBody);

private:
  llvm::PHINode *createNode(llvm::ArrayRef<llvm::Value *> Values);

  Function &Body;
  ItemList *List;
  const Predicate *Pred;
};

} // namespace lanewise::pssa

#endif
