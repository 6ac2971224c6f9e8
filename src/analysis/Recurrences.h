/// \file
/// The values that a loop carries from one iteration to the next, and how lanes
/// can carry each of them side by side.

#ifndef LANEWISE_ANALYSIS_RECURRENCES_H
#define LANEWISE_ANALYSIS_RECURRENCES_H

#include "analysis/Analyses.h"
#include "analysis/Privates.h"
#include "analysis/Promise.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Intrinsics.h"

namespace lanewise {

struct Induction {
  llvm::PHINode *Phi;
  /// In bytes, for a pointer.
  const llvm::SCEV *Step;
};

struct Recurrence {
  enum class Kind : uint8_t {
    /// `s = s op x`, used only after the loop: a partial result per lane.
    Reduction,
    /// A floating-point sum that may not be reordered: terms are added in turn.
    Ordered,
    /// `s = s op x` on integers, used in the loop too: a prefix scan.
    Scan,
    /// `s = x`, used in the next iteration: the lanes shifted by one.
    Previous,
    /// `if (c) s = x`: the lane that was assigned last wins.
    Last,
    /// The same, but used in the loop too: each lane looks to those before it.
    Held,
    /// `if (x < s) s = x`: the best lane wins, and order breaks ties.
    Best,
    /// `t = y` under the test of a Best, such as the index of a minimum.
    Follower,
    /// `s = s * k + x` on integers, as in a hash: a partial result per lane.
    Horner,
    /// `s = s * k + c`, as in a generator of random numbers: lanes jump ahead.
    Congruential,
    /// `s = min(s + x, most)` where nothing is negative: a capped sum per lane.
    Capped,
    /// `t += s` after a Reduction `s += x`, as in Fletcher's checksum.
    SumOfSums,
    /// `n += c`, where c is a test of narrow elements: its mask's bits are
    /// counted.
    Count,
    /// Anything else: it is computed in one lane after another.
    Serial,
  };

  /// For a Best: how to tell which of the lanes that tie came first.
  enum class Ties : uint8_t {
    /// Each lane notes when it was assigned.
    Stamped,
    /// It does not matter.
    Alike,
    /// If it matters, as for 0 and -0 or after a NaN, scalar code starts over.
    Retried,
  };

  bool isInMemory() const { return !llvm::isa<llvm::PHINode>(Current); }

  /// A phi of the header; or a load, where the value lives in memory.
  llvm::Instruction *Current;
  /// Null for a Best that is loaded from where its Follower, the recurrence
  /// before it, points: `if (a[i] < a[best]) best = i`.
  llvm::Value *Next;
  /// For a value in memory, what stores Next.
  llvm::StoreInst *Store = nullptr;
  Kind Is = Kind::Previous;
  /// What is computed from Current and leads to Next; Current comes first.
  llvm::SetVector<llvm::Instruction *> Chain = {};
  /// The operator, as an `llvm.vector.reduce` intrinsic.
  llvm::Intrinsic::ID Operator = llvm::Intrinsic::not_intrinsic;
  llvm::FastMathFlags Flags = {};

  /// For Best: `Candidate Relation Current` is the test for an update. For
  /// SumOfSums and Count, the candidate is what it adds.
  llvm::Value *Candidate = nullptr;
  llvm::CmpInst::Predicate Relation = llvm::CmpInst::BAD_ICMP_PREDICATE;
  /// For Best and Follower: the Boolean that decides, and when it updates.
  llvm::Value *Test = nullptr;
  bool UpdatesIf = true;
  /// The select or the minimum in the chain that Test decides.
  llvm::Instruction *Update = nullptr;
  /// For Last and Follower: if what is assigned is always this counter, the
  /// number of the iteration tells the value.
  const llvm::SCEVAddRecExpr *Counter = nullptr;
  Ties Tied = Ties::Stamped;
  /// For Horner and Congruential, k and c. For Capped, the second is the most.
  const llvm::SCEV *Factor = nullptr;
  const llvm::SCEV *Amount = nullptr;
};

struct Recurrences {
  llvm::SmallVector<Induction, 2> Inductions;
  llvm::SmallVector<Recurrence, 2> Carried;
  /// Stores to one address, made in every iteration and never read back. Only
  /// the last matters.
  llvm::SmallPtrSet<const llvm::Instruction *, 2> Overwritten;
  /// Why those that are Serial are so.
  llvm::SmallVector<Refusal, 0> Obstacles;
};

/// \p RunsThrough tells that the loop is left only at its latch.
Recurrences findRecurrences(const llvm::Loop &L, bool RunsThrough,
                            const Promise &Asked, const Privates &Own,
                            const Analyses &With);

} // namespace lanewise

#endif
