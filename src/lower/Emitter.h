/// \file
/// Block values as grids of registers, and the operations that move their lanes
/// about in ways known at compile time.

#ifndef LANEWISE_LOWER_EMITTER_H
#define LANEWISE_LOWER_EMITTER_H

#include "block/ir/Layout.h"
#include "support/Vectors.h"
#include "target/Target.h"
#include "llvm/Analysis/TargetFolder.h"

namespace lanewise::lower {

using block::Coord;
using block::DimSet;
using block::Layout;
using block::MaxRank;
using block::Shape;

/// The most lanes that are handled singly by choice.
inline constexpr unsigned MaxScalarCopies = 64;

/// A value per lane. Padding lanes hold anything, poison included.
struct Grid {
  Grid() = default;
  /// A scalar is a block of one lane.
  Grid(llvm::Value *Scalar) : Element(Scalar->getType()), Registers{Scalar} {}
  Grid(const Layout &Lanes, llvm::Type *Element)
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

LaneRef laneAt(const Grid &Value, const Coord &At);

/// Builds one register, a scalar if there is only one lane.
llvm::Value *assemble(llvm::IRBuilderBase &B, llvm::ArrayRef<LaneRef> Lanes,
                      llvm::Type *Element);

/// Emits the code of one block operation.
class Emitter : public llvm::IRBuilder<llvm::TargetFolder> {
public:
  /// All blocks have \p Width lanes to a register, whatever their element, so
  /// that converting between types moves no lanes.
  Emitter(llvm::Instruction &Before, const Target &Machine, unsigned Width);

  const Target &target() const { return Machine; }
  llvm::Function &function() const { return *BB->getParent(); }
  const llvm::DataLayout &dataLayout() const { return BB->getDataLayout(); }

  /// A stack slot for the whole function.
  llvm::AllocaInst *createSlot(llvm::Type *Ty);
  /// Runs \p Emit only where \p Condition holds, or always if that is null.
  /// The \p Results that it sets are poison otherwise.
  void when(llvm::Value *Condition,
            llvm::MutableArrayRef<llvm::Value *> Results,
            llvm::function_ref<void()> Emit);
  /// A loop over the i64 indices below \p Count, which is not 0. Returns its
  /// back edge.
  llvm::Instruction *
  createCountedLoop(uint64_t Count,
                    llvm::function_ref<void(llvm::Value *)> EmitBody);

  /// How blocks are kept between operations.
  Layout layoutOf(const Shape &Whole, llvm::Type *Element) const;
  static llvm::Type *registerType(const Layout &Lanes, llvm::Type *Element);

  llvm::Value *assemble(llvm::ArrayRef<LaneRef> Lanes, llvm::Type *Element) {
    return lower::assemble(*this, Lanes, Element);
  }

  /// Builds a block from the lanes that \p Pick chooses. Registers that would
  /// be equal are built once.
  Grid rearrange(const Layout &Lanes, llvm::Type *Element,
                 llvm::function_ref<LaneRef(const Coord &)> Pick);

  /// \p Value in another layout, repeated along the dimensions that it lacks.
  Grid spread(const Grid &Value, const Layout &Lanes);
  Grid broadcast(const Grid &Value, const Shape &Whole) {
    return spread(Value, layoutOf(Whole, Value.Element));
  }
  /// The same lanes in the same flat order, in a shape of the same size.
  Grid reshape(const Grid &Value, const Layout &Lanes);
  Grid reshape(const Grid &Value, const Shape &Whole) {
    return reshape(Value, layoutOf(Whole, Value.Element));
  }
  /// \p Value with two dimensions exchanged.
  Grid transpose(const Grid &Value, unsigned First, unsigned Second);

  using RegisterFn =
      llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;
  /// Broadcasts the operands together and applies \p Apply register by
  /// register. The result's elements are of type \p Element.
  Grid map(llvm::ArrayRef<Grid> Operands, llvm::Type *Element,
           RegisterFn Apply);

  /// Runs one arm, by the scalar \p Condition. Their blocks are merged; arms
  /// with no result return empty ones.
  Grid branch(llvm::Value *Condition, llvm::function_ref<Grid()> Then,
              llvm::function_ref<Grid()> Else, llvm::MDNode *Weights = nullptr);

  Grid binary(llvm::Instruction::BinaryOps Opcode, const Grid &Left,
              const Grid &Right);
  Grid cast(llvm::Instruction::CastOps Opcode, const Grid &Value,
            llvm::Type *To);
  Grid freeze(const Grid &Value);

  /// \p Value with \p Filler in its padding.
  Grid fillPadding(Grid Value, llvm::Constant *Filler);

private:
  const Target &Machine;
  unsigned Width;
};

/// For each lane of a register, whether it is real and not padding.
llvm::Constant *realLanes(llvm::LLVMContext &Context, const Layout &Lanes,
                          unsigned Register);

} // namespace lanewise::lower

#endif
