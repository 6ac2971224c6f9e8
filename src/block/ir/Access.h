/// \file
/// Loads and stores of blocks, and the operands that say where and for which
/// lanes:
///
///     strided address   each base, and then an i64 stride for each dimension
///                       with a scale: also a guard and an indexed address,
///                       which holds where the guard does not
///     indexed address   a base and an index
///                       with entries: also the table, and where the base is in
///                       it
///     mask              an i64 count for each dimension, and then Booleans
///
/// An inactive lane touches no memory, and a load gives it anything. Nothing is
/// read outside the range from the lowest to the highest address of the active
/// lanes. Where two lanes store to one address, the later in flat order wins.

#ifndef LANEWISE_BLOCK_IR_ACCESS_H
#define LANEWISE_BLOCK_IR_ACCESS_H

#include "block/ir/Affine.h"
#include "block/ir/Op.h"

namespace lanewise::block {

/// The widest stride, in elements, at which lanes count as one field of
/// consecutive records.
inline constexpr int MaxFields = 16;

/// Holds for the first Count lanes along one dimension.
struct Prefix {
  Shape shape() const {
    Shape Whole;
    Whole[Dim] = Extent;
    return Whole;
  }

  unsigned Dim;
  unsigned Extent;
  /// An unsigned i64, which may exceed the extent.
  llvm::Value *Count;
};

/// No target looks up a longer table in registers.
inline constexpr uint64_t MaxTableEntries = 1024;

/// Lane k is at `Base + Scale * Index[k]`.
struct Indexed {
  /// A scalar; or a block of pointers, and then the index is a scalar 0.
  llvm::Value *Base;
  /// Signed.
  llvm::Value *Index;
  unsigned Scale = 1;

  /// Unless it is null, an array that holds the element of every active lane,
  /// and all of which may be read.
  llvm::Value *Table = nullptr;
  unsigned Entries = 0;
  /// An i32: the entry at the base.
  llvm::Value *FirstEntry = nullptr;
};

struct Access {
  /// The lanes side by side from \p Start, in flat order.
  static Access dense(llvm::IRBuilderBase &B, llvm::Value *Start,
                      const Shape &Whole, llvm::Type *Element);
  /// Fails unless \p I is a load, a store, a gather or a scatter.
  static std::optional<Access> of(const llvm::Instruction &I);

  llvm::CallInst *create(llvm::IRBuilderBase &B) const;

  bool isMasked() const { return !Prefixes.empty() || Bits; }
  /// The first dimension that it has, which is the one that fills registers.
  unsigned firstDim() const { return llvm::countr_zero(Whole.dims()); }
  /// The bytes from one record to the next, if its lanes are a field of each.
  std::optional<unsigned> recordSize(const llvm::DataLayout &DL) const;
  /// Whether its lanes lie as they do in a vector.
  bool isDense(const llvm::DataLayout &DL) const;

  llvm::Type *Element;
  Shape Whole;
  llvm::Align Alignment;
  std::optional<Affine> Form = {};
  /// Needed if there is no form, or it has a guard.
  std::optional<Indexed> Scattered = {};

  /// Unless this is 0, the last dimension runs over the fields of a record,
  /// which lie at these elements of it. Each has a base of its own, and the
  /// mask does not vary along them.
  unsigned Fields = 0;

  /// The active lanes are those in all the prefixes where the bits hold.
  llvm::SmallVector<Prefix, 1> Prefixes = {};
  /// Null, or Booleans of the shape `Whole.only(BitsAlong)`.
  llvm::Value *Bits = nullptr;
  DimSet BitsAlong = 0;

  /// Null for a load.
  llvm::Value *Stored = nullptr;
  /// The instruction whose metadata applies, or null.
  const llvm::Instruction *Original = nullptr;
};

/// Whether a vector of \p Element lies in memory as an array of it does.
bool packsDensely(const llvm::DataLayout &DL, llvm::Type *Element);

/// A copy of an access that no remark need be made on, since another copy is
/// the usual one. One that is `cold` too is better short than quick.
void markSpare(llvm::CallInst &Call);
bool isSpare(const llvm::Instruction &I);

/// Gives \p To what \p From, unless it is null, says of the memory it touches.
void copyAccessMetadata(llvm::Instruction &To, const llvm::Instruction *From);

/// For a load that also reads inactive lanes or the gaps between lanes, where
/// the tags do not hold. LLVM may use it in place of a like load that wants
/// what is there.
void forgetAliasTags(llvm::Instruction &Load);

} // namespace lanewise::block

#endif
