/// \file
/// Which functions may hold vector code of ours. The passes that follow the
/// emitter leave the others as Clang has them.

#ifndef LANEWISE_SIMD_MARKS_H
#define LANEWISE_SIMD_MARKS_H

#include "llvm/IR/Module.h"

namespace lanewise::simd {

inline constexpr llvm::StringLiteral VectorizedMark = "lanewise.vectorized";

/// For code that will stay where it is.
inline void markVectorized(llvm::Function &F) { F.addFnAttr(VectorizedMark); }

/// For code that an inliner has yet to see, and may take to any function.
inline void markVectorized(llvm::Module &M) {
  M.getOrInsertNamedMetadata(VectorizedMark);
}

inline bool isVectorized(const llvm::Function &F) {
  return F.hasFnAttribute(VectorizedMark) ||
         F.getParent()->getNamedMetadata(VectorizedMark);
}

} // namespace lanewise::simd

#endif
