/// \file
/// The integer recurrences of hashes, checksums and generators. No one operator
/// makes them, but lanes can still carry them side by side.

#ifndef LANEWISE_ANALYSIS_CHECKSUMS_H
#define LANEWISE_ANALYSIS_CHECKSUMS_H

#include "analysis/Recurrences.h"

namespace lanewise {

/// Makes \p R, which has its chain, a Horner, a Congruential or a Capped if it
/// is one.
bool classifyChecksum(Recurrence &R, const llvm::Loop &L, const Analyses &With);

/// Finds the Scans that are only added up. Each becomes a Reduction, and the
/// one that adds it up a SumOfSums.
void findSumsOfSums(llvm::MutableArrayRef<Recurrence> All, const llvm::Loop &L,
                    const Analyses &With);

} // namespace lanewise

#endif
