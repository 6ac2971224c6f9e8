/// \file
/// What must hold of memory for the iterations of a loop to run in lockstep.
///
/// Lockstep runs each statement for all lanes before the next. So a dependence
/// between iterations is harmless if its source can be scheduled first, and
/// fatal if both its ends are in one inner loop. What cannot be decided now
/// becomes a check at run time.

#ifndef LANEWISE_ANALYSIS_DEPENDENCES_H
#define LANEWISE_ANALYSIS_DEPENDENCES_H

#include "analysis/Addresses.h"
#include "analysis/Privates.h"
#include "analysis/Promise.h"
#include "llvm/Analysis/AliasAnalysis.h"

namespace lanewise {

/// The most iterations that run side by side.
inline constexpr unsigned MaxIterations = 128;

/// From, in one iteration, must come before To in the one Distance later.
struct Ordering {
  const llvm::Instruction *From;
  const llvm::Instruction *To;
  unsigned Distance;
};

/// Accesses whose addresses differ by constants or by rows, checked as one.
struct AccessGroup {
  Linear Form;
  int64_t Low;
  int64_t High;
  llvm::SmallVector<const Access *, 2> Members;
  /// Unless it is null, they lie in several rows: the last is this many bytes,
  /// of either sign, from Form.
  const llvm::SCEV *Spread = nullptr;
};

struct OverlapCheck {
  enum class Kind : uint8_t {
    /// The groups share no byte in the whole loop.
    Apart,
    /// They share none in one block of iterations; tested for every block.
    ApartInBlock,
    /// They have one stride, and the second touches nothing that the first
    /// touches in the next iterations of the same block.
    Ahead,
  };
  bool operator==(const OverlapCheck &) const = default;

  Kind Is;
  unsigned First;
  unsigned Second;
};

struct Dependences {
  llvm::SmallVector<Ordering, 0> Orderings;
  llvm::SmallVector<AccessGroup, 0> Groups;
  llvm::SmallVector<OverlapCheck, 0> Checks;
  /// The accesses that nothing can part, and a pair of them for each two
  /// objects. They have to be made in one lane after another.
  llvm::SetVector<llvm::Instruction *> Conflicts;
  llvm::SmallVector<Refusal, 0> Obstacles;

  bool has(OverlapCheck::Kind Kind) const {
    return any_of(Checks,
                  [&](const OverlapCheck &Check) { return Check.Is == Kind; });
  }
};

/// What is known of a loop's accesses beside their addresses.
struct Exemptions {
  /// Those that vector code makes outside the loop, or not at all.
  const llvm::SmallPtrSetImpl<const llvm::Instruction *> &Hoisted;
  /// Whether no-alias scopes cover the whole loop.
  bool ScopesHold;
  const Privates &Own;
  const Promise &Promised;
  /// Whether to go on looking for obstacles after one that is fatal.
  bool FindsAll = false;
};

std::optional<Refusal> findDependences(const llvm::Loop &L,
                                       const Addresses &Where,
                                       const Exemptions &Known,
                                       const Analyses &With,
                                       Dependences &Found);

/// Finds the checks that keep apart, over the whole loop, each two accesses
/// that may alias and are \p Wanted apart. Fails if the bounds of one are
/// unknown.
bool findSeparation(
    const llvm::Loop &L, const Addresses &Where,
    llvm::function_ref<bool(const Access &, const Access &)> Wanted,
    const Analyses &With, Dependences &Found);

/// Whether the two may touch the same byte, in any iterations of \p L.
bool mayAlias(const Access &A, const Access &B, const llvm::Loop &L,
              const Analyses &With);

/// Whether a promise may be believed of \p A. Clang makes it also for what each
/// lane ought to have a copy of, and then has only one.
bool isApartInEachLane(const Access &A);

} // namespace lanewise

#endif
