/// \file
/// The two forms in which a listing is shown.

#ifndef LANEWISE_EXPLAIN_RENDER_H
#define LANEWISE_EXPLAIN_RENDER_H

#include "explain/Listing.h"
#include "llvm/Support/raw_ostream.h"

namespace lanewise::explain {

/// In colour if \p OS has colours enabled.
void printText(llvm::raw_ostream &OS, const Listing &Source);

/// One HTML file, with no script and nothing to fetch.
void printPage(llvm::raw_ostream &OS, const Listing &Source);

} // namespace lanewise::explain

#endif
