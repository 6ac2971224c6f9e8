/// \file
/// Finds where control may pass over frames, by an exception or a `longjmp`.

#ifndef LANEWISE_SUPPORT_JUMPS_H
#define LANEWISE_SUPPORT_JUMPS_H

#include "llvm/IR/Instruction.h"

namespace lanewise {

/// Whether \p I, or anything that it calls, may throw or jump. It looks into
/// the functions of the module, since a loop is enough to lose `willreturn`.
bool mayJump(const llvm::Instruction &I);

} // namespace lanewise

#endif
