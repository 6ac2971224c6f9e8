/// \file
/// What a pragma asks of a loop, and what it promises in return.
///
/// `omp simd` is recorded in metadata of our own, since LLVM's has no room for
/// `safelen` and does not tell which sums may be reordered.

#ifndef LANEWISE_ANALYSIS_PROMISE_H
#define LANEWISE_ANALYSIS_PROMISE_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"

namespace lanewise {

struct Promise {
  /// \p LoopID may be null.
  static Promise of(llvm::MDNode *LoopID);
  static Promise of(const llvm::Loop &L) { return of(L.getLoopID()); }

  /// Records it as the promise of \p L, for all the accesses now in that loop
  /// if they are \p Independent.
  void attachTo(llvm::Loop &L, bool Independent) const;
  void attachTo(llvm::Loop &L,
                llvm::ArrayRef<llvm::Instruction *> Covered) const;

  /// Whether no iteration needs \p Access of another to come first, unless that
  /// is earlier in the source too.
  bool covers(const llvm::Instruction &Access) const;

  /// LLVM forgets the promise of an access that it moves out of an inner loop
  /// or merges with another. This makes up for that, within \p L.
  void extendTo(const llvm::Loop &L);

  enum class Source : uint8_t {
    None,
    /// `clang loop vectorize(enable)` or `assume_safety`, with no width.
    Hint,
    /// `omp simd`.
    Directive,
    /// The lanes of a function's variant for `omp declare simd`.
    Variant,
    /// No pragma: a check ahead of the loop has shown it.
    Check,
  };
  /// Whether a pragma asks for vectors.
  explicit operator bool() const {
    return From != Source::None && From != Source::Check;
  }

  Source From = Source::None;
  /// Whether floating-point values may be accumulated in any order.
  bool Reorders = false;
  /// The lanes that are wanted, and the most that are safe; or 0.
  unsigned Lanes = 0;
  unsigned SafeLanes = 0;
  llvm::SmallPtrSet<const llvm::Metadata *, 2> AccessGroups = {};
  llvm::SmallPtrSet<const llvm::Instruction *, 2> Forgotten = {};
};

/// Makes LLVM neither force vectors on \p L nor warn that it has none.
void dropRequest(llvm::Loop &L);
/// Likewise, and forgets all that was promised.
void dropPromise(llvm::Loop &L);

} // namespace lanewise

#endif
