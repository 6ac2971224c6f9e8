/// \file
/// Emits block IR into a list of Predicated SSA.

#ifndef LANEWISE_BLOCK_BUILD_BUILDER_H
#define LANEWISE_BLOCK_BUILD_BUILDER_H

#include "block/ir/Op.h"
#include "pssa/ListBuilder.h"
#include "support/Vectors.h"
#include "target/Target.h"

namespace lanewise::block {

/// A value for each lane of a shape.
class Block {
public:
  Block() = default;
  /// A scalar is a block of one lane.
  Block(llvm::Value *Scalar) : Element(Scalar->getType()), Parts{Scalar} {}
  /// \p Lanes is of the type that `typeOf` gives.
  Block(const Shape &Whole, llvm::Value *Lanes);
  /// With no parts yet.
  Block(const Shape &Whole, llvm::Type *Element)
      : Element(Element), Whole(Whole) {}

  const Shape &shape() const { return Whole; }
  bool isScalar() const { return Whole.isScalar(); }
  /// Requires: a vector can hold the elements, or there is only one.
  llvm::Value *value() const { return llvm::getSingleElement(Parts); }
  /// Requires: isScalar().
  llvm::Value *scalar() const { return value(); }
  /// Ignores the dimensions of extent 1, as broadcasting does.
  LaneRef at(const Coord &At) const;

  llvm::Type *Element = nullptr;
  /// One vector; or for elements that no vector holds, such as structs, a
  /// scalar for each lane.
  llvm::SmallVector<llvm::Value *, 1> Parts;

private:
  Shape Whole;
};

class Builder : public pssa::ListBuilder {
public:
  Builder(pssa::Function &Body, const Target &Machine)
      : ListBuilder(Body), Machine(Machine) {}

  const Target &target() const { return Machine; }
  const llvm::DataLayout &dataLayout() const { return BB->getDataLayout(); }

  llvm::Value *extract(LaneRef Lane);
  /// The lanes of \p Value in flat order.
  llvm::SmallVector<llvm::Value *> scalarsOf(const Block &Value);

  /// Builds a block from the lanes that \p Pick chooses.
  Block rearrange(const Shape &Whole, llvm::Type *Element,
                  llvm::function_ref<LaneRef(const Coord &)> Pick);
  /// \p Value repeated along the dimensions that it lacks.
  Block broadcast(const Block &Value, const Shape &Whole);
  /// The same lanes in the same flat order, in a shape of the same size.
  static Block reshape(const Block &Value, const Shape &Whole);

  using PartFn =
      llvm::function_ref<llvm::Value *(llvm::ArrayRef<llvm::Value *>)>;
  /// Broadcasts the operands together and applies \p Apply to their vectors, or
  /// lane by lane if one has none. The result's elements are of type
  /// \p Element.
  Block map(llvm::ArrayRef<Block> Operands, llvm::Type *Element, PartFn Apply);

  /// Runs one arm, by the scalar \p Condition, and merges their results.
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

  /// Whether LLVM's simplification is still to come. Whole vectors of a local
  /// or a constant are then LLVM's own loads and stores, which it can remove.
  bool PromotesLocals = false;

private:
  const Target &Machine;
};

} // namespace lanewise::block

#endif
