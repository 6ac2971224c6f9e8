/// \file
/// An access as a loop over its lanes: slow, but little code.

#ifndef LANEWISE_LOWER_MEMORY_INLOOP_H
#define LANEWISE_LOWER_MEMORY_INLOOP_H

#include "lower/memory/Memory.h"

namespace lanewise::lower {

/// Stores \p Stored or, if that is null, loads.
Grid accessInLoop(Emitter &E, const Access &Where, const Grid *Stored,
                  const Mask &Active);

} // namespace lanewise::lower

#endif
