/// \file
/// The part of the automatic vectorizer that takes straight-line code: the
/// blocks of pixels and the small transforms that LLVM or a person has
/// unrolled.
///
/// | File    | Step                                                   |
/// |---------|--------------------------------------------------------|
/// | Region  | finds code that can be one basic block                 |
/// | Flatten | writes it out                                          |
/// | Places  | sorts its accesses into objects and rows               |
/// | Effects | forwards stores to loads, and drops local arrays       |
/// | Checks  | emits the test at run time that makes that right       |
/// | Respell | makes alike statements look alike again                |
/// | Graph   | restates what it computes, with whole sums             |
/// | Packs   | chooses lanes, at several widths                       |
/// | Emit    | makes block IR of them                                 |
/// | Price   | weighs the best against what LLVM would make           |

#ifndef LANEWISE_AUTOVEC_STRAIGHT_PACK_H
#define LANEWISE_AUTOVEC_STRAIGHT_PACK_H

#include "autovec/Pass.h"

namespace lanewise::autovec::straight {

/// Returns whether \p F changed; if not, it has only been read.
bool packStraightCode(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                      const Target &Machine, const Options &Opts);

} // namespace lanewise::autovec::straight

#endif
