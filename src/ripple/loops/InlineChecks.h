/// \file
/// Inlines the *checks* in the body of an annotated loop: the plain functions,
/// such as `std::vector::at`, that have no effect but to throw or abort.
///
/// Other calls are inlined once the loop has been expanded. These go first, so
/// that a throw is an exit like any other, and waits for earlier iterations.
///
/// A function that tests its arguments before it has an effect begins with a
/// check. A copy of that part goes ahead of the call, which then passes it:
///
///     put(p, x);     =>     if (x < 0) throw x;
///                           put(p, x);

#ifndef LANEWISE_RIPPLE_LOOPS_INLINECHECKS_H
#define LANEWISE_RIPPLE_LOOPS_INLINECHECKS_H

#include "ripple/calls/Sources.h"
#include "ripple/loops/LoopHeader.h"

namespace lanewise::ripple {

void inlineChecks(const LoopHeader &Header, Sources &Functions);

} // namespace lanewise::ripple

#endif
