/// \file
/// Works out integers and addresses lane by lane, as sums of multiples of what
/// is not known. With `i` given as 3, `&a[y * n + i - 1]` is `a + 4yn + 8`.
///
/// It takes it that no index wraps round, and that two loads of one address
/// give one value. That suits diagnostics, and no transformation.

#ifndef LANEWISE_RIPPLE_MISTAKES_LANEVALUES_H
#define LANEWISE_RIPPLE_MISTAKES_LANEVALUES_H

#include "ripple/mistakes/Nesting.h"

#include <map>

namespace lanewise::ripple {

class LaneValues {
public:
  /// Each unknown, by its number, with its factor. Unknown 0 stands for 1.
  using Number = std::map<unsigned, uint64_t>;
  /// Gives some values of a lane, which is a number of the caller's choosing.
  using Givens =
      std::function<std::optional<Number>(const llvm::Value *, unsigned Lane)>;
  /// Whether a condition that cannot be worked out is taken to be met.
  using Assumptions = llvm::function_ref<bool(const pssa::Predicate &Test)>;

  /// No more lanes than this are worth looking at.
  static constexpr unsigned MaxLanes = 1024;

  /// Lanes differ along \p Dims.
  LaneValues(const Nesting &Code, block::DimSet Dims, Givens Given)
      : Code(Code), Dims(Dims), Given(std::move(Given)) {}

  static Number constant(uint64_t Value);
  static std::optional<int64_t> asConstant(const Number &N);

  Number of(const llvm::Value *V, unsigned Lane);

  /// Whether all of \p Predicates hold, if that is known.
  std::optional<bool> hold(llvm::ArrayRef<const pssa::Predicate *> Predicates,
                           unsigned Lane, Assumptions IsMet);

private:
  Number compute(const llvm::Instruction &I, unsigned Lane);
  Number address(const llvm::GEPOperator &Element, unsigned Lane);
  Number multiply(const Number &Left, const Number &Right);
  Number unknown(const void *Operation, uint64_t Detail,
                 std::vector<Number> Operands = {});
  std::optional<bool> holds(const pssa::Predicate *P, unsigned Lane,
                            Assumptions IsMet);

  const Nesting &Code;
  block::DimSet Dims;
  Givens Given;
  llvm::DenseMap<std::pair<const llvm::Value *, unsigned>, Number> Known;
  std::map<std::tuple<const void *, uint64_t, std::vector<Number>>, unsigned>
      Unknowns;
  unsigned Depth = 0;
  unsigned Steps = 0;
};

} // namespace lanewise::ripple

#endif
