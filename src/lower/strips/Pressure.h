/// \file
/// How many vector registers a piece of code needs, and an order that needs
/// few.

#ifndef LANEWISE_LOWER_STRIPS_PRESSURE_H
#define LANEWISE_LOWER_STRIPS_PRESSURE_H

#include "target/Target.h"
#include "llvm/ADT/SetVector.h"

namespace lanewise::lower {

/// The registers that hold \p V. Scalars, masks and constants count as none.
unsigned registersFor(const llvm::Value *V, const Target &Machine);

/// The most registers that are live at once in \p Code. Phis and the values
/// from elsewhere are live from the start, and those for which \p Outlives
/// holds are live to the end.
unsigned peakRegisters(llvm::ArrayRef<llvm::Instruction *> Code,
                       llvm::function_ref<bool(const llvm::Value *)> Outlives,
                       const Target &Machine);

using Schedule = llvm::SetVector<llvm::Instruction *>;

/// Adds \p Root to \p Order, after what it is computed from among the
/// instructions that are \p InScope. Each comes as late as it can, so one
/// result is finished before the next is begun. What feeds a phi follows it.
void scheduleDepthFirst(llvm::Instruction *Root, Schedule &Order,
                        llvm::function_ref<bool(llvm::Instruction *)> InScope);

} // namespace lanewise::lower

#endif
