/// \file
/// Passes of ours in LLVM's back end, for faults that arise after it has
/// selected instructions.

#ifndef LANEWISE_TARGET_GENERIC_MACHINEPASSES_H
#define LANEWISE_TARGET_GENERIC_MACHINEPASSES_H

#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

namespace lanewise {

/// While the result lives, each back end for \p Arch that is set up calls
/// \p Run after the pass \p After. \p Run must keep the blocks, and return
/// whether it changed anything.
llvm::RegisterTargetPassConfigCallback
addMachinePass(llvm::StringLiteral Name, bool (llvm::Triple::*Arch)() const,
               llvm::AnalysisID After, bool (*Run)(llvm::MachineFunction &));

inline const llvm::TargetInstrInfo &opcodesOf(const llvm::MachineInstr &I) {
  return *I.getMF()->getSubtarget().getInstrInfo();
}

/// LLVM does not install the lists of opcodes, so they go by their names.
inline llvm::StringRef nameOf(const llvm::MachineInstr &I) {
  return opcodesOf(I).getName(I.getOpcode());
}

} // namespace lanewise

#endif
