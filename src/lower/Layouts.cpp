#include "lower/Layouts.h"

#include "block/ir/Access.h"
#include "support/Vectors.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace lanewise::lower {

using namespace block;

namespace {

/// The value whose shape is that of \p I.
Value *dataOf(Instruction &I) {
  return isa<StoreInst>(I) ? I.getOperand(0) : &I;
}

/// What is known of some values that are connected.
class Component {
public:
  void addAccess(const Target &Machine, Type *Element, const Shape &Whole,
                 const Value *Address);
  void addValue(const Target &Machine, Type *Element);
  /// A contraction works on whole registers, and may move terms between lanes.
  void require(unsigned Lanes) { Least = std::max(Least, Lanes); }
  unsigned width(const Target &Machine) const;

private:
  /// The most lanes that fill a register, and the fewest.
  struct Fits {
    unsigned ForRows = 0;
    unsigned Fewest = 0;
  };
  /// Locals count only if nothing else does: many of them hold a mask.
  Fits InMemory, InLocals;
  /// The lanes that a register holds of the narrowest value.
  unsigned Most = 0;
  unsigned Least = 2;
};

void Component::addAccess(const Target &Machine, Type *Element,
                          const Shape &Whole, const Value *Address) {
  auto &[ForRows, Fewest] =
      isa<AllocaInst>(getUnderlyingObject(Address)) ? InLocals : InMemory;
  unsigned Fit = Machine.lanesOf(Element);
  Fewest = Fewest == 0 ? Fit : std::min(Fewest, Fit);
  ForRows = std::max(ForRows,
                     std::min(Fit, bit_ceil(Whole[countr_zero(Whole.dims())])));
}

void Component::addValue(const Target &Machine, Type *Element) {
  if (!Element->isIntegerTy(1))
    Most = std::max(Most, Machine.lanesOf(Element));
}

/// Enough lanes to fill a register with the narrowest data in memory; wider
/// values then take several registers, which the back end splits well. Short
/// rows of narrow data do not count, as wide shuffles are split badly.
unsigned Component::width(const Target &Machine) const {
  auto [ForRows, Fewest] = InMemory.Fewest != 0 ? InMemory : InLocals;
  if (Fewest == 0)
    Fewest = std::max(Most, Machine.registerBits() / 32);
  return std::max({Least, Fewest, ForRows});
}

} // namespace

MapVector<Instruction *, Placement>
chooseLayouts(Function &F, const Target &Machine, Scope Which) {
  SmallVector<Instruction *> Order;
  EquivalenceClasses<const Value *> Alike;
  EquivalenceClasses<const Value *> EquallyWide;
  EquivalenceClasses<const Value *> Connected;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : *Block) {
      Role How = roleOf(I);
      if (How == Role::Foreign && !isBlock(&I))
        continue;
      Order.push_back(&I);
      Alike.insert(&I);
      EquallyWide.insert(&I);
      Connected.insert(&I);
      for (const Value *Operand : I.operand_values()) {
        if (How == Role::Foreign || !isBlock(Operand) || isa<Constant>(Operand))
          continue;
        Connected.unionSets(&I, Operand);
        Alike.insert(Operand);
        if (How != Role::Reinterpret)
          EquallyWide.unionSets(&I, Operand);
        if (How == Role::Lanewise || How == Role::Dense ||
            isa<InsertElementInst>(I))
          Alike.unionSets(&I, Operand);
      }
    }

  DenseMap<const Value *, Shape> Shapes;
  for (Instruction *I : Order)
    if (std::optional<Op> Own = Op::of(I)) {
      SmallVector<const Value *> Touched{I};
      append_range(Touched, I->operand_values());
      for (const Value *V : Touched)
        if (isBlock(V) && !isa<Constant>(V))
          Shapes.try_emplace(Alike.getLeaderValue(V), shapeIn(*Own, *V));
    }
  auto ShapeOf = [&](Instruction &I) {
    Value *Data = dataOf(I);
    return Shapes.lookup_or(Alike.getLeaderValue(&I),
                            Shape(isBlock(Data) ? widthOf(Data) : 1));
  };

  DenseMap<const Value *, Component> Components;
  DenseSet<const Value *> Lowered;
  for (Instruction *I : Order) {
    Component &Own = Components[EquallyWide.getLeaderValue(I)];
    Value *Data = dataOf(*I);
    if (isBlock(Data))
      Own.addValue(Machine, Data->getType()->getScalarType());
    if (std::optional<Op> Step = Op::of(I);
        Step && Step->Is == Opcode::Contract)
      Own.require(std::max(4U, Machine.lanesOf(I->getType()->getScalarType())));
    if (std::optional<Access> Where = Access::of(*I); Where && Where->Form)
      Own.addAccess(Machine, Where->Element, Where->Whole,
                    Where->Form->Bases.front());
    else if (isa<LoadInst, StoreInst>(I))
      Own.addAccess(Machine, Data->getType()->getScalarType(), ShapeOf(*I),
                    getLoadStorePointerOperand(I));
    if (Op::of(I) ||
        (Which == Scope::All && isBlock(Data) &&
         (!has_single_bit(widthOf(Data)) ||
          widthOf(Data) > Machine.lanesOf(Data->getType()->getScalarType()))))
      Lowered.insert(Connected.getLeaderValue(I));
  }

  MapVector<Instruction *, Placement> Result;
  for (Instruction *I : Order)
    if (Lowered.contains(Connected.getLeaderValue(I)) &&
        roleOf(*I) != Role::Foreign)
      Result[I] = {.Width =
                       Components[EquallyWide.getLeaderValue(I)].width(Machine),
                   .Whole = ShapeOf(*I)};
  return Result;
}

} // namespace lanewise::lower
