/// \file
/// Addresses with no stride, taken apart into what the lanes share and what
/// they do not.
///
/// The back ends want one scalar base and an index of 32 bits. Only now is it
/// known that `a[i + n]` does not wrap round, and so is `(a + n)[i]`: the
/// optimizer drops such facts as it reassociates.

#ifndef LANEWISE_BLOCK_WIDEN_INDEXED_H
#define LANEWISE_BLOCK_WIDEN_INDEXED_H

#include "block/widen/Values.h"

namespace lanewise::block {

/// An address as `Root + Offset + Displacement + the sum of the terms`.
class IndexedAddress {
public:
  /// Fails unless \p Pointer, a widened block, is reached from one scalar.
  static std::optional<IndexedAddress> of(Builder &B, ValueTable &Values,
                                          llvm::Value *Pointer);

  /// The address of each lane of \p Access, a load or a store.
  Indexed emit(Builder &B, const llvm::Instruction &Access,
               const Shape &Whole) const;

private:
  struct Term {
    /// The scalar code that the index comes from.
    llvm::Value *Original;
    Block Index;
    bool Signed;
    int64_t Scale;
  };
  /// How a value gets to 64 bits.
  enum class Extension : uint8_t { None, Sign, Zero };

  void add(Builder &B, ValueTable &Values, llvm::Value *Index, Extension How,
           int64_t Scale);
  std::optional<uint64_t> objectSize(const llvm::DataLayout &DL) const;
  std::optional<uint64_t> readableSize(const llvm::LoadInst &Load) const;
  unsigned entriesOfTable(const llvm::LoadInst &Load) const;
  Block sumOfTerms(Builder &B, llvm::Type *Ty, int64_t Unit) const;

  llvm::Value *Root = nullptr;
  /// A scalar i64, or null.
  llvm::Value *Offset = nullptr;
  uint64_t Displacement = 0;
  llvm::SmallVector<Term, 1> Terms;
};

} // namespace lanewise::block

#endif
