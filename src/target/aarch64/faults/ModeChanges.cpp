#include "target/aarch64/faults/ModeChanges.h"

#include "target/generic/MachinePasses.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

bool isFloat(const MachineOperand &Operand) {
  if (!Operand.isReg() || !Operand.getReg().isVirtual())
    return false;
  const MachineRegisterInfo &Registers =
      Operand.getParent()->getMF()->getRegInfo();
  const TargetRegisterClass *Class = Registers.getRegClass(Operand.getReg());
  return !StringRef(Registers.getTargetRegisterInfo()->getRegClassName(Class))
              .contains("GPR");
}

/// LLVM drops no pair of changes that has an unknown instruction between them,
/// even an empty one.
bool keepModeForFloats(MachineFunction &F) {
  bool Changed = false;
  for (MachineBasicBlock &Block : F) {
    bool SawChange = false, SawFloat = false;
    for (MachineInstr &I : Block) {
      if (!nameOf(I).starts_with("MSRpstate")) {
        SawFloat |= SawChange && any_of(I.operands(), isFloat);
        continue;
      }
      if (SawFloat)
        BuildMI(Block, I, I.getDebugLoc(),
                opcodesOf(I).get(TargetOpcode::MEMBARRIER));
      Changed |= SawFloat;
      SawChange = true;
      SawFloat = false;
    }
  }
  return Changed;
}

bool clobberLinkRegister(MachineFunction &F) {
  MCRegister Link = F.getSubtarget().getRegisterInfo()->getRARegister();
  bool Changed = false;
  for (MachineBasicBlock &Block : F)
    for (MachineInstr &I : Block)
      if (is_contained({"RestoreZAPseudo", "CommitZASavePseudo"}, nameOf(I))) {
        I.addRegisterDead(Link, F.getSubtarget().getRegisterInfo(),
                          /*AddIfNotFound=*/true);
        Changed = true;
      }
  return Changed;
}

} // namespace

void keepValuesAcrossModeChanges() {
  static auto Floats =
      addMachinePass("Lanewise: keep the mode for floats", &Triple::isAArch64,
                     &FinalizeISelID, keepModeForFloats);
  // Any earlier, it would discard the liveness that LLVM's pass relies on.
  static auto Link =
      addMachinePass("Lanewise: clobber the link register", &Triple::isAArch64,
                     &TwoAddressInstructionPassID, clobberLinkRegister);
}

} // namespace lanewise::aarch64
