/// \file
/// Predicated SSA: a function as a list of items, each under a predicate.
///
/// Execution walks the list and skips the items whose predicate is false. The
/// result of a skipped item is poison, and any later item may name it. Items
/// refer to LLVM instructions, whose position in a basic block means nothing.

#ifndef LANEWISE_PSSA_IR_H
#define LANEWISE_PSSA_IR_H

#include "pssa/Predicate.h"
#include "llvm/ADT/simple_ilist.h"
#include "llvm/IR/Instructions.h"

#include <memory>
#include <vector>

namespace lanewise::pssa {

class Item : public llvm::ilist_node<Item> {
public:
  enum class Kind : uint8_t { Operation, Phi, Loop };

  virtual ~Item() = default;
  Kind kind() const { return TheKind; }

  const Predicate *Pred;

protected:
  Item(Kind K, const Predicate *Pred) : Pred(Pred), TheKind(K) {}

private:
  Kind TheKind;
};

using ItemList = llvm::simple_ilist<Item>;

/// Any instruction but a phi or a branch. A `ret`, `resume` or `unreachable`
/// ends the walk, as does the `br` that leaves a region.
///
/// An `invoke` is a call that catches what it throws, and the walk goes on
/// either way. Two later items tell what happened: see unwoundFlag().
class Operation : public Item {
public:
  Operation(const Predicate *Pred, llvm::Instruction *Inst)
      : Item(Kind::Operation, Pred), Inst(Inst) {}
  static bool classof(const Item *I) { return I->kind() == Kind::Operation; }

  llvm::Instruction *Inst;
};

/// The Boolean that is true if \p Call threw. The exception is the value of the
/// landing pad, which no other invoke shares.
inline llvm::Instruction *unwoundFlag(const llvm::InvokeInst &Call) {
  return Call.getLandingPadInst()->getNextNode();
}

/// Yields incoming value i of its node where gate i holds. At most one gate
/// holds; with none, the result is poison.
class GatedPhi : public Item {
public:
  GatedPhi(const Predicate *Pred, llvm::PHINode *Node)
      : Item(Kind::Phi, Pred), Node(Node) {}
  static bool classof(const Item *I) { return I->kind() == Kind::Phi; }

  llvm::PHINode *Node;
  llvm::SmallVector<const Predicate *, 2> Gates;
};

/// A value carried round a loop. All the mus of a loop update at once.
struct Mu {
  llvm::Value *initial() const { return Node->getIncomingValue(0); }
  llvm::Value *next() const { return Node->getIncomingValue(1); }

  llvm::PHINode *Node;
};

/// What a value was in the last iteration of a loop. Items after a loop see
/// into it through its outputs only.
struct Output {
  llvm::Value *inner() const { return Node->getIncomingValue(0); }

  llvm::PHINode *Node;
};

/// A do-while loop; its predicate guards the entry. A loop with several exits
/// has an output that numbers the one taken.
class Loop : public Item {
public:
  explicit Loop(const Predicate *Pred) : Item(Kind::Loop, Pred) {}
  static bool classof(const Item *I) { return I->kind() == Kind::Loop; }

  llvm::SmallVector<Mu, 4> Mus;
  ItemList Items;
  /// Whether another iteration follows.
  const Predicate *Continue = nullptr;
  llvm::SmallVector<Output, 2> Outputs;
  /// The `llvm.loop` node, or null.
  llvm::MDNode *Metadata = nullptr;
};

/// The body of an LLVM function, or one region of it. Owns its items and
/// predicates.
class Function {
public:
  explicit Function(llvm::Function &Source) : Source(Source) {}

  llvm::Function &source() const { return Source; }

  /// Creates an item that is in no list yet.
  template <typename T, typename... Args> T &create(Args &&...Arguments) {
    Storage.push_back(std::make_unique<T>(std::forward<Args>(Arguments)...));
    return static_cast<T &>(*Storage.back());
  }

  PredicatePool Predicates;
  ItemList Items;
  /// The blocks that the items stand for, entry first. Empty if they stand for
  /// the whole function.
  std::vector<llvm::BasicBlock *> Region;

private:
  llvm::Function &Source;
  std::vector<std::unique_ptr<Item>> Storage;
};

} // namespace lanewise::pssa

#endif
