#include "target/x86/MaskRegisters.h"

#include "support/Remarks.h"
#include "target/generic/MachinePasses.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"

using namespace llvm;

namespace lanewise::x86 {

namespace {

/// `kandb k1, k0, k0` does the same as the move, and is no copy.
bool extendByAnd(MachineInstr &I) {
  StringRef Name = nameOf(I);
  if (!Name.consume_front("KMOV") || !Name.drop_front().starts_with("kk") ||
      Name.front() == 'Q')
    return false;
  std::string And = ("KAND" + Name.take_front() + "kk").str();
  const TargetInstrInfo &Info = opcodesOf(I);
  I.setDesc(Info.get(*find_if(seq(Info.getNumOpcodes()), [&](unsigned Opcode) {
    return Info.getName(Opcode) == And;
  })));
  I.addOperand(MachineOperand(I.getOperand(1)));
  I.getOperand(1).setIsKill(false);
  return true;
}

/// A second reader, which is no instruction, keeps the pair apart.
bool showMaskInUse(MachineInstr &I) {
  if (!nameOf(I).starts_with("VPMOV") || !nameOf(I).ends_with("kr") ||
      nameOf(I).ends_with("Zkr"))
    return false;
  Register Mask = I.getOperand(0).getReg();
  MachineBasicBlock &Block = *I.getParent();
  const TargetRegisterInfo *All = I.getMF()->getSubtarget().getRegisterInfo();
  auto UseBefore = [&](MachineBasicBlock::instr_iterator Place) {
    BuildMI(Block, Place, DebugLoc(), opcodesOf(I).get(TargetOpcode::FAKE_USE))
        .addReg(Mask);
    return true;
  };
  bool IsMovedOut = false;
  for (MachineInstr &Next :
       make_range(std::next(I.getIterator()), Block.instr_end())) {
    bool Reads = Next.readsRegister(Mask, All) && !Next.isDebugInstr();
    if (Next.modifiesRegister(Mask, All))
      return Reads && IsMovedOut && UseBefore(Next.getIterator());
    if (Reads &&
        (std::exchange(IsMovedOut, true) || !nameOf(Next).starts_with("KMOV")))
      return false;
  }
  auto Needs = [&](MachineBasicBlock *Each) { return Each->isLiveIn(Mask); };
  return IsMovedOut && Needs(&Block) && any_of(Block.successors(), Needs) &&
         UseBefore(Block.getFirstInstrTerminator());
}

/// Calls \p Mend for each instruction, which says whether it changed anything.
template <bool (*Mend)(MachineInstr &)> bool mendEach(MachineFunction &F) {
  bool Changed = false;
  if (F.getSubtarget().checkFeatures("+avx512f"))
    for (MachineBasicBlock &Block : F)
      for (MachineInstr &I : Block)
        Changed |= Mend(I);
  if (Changed)
    reportSafeguard(F.getFunction(),
                    "kept LLVM from losing a mask in this function");
  return Changed;
}

} // namespace

void protectMaskRegisters() {
  static auto Early =
      addMachinePass("Lanewise: extend masks by and", &Triple::isX86,
                     &FinalizeISelID, mendEach<extendByAnd>);
  static auto Late =
      addMachinePass("Lanewise: show masks in use", &Triple::isX86,
                     &PatchableFunctionID, mendEach<showMaskInUse>);
}

} // namespace lanewise::x86
