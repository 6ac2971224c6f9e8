/// \file
/// Splits each predicate into a branch and a mask.
///
/// Tests of scalars stay in the predicate and tests of blocks become the mask:
///
///     a and b[v] and c    =>    under `a and c`, with mask b

#ifndef LANEWISE_SIMD_CONTROLS_H
#define LANEWISE_SIMD_CONTROLS_H

#include "simd/Values.h"

#include <deque>

namespace lanewise::simd {

struct Control {
  /// Tests scalars only.
  const pssa::Predicate *Guard;
  /// Defined wherever the guard holds. Predicates that differ only in scalar
  /// tests share one object.
  const Mask *Active;
};

/// Serves one list of items. The code for a mask is emitted when it is first
/// asked for.
class Controls {
public:
  /// \p Root is the mask of the items whose predicate is `true`.
  Controls(Emitter &E, ValueTable &Values, const Mask &Root);

  Control of(const pssa::Predicate *P);

  /// The guard of \p P, and that some lane is active.
  const pssa::Predicate *whereAny(const pssa::Predicate *P);

  /// Whether \p P holds, in the lanes where its ancestor \p Base does. The
  /// result is defined under the guard of \p Base.
  Block truth(const pssa::Predicate *P, const pssa::Predicate *Base);

private:
  Control ofAnd(const pssa::Predicate *P);
  Control ofOr(const pssa::Predicate *P);
  Block test(const pssa::Literal &Test);
  const Mask *keep(Mask Active);

  Emitter &E;
  ValueTable &Values;
  std::deque<Mask> Masks;
  llvm::DenseMap<const pssa::Predicate *, Control> Known;
  llvm::DenseMap<const pssa::Predicate *, const pssa::Predicate *> AnyActive;
  llvm::DenseMap<std::pair<const pssa::Predicate *, llvm::Value *>,
                 llvm::Value *>
      Frozen;
  llvm::DenseMap<std::pair<const pssa::Predicate *, const pssa::Predicate *>,
                 Block>
      Truths;
};

} // namespace lanewise::simd

#endif
