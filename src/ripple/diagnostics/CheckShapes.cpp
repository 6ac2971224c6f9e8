/// \file
/// The checks on inferred shapes.

#include "ripple/diagnostics/Check.h"

#include "ripple/Constructs.h"
#include "ripple/diagnostics/Explain.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Origins.h"
#include "ripple/shapes/IndexFunction.h"
#include "target/Architecture.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

using block::DimSet;
using block::Shape;

namespace {

/// The dimensions in which two shapes cannot be broadcast together.
DimSet conflictsOf(const Shape &A, const Shape &B) {
  DimSet Dims = 0;
  for (unsigned Dim : seq(block::MaxRank))
    if (A[Dim] != 1 && B[Dim] != 1 && A[Dim] != B[Dim])
      Dims |= 1U << Dim;
  return Dims;
}

std::string calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? "'" + demangle(Callee->getName()) + "'" : "this operation";
}

/// What the back ends can address.
constexpr uint64_t MaxFrameBytes = uint64_t{1} << 32;

/// 0 if only the run decides.
uint64_t bytesOf(const AllocaInst &Local) {
  return Local.getAllocationSize(Local.getDataLayout())
      .value_or(TypeSize::getZero())
      .getKnownMinValue();
}

class ShapeChecker {
public:
  ShapeChecker(Inferred &Facts, Diagnostics &Diags)
      : Facts(Facts), Diags(Diags) {}

  bool agree(const Instruction &At, StringRef What, const Value *A,
             const Value *B);
  bool checkAgreement(const Instruction &I);
  void check(const Instruction &I);

private:
  Shape shapeOf(const Value *V) const { return Facts.Lanes[V]; }
  /// An error about the dimensions \p Dims of \p V.
  void refuse(const Instruction &At, const Twine &Text, const Value *V,
              DimSet Dims = block::AllDims) {
    explainShape(Diags.error(At, Text), V, Dims, Facts);
  }

  void checkMask(const Instruction &I, const Shape &Run);
  void checkStore(const Instruction &I, const Value *Address);
  void checkCall(const Instruction &I);
  void checkConstruct(const CallBase &Call, Construct Kind);
  void checkIndices(const CallBase &Call, const Shape &Whole, unsigned First);
  void checkShuffle(const CallBase &Call, unsigned Sources);
  void checkStack(const CallBase &Call);
  void checkVector(const CallBase &Call, unsigned AddressAt,
                   const Shape &Whole);

  Inferred &Facts;
  Diagnostics &Diags;
  DenseMap<std::pair<const Function *, unsigned>, std::vector<uint64_t>>
      Evaluated;
};

bool ShapeChecker::agree(const Instruction &At, StringRef What, const Value *A,
                         const Value *B) {
  DimSet Dims = conflictsOf(shapeOf(A), shapeOf(B));
  if (Dims == 0)
    return true;
  Diagnostic &Error = Diags.error(
      At, What + " have shapes " + shapeOf(A).str() + " and " +
              shapeOf(B).str() + ", which do not match in dimension " +
              Twine(countr_zero(Dims)));
  explainShape(Error, A, Dims, Facts);
  explainShape(Error, B, Dims, Facts);
  return false;
}

/// Whether the operands of \p I broadcast together, to a shape within limits.
bool ShapeChecker::checkAgreement(const Instruction &I) {
  // A specialised function or a candidate takes each argument as it is.
  if (auto Plan = Facts.Calls.find(&I);
      (Plan != Facts.Calls.end() &&
       !(Plan->second.Vector && Plan->second.Vector->ElementWise &&
         !Plan->second.Vector->resizes())) ||
      constructOf(&I) == Construct::Arguments)
    return true;
  SmallVector<const Value *> Inputs(I.operand_values());
  for (const Value *Condition : Facts.Deciders.lookup(&I))
    if (constructOf(Condition) != Construct::Implicit)
      Inputs.push_back(Condition);
  StringRef What = "the operands";
  if (isa<PHINode>(I))
    What = "the values and conditions that merge here";
  else if (isa<StoreInst>(I))
    What = "the value and the address of this store";

  std::array<const Value *, block::MaxRank> Sources{};
  for (const Value *Input : Inputs)
    for (unsigned Dim : seq(shapeOf(Input).rank()))
      if (shapeOf(Input)[Dim] != 1)
        if (const Value *Other = std::exchange(Sources[Dim], Input);
            Other && !agree(I, What, Other, Input))
          return false;

  if (shapeOf(&I).size() <= block::MaxLanes)
    return true;
  refuse(I,
         "a value of shape " + shapeOf(&I).str() +
             " is too large: the limit is " + Twine(block::MaxLanes) + " lanes",
         &I);
  return false;
}

void ShapeChecker::checkMask(const Instruction &I, const Shape &Run) {
  MaskShape Mask = Facts.Masks.lookup(&I);
  if (DimSet Dims = conflictsOf(Run, Mask.All))
    refuse(I,
           "this operation has shape " + Run.str() +
               " but runs under a condition of shape " + Mask.All.str() +
               ", which does not match in dimension " +
               Twine(countr_zero(Dims)),
           Mask.Sources[countr_zero(Dims)], Dims);
  else if (Mask.All.size() > block::MaxLanes)
    Diags.error(I, "the conditions around this have shape " + Mask.All.str() +
                       ", which is too large: the limit is " +
                       Twine(block::MaxLanes) + " lanes");
}

void ShapeChecker::checkStore(const Instruction &I, const Value *Address) {
  Shape Target = shapeOf(Address);
  for (const Value *Source : I.operand_values())
    if (DimSet Extra = shapeOf(Source).dims() & ~Target.dims())
      refuse(I,
             "cannot store a block of shape " + shapeOf(Source).str() +
                 " through " +
                 (Target.isScalar() ? "a scalar pointer"
                                    : "a pointer of shape " + Target.str()) +
                 "; index the pointer by lane, or combine the lanes with a "
                 "reduction such as 'ripple_reduceadd' or 'ripple_reduceor'",
             Source, Extra);
}

void ShapeChecker::checkCall(const Instruction &I) {
  auto Found = Facts.Calls.find(&I);
  if (Found == Facts.Calls.end()) {
    if (isa<CallBase>(I) && any_of(I.operand_values(), [](const Value *Arg) {
          return declaredBlock(Arg).has_value();
        }))
      Diags.error(I, calleeOf(I) +
                         " is passed a 'ripple_block_t', so it must be defined "
                         "in this file or have a vector candidate that fits");
    return;
  }
  const CallPlan &Plan = Found->second;
  if (!Plan.Vector)
    return;
  if (std::string Why = whyNotCallable(*I.getFunction(), *Plan.Vector->Fn);
      !Why.empty())
    Diags.error(I, "the vector candidate for " + calleeOf(I) + " " + Why);
  checkMask(I, Plan.Run);
  MaskShape Mask = Facts.Masks.lookup(&I);
  if (DimSet Shared = Mask.All.dims() & Plan.Run.dims();
      Shared != 0 && !Plan.Vector->Mask && !Plan.Vector->Pure)
    refuse(I,
           calleeOf(I) + " is called under a mask of shape " + Mask.All.str() +
               ", but its vector candidate is neither 'mask_' nor 'pure_'",
           Mask.Sources[countr_zero(Shared)], Shared);
}

void ShapeChecker::checkIndices(const CallBase &Call, const Shape &Whole,
                                unsigned First) {
  if (Whole.isScalar())
    return;
  for (unsigned Dim : seq(block::MaxRank))
    if (uint64_t Index = constantAt(Call, First + Dim).value_or(0);
        Index >= Whole[Dim] && Whole[Dim] != 1 &&
        (Index != UINT64_MAX || constructOf(&Call) != Construct::Slice))
      refuse(Call,
             "index " + Twine(static_cast<int64_t>(Index)) +
                 " is out of range for dimension " + Twine(Dim) + " of shape " +
                 Whole.str(),
             Call.getArgOperand(0), 1U << Dim);
}

void ShapeChecker::checkShuffle(const CallBase &Call, unsigned Sources) {
  unsigned Count = shapeOf(&Call).size();
  if (Count == 1 && Sources == 1)
    return;
  auto *Fn =
      dyn_cast<Function>(Call.getArgOperand(Sources)->stripPointerCasts());
  if (!Fn) {
    Diags.error(Call, "the index function of " + spellingOf(Call) +
                          " must be known at compile time");
    return;
  }
  auto [Entry, IsNew] = Evaluated.try_emplace({Fn, Count});
  if (IsNew) {
    Expected<std::vector<uint64_t>> Indices = evaluateIndices(*Fn, Count);
    if (!Indices) {
      Diags.error(Call, "the index function of " + spellingOf(Call) +
                            " cannot be evaluated at compile time: " +
                            toString(Indices.takeError()));
      return;
    }
    Entry->second = std::move(*Indices);
  }
  for (auto [Lane, Index] : enumerate(Entry->second))
    if (Index >= uint64_t{Sources} * Count) {
      refuse(Call,
             "the index function returns " +
                 Twine(static_cast<int64_t>(Index)) + " for lane " +
                 Twine(Lane) + ", which is out of range for " +
                 (Sources == 1 ? "a block" : "two blocks") + " of shape " +
                 shapeOf(&Call).str(),
             &Call);
      return;
    }
  Facts.Shuffles[&Call] = Entry->second;
}

void ShapeChecker::checkStack(const CallBase &Call) {
  Shape Whole = shapeOf(&Call);
  unsigned Last = stackedDim(Call);
  Shape Layer = Whole.without(1U << Last);
  if (Call.arg_size() - 1 < Whole[Last]) {
    Diags.error(Call, "'ripple_stack' needs " + Twine(Whole[Last]) +
                          " values for a block of shape " + Whole.str() +
                          ", but has " + Twine(Call.arg_size() - 1));
    return;
  }
  for (const Value *Operand : drop_begin(Call.args())) {
    Shape Given = shapeOf(Operand);
    std::string Text = "'ripple_stack' is given a value of shape " +
                       Given.str() + " for a layer of shape " + Layer.str();
    if (!Operand->getType()->isIntegerTy() &&
        !Operand->getType()->isFloatingPointTy())
      Diags.error(Call, "the values given to 'ripple_stack' must be numbers");
    else if (broadcast(Given, Whole) != Whole)
      refuse(Call, Text, Operand);
    else if (Given != Layer)
      Diags.warning(locate(Call), Text);
  }
}

/// The arguments from \p AddressAt on are an address, a count, and whether the
/// count must be exact.
void ShapeChecker::checkVector(const CallBase &Call, unsigned AddressAt,
                               const Shape &Whole) {
  const Value *Address = Call.getArgOperand(AddressAt);
  uint64_t Count = constantAt(Call, AddressAt + 1).value_or(0);
  bool Exact = constantAt(Call, AddressAt + 2) != 0;
  if (!shapeOf(Address).isScalar())
    refuse(Call,
           "the native vector of " + spellingOf(Call) +
               " must not vary by lane",
           Address);
  else if (Whole.size() > Count || (Exact && Whole.size() != Count))
    Diags.error(Call, spellingOf(Call) +
                          " cannot convert between a vector of " +
                          Twine(Count) + " elements and a block of shape " +
                          Whole.str());
}

void ShapeChecker::checkConstruct(const CallBase &Call, Construct Kind) {
  auto Arg = [&](unsigned Index) { return Call.getArgOperand(Index); };
  Shape Whole = shapeOf(&Call);
  switch (Kind) {
  case Construct::Reduce:
  case Construct::Scan:
  case Construct::Compress:
  case Construct::Expand:
    checkMask(Call, shapeOf(Arg(1)) | Whole);
    break;
  case Construct::Broadcast:
    if (Shape Wanted = lanesOfBlock(Arg(0)).only(dimsAt(Call, 1));
        DimSet Dims = conflictsOf(Wanted, shapeOf(Arg(2))))
      refuse(Call,
             "cannot broadcast a value of shape " + shapeOf(Arg(2)).str() +
                 " to shape " + Wanted.str(),
             Arg(2), Dims);
    break;
  case Construct::Slice:
    checkIndices(Call, shapeOf(Arg(0)), 1);
    break;
  case Construct::Align:
    checkIndices(Call, Whole, 2);
    break;
  case Construct::Shuffle:
  case Construct::ShufflePair:
    checkShuffle(Call, Kind == Construct::Shuffle ? 1 : 2);
    break;
  case Construct::Rotate:
    if (!shapeOf(Arg(1)).isScalar())
      refuse(Call,
             "the amount of 'ripple_rotate' must be a scalar, but has shape " +
                 shapeOf(Arg(1)).str() +
                 "; 'ripple_permute' takes an index per lane",
             Arg(1));
    break;
  case Construct::Position:
    if (uint64_t Most = constantAt(Call, 0).value_or(0); Whole.size() > Most)
      refuse(Call,
             "a block of shape " + Whole.str() + " has more lanes than the " +
                 Twine(Most) + " bits of an integer",
             Arg(1));
    break;
  case Construct::Stack:
    checkStack(Call);
    break;
  case Construct::Reshape:
  case Construct::Reinterpret: {
    unsigned From =
        shapeOf(Arg(1)).size() * Arg(1)->getType()->getScalarSizeInBits();
    unsigned To = Whole.size() * Call.getType()->getScalarSizeInBits();
    if (From != To)
      refuse(Call,
             spellingOf(Call) + " cannot turn shape " + shapeOf(Arg(1)).str() +
                 " (" + Twine(From) + " bits) into shape " + Whole.str() +
                 " (" + Twine(To) + " bits)",
             Arg(1));
    break;
  }
  case Construct::FromVector:
    checkVector(Call, 1, Whole);
    break;
  case Construct::ToVector:
    // A scalar fills a vector of any length.
    checkVector(Call, 0,
                shapeOf(Arg(3)).isScalar()
                    ? Shape(constantAt(Call, 1).value_or(1))
                    : shapeOf(Arg(3)));
    break;
  case Construct::Chunk:
    for (auto [Index, What] : {std::pair(1, "trip count"), {2, "chunk"}})
      if (!shapeOf(Arg(Index)).isScalar())
        refuse(Call,
               Twine("the ") + What +
                   " of a thread loop must be a scalar, but has shape " +
                   shapeOf(Arg(Index)).str(),
               Arg(Index));
    break;
  case Construct::TripCount:
    if (DimSet Own = Whole.dims() & dimsAt(Call, 0))
      refuse(Call,
             "the bounds of this annotated loop have shape " + Whole.str() +
                 ", but must not vary along its own dimension " +
                 Twine(countr_zero(Own)),
             Arg(1), Own);
    else if (MaskShape Mask = Facts.Masks.lookup(&Call);
             DimSet Taken = Mask.All.dims() & dimsAt(Call, 0))
      refuse(Call,
             "this annotated loop needs all the lanes of dimension " +
                 Twine(countr_zero(Taken)) +
                 ", but is inside a condition or an annotated loop of shape " +
                 Mask.All.str(),
             Mask.Sources[countr_zero(Taken)], Taken);
    break;
  default:
    break;
  }
}

void ShapeChecker::check(const Instruction &I) {
  if (std::optional<Construct> Kind = constructOf(&I)) {
    checkConstruct(cast<CallBase>(I), *Kind);
    return;
  }
  Shape Whole = shapeOf(&I);
  if (const Value *Address = storedAddress(I))
    checkStore(I, Address);
  checkCall(I);
  if (!Facts.Calls.contains(&I) &&
      (I.mayReadOrWriteMemory() || I.isIntDivRem()))
    checkMask(I, Whole);

  if (isa<InvokeInst>(I) && (!Whole.isScalar() || Facts.Masks.contains(&I) ||
                             Facts.Calls.contains(&I)))
    Diags.error(I, "an exception from " + calleeOf(I) +
                       " could escape for only some lanes");
  if (Whole.isScalar())
    return;
  if (isa<ReturnInst>(I))
    refuse(I,
           "cannot return a block of shape " + Whole.str() +
               " to scalar code; combine its lanes with a reduction such as "
               "'ripple_reduceadd' or 'ripple_reduceor'",
           I.getOperand(0));
  else if (isa<AllocaInst>(I) && !shapeOf(I.getOperand(0)).isScalar())
    refuse(I,
           "the size of an array must be a scalar, but has shape " +
               Whole.str(),
           I.getOperand(0));
  else if (isa<AllocaInst>(I) &&
           bytesOf(cast<AllocaInst>(I)) > MaxFrameBytes / Whole.size())
    refuse(*I.user_back(),
           "this local is too large for each lane of shape " + Whole.str() +
               " to have its own: the limit is 4 GiB in all",
           &I);
  else if (I.getType()->isScalableTy() || I.isTerminator() || I.isEHPad())
    refuse(I, "this cannot vary by lane, but has shape " + Whole.str(), &I);
}

} // namespace

void checkShapes(Function &F, Inferred &Facts, Diagnostics &Diags) {
  // After a mismatch the shapes are made up, so later errors would be too.
  ShapeChecker Checker(Facts, Diags);
  for (bool Merges : {false, true})
    for (const Instruction &I : instructions(F))
      if (isa<PHINode>(I) == Merges && !isa<BranchInst, SwitchInst>(I) &&
          !Checker.checkAgreement(I))
        return;
  for (auto [Outer, Inner] : Facts.MaskConflicts)
    if (!Checker.agree(*cast<Instruction>(Inner), "the conditions", Outer,
                       Inner))
      return;
  for (const Instruction &I : instructions(F))
    if (!isa<BranchInst, SwitchInst>(I))
      Checker.check(I);
}

} // namespace lanewise::ripple
