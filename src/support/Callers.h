/// \file
/// Follows direct calls upwards.

#ifndef LANEWISE_SUPPORT_CALLERS_H
#define LANEWISE_SUPPORT_CALLERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace lanewise {

/// Adds the functions from which direct calls lead to those in \p Found, other
/// than its first \p Skipped.
inline void addCallers(llvm::SetVector<llvm::Function *> &Found,
                       size_t Skipped = 0) {
  for (size_t Next = Skipped; Next < Found.size(); ++Next)
    for (llvm::Use &U : Found[Next]->uses())
      if (auto *Call = llvm::dyn_cast<llvm::CallBase>(U.getUser());
          Call && Call->isCallee(&U))
        Found.insert(Call->getFunction());
}

} // namespace lanewise

#endif
