/// \file
/// A sum that a loop keeps for each lane gets a scalar in each of them too:
///
///     float sum = 5;
///     for (...) sum += a[i];
///     ripple_reduceadd(1, sum)      // has a 5 for every lane
///
/// A scalar is in order where the lanes stand for elements: in an annotated
/// loop, under a lane's condition, or beside the terms that the loop adds.

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

using block::DimSet;

class ReducedSum {
public:
  ReducedSum(const CallBase &Reduction, const Nesting &Code)
      : Reduction(Reduction), Code(Code), Operator(operatorOf(Reduction)),
        Dims(dimsAt(Reduction, 0) & Code.dimsOf(Reduction.getArgOperand(1))) {}

  void check(Diagnostics &Diags);

private:
  bool isWhole(const Value *V) const { return (Dims & ~Code.dimsOf(V)) == 0; }
  bool isProduct() const {
    return Operator == Intrinsic::vector_reduce_mul ||
           Operator == Intrinsic::vector_reduce_fmul;
  }
  bool mayBeNeutral(const Value *V, unsigned Depth = 0) const;
  SmallVector<const Value *, 3> partsOf(const Instruction &I) const;
  const Instruction *findScalarStep() const;
  bool isOnExitPath() const;
  void findLinks();
  DimSet excusedDims(const Instruction &Link) const;
  bool isMistake(const Instruction &Link) const;

  const CallBase &Reduction;
  const Nesting &Code;
  Intrinsic::ID Operator;
  DimSet Dims;
  /// What the sum is on its way from a loop to the reduction.
  SetVector<const Instruction *> Links;
  /// The loops that add a block to it.
  SmallPtrSet<const pssa::Loop *, 4> Adding;
  bool IsAnnotated = false;
};

bool ReducedSum::mayBeNeutral(const Value *V, unsigned Depth) const {
  constexpr unsigned MaxDepth = 4;
  if (const auto *Known = dyn_cast<Constant>(V))
    return isa<UndefValue>(Known) ||
           (isProduct() ? Known->isOneValue() ||
                              (isa<ConstantFP>(Known) &&
                               cast<ConstantFP>(Known)->isExactlyValue(1))
                        : Known->isZeroValue());
  // Such as `identity()`, which has not been inlined.
  if (const auto *Call = dyn_cast<CallBase>(V))
    return all_of(Call->args(), [](const Value *Arg) {
      return isa<ConstantInt, ConstantFP, AllocaInst>(Arg);
    });
  if (const auto *Load = dyn_cast<LoadInst>(V))
    return isa<AllocaInst>(
        Load->getPointerOperand()->stripInBoundsConstantOffsets());
  if (isa<ExtractValueInst, ExtractElementInst>(V))
    return mayBeNeutral(cast<User>(V)->getOperand(0), Depth);
  return Depth < MaxDepth && isa<PHINode, CastInst>(V) &&
         all_of(
             cast<User>(V)->operand_values(),
             [&](const Value *In) { return mayBeNeutral(In, Depth + 1); });
}

/// What \p I adds up, chooses from or converts.
SmallVector<const Value *, 3> ReducedSum::partsOf(const Instruction &I) const {
  SmallVector<const Value *, 3> Operands(I.operand_values());
  if (isa<SelectInst>(I))
    return {Operands[1], Operands[2]};
  if (isa<PHINode, TruncInst, SExtInst, ZExtInst, FPExtInst, FPTruncInst>(I))
    return Operands;
  unsigned Opcode = I.getOpcode();
  // A sum may be scaled on its way to the reduction.
  if (is_contained<unsigned>(
          {Instruction::Mul, Instruction::FMul, Instruction::FDiv}, Opcode) &&
      !isProduct() && Code.loopOf(&I) == Code.loopOf(&Reduction)) {
    if (isWhole(Operands[0]) == isWhole(Operands[1]) ||
        (Opcode == Instruction::FDiv && isWhole(Operands[1])))
      return {};
    return {Operands[isWhole(Operands[0]) ? 0 : 1]};
  }
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I);
      Call && is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                           Call->getIntrinsicID())) {
    // The factor with more dimensions stands for the product.
    Opcode = Instruction::FAdd;
    Operands = {isWhole(Operands[0]) ? Operands[0] : Operands[1], Operands[2]};
  }
  if (Opcode == Instruction::Sub || Opcode == Instruction::FSub)
    Opcode = Opcode == Instruction::Sub ? Instruction::Add : Instruction::FAdd;
  if (Opcode != getArithmeticReductionInstruction(Operator))
    Operands.clear();
  return Operands;
}

void ReducedSum::findLinks() {
  // Backwards from the reduction, and then forwards from the mus that it finds.
  SetVector<const Instruction *> Reached;
  DenseMap<const Value *, SmallVector<const Instruction *, 2>> Readers;
  Reached.insert(cast<Instruction>(Reduction.getArgOperand(1)));
  for (unsigned Index = 0; Index < Reached.size(); ++Index) {
    const Instruction *I = Reached[Index];
    if (Code.isMu(I))
      Links.insert(I);
    for (const Value *Part : partsOf(*I)) {
      // What a loop adds over and over is a term, whatever it is made of.
      bool IsRepeated =
          !isa<PHINode>(I) && !Code.isWithin(Code.loopOf(Part), Code.loopOf(I));
      bool IsFactor = isa<CallInst>(I) && Part != I->getOperand(2);
      if (!isWhole(Part) || IsRepeated || IsFactor)
        continue;
      Reached.insert(cast<Instruction>(Part));
      Readers[Part].push_back(I);
    }
  }
  for (unsigned Index = 0; Index < Links.size(); ++Index)
    Links.insert_range(Readers.lookup(Links[Index]));

  for (const Instruction *Link : Links) {
    SmallVector<const Value *, 3> Parts = partsOf(*Link);
    if (Code.isMu(Link))
      IsAnnotated |= (Code.spreadDims(Code.loopOf(Link)) & Dims) != 0;
    else if (!isa<PHINode, SelectInst>(Link) && Parts.size() == 2 &&
             all_of(Parts, [&](const Value *V) { return isWhole(V); }))
      Adding.insert(Code.loopOf(Link));
  }
  Adding.erase(nullptr);
}

/// The dimensions along which the lanes that run \p Link stand for elements.
DimSet ReducedSum::excusedDims(const Instruction &Link) const {
  DimSet Excused = Code.Facts.Masks.lookup(&Link).All.dims();
  for (const Value *Condition : Code.conditionsOf(Code.itemOf(&Link)))
    Excused |= Code.dimsOf(Condition);
  for (const Value *Condition : Code.Facts.Deciders.lookup(&Link))
    if (constructOf(Condition) != Construct::Implicit)
      Excused |= Code.dimsOf(Condition);
  if (isa<SelectInst>(Link))
    Excused |= Code.dimsOf(Link.getOperand(0));
  for (const pssa::Loop *L = Code.parentOf(Code.itemOf(&Link)); L;
       L = Code.parentOf(L))
    Excused |= Code.spreadDims(L);
  return Excused;
}

bool ReducedSum::isMistake(const Instruction &Link) const {
  const pssa::Loop *Around = Code.parentOf(Code.itemOf(&Link));
  // With no annotation to say what the lanes are, `sum + x` may be meant of
  // each lane. So only a start and a loop of scalars alone are mistakes.
  if (!IsAnnotated &&
      (Adding.empty() || Adding.contains(Around) ||
       (!isa<PHINode>(Link) && Code.isWithin(Code.loopOf(&Reduction), Around))))
    return false;
  return any_of(partsOf(Link), [&](const Value *Part) {
    return !isWhole(Part) && !mayBeNeutral(Part) &&
           (Dims & ~Code.dimsOf(Part) & ~excusedDims(Link)) != 0;
  });
}

/// A step such as `++count`, which an annotated loop makes once for each block,
/// though the reduction shows that it was meant for each iteration.
const Instruction *ReducedSum::findScalarStep() const {
  const Value *Total = Reduction.getArgOperand(1);
  DimSet Missing = dimsAt(Reduction, 0) & ~Code.dimsOf(Total);
  SetVector<const Value *> Reached;
  Reached.insert(Total);
  for (unsigned Index = 0; Missing != 0 && Index < Reached.size(); ++Index) {
    const auto *I = dyn_cast<Instruction>(Reached[Index]);
    if (!I)
      continue;
    SmallVector<const Value *, 3> Parts = partsOf(*I);
    Reached.insert_range(Parts);
    const pssa::Loop *L = Code.loopOf(I);
    if (isa<BinaryOperator>(I) && Parts.size() == 2 &&
        (Code.spreadDims(L) & Missing) != 0 &&
        !Code.isWithin(Code.loopOf(&Reduction), L) && Code.isMu(Parts[0]) &&
        Code.loopOf(Parts[0]) == L && !Code.isWithin(Code.loopOf(Parts[1]), L))
      return I;
  }
  return nullptr;
}

/// Whether the operand is what one lane held as it left an annotated loop.
bool ReducedSum::isOnExitPath() const {
  const Value *Operand = Reduction.getArgOperand(1);
  while (isa<CastInst>(Operand))
    Operand = cast<User>(Operand)->getOperand(0);
  if (constructOf(Operand) != Construct::Pick)
    return false;
  const auto &Pick = *cast<CallBase>(Operand);
  DimSet Lost = dimsAt(Pick, 0) & dimsAt(Reduction, 0);
  return Code.comesFrom(Pick.getArgOperand(2), Lost, [&](const Value *V) {
    return Code.isMu(V) && (Code.spreadDims(Code.loopOf(V)) & Lost) != 0;
  });
}

void ReducedSum::check(Diagnostics &Diags) {
  using namespace Intrinsic;
  if (isOnExitPath())
    Diags.error(Reduction, "on the way out of an annotated loop, " +
                               spellingOf(Reduction) +
                               " sees only the lane that leaves; use 'break', "
                               "and reduce after the loop");
  // The other operators do not mind a repeat.
  if (!isProduct() &&
      !is_contained({vector_reduce_add, vector_reduce_fadd, vector_reduce_xor},
                    Operator))
    return;
  if (const Instruction *Step = findScalarStep())
    Diags
        .error(*Step, "this scalar is updated once for each block, so the "
                      "reduction has no lanes to combine; start it with "
                      "'ripple_broadcast' to count every iteration")
        .note(locate(Reduction), "it is reduced here");
  if (Dims == 0)
    return;
  findLinks();
  // Each lane's total is then a result in its own right.
  if (!IsAnnotated && any_of(Links, [&](const Instruction *Link) {
        return any_of(Link->users(), [&](const User *U) {
          return !isa<PHINode>(U) && !constructOf(U) &&
                 !Links.contains(cast<Instruction>(U));
        });
      }))
    return;
  std::string Remedy = "; apply it after the reduction, or pass it through "
                       "'ripple_broadcast' if that is meant";
  for (const Instruction *Link : Links) {
    if (!isMistake(*Link))
      continue;
    if (isa<PHINode>(Link))
      Diags.error(Reduction, "the operand of " + spellingOf(Reduction) +
                                 " starts as a scalar, which then counts once "
                                 "for each lane" +
                                 Remedy);
    else
      Diags
          .error(*Link, "this scalar goes into every lane of a value that is "
                        "then reduced, and so counts once for each" +
                            Remedy)
          .note(locate(Reduction), "it is reduced here");
  }
}

} // namespace

void checkReducedSum(const CallBase &Reduction, const Nesting &Code,
                     Diagnostics &Diags) {
  ReducedSum(Reduction, Code).check(Diags);
}

} // namespace lanewise::ripple
