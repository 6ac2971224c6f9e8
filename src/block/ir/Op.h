/// \file
/// The operations of the block IR.
///
/// The block IR is LLVM IR in which a block is one vector, however many lanes
/// it has, in flat order. What treats each lane alone is LLVM's own
/// instruction, and a constant shuffle is its `shufflevector`. All else is a
/// call of a function with no body, whose name holds what is known at compile
/// time:
///
///     %b = call <6 x float> @"block.load 1x6 align=4 : float"(ptr %p, ...)
///     %c = call <384 x float> @"block.broadcast 64x6 along=0 : float"(%b)
///     %d = fmul <384 x float> %a, %c
///
/// So LLVM prints and parses it, and simplifies it a whole block at a time.

#ifndef LANEWISE_BLOCK_IR_OP_H
#define LANEWISE_BLOCK_IR_OP_H

#include "block/ir/Shape.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::block {

/// Each comment gives the operands. Access.h explains those of the accesses.
enum class Opcode : uint8_t {
  Load,    ///< (strided address, mask)
  Store,   ///< (x, strided address, mask)
  Gather,  ///< (indexed address, mask)
  Scatter, ///< (x, indexed address, mask)
  /// (address, chosen): one element after another, into the chosen lanes.
  LoadPacked,
  /// (x, address, chosen): the chosen lanes side by side, and nothing else.
  StorePacked,

  /// (i64 n): true in the first n lanes.
  Prefix,
  /// (x): repeated along some dimensions.
  Broadcast,
  /// (x, indices): lane k is lane `indices[k] mod n`. The indices are signed.
  Permute,
  /// (x, i64 amount): lane k is lane `(k + amount) mod n`.
  Rotate,
  /// (x, chosen): the chosen lanes, and then zeros.
  Compress,
  /// (x, chosen): the first lanes dealt out to the chosen; zeros elsewhere.
  Expand,

  /// (x): combined along some dimensions, in no particular order.
  Reduce,
  /// (x): each lane combined with those before it along some dimensions.
  Scan,
  /// (start, x): the lanes added to a scalar one by one.
  AddInOrder,
  /// (c): whether c holds in any lane. The lanes after the first such may come
  /// from memory that was never written, and Valgrind sees that they do not
  /// matter.
  HasLane,
  /// (c): the index of that lane, as an i64. There must be one.
  FirstLane,

  /// (sum, x, y): adds to each i32 the terms that the narrow integers packed in
  /// that lane of x and y make. They are products of "bytes" or of signed
  /// "shorts", or the "distances" between unsigned bytes. With "byte_pairs" the
  /// lanes are shorts, the bytes of x are unsigned and those of y signed, and
  /// the two products together must fit a signed short. With "byte_tiles", four
  /// lanes take the products of two rows of 8 bytes in x and two columns in y.
  /// With "halves" and "bfloats" the sum is of floats.
  Contract,
  /// (x, table): lane k is the entry that the kth half of a byte of x picks
  /// from 16 constant bytes.
  Nibbles,
  /// (x, y): the high half of a product of unsigned shorts.
  MultiplyHigh,
  /// (x, y): signed shorts or ints, clamped to half their size. Each 128 bits
  /// of the result hold the lanes of those 128 bits of x, and then of y.
  Pack,
  /// (x) or (x, y): a function of the C library.
  Math,

  /// (accumulator, x): adds 32 integers to each row of the matrix library's.
  AddToRows,
  /// (accumulator, x, y): row or column k takes the kth four bytes of each.
  AddOuterProduct,
  /// (accumulator, i32 index), of which the index wraps round.
  ReadRow,
  /// Likewise.
  ReadColumn,
};

/// The rows, and the columns, of the matrix library's accumulator.
constexpr unsigned AccumulatorSide = 32;

/// All that a call says of itself by its name.
struct Op {
  /// Fails unless \p V is such a call.
  static std::optional<Op> of(const llvm::Value *V);
  static std::optional<Op> parse(llvm::StringRef Name);
  std::string str() const;

  llvm::CallInst *create(llvm::IRBuilderBase &B, llvm::Type *Result,
                         llvm::ArrayRef<llvm::Value *> Args) const;

  bool isAccess() const { return Is <= Opcode::Scatter; }

  Opcode Is;
  /// The largest shape among the operands and the result.
  Shape Whole;
  /// The dimensions that it repeats, combines or scans. For a load or a store,
  /// those along which each lane has a base of its own.
  DimSet Along = 0;
  /// The dimensions along which the Booleans of an access's mask vary.
  DimSet Masked = 0;
  /// The bytes that an access is aligned to, or 0 if it is none.
  unsigned Alignment = 0;
  /// The bytes in a step of an access's index, or 0 if it has none.
  unsigned Scale = 0;
  /// The elements of the table that a gather reads, or 0 if it is unknown.
  unsigned Entries = 0;
  /// For a group of fields, bit k says that one lies k elements into a record.
  unsigned Fields = 0;
  /// For products of bytes: the bits that hold every value of each factor, and
  /// with bits 0 and 1, which of the factors are signed. Bits 2 and 3 say that
  /// they are never -128. For a pack, bit 0 says that the result is signed.
  unsigned LeftBits = 0, RightBits = 0, Signed = 0;
  /// 1 if a contraction may add a term to any of an aligned four lanes. For a
  /// reduction, 1 if the floating-point sums round it may be regrouped.
  unsigned Loose = 0;
  /// An operator such as "add", or a function such as "exp".
  llvm::StringRef Function = {};
};

inline bool isBroadcast(const llvm::Value *V) {
  std::optional<Op> Own = Op::of(V);
  return Own && Own->Is == Opcode::Broadcast;
}

/// Whether the name of \p F claims that it is such an operation.
bool isOpName(const llvm::Function &F);

/// Whether \p F has any.
bool hasOps(const llvm::Function &F);

/// A block of \p Element as one value; a scalar if it has one lane.
llvm::Type *typeOf(const Shape &Whole, llvm::Type *Element);

} // namespace lanewise::block

#endif
