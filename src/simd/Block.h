/// \file
/// Block values as grids of registers, and the operations that move their lanes
/// about in ways known at compile time.

#ifndef LANEWISE_SIMD_BLOCK_H
#define LANEWISE_SIMD_BLOCK_H

#include "pssa/ListBuilder.h"
#include "simd/Layout.h"
#include "simd/Target.h"

namespace lanewise::simd {

/// The most lanes that are handled singly by choice.
inline constexpr unsigned MaxScalarCopies = 64;

/// A value per lane. Padding lanes hold anything, poison included.
struct Block {
  Block() = default;
  /// A scalar is a block of one lane.
  Block(llvm::Value *Scalar) : Element(Scalar->getType()), Registers{Scalar} {}
  Block(const Layout &Lanes, llvm::Type *Element)
      : Lanes(Lanes), Element(Element) {}

  const Shape &shape() const { return Lanes.shape(); }
  bool isScalar() const { return shape().isScalar(); }
  /// Requires: isScalar().
  llvm::Value *scalar() const { return Registers.front(); }

  Layout Lanes;
  llvm::Type *Element = nullptr;
  llvm::SmallVector<llvm::Value *, 4> Registers;
  /// Optionally, the lanes again as scalars in flat order, for when one has to
  /// fill a register. Whichever form goes unused is deleted later.
  llvm::SmallVector<llvm::Value *, 0> Scalars;
};

/// A scalar, or one lane of a vector. With no value, any lane will do.
struct LaneRef {
  static constexpr int Whole = -1;
  auto operator<=>(const LaneRef &) const = default;

  llvm::Value *Source = nullptr;
  int Lane = Whole;
};

LaneRef laneAt(const Block &Value, const Coord &At);

/// Builds one register, a scalar if there is only one lane.
llvm::Value *assemble(llvm::IRBuilderBase &B, llvm::ArrayRef<LaneRef> Lanes,
                      llvm::Type *Element);

/// Emits vector code into a Predicated SSA list.
class Emitter : public pssa::ListBuilder {
public:
  /// All blocks have \p Width lanes to a register, whatever their element, so
  /// that converting between types moves no lanes.
  Emitter(pssa::Function &Body, const Target &Machine, unsigned Width)
      : ListBuilder(Body), Machine(Machine), Width(Width) {}

  const Target &target() const { return Machine; }
  const llvm::DataLayout &dataLayout() const { return BB->getDataLayout(); }

  /// How blocks are kept between operations.
  Layout layoutOf(const Shape &Whole, llvm::Type *Element) const;
  static llvm::Type *registerType(const Layout &Lanes, llvm::Type *Element);

  llvm::Value *assemble(llvm::ArrayRef<LaneRef> Lanes, llvm::Type *Element) {
    return simd::assemble(*this, Lanes, Element);
  }

  /// Builds a block from the lanes that \p Pick chooses. Registers that would
  /// be equal are built once.
  Block rearrange(const Layout &Lanes, llvm::Type *Element,
                  llvm::function_ref<LaneRef(const Coord &)> Pick);

  /// \p Value in another layout, repeated along the dimensions that it lacks.
  Block spread(const Block &Value, const Layout &Lanes);
  Block broadcast(const Block &Value, const Shape &Whole) {
    return spread(Value, layoutOf(Whole, Value.Element));
  }
  /// The same lanes in the same flat order, in a shape of the same size.
  Block reshape(const Block &Value, const Shape &Whole);
  /// \p Value with two dimensions exchanged.
  Block transpose(const Block &Value, unsigned First, unsigned Second);

  using RegisterFn =
      llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;
  /// Broadcasts the operands together and applies \p Apply register by
  /// register. The result's elements are of type \p Element.
  Block map(llvm::ArrayRef<Block> Operands, llvm::Type *Element,
            RegisterFn Apply);

  /// Runs one arm, by the scalar \p Condition. Their blocks are merged; an arm
  /// with no result returns any scalar.
  Block branch(llvm::Value *Condition, llvm::function_ref<Block()> Then,
               llvm::function_ref<Block()> Else);

  Block select(const Block &Condition, const Block &Then, const Block &Else);
  Block binary(llvm::Instruction::BinaryOps Opcode, const Block &Left,
               const Block &Right);
  Block cast(llvm::Instruction::CastOps Opcode, const Block &Value,
             llvm::Type *To);
  Block freeze(const Block &Value);
  /// Short-circuiting: poison on the right is ignored where the left decides.
  Block logicalAnd(const Block &Left, const Block &Right);
  Block logicalOr(const Block &Left, const Block &Right);

  /// \p Value with \p Filler in its padding.
  Block fillPadding(Block Value, llvm::Constant *Filler);

private:
  const Target &Machine;
  unsigned Width;
};

/// For each lane of a register, whether it is real and not padding.
llvm::Constant *realLanes(llvm::LLVMContext &Context, const Layout &Lanes,
                          unsigned Register);

} // namespace lanewise::simd

#endif
