/// \file
/// How long one way of running a loop takes.

#ifndef LANEWISE_AUTOVEC_PLAN_TIMING_H
#define LANEWISE_AUTOVEC_PLAN_TIMING_H

#include "analysis/Profile.h"
#include "target/Costs.h"

namespace lanewise::autovec {

struct Timing {
  /// A loop that takes Step iterations of the source at a time.
  struct Part {
    double Step;
    Cycles Each;
    /// The same if it never waited for the iteration before.
    Cycles Work;
    double Operations;
  };

  /// The time for a whole run.
  Cycles of(const Trips &Run) const;
  /// For one iteration of the source, if there are many.
  Cycles pace(const Trips &Run) const {
    return Parts.empty() ? Entry / Run.Count : pace();
  }
  /// Requires: it has a part.
  Cycles pace() const { return Parts.front().Each / Parts.front().Step; }
  /// The same in instructions.
  double length() const {
    return Parts.front().Operations / Parts.front().Step;
  }
  /// Likewise for one of the few that do not fill a step of the first part.
  Cycles lastPace(const Trips &Run) const {
    return Parts.empty() ? pace(Run) : Parts.back().Each / Parts.back().Step;
  }

  /// Likewise in a run so short that the next starts before it has ended.
  Cycles overlappedPace(const Trips &Run) const {
    return Parts.empty() ? pace(Run) : Parts.back().Work / Parts.back().Step;
  }

  /// What is done once.
  Cycles Entry;
  double EntryOperations = 0;
  /// Each takes what those before it leave, and the last all that is left.
  llvm::SmallVector<Part, 3> Parts = {};
};

/// How many whole steps fit into \p Left. It is left with the rest, which for a
/// count that is no constant is an average.
double takeSteps(Trips &Left, double Step);

} // namespace lanewise::autovec

#endif
