/// \file
/// Makes one access of those to the fields of one record.
///
///     store p[2i], x          if p and q are apart:
///     y = load q[2i + 1]  =>    y = load q[2i + 1]; store p[2i...], x and y
///     store p[2i + 1], y      else:
///                               the three, one by one

#ifndef LANEWISE_BLOCK_TRANSFORMS_GROUPS_H
#define LANEWISE_BLOCK_TRANSFORMS_GROUPS_H

#include "target/Target.h"

namespace lanewise::block {

/// Returns whether \p F changed.
bool groupFields(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                 const Target &Machine);

} // namespace lanewise::block

#endif
