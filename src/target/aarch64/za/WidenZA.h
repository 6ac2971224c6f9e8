/// \file
/// Keeps sums of outer products in ZA, in a streaming function
/// that owns ZA and has no other use for it.
///
///     s = 0                             zero za
///     for k:  s += a[k][y] * b[k][x]    for k:  fmopa za, a[k], b[k]
///     store c[y][x], s                  for y:  store c[y], row y of za
///
/// A sum holds its tiles for the length of the outermost loop that only adds to
/// it. Afterwards it can be read from them until the next loop begins.

#ifndef LANEWISE_TARGET_AARCH64_ZA_WIDENZA_H
#define LANEWISE_TARGET_AARCH64_ZA_WIDENZA_H

#include "target/aarch64/za/Accumulators.h"
#include "target/aarch64/za/Rows.h"

namespace lanewise::aarch64 {

class ZAWidener final : public MatrixUnit {
public:
  explicit ZAWidener(Widener &Owner);

private:
  bool isAvailable() const override { return Obstacle.empty(); }
  void noteTotal(llvm::Value &Total, llvm::Value &Terms) override {
    Known.Totals[&Total] = &Terms;
  }
  void widenItem(pssa::Item &Next) override;
  bool widenBlock(pssa::Operation &Op) override;

  bool widenUpdate(pssa::Operation &Op);
  void widenAccumulating(pssa::Loop &L);
  std::optional<Tiles> choosePlace(const Accumulator &Sum);
  void initialize(const Tiles &Place, llvm::Value *Initial,
                  const pssa::Predicate *Where);

  Widener &Owner;
  Builder &B = Owner.B;
  /// Why this function cannot use ZA, if it cannot.
  llvm::StringRef Obstacle;
  Facts Known{Owner.Lanes};
  TileSet Busy = 0;
  llvm::DenseMap<const llvm::Value *, std::pair<Update, Tiles>> Placed;
  llvm::DenseMap<const llvm::Value *, std::string> Refusals;
  RowLoops Rows{Owner};
};

} // namespace lanewise::aarch64

#endif
