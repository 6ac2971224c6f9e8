/// \file
/// Whether the statements of a group may run in the order of their template, at
/// the place of the last; and the run-time check that settles what is in doubt.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_LEGALITY_H
#define LANEWISE_AUTOVEC_STATEMENTS_LEGALITY_H

#include "analysis/Overlap.h"
#include "autovec/statements/Template.h"
#include "pssa/ListBuilder.h"
#include "llvm/ADT/SetVector.h"

namespace lanewise::autovec::pack {

/// The positions of the items that the vector code makes needless, last first.
using DeadItems = llvm::SetVector<unsigned>;

class Legality {
public:
  Legality(const Group &Statements, const ListIndex &List,
           pssa::Dependences &Query)
      : Statements(Statements), List(List), Query(Query) {}

  /// Whether an item that is no root could be done again at the first root.
  bool mayRepeat(unsigned Position);

  /// What stands in the way even with a check, if anything.
  std::optional<Refusal> examine(const Template &Rerolled,
                                 const DeadItems &Dead);

  /// The comparisons that the check takes; 0 if none is needed.
  size_t checks() const { return Hazards.size(); }

  /// Emits "some accesses overlap" as it would be computed just before the item
  /// at \p Position. It is never poison. Null if it cannot be known by then.
  llvm::Value *emitCheck(pssa::ListBuilder &B, unsigned Position);

private:
  using Access = pssa::Footprint::Access;

  /// A run of addresses: the first, and how many steps follow it.
  struct Range {
    bool operator==(const Range &Other) const;

    Sum First;
    Sum Steps;
  };
  /// Two ranges overlap if, offsets aside, the first address of A less that of
  /// B lies strictly between `Low - the span of A` and `High + the span of B`.
  struct Hazard {
    Range A, B;
    int64_t Low, High;
  };

  Access accessOf(const llvm::Instruction &I) const;
  bool conflict(const Access &A, const Access &B);
  bool isReordered(const Template::Member &A, const Template::Member &B) const;
  std::optional<Refusal> separate(const Access &Earlier, const Access &Later);
  std::optional<Range> rangeOf(const Access &Of) const;

  llvm::Value *emitEarly(pssa::ListBuilder &B, llvm::Value *V,
                         unsigned Position, unsigned Depth = 0);
  llvm::Value *emitVariables(pssa::ListBuilder &B, const Sum &Of,
                             unsigned Position);
  std::optional<Extent> emitExtent(pssa::ListBuilder &B, const Range &Of,
                                   unsigned Position);
  bool isUndisturbed(unsigned Position, unsigned From, unsigned To);

  const Group &Statements;
  const ListIndex &List;
  pssa::Dependences &Query;
  llvm::SmallVector<Hazard, 2> Hazards;
  llvm::DenseMap<unsigned, bool> Repeatable;
  llvm::DenseMap<llvm::Value *, llvm::Value *> Early;
};

} // namespace lanewise::autovec::pack

#endif
