/// \file
/// Looks up small tables by permuting registers, which beats any gather.

#ifndef LANEWISE_LOWER_MEMORY_TABLE_H
#define LANEWISE_LOWER_MEMORY_TABLE_H

#include "block/transforms/Gathers.h"
#include "lower/Emitter.h"

namespace lanewise::lower {

/// The entry of the table of \p Load at each of the i32 \p Indices, or anything
/// for one out of range.
Grid lookUp(Emitter &E, const block::Access &Load, const block::TablePlan &Plan,
            const Grid &Indices);

/// Likewise among the lanes of \p Table, in flat order. Fails unless the target
/// has a permute for lanes so narrow.
std::optional<Grid> lookUp(Emitter &E, const Grid &Table, const Grid &Indices);

/// What that would use for \p Count entries of \p Bits each.
std::optional<Permuter> permuterForTable(const Target &Machine, unsigned Count,
                                         unsigned Bits);

} // namespace lanewise::lower

#endif
