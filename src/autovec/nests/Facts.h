/// \file
/// What is known of a loop whose iterations may be lanes. Analyze.h finds it.

#ifndef LANEWISE_AUTOVEC_NESTS_FACTS_H
#define LANEWISE_AUTOVEC_NESTS_FACTS_H

#include "analysis/Dependences.h"
#include "analysis/Serial.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::autovec {

struct LoopFacts {
  explicit LoopFacts(llvm::Loop &L) : L(L), Asked(Promise::of(L)) {}
  LoopFacts(const LoopFacts &) = delete;
  LoopFacts &operator=(const LoopFacts &) = delete;

  /// The accesses that \p I makes: one, or one for each option of its address.
  llvm::ArrayRef<Access> accessesOf(const llvm::Instruction &I) const;
  /// Whether \p I only tells the optimizer something that stages do without.
  bool ignores(const llvm::Instruction &I) const;

  /// Whether a load soon reads part of what \p Store writes, from memory.
  bool stallsLoads(const llvm::Instruction &Store) const;
  /// Whether vector code may have to hand a block of iterations to scalar code.
  bool mayStop() const { return !EarlyExits.empty() || !NaNSensitive.empty(); }
  /// Whether an iteration that misses the early exits leaves no trace.
  bool onlySearches() const;
  /// Whether its inner loops have accesses whose lanes would lie far apart, and
  /// none whose lanes would be neighbours.
  bool crossesRows() const;
  /// Whether it starts by loading what the loop around it has just stored, as a
  /// recursive filter does. A vector would have to wait for that.
  bool loadsLastResult(llvm::ScalarEvolution &Evolution) const;
  /// Whether it is worth coming back from scalar code after a stop.
  bool alternates() const {
    return Memory.has(OverlapCheck::Kind::ApartInBlock);
  }

  /// Whether a stage may find at its end that it has to be done again.
  bool mayRetry() const {
    return any_of(Carried.Carried, [](const Recurrence &R) {
      return R.Tied == Recurrence::Ties::Retried;
    });
  }

  llvm::Loop &L;
  Promise Asked;
  /// The blocks in reverse post-order.
  llvm::SmallVector<llvm::BasicBlock *> Order;

  /// The most back edges that the loop takes, as an i64; null if unbounded.
  const llvm::SCEV *BackEdges = nullptr;
  /// The exits that may be taken sooner than BackEdges says.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 2> EarlyExits;
  /// Whether it runs whole iterations only, as many as BackEdges says.
  bool RunsThrough = false;
  /// Values that upset the search for a minimum if they are NaN.
  llvm::SmallVector<llvm::Instruction *, 0> NaNSensitive;

  Privates Own;
  Recurrences Carried;
  Addresses Where;
  Dependences Memory;
  /// Whether scoped no-alias metadata holds between iterations.
  bool ScopesHold = true;
  /// The accesses that vector code makes outside the loop, or not at all.
  llvm::SmallPtrSet<const llvm::Instruction *, 4> Hoisted;

  /// Loads that give every iteration the same, once the checks have passed.
  /// Vector code has them done ahead of the loop.
  llvm::SmallVector<const Access *, 0> Unchanging;

  /// Loads that are safe in every iteration, whether it makes them or not.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Dereferenceable;
  /// The one or two loads, in program order, that an early exit needs from an
  /// array which may end at that exit. StageExits.h makes them safe.
  llvm::SmallVector<llvm::Instruction *, 2> Scanned;
  /// Whether a stage may begin with lanes that come before its first iteration,
  /// to align the scanned load. If not, scalar code has to align it.
  bool StartsMidBlock = false;
  /// Whether a load ahead of an exit is safe only after one whole iteration.
  bool NeedsWarmUp = false;
  /// Loads of what one store, and nothing else, wrote in the iteration before.
  /// A load that straddled two vector stores would wait for both to finish.
  llvm::SmallDenseMap<const llvm::Instruction *, const llvm::Instruction *, 2>
      Forwarded;
  /// The values from iterations before that are still in memory, and where. A
  /// second load is quicker than moving lanes along.
  llvm::SmallMapVector<llvm::Instruction *, Access, 2> Reloaded;
  /// Calls such as `sqrt`, which only rare arguments make slow or impure.
  llvm::SmallPtrSet<const llvm::Instruction *, 2> QuickCalls;
  /// The calls and atomic operations whose effects each lane has to have.
  llvm::SetVector<llvm::Instruction *> Calls;
  /// What runs in one lane after another, and why.
  SerialPart Serial;
  std::optional<Refusal> WhySerial;
};

/// Whether \p S can be expanded in the preheader of \p L.
bool isComputableAhead(const llvm::SCEV *S, const llvm::Loop &L,
                       llvm::ScalarEvolution &Evolution);

} // namespace lanewise::autovec

#endif
