/// \file
/// Makes an update in an annotated loop count in every lane, even where lanes
/// pick the same element:
///
///     ++bins[k]     =>     if (collides(&bins[k])) update(&bins[k])
///                          else                    ++bins[k]
///
/// `update` holds the code from the load to the store. Like any function whose
/// body is not at hand, it is called for each active lane in turn.

#ifndef LANEWISE_RIPPLE_LOOPS_SHAREDUPDATES_H
#define LANEWISE_RIPPLE_LOOPS_SHAREDUPDATES_H

#include "ripple/diagnostics/Diagnostics.h"

namespace lanewise::ripple {

class SharedUpdates {
public:
  SharedUpdates() = default;
  SharedUpdates(const SharedUpdates &) = delete;
  SharedUpdates &operator=(const SharedUpdates &) = delete;
  ~SharedUpdates();

  /// Requires: no block code has an invoke or a dead end.
  void outline(llvm::Function &F, Diagnostics &Diags);

  /// Takes the updates back into their function, once that has been widened.
  void inlineAgain() const;

private:
  llvm::SmallVector<llvm::Function *, 0> Outlined;
};

} // namespace lanewise::ripple

#endif
