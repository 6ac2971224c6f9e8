/// \file
/// Sanitizers instrument code after the optimizer, and so see what we emit.

#ifndef LANEWISE_SUPPORT_SANITIZERS_H
#define LANEWISE_SUPPORT_SANITIZERS_H

#include "llvm/IR/Function.h"

namespace lanewise {

/// Whether a sanitizer will check each access of \p F, and report it by its
/// line.
inline bool checksAccesses(const llvm::Function &F) {
  using llvm::Attribute;
  return llvm::any_of(
      std::array{Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                 Attribute::SanitizeMemory, Attribute::SanitizeMemTag,
                 Attribute::SanitizeThread, Attribute::SanitizeType,
                 Attribute::SanitizeNumericalStability},
      [&](Attribute::AttrKind Kind) { return F.hasFnAttribute(Kind); });
}

/// Whether a load may take in the elements between its lanes. ThreadSanitizer
/// would report a race with the thread that owns them.
inline bool mayReadGaps(const llvm::Function &F) {
  return !F.hasFnAttribute(llvm::Attribute::SanitizeThread);
}

} // namespace lanewise

#endif
