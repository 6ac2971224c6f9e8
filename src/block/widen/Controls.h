/// \file
/// Splits each predicate into a branch and a mask.
///
/// Tests of scalars stay in the predicate and tests of blocks become the mask:
///
///     a and b[v] and c    =>    under `a and c`, with mask b
///
/// Costly code is skipped when no lane is active:
///
///     a and b[v]          =>    under `a and any(b)`, with mask b

#ifndef LANEWISE_BLOCK_WIDEN_CONTROLS_H
#define LANEWISE_BLOCK_WIDEN_CONTROLS_H

#include "block/widen/IdleBranches.h"

#include <deque>

namespace lanewise::block {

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
  /// \p Root is the mask of the items whose predicate is `true`. Those under
  /// one of \p Skipped run only if some lane is active.
  Controls(Builder &B, ValueTable &Values, const Mask &Root,
           IdleBranches Skipped);

  Control of(const pssa::Predicate *P);
  /// The same lanes as a mask alone, under `true`.
  Control flattened(const pssa::Predicate *P);

  /// Notes that \p P holds in the same lanes as \p Plainer, which descends from
  /// its parent.
  void equate(const pssa::Predicate *P, const pssa::Predicate *Plainer) {
    Equals[P] = Plainer;
  }

  /// The guard, and that some lane is active.
  const pssa::Predicate *whereAny(Control Of,
                                  std::optional<double> Chance = {});
  const pssa::Predicate *whereAny(const pssa::Predicate *P) {
    return whereAny(of(P));
  }

  /// Whether \p P holds, in the lanes where its ancestor \p Base does. The
  /// result is defined under the guard of \p Base.
  Block truth(const pssa::Predicate *P, const pssa::Predicate *Base);

  /// Whether the guard of \p P is that of its ancestor \p Base and some tests,
  /// with no `or` among them.
  bool isPlain(const pssa::Predicate *P, const pssa::Predicate *Base);
  /// \p Then where \p Guard holds, and otherwise \p Else. Requires: they have
  /// one shape, and the guard is plain from where the emitter stands.
  Block merge(const pssa::Predicate *Guard, const Block &Then,
              const Block &Else);

private:
  Block truthAfter(const pssa::Predicate *P,
                   llvm::ArrayRef<const pssa::Predicate *> Failed,
                   const pssa::Predicate *Base);
  Control ofAnd(const pssa::Predicate *P);
  Control ofOr(const pssa::Predicate *P);
  const Mask *without(const Mask &Active, Control Leaving);
  Block test(const pssa::Literal &Test);
  const Mask *keep(Mask Active);

  Builder &B;
  ValueTable &Values;
  IdleBranches Skipped;
  llvm::DenseMap<const pssa::Predicate *, const pssa::Predicate *> Equals;
  std::deque<Mask> Masks;
  llvm::DenseMap<const pssa::Predicate *, Control> Known;
  /// Whether a mask has an active lane, where that is known under a guard.
  llvm::DenseMap<std::pair<const pssa::Predicate *, const Mask *>,
                 llvm::Value *>
      AnyActive;
  llvm::DenseMap<std::pair<const pssa::Predicate *, llvm::Value *>,
                 llvm::Value *>
      Frozen;
  llvm::DenseMap<std::pair<const pssa::Predicate *, const pssa::Predicate *>,
                 Block>
      Truths;
};

} // namespace lanewise::block

#endif
