/// \file
/// Sees the lanes of a tuple as one operation, where that is exact.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_MATCH_H
#define LANEWISE_AUTOVEC_STATEMENTS_MATCH_H

#include "autovec/statements/Template.h"

namespace lanewise::autovec::pack {

/// One operation for all lanes.
struct Match {
  /// In no block, and with the flags that hold in every lane.
  llvm::Instruction *Operation;
  /// One for each operand but a callee.
  llvm::SmallVector<Tuple, 3> Operands;
};

/// Operands may be swapped, and a lane that lacks an integer operation gets its
/// identity. Only the operands of \p Open values may be used; it has null for
/// the others.
std::optional<Match> matchOperation(const Tuple &Values,
                                    const PerLane<llvm::Instruction *> &Open);

/// How well two values would do as lanes of one tuple; 0 is not at all.
unsigned likeness(const llvm::Value *A, const llvm::Value *B,
                  unsigned Depth = 2);

/// `First + Stride * lane`, modulo 2^64.
struct Line {
  uint64_t First, Stride;
};

/// The line through the lanes that have a value. Requires: one has.
std::optional<Line> lineThrough(llvm::ArrayRef<std::optional<uint64_t>> Lanes);

/// The first lane that matters. Requires: there is one.
template <typename T> T firstOf(const PerLane<T> &Lanes) {
  return *llvm::find_if(Lanes, [](T Lane) { return Lane != nullptr; });
}

/// Applies \p Get to each lane that matters.
template <typename T, typename Fn>
auto mapLanes(const PerLane<T> &Lanes, Fn Get) {
  PerLane<decltype(Get(Lanes.front()))> Result;
  for (T Lane : Lanes)
    Result.push_back(Lane ? Get(Lane) : nullptr);
  return Result;
}

/// The lanes that matter.
template <typename T> auto present(const PerLane<T> &Lanes) {
  return llvm::make_filter_range(Lanes, [](T Lane) { return Lane != nullptr; });
}

} // namespace lanewise::autovec::pack

#endif
