/// \file
/// A widener that keeps sums of outer products in ZA, in a streaming function
/// that owns ZA and has no other use for it.
///
///     s = 0                             zero za
///     for k:  s += a[k][y] * b[k][x]    for k:  fmopa za, a[k], b[k]
///     store c[y][x], s                  for y:  store c[y], row y of za
///
/// A sum holds its tiles for the length of the outermost loop that only adds to
/// it. Afterwards it can be read from them until the next loop begins.

#ifndef LANEWISE_SIMD_MATRIX_WIDENZA_H
#define LANEWISE_SIMD_MATRIX_WIDENZA_H

#include "simd/matrix/Accumulators.h"
#include "simd/matrix/Rows.h"

namespace lanewise::simd {

class ZAWidener : public Widener {
public:
  ZAWidener(pssa::Function &Body, const Shapes &Lanes, const Target &Machine,
            Reporter Remarks);

private:
  void widenItem(pssa::Item &Next) final;
  void widenBlock(pssa::Operation &Op, const Mask &Active) final;

  bool widenUpdate(pssa::Operation &Op);
  void widenAccumulating(pssa::Loop &L);
  std::optional<Tiles> choosePlace(const Accumulator &Sum);
  void initialize(const Tiles &Place, llvm::Value *Initial,
                  const pssa::Predicate *Where);

  /// Whether the target has SME at all.
  bool HasZA;
  /// Why this function cannot use ZA, if it cannot.
  llvm::StringRef Obstacle;
  TileSet Busy = 0;
  llvm::DenseMap<const llvm::Value *, std::pair<Update, Tiles>> Placed;
  llvm::DenseMap<const llvm::Value *, std::string> Refusals;
  RowLoops Rows{*this};
};

} // namespace lanewise::simd

#endif
