/// \file
/// Vector forms of the math library, as inline code that calls nothing.
///
/// It takes two steps. Lowering makes a pure call for each register, of a
/// function with no body, so that unused and repeated ones are cheap to remove.
/// `expandMath` then writes out those that remain, a few registers at a time.

#ifndef LANEWISE_LOWER_MATH_MATH_H
#define LANEWISE_LOWER_MATH_MATH_H

#include "block/ir/Math.h"
#include "lower/Emitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace lanewise::lower {

Grid callMath(Emitter &E, const block::MathFunction &Fn,
              llvm::ArrayRef<Grid> Operands);

/// Calls the library that -fveclib names where that has the function.
/// Returns whether \p F changed.
bool expandMath(llvm::Function &F, const Target &Machine,
                const llvm::TargetLibraryInfo &Library);

} // namespace lanewise::lower

#endif
