/// \file
/// Whether two items of one list may change places.
///
/// The answers come from the items alone and never from the basic blocks, so
/// they stay right however a body has been rewritten.

#ifndef LANEWISE_ANALYSIS_FOOTPRINT_H
#define LANEWISE_ANALYSIS_FOOTPRINT_H

#include "pssa/IR.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"

namespace lanewise::pssa {

/// Why an item must stay after an earlier one.
enum class Dependence : uint8_t {
  None,
  /// It uses the other's result.
  Operand,
  /// Its predicate or one of its gates tests the other's result.
  Condition,
  /// They may touch the same memory, and one writes it.
  Memory,
  /// One may keep the walk from going on, and the other would then do harm or
  /// leave its effect undone.
  Progress,
};

/// What an item does; for a loop, over all its iterations. A footprint can be
/// kept for many queries, since moving items does not change it.
class Footprint {
public:
  struct Access {
    /// With no pointer, any memory.
    llvm::MemoryLocation Where;
    bool Writes;
    const llvm::Instruction *By = nullptr;
  };

  /// Of an item that does nothing.
  Footprint() = default;
  explicit Footprint(const Item &I);

  llvm::ArrayRef<Access> accesses() const { return Accesses; }
  bool writes() const { return Writes; }
  bool mayStop() const { return MayStop; }

private:
  friend class Dependences;

  using PredicateSet = llvm::SmallPtrSet<const Predicate *, 8>;

  void addItem(const Item &I, PredicateSet &Seen);
  void addLoop(const Loop &L, PredicateSet &Seen);
  void addPhi(const llvm::PHINode &Node);
  void addOperation(const llvm::Instruction &Inst);
  void addAccesses(const llvm::Instruction &Inst);
  void addConditions(const Predicate *Root, PredicateSet &Seen);

  /// The predicate of the item, or the gates of a phi.
  llvm::SmallVector<const Predicate *, 2> Guards;
  llvm::SmallPtrSet<const llvm::Value *, 4> Results, Operands, Conditions;
  llvm::SmallVector<Access, 1> Accesses;
  bool Writes = false;
  /// It may return, throw, exit or run for ever.
  bool MayStop = false;
  /// It may have undefined behaviour where it did not run before.
  bool MayTrap = false;
  /// It is a `musttail` call or the return from one, which nothing may part.
  bool IsPinned = false;
};

/// Tells memory apart by object, by offset from a common address, and by alias
/// metadata. Volatile and atomic operations are ordered with all accesses.
class Dependences {
public:
  Dependences(const llvm::DataLayout &Layout,
              const llvm::TargetLibraryInfo &Library);
  Dependences(const Dependences &) = delete;
  Dependences &operator=(const Dependences &) = delete;

  /// The direct dependence of \p Later on \p Earlier, two items of one list.
  Dependence between(const Footprint &Earlier, const Footprint &Later);

  /// A value that both addresses name is taken to be the same in both.
  bool mayOverlap(const llvm::MemoryLocation &A, const llvm::MemoryLocation &B);

private:
  const llvm::DataLayout &Layout;
  llvm::TypeBasedAAResult ByType;
  llvm::ScopedNoAliasAAResult ByScope;
  llvm::AAResults ByMetadata;
};

} // namespace lanewise::pssa

#endif
