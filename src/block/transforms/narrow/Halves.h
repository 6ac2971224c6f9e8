/// \file
/// The ways of sharing out the lanes of a narrow vector between two wide ones.
///
///     narrow                0 1 2 3 | 4 5 6 7        (| is every 128 bits)
///     in order              0 1 | 2 3 | 4 5 | 6 7
///     low and high          0 1 | 4 5   and   2 3 | 6 7
///     even and odd          0 2 | 4 6   and   1 3 | 5 7
///
/// In order, lanes cross the register on their way there and back. The low and
/// high lanes stay within their 128 bits, and the even and odd do not move at
/// all. Arithmetic does not mind which lanes it gets.

#ifndef LANEWISE_BLOCK_TRANSFORMS_NARROW_HALVES_H
#define LANEWISE_BLOCK_TRANSFORMS_NARROW_HALVES_H

#include "block/ir/Math.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise::block {

enum class Order : uint8_t { InOrder, LowAndHigh, EvenAndOdd };

/// Two vectors; or one with all the lanes, if they are in order.
using Halves = llvm::SmallVector<llvm::Value *, 2>;

/// What happens to a value that does not fit a narrow lane.
enum class Overflow : uint8_t { Wraps, ClampsSigned, ClampsUnsigned };

class HalfBuilder : public llvm::IRBuilder<> {
public:
  /// Narrow lanes have \p Bits, and wide ones twice as many. A register has
  /// \p RegisterBits.
  HalfBuilder(llvm::LLVMContext &Context, Order How, unsigned Bits,
              unsigned RegisterBits)
      : IRBuilder(Context), How(How), Bits(Bits), RegisterBits(RegisterBits) {}

  unsigned count() const { return How == Order::InOrder ? 1 : 2; }

  /// These two only move lanes, of any size.
  Halves divide(llvm::Value *Whole);
  llvm::Value *merge(const Halves &Parts);

  /// The lanes of \p Narrow, which may have fewer bits still, as wide ones.
  Halves widen(llvm::Value *Narrow, bool Signed);
  /// Wide lanes with a narrow one of each in them.
  Halves zip(llvm::Value *Low, llvm::Value *High);
  llvm::Value *narrow(const Halves &Wide, Overflow Beyond);

private:
  unsigned lanesInPart() const { return NarrowestRegister / (2 * Bits); }
  /// How many lanes go to one half before it is the other's turn.
  unsigned run() const { return How == Order::EvenAndOdd ? 1 : lanesInPart(); }
  llvm::SmallVector<int> lanesIn(unsigned Half, unsigned Lanes) const;
  llvm::Value *pack(llvm::Value *Low, llvm::Value *High, unsigned Run,
                    bool Signed);
  llvm::Value *packInOrder(llvm::Value *Wide, bool Signed);

  Order How;
  unsigned Bits;
  unsigned RegisterBits;
};

} // namespace lanewise::block

#endif
