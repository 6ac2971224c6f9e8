/// \file
/// The `llvm.loop` metadata by which vectorizers keep off each other's loops.

#ifndef LANEWISE_AUTOVEC_LOOPID_H
#define LANEWISE_AUTOVEC_LOOPID_H

#include "llvm/IR/Metadata.h"

namespace lanewise::autovec {

/// Whether a pragma or a vectorizer has settled how the loop with \p ID, which
/// may be null, is to be vectorized.
bool isSpokenFor(llvm::MDNode *ID);

/// Whether that was a vectorizer, which has then reported on the loop.
bool isSettled(llvm::MDNode *ID);

enum class Unrolling : uint8_t { IfCounted, Never, Eightfold, Free };

/// New metadata for a loop of ours, which ends and is not to be vectorized
/// again.
llvm::MDNode *makeSettledLoopID(llvm::LLVMContext &Context,
                                Unrolling Allowed = Unrolling::IfCounted);

} // namespace lanewise::autovec

#endif
