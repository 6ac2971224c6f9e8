/// \file
/// Sums of narrow products, by the target's best instructions.

#ifndef LANEWISE_SIMD_DOTPRODUCT_H
#define LANEWISE_SIMD_DOTPRODUCT_H

#include "simd/Target.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::simd {

/// A vector of bytes, and how to read them.
struct Bytes {
  llvm::Value *Lanes;
  bool Signed;
  /// How many bits hold every value, with the sign if there is one.
  unsigned Bits = 8;
};

/// Which lane of a sum takes a product.
enum class Grouping {
  /// Lane k takes products 4k to 4k + 3.
  Adjacent,
  /// Any, as only the total of the lanes matters.
  Any,
};

/// Whether registers of \p Bits have x86's dot product, which takes one signed
/// factor and one unsigned.
bool hasVNNI(const Target &Machine, unsigned Bits);

/// \p Sum, a vector of i32 of any length, plus the exact products of \p Left
/// and \p Right, which have four times as many lanes. The sum wraps round.
llvm::Value *addDotProducts(llvm::IRBuilderBase &B, const Target &Machine,
                            llvm::Value *Sum, Bytes Left, Bytes Right,
                            Grouping Order = Grouping::Adjacent);

/// Likewise for signed shorts, two adjacent products to a lane.
/// Requires: the target is x86.
llvm::Value *addShortProducts(llvm::IRBuilderBase &B, const Target &Machine,
                              llvm::Value *Sum, llvm::Value *Left,
                              llvm::Value *Right);

/// Likewise for the distances between unsigned bytes, in any grouping.
/// Requires: the target is x86, and the lanes of \p Sum are a power of two, and
/// at least 4.
llvm::Value *addDistances(llvm::IRBuilderBase &B, const Target &Machine,
                          llvm::Value *Sum, llvm::Value *Left,
                          llvm::Value *Right);

} // namespace lanewise::simd

#endif
