/// \file
/// Lets a target keep some blocks outside its vector registers.

#ifndef LANEWISE_BLOCK_WIDEN_MATRIXUNIT_H
#define LANEWISE_BLOCK_WIDEN_MATRIXUNIT_H

#include "pssa/IR.h"

namespace lanewise::block {

/// Sees the items of a function on their way through the widener.
class MatrixUnit {
public:
  virtual ~MatrixUnit() = default;

  /// Whether this function may keep sums in it.
  virtual bool isAvailable() const = 0;
  /// Before widening: \p Total adds up the integers \p Terms along a dimension
  /// along which no condition varies.
  virtual void noteTotal(llvm::Value &Total, llvm::Value &Terms) = 0;

  /// Widens \p Next, which is in no list, or has the widener do so.
  virtual void widenItem(pssa::Item &Next) = 0;
  /// For an operation on blocks that is not special, under its guard. Returns
  /// false to leave it to the widener.
  virtual bool widenBlock(pssa::Operation &Op) = 0;
};

} // namespace lanewise::block

#endif
