/// \file
/// Gathers one register.
///
/// Where the back end would take a branch and a load for each lane, the
/// inactive lanes take the address of an active one, and the branches go.

#ifndef LANEWISE_LOWER_MEMORY_GATHERS_H
#define LANEWISE_LOWER_MEMORY_GATHERS_H

#include "lower/memory/Memory.h"

namespace lanewise::lower {

/// The addresses as LLVM's gathers and scatters take them.
llvm::Value *pointersOf(Emitter &E, const IndexedBy<llvm::Value *> &Place);

/// Inactive lanes hold anything.
llvm::Value *gatherRegister(Emitter &E, const Access &Where,
                            const IndexedBy<llvm::Value *> &Place,
                            llvm::Value *Mask);

} // namespace lanewise::lower

#endif
