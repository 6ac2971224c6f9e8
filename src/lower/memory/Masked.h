/// \file
/// Masked loads and stores of one register.
///
/// On a target that has none, the back end would take a branch for each lane.
/// So a full register is one plain access, and the first n lanes are an access
/// for each bit that is set in n: 13 bytes are 8, then 4, then 1. Those
/// branches would be in the way of every pass, so they are written out last.
/// Where no read can fault, a load takes the register that ends at lane n.

#ifndef LANEWISE_LOWER_MEMORY_MASKED_H
#define LANEWISE_LOWER_MEMORY_MASKED_H

#include "lower/Mask.h"

namespace lanewise::lower {

/// Stores \p Stored or, if that is null, returns a \p Ty that it loads. The
/// access is handed to \p Tag.
llvm::Value *accessMasked(Emitter &E, llvm::FixedVectorType *Ty,
                          llvm::Value *Address, llvm::Align Alignment,
                          const RegisterMask &M, llvm::Value *Stored,
                          llvm::function_ref<void(llvm::Instruction *)> Tag);

/// Writes out the branches. Returns whether \p F changed.
bool expandMaskedAccesses(llvm::Function &F, const Target &Machine);

/// Whether a masked store of \p Ty is the best way round memory that is not to
/// be written, for lanes that are \p Active.
bool storesRoundGaps(const Emitter &E, llvm::FixedVectorType *Ty,
                     const Mask &Active);

} // namespace lanewise::lower

#endif
