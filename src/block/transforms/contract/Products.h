/// \file
/// A sum of integer vectors as a list of products, whatever tree LLVM has made
/// of it:
///
///     s * (a * b + c * d) - (e * s) * f    =>    s (a b),  s (c d),  -s (e f)

#ifndef LANEWISE_BLOCK_TRANSFORMS_CONTRACT_PRODUCTS_H
#define LANEWISE_BLOCK_TRANSFORMS_CONTRACT_PRODUCTS_H

#include "block/transforms/narrow/Ranges.h"
#include "target/Target.h"

namespace lanewise::block {

/// `Left * Right * Scales * Times >> Shift`, which loses no bits.
struct Product {
  enum class Kind : uint8_t { Plain, Shorts, Bytes, Distance };

  /// How many of its lanes one instruction adds to a lane of a sum.
  unsigned ratio() const {
    return Is == Kind::Plain ? 1 : Is == Kind::Shorts ? 2 : 4;
  }
  /// Whether the two can be added before anything else is done with them.
  bool goesWith(const Product &Other) const {
    return Scales == Other.Scales && Times == Other.Times &&
           Shift == Other.Shift;
  }

  Kind Is = Kind::Plain;
  llvm::Value *Left;
  /// Null if it is plain. For a distance, what that is taken from.
  llvm::Value *Right = nullptr;
  /// If not null, the product is 0 where this is false.
  llvm::Value *Condition = nullptr;
  llvm::SmallVector<llvm::Value *, 1> Scales = {};
  uint64_t Times = 1;
  unsigned Shift = 0;
  /// If not 0, Left stands for its value without so many low bits, all zeros.
  unsigned Dropped = 0;
};

struct ProductReader {
  llvm::SmallVector<Product> read(llvm::Instruction &Sum) const;
  llvm::SmallVector<Product> read(llvm::Value *Term) const;

  const Ranges &Known;
  const Target &Machine;
  /// Whether a factor may be applied after several lanes have been added.
  llvm::function_ref<bool(llvm::Value *)> IsScale;
  /// Whether a part of the sum is not to be taken apart.
  llvm::function_ref<bool(llvm::Value *)> StaysWhole;
  /// The most lanes that may be added together.
  unsigned MostLanes;
};

/// \p Sum with all that \p Like applies to its two factors. \p ScaleOf gives a
/// scale in the lanes of \p Sum.
llvm::Value *
applyScales(llvm::IRBuilderBase &B, llvm::Value *Sum, const Product &Like,
            llvm::function_ref<llvm::Value *(llvm::Value *)> ScaleOf);

/// What leaves a sum of type \p Ty as it is.
inline llvm::Constant *nothingAdded(llvm::Type *Ty) {
  return Ty->isFPOrFPVectorTy() ? llvm::ConstantFP::getNegativeZero(Ty)
                                : llvm::Constant::getNullValue(Ty);
}

/// The greatest magnitude of a signed value in \p Range.
double magnitudeOf(const llvm::ConstantRange &Range);

} // namespace lanewise::block

#endif
