/// \file
/// Loads or stores fields of consecutive records, as whole registers and
/// shuffles or by the target's own instructions.
///
/// Ensures: nothing is read outside the range from the lowest to the highest
///          address of the active lanes, and no gap is written.

#ifndef LANEWISE_LOWER_MEMORY_RECORDS_H
#define LANEWISE_LOWER_MEMORY_RECORDS_H

#include "lower/memory/Memory.h"

namespace lanewise::lower {

/// Sees a record as Count units, each an element of the access.
struct RecordPlan {
  /// Fails unless the access is to records, and has long enough rows of them.
  static std::optional<RecordPlan> of(const Emitter &E, const Access &Where,
                                      const Mask &Active);

  /// Whether that beats accessing each lane singly.
  bool usesRegisters(const Emitter &E, const Access &Where, const Mask &Active,
                     bool IsLoad) const;
  /// Stores \p Stored or, if that is null, loads.
  Grid access(Emitter &E, const Access &Where, const Grid *Stored,
              const Mask &Active) const;

  /// That of one field. A register has no padding.
  Layout Lanes;
  unsigned Count;
  /// Bit k says that unit k is accessed.
  unsigned Used = 1;
};

} // namespace lanewise::lower

#endif
