/// \file
/// Loads or stores several fields of consecutive records at once, as whole
/// registers and shuffles or by Arm's `ld2` to `st4`.
///
/// Ensures: nothing is read outside the range from the lowest to the highest
///          address of the active lanes, and no gap is written.

#ifndef LANEWISE_SIMD_RECORDS_H
#define LANEWISE_SIMD_RECORDS_H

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

/// Replaces the accesses of \p Together. Stores get better code once the loads
/// that feed them are replaced. Calls \p ByLane for each one whose lanes go
/// singly.
void lowerGroup(const Group &Together, const Target &Machine,
                llvm::function_ref<void(Strided)> ByLane);

} // namespace lanewise::simd

#endif
