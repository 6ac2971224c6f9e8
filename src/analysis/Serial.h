/// \file
/// The part of a loop that has to run in one lane after another, while the rest
/// runs in vectors. In
///
///     y = y * a + sqrt(x[i]) * w[i];  out[i] = y * gain;
///
/// it is the fused multiply-add.

#ifndef LANEWISE_ANALYSIS_SERIAL_H
#define LANEWISE_ANALYSIS_SERIAL_H

#include "analysis/Recurrences.h"

namespace lanewise {

/// In the order of the program, with the Current of each Serial recurrence.
using SerialPart = llvm::SetVector<llvm::Instruction *>;

/// All that lies on a way from one of the \p Seeds or of the Serial recurrences
/// to another. A Previous on such a way becomes Serial too. Fails if any is in
/// an inner loop, or in a recurrence of another kind.
std::optional<SerialPart>
findSerialPart(const llvm::Loop &L, llvm::ArrayRef<llvm::BasicBlock *> Order,
               llvm::ArrayRef<llvm::Instruction *> Seeds, Recurrences &Carried,
               const Analyses &With);

/// Whether enough is left for vectors that it is worth working out the cost.
bool leavesEnough(const SerialPart &Serial, const llvm::Loop &L);

} // namespace lanewise

#endif
