#include "target/riscv/SharedLengths.h"

#include "support/Remarks.h"
#include "target/generic/MachinePasses.h"

#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace lanewise::riscv {

/// The number that \p I gives a vector instruction, if it could be a length.
static std::optional<int64_t> lengthSetBy(const MachineInstr &I) {
  constexpr int64_t LongestImmediate = 31;
  if (nameOf(I) != "ADDI" || !I.getOperand(1).isReg() ||
      !I.getOperand(1).getReg().isPhysical() || !I.getOperand(2).isImm() ||
      I.getOperand(2).getImm() <= LongestImmediate)
    return std::nullopt;
  const MachineRegisterInfo &Registers = I.getMF()->getRegInfo();
  if (I.getMF()->getSubtarget().getRegisterInfo()->getEncodingValue(
          I.getOperand(1).getReg()) != 0 ||
      none_of(Registers.use_nodbg_instructions(I.getOperand(0).getReg()),
              [](const MachineInstr &User) {
                return nameOf(User).starts_with("PseudoV");
              }))
    return std::nullopt;
  return I.getOperand(2).getImm();
}

static bool shareLengths(MachineFunction &F) {
  if (F.getFunction().hasOptNone() ||
      none_of(instructions(F.getFunction()), [](const Instruction &I) {
        return isa<PHINode>(I) && I.getType()->isVectorTy();
      }))
    return false;
  MachineRegisterInfo &Registers = F.getRegInfo();
  SmallDenseMap<int64_t, MachineInstr *> Setters;
  bool Changed = false;
  for (MachineBasicBlock &Block : F)
    for (MachineInstr &I : make_early_inc_range(Block)) {
      std::optional<int64_t> Length = lengthSetBy(I);
      if (!Length || Setters.try_emplace(*Length, &I).second)
        continue;
      MachineInstr &First = *Setters[*Length];
      Register Shared = First.getOperand(0).getReg();
      Register Own = I.getOperand(0).getReg();
      if (!Registers.constrainRegClass(Shared, Registers.getRegClass(Own)))
        continue;
      First.removeFromParent();
      First.setDebugLoc({});
      F.front().insert(F.front().begin(), &First);
      I.eraseFromParent();
      Registers.replaceRegWith(Own, Shared);
      Registers.clearKillFlags(Shared);
      Changed = true;
    }
  if (Changed)
    reportSafeguard(F.getFunction(),
                    "shared vector lengths on which LLVM might hang");
  return Changed;
}

void shareVectorLengths() {
  static auto Once =
      addMachinePass("Lanewise: share vector lengths", &Triple::isRISCV,
                     &FinalizeISelID, shareLengths);
}

} // namespace lanewise::riscv
