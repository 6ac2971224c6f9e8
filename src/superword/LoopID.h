/// \file
/// The `llvm.loop` metadata by which vectorizers keep off each other's loops.

#ifndef LANEWISE_SUPERWORD_LOOPID_H
#define LANEWISE_SUPERWORD_LOOPID_H

#include "llvm/IR/Metadata.h"

namespace lanewise::superword {

/// Whether a pragma or a vectorizer has settled how the loop with \p ID, which
/// may be null, is to be vectorized.
bool isSpokenFor(llvm::MDNode *ID);

enum class Unrolling : uint8_t { IfCounted, Never };

/// New metadata for a loop of ours, which ends and is not to be vectorized
/// again.
llvm::MDNode *makeSettledLoopID(llvm::LLVMContext &Context,
                                Unrolling Allowed = Unrolling::IfCounted);

} // namespace lanewise::superword

#endif
