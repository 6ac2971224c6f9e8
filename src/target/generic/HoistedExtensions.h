/// \file
/// Steers round a fault of LLVM 22's CodeGenPrepare. In
///
///     int n = *p;
///     if (n > 3) use(a[n]);
///     b[0] = x;
///     y = b[n + 1];
///
/// it moves the first extension of `n` up to the load, where it still promises
/// that `n` is not negative, and then reads every other `n` from there. So
/// `b[n + 1]` seems to lie beyond `b[0]`, and may be read before the store.

#ifndef LANEWISE_TARGET_GENERIC_HOISTEDEXTENSIONS_H
#define LANEWISE_TARGET_GENERIC_HOISTEDEXTENSIONS_H

namespace lanewise::generic {

/// Has every back end that is set up from now on drop that promise.
void distrustHoistedExtensions();

} // namespace lanewise::generic

#endif
