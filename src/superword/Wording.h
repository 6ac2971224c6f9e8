/// \file
/// How remarks speak of instructions.

#ifndef LANEWISE_SUPERWORD_WORDING_H
#define LANEWISE_SUPERWORD_WORDING_H

#include "llvm/IR/Instructions.h"

namespace lanewise::superword {

/// As in "the load on line 7".
inline std::string describe(const llvm::Instruction &I) {
  std::string Text = "the ";
  Text += llvm::isa<llvm::CallBase>(I)     ? "call"
          : llvm::isa<llvm::ReturnInst>(I) ? "return"
                                           : I.getOpcodeName();
  if (const llvm::DebugLoc &At = I.getDebugLoc(); At && At.getLine() != 0)
    Text += " on line " + std::to_string(At.getLine());
  return Text;
}

} // namespace lanewise::superword

#endif
