/// \file
/// Takes records of narrow fields apart, and puts them together, on a machine
/// that moves such lanes only within each 128 bits of a register, its parts.
///
/// All parts do the same transposition, each on records of its own. Only whole
/// parts cross the register, on their way from memory or to it:
///
///     memory   p0 p1 p2 p3 p4 p5 p6 p7       zipped    r(p0..p3) | r(p4..p7)
///     loaded   p0|p4  p1|p5  p2|p6  p3|p7              g(p0..p3) | g(p4..p7)
///     ...

#ifndef LANEWISE_LOWER_MEMORY_RECORDSINPARTS_H
#define LANEWISE_LOWER_MEMORY_RECORDSINPARTS_H

#include "target/Target.h"

namespace lanewise::lower {

/// Whether that is the way for \p Some.
bool movesInParts(const Records &Some, bool IsLoad, const Target &Machine);

/// Each field. It reads none of the last \p Gap fields of the last record.
llvm::SmallVector<llvm::Value *, 4> loadInParts(llvm::IRBuilderBase &B,
                                                const Records &From,
                                                llvm::Align Alignment,
                                                unsigned Gap);

void storeInParts(llvm::IRBuilderBase &B, const Records &To,
                  llvm::Align Alignment, llvm::ArrayRef<llvm::Value *> Fields);

} // namespace lanewise::lower

#endif
