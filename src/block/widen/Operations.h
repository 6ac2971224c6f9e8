/// \file
/// Widens one instruction.

#ifndef LANEWISE_BLOCK_WIDEN_OPERATIONS_H
#define LANEWISE_BLOCK_WIDEN_OPERATIONS_H

#include "block/widen/Values.h"
#include "support/Remarks.h"
#include "llvm/IR/IntrinsicInst.h"

namespace lanewise::block {

class OperationWidener {
public:
  OperationWidener(Builder &B, const Shapes &Lanes, ValueTable &Values,
                   Reporter &Remarks)
      : B(B), Lanes(Lanes), Values(Values), Remarks(Remarks) {}

  /// Emits \p I for all its lanes, and defines its result.
  void widen(llvm::Instruction &I, const Mask &Active);

  /// Whether the code runs only while floating-point exceptions do not trap.
  bool FloatTrapsAreOff = false;

private:
  void widenAlloca(llvm::AllocaInst &Alloca, const Shape &Whole);
  void widenMemory(llvm::Instruction &I, const Shape &Whole,
                   const Mask &Active);
  Block widenMath(llvm::Instruction &Call, const Shape &Whole,
                  const Mask &Active);
  bool widenIntrinsic(llvm::IntrinsicInst &Call, const Shape &Whole,
                      const Mask &Active);
  bool widenConstrained(llvm::ConstrainedFPIntrinsic &Call, const Shape &Whole,
                        const Mask &Active);
  bool widenPrefetch(llvm::IntrinsicInst &Call, const Shape &Whole);
  void widenArithmetic(llvm::Instruction &I, const Shape &Whole,
                       const Mask &Active);
  Block safeDivisor(llvm::Instruction &I, const Shape &Whole,
                    const Mask &Active);
  Block quietOperand(llvm::Instruction &I, llvm::Value *Operand,
                     const Shape &Whole, const Mask &Active);
  Block runPerLane(llvm::Instruction &I, const Shape &Whole,
                   const Mask &Active);

  Builder &B;
  const Shapes &Lanes;
  ValueTable &Values;
  Reporter &Remarks;
};

/// On a function that the programmer never wrote: what remarks call its calls.
inline constexpr llvm::StringLiteral DescriptionAttr = "lanewise.description";

/// \p Reals with a value that cannot trap in each lane that is idle or padding,
/// which the optimizer leaves there.
Block quietReals(Builder &B, const Block &Reals, llvm::Type *Element,
                 const Mask &Active);

/// Whether \p I is a square root, or a division that takes a divider.
bool isSlowArithmetic(const llvm::Instruction &I);

/// Whether \p I has no vector form, and runs once for each active lane.
bool runsPerLane(const llvm::Instruction &I);

} // namespace lanewise::block

#endif
