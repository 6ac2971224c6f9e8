/// \file
/// How remarks speak of instructions.

#ifndef LANEWISE_SUPERWORD_WORDING_H
#define LANEWISE_SUPERWORD_WORDING_H

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/Path.h"

namespace lanewise::superword {

/// As in "line 7", or "line 84 of stdio.h" if it was inlined from another file.
inline std::string describe(const llvm::DILocation &At) {
  std::string Text = "line " + std::to_string(At.getLine());
  if (At.getFilename() != At.getInlinedAtScope()->getFilename())
    Text += (" of " + llvm::sys::path::filename(At.getFilename())).str();
  return Text;
}

/// As in "the load on line 7".
inline std::string describe(const llvm::Instruction &I) {
  std::string Text = "the ";
  Text += llvm::isa<llvm::CallBase>(I)     ? "call"
          : llvm::isa<llvm::ReturnInst>(I) ? "return"
                                           : I.getOpcodeName();
  if (const llvm::DebugLoc &At = I.getDebugLoc(); At && At.getLine() != 0)
    Text += " on " + describe(*At.get());
  return Text;
}

} // namespace lanewise::superword

#endif
