/// \file
/// The lengths of SVE and of streaming mode that are checked, and those that
/// get versions.

#ifndef LANEWISE_TARGET_AARCH64_LENGTHS_H
#define LANEWISE_TARGET_AARCH64_LENGTHS_H

#include "target/Lengths.h"

namespace lanewise::aarch64 {

const LengthRules &lengthRules();

LengthCheck checkOf(VectorLength Length, bool Streaming, const llvm::Module &M);

/// The granules in a register, if \p F has vector code of ours for just one
/// length, which has been checked or chosen.
std::optional<unsigned> checkedVScale(llvm::Function &F);

} // namespace lanewise::aarch64

#endif
