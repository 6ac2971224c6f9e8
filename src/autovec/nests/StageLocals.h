/// \file
/// Lays out the lanes' copies of a local array element by element, so that
/// `t[k]` is one contiguous access and no gather.

#ifndef LANEWISE_AUTOVEC_NESTS_STAGELOCALS_H
#define LANEWISE_AUTOVEC_NESTS_STAGELOCALS_H

#include "autovec/nests/Stage.h"

namespace lanewise::autovec {

/// Does so for each of the stage's locals that is only accessed in place, in
/// elements of one size.
void interleaveLocals(Stage &Copy);

} // namespace lanewise::autovec

#endif
