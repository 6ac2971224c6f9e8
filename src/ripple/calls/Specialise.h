/// \file
/// Copies of Ripple functions for the shapes of their arguments. Only those
/// that cannot be inlined need one: recursive functions, and those for another
/// target.

#ifndef LANEWISE_RIPPLE_CALLS_SPECIALISE_H
#define LANEWISE_RIPPLE_CALLS_SPECIALISE_H

#include "ripple/shapes/Inference.h"

namespace lanewise::ripple {

/// A new Ripple function that runs \p Body, the source of \p Callee, on
/// arguments of the given shapes. It is called as Specialisation describes, and
/// hands its result to a `to_vec` on its last parameter.
llvm::Function *createSpecialisation(const llvm::Function &Callee,
                                     const llvm::Function &Body,
                                     const CallShapes &Shapes);

/// The shape of what \p Copy, made by createSpecialisation, returns.
block::Shape resultShapeOf(const llvm::Function &Copy, const Inferred &Facts);

} // namespace lanewise::ripple

#endif
