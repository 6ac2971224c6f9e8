/// \file
/// Loads or stores several fields of consecutive records at once, as whole
/// registers and shuffles or by Arm's `ld2` to `st4`.
///
/// Ensures: nothing is read outside the range from the lowest to the highest
///          address of the active lanes, and no gap is written.

#ifndef LANEWISE_SIMD_REFINE_RECORDS_H
#define LANEWISE_SIMD_REFINE_RECORDS_H

#include "simd/Strided.h"
#include "simd/Target.h"

namespace lanewise::simd {

struct Field {
  Strided Access;
  /// In bytes, from the first field.
  unsigned Offset;
};

/// Loads of one size and on its multiples, or stores that do not overlap. They
/// have one stride, width and mask, and no guard.
struct Group {
  /// In the order of their offsets.
  llvm::SmallVector<Field, 4> Fields;
  /// The one in whose place all of them may run.
  Field Pivot;
};

/// Whether each lane of each field will be accessed singly. May leave dead
/// code.
bool goesByLane(const Group &Together, const Target &Machine);

/// Replaces the accesses of \p Together. Stores get better code once the loads
/// that feed them are replaced.
void lowerGroup(const Group &Together, const Target &Machine);

} // namespace lanewise::simd

#endif
