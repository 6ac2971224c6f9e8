/// \file
/// The list in which statements are packed: where each value is defined and
/// last used, and what each item does to memory.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_LIST_H
#define LANEWISE_AUTOVEC_STATEMENTS_LIST_H

#include "analysis/Footprint.h"
#include "analysis/Refusal.h"
#include "analysis/Sum.h"
#include "pssa/Items.h"

namespace lanewise::autovec::pack {

/// Where an instruction of the list, or of a loop in it, stands.
struct Place {
  /// For a mu or an output, its loop.
  pssa::Item *Own;
  /// The innermost loop within the list in which it is visible, or null.
  pssa::Loop *Scope;
  /// That of the item of the list that holds it.
  unsigned Position;
  /// Orders the instructions within one item too.
  unsigned Order;
};

/// A snapshot. Groups are packed front to back in ranges that do not overlap,
/// so it stays right for the items beyond the last group.
class ListIndex {
public:
  /// \p Owner is the loop whose list it is, or null.
  ListIndex(pssa::Function &Body, pssa::ItemList &List,
            const pssa::Loop *Owner);

  size_t size() const { return Items.size(); }
  pssa::Item &operator[](unsigned Position) const { return *Items[Position]; }
  /// Null if \p V is defined outside the list.
  const Place *find(const llvm::Value *V) const;
  unsigned positionOf(const llvm::Value *V) const { return find(V)->Position; }

  /// The first position at which \p P can be evaluated.
  unsigned readyAt(const pssa::Predicate *P) const { return Ready.lookup(P); }
  bool isUsedAfter(const llvm::Value *V, unsigned Position) const {
    return LastUse.lookup(V) > Position;
  }
  /// Whether a predicate of the list tests \p V.
  bool isTested(const llvm::Value *V) const { return Tested.contains(V); }

  /// Leaves out hints to the optimizer, which order nothing that is packed.
  const pssa::Footprint &effectsAt(unsigned Position) const;
  /// Whether an item does nothing but yield its results.
  bool isRemovable(unsigned Position) const;

  /// The address of a load or store, over all iterations of the item it is in.
  const Sum &addressOf(const llvm::Instruction &Access) const;

  pssa::Function &body() const { return Body; }
  const llvm::DataLayout &dataLayout() const {
    return Body.source().getDataLayout();
  }
  pssa::ItemList &items() const { return List; }
  const pssa::Loop *owner() const { return Owner; }

private:
  void keepForOwner();
  void addItem(pssa::Item &I, pssa::Loop *Scope);
  void addPredicate(const pssa::Predicate *Root);

  pssa::Function &Body;
  pssa::ItemList &List;
  const pssa::Loop *Owner;
  std::vector<pssa::Item *> Items;
  llvm::DenseMap<const llvm::Value *, Place> Places;
  llvm::DenseMap<const llvm::Value *, unsigned> LastUse;
  llvm::DenseMap<const pssa::Predicate *, unsigned> Ready;
  llvm::SmallPtrSet<const pssa::Predicate *, 16> Seen;
  llvm::SmallPtrSet<const llvm::Value *, 16> Tested;
  mutable std::vector<std::unique_ptr<pssa::Footprint>> Effects;
  mutable llvm::DenseMap<const llvm::Value *, std::unique_ptr<Sum>> Addresses;
};

/// At most how often \p L goes round again, as an unsigned number.
std::optional<Sum> repeatsOf(const pssa::Loop &L, const llvm::DataLayout &DL);

} // namespace lanewise::autovec::pack

#endif
