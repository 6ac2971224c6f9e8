#include "target/generic/MachinePasses.h"

#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/TargetPassConfig.h"

using namespace llvm;

namespace lanewise {

namespace {

class MachinePass : public MachineFunctionPass {
public:
  static inline char ID;
  MachinePass(StringRef Name, bool (*Run)(MachineFunction &))
      : MachineFunctionPass(ID), Name(Name), Run(Run) {}

  StringRef getPassName() const override { return Name; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(Usage);
  }
  bool runOnMachineFunction(MachineFunction &F) override { return Run(F); }

private:
  StringRef Name;
  bool (*Run)(MachineFunction &);
};

} // namespace

RegisterTargetPassConfigCallback
addMachinePass(StringLiteral Name, bool (Triple::*Arch)() const,
               AnalysisID After, bool (*Run)(MachineFunction &)) {
  return RegisterTargetPassConfigCallback(
      [=](TargetMachine &Machine, PassManagerBase &, TargetPassConfig *Passes) {
        // The pass manager takes it over, if the pass before it runs.
        if ((Machine.getTargetTriple().*Arch)())
          Passes->insertPass(After, new MachinePass(Name, Run));
      });
}

} // namespace lanewise
