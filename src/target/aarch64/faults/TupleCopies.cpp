#include "target/aarch64/faults/TupleCopies.h"

#include "target/generic/MachinePasses.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace lanewise::aarch64 {

namespace {

/// The SVE registers that \p Tuple is made of, in order.
SmallVector<MCRegister, 4> partsOf(MCRegister Tuple,
                                   const TargetRegisterInfo &Registers) {
  SmallVector<MCRegister, 4> Parts(4);
  for (MCSubRegIndexIterator Part(Tuple, &Registers); Part.isValid(); ++Part)
    if (StringRef Name = Registers.getSubRegIndexName(Part.getSubRegIndex());
        Name.consume_front("zsub") && Name.size() == 1)
      Parts[Name.front() - '0'] = Part.getSubReg();
  erase(Parts, MCRegister());
  return Parts;
}

bool isStrided(ArrayRef<MCRegister> Parts,
               const TargetRegisterInfo &Registers) {
  constexpr unsigned Count = 32;
  return Parts.size() > 1 &&
         (Registers.getEncodingValue(Parts[0]) + 1) % Count !=
             Registers.getEncodingValue(Parts[1]);
}

bool split(MachineInstr &Copy, const TargetSubtargetInfo &Machine) {
  const TargetRegisterInfo &Registers = *Machine.getRegisterInfo();
  SmallVector<MCRegister, 4> To =
      partsOf(Copy.getOperand(0).getReg(), Registers);
  SmallVector<MCRegister, 4> From =
      partsOf(Copy.getOperand(1).getReg(), Registers);
  if (isStrided(To, Registers) == isStrided(From, Registers))
    return false;
  // The two share one register at most, which is read first.
  for (bool IsShared : {true, false})
    for (auto [Target, Source] : zip_equal(To, From))
      if (is_contained(To, Source) == IsShared && Target != Source)
        BuildMI(*Copy.getParent(), Copy, Copy.getDebugLoc(),
                Machine.getInstrInfo()->get(TargetOpcode::COPY), Target)
            .addReg(Source);
  Copy.eraseFromParent();
  return true;
}

bool splitCopies(MachineFunction &F) {
  bool Changed = false;
  if (F.getSubtarget().checkFeatures("+sme2"))
    for (MachineBasicBlock &Block : F)
      for (MachineInstr &I : make_early_inc_range(Block))
        Changed |= I.isCopy() && split(I, F.getSubtarget());
  return Changed;
}

} // namespace

void orderTupleCopies() {
  static auto Once =
      addMachinePass("Lanewise: split copies of tuples", &Triple::isAArch64,
                     &StackSlotColoringID, splitCopies);
}

} // namespace lanewise::aarch64
