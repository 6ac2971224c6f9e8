/// \file
/// An access whose elements are adjacent along a later dimension than the one
/// that fills registers, as in `a[x][y]`. It is made with the two exchanged,
/// and the block is transposed in registers.

#ifndef LANEWISE_LOWER_MEMORY_TRANSPOSED_H
#define LANEWISE_LOWER_MEMORY_TRANSPOSED_H

#include "lower/memory/Memory.h"

namespace lanewise::lower {

/// Whether that beats \p Where as it stands, which may be \p Scattered.
bool isTransposed(const Emitter &E, const Access &Where, bool Scattered);

Grid loadTransposed(Emitter &E, const Access &Where, const Mask &Active);
void storeTransposed(Emitter &E, const Access &Where, const Grid &Value,
                     const Mask &Active);

} // namespace lanewise::lower

#endif
