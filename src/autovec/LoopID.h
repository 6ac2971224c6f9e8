/// \file
/// The `llvm.loop` metadata by which vectorizers keep off each other's loops.

#ifndef LANEWISE_AUTOVEC_LOOPID_H
#define LANEWISE_AUTOVEC_LOOPID_H

#include "llvm/Analysis/LoopInfo.h"

namespace lanewise::autovec {

/// Whether a pragma or a vectorizer has settled how the loop with \p ID, which
/// may be null, is to be vectorized.
bool isSpokenFor(llvm::MDNode *ID);

/// Whether that was a vectorizer, which has then reported on the loop.
bool isSettled(llvm::MDNode *ID);

/// Notes that a rewritten copy of \p L does its work, unless a check fails or a
/// few iterations are left. That copy speaks for it in remarks.
void markFallback(llvm::Loop &L);
/// Whether \p L or a loop around it is such.
bool isFallback(const llvm::Loop &L);

/// Metadata for a loop of ours that is to be vectorized, with no remark.
llvm::MDNode *makeHelperLoopID(llvm::LLVMContext &Context);
bool isHelper(const llvm::Loop &L);

enum class Unrolling : uint8_t { IfCounted, Never, Eightfold, Free };

/// New metadata for a loop of ours, which ends and is not to be vectorized
/// again.
llvm::MDNode *makeSettledLoopID(llvm::LLVMContext &Context,
                                Unrolling Allowed = Unrolling::IfCounted);

} // namespace lanewise::autovec

#endif
