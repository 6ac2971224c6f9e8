/// \file
/// The recurrences of analysis/Checksums.h in a stage.

#include "autovec/nests/StageRecurrences.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// The function `x * Factor + Amount`.
struct Step {
  Value *of(IRBuilderBase &B, Value *X) const {
    return B.CreateAdd(B.CreateMul(X, Factor), Amount);
  }

  /// The same, applied \p Times times, which is at most \p Most.
  Step repeated(IRBuilderBase &B, Value *Times, unsigned Most) const {
    Type *Ty = Factor->getType();
    Step Result{.Factor = ConstantInt::get(Ty, 1),
                .Amount = ConstantInt::get(Ty, 0)};
    Step Power = *this;
    for (unsigned Bit = 1; Bit <= Most; Bit *= 2) {
      Value *Takes = B.CreateIsNotNull(B.CreateAnd(Times, Bit));
      Result.Factor = B.CreateSelect(
          Takes, B.CreateMul(Result.Factor, Power.Factor), Result.Factor);
      Result.Amount =
          B.CreateSelect(Takes, Power.of(B, Result.Amount), Result.Amount);
      Power = {.Factor = B.CreateMul(Power.Factor, Power.Factor),
               .Amount = Power.of(B, Power.Amount)};
    }
    return Result;
  }

  Value *Factor;
  Value *Amount;
};

} // namespace

Value *CarriedLanes::total(IRBuilderBase &B, Value *Lanes,
                           Intrinsic::ID Operator) {
  return Copy.mark(B,
                   {.Is = Marker::Kind::Reduce, .Op = {.Reduction = Operator}},
                   Lanes->getType(), Lanes);
}

/// Each lane takes every Width-th term, so its own factor is k to that power.
/// From 0, the chain gives the term itself.
Value *CarriedLanes::horner(const Recurrence &R, Value *Initial, Value *Next) {
  Constant *Zero = Constant::getNullValue(Initial->getType());
  Step Once{.Factor = Copy.invariant(R.Factor), .Amount = Zero};
  IRBuilder<> B = at(Blocks.Entry);
  Value *Behind = B.CreateSub(B.getInt64(Copy.Width - 1), Lane);
  Value *Factor = Once.repeated(B, B.getInt64(Copy.Width), Copy.Width).Factor;
  AllocaInst *Partial =
      createVariable(B.CreateSelect(B.CreateIsNull(Behind), Initial, Zero));
  copyOf(R.Current)->replaceAllUsesWith(Zero);
  B.SetInsertPoint(Blocks.Bottom->getTerminator());
  write(Partial, Step{.Factor = Factor, .Amount = Next}.of(
                     B, read(Partial, Blocks.Top)));
  B.SetInsertPoint(Blocks.Exit->getTerminator());
  return total(B, Once.repeated(B, Behind, Copy.Width - 1)
                      .of(B, read(Partial, Blocks.Exit)));
}

Value *CarriedLanes::congruential(const Recurrence &R, Value *Initial) {
  Step Once{.Factor = Copy.invariant(R.Factor),
            .Amount = Copy.invariant(R.Amount)};
  IRBuilder<> B = at(Blocks.Entry);
  Step ToLane = Once.repeated(B, Lane, Copy.Width - 1);
  Step ToBlock = Once.repeated(B, B.getInt64(Copy.Width), Copy.Width);
  AllocaInst *State = createVariable(Initial);
  Value *Start = read(State, Blocks.Top);
  B.SetInsertPoint(Blocks.Top->getTerminator());
  copyOf(R.Current)->replaceAllUsesWith(ToLane.of(B, Start));
  write(State, ToBlock.of(B, Start));
  return read(State, Blocks.Exit);
}

Value *CarriedLanes::capped(const Recurrence &R, Value *Initial, Value *Next) {
  Type *Ty = Initial->getType();
  IRBuilder<> B = at(Blocks.Entry);
  Value *Partial = perLane(
      R,
      B.CreateSelect(B.CreateIsNull(Lane), Initial, Constant::getNullValue(Ty)),
      Next);
  B.SetInsertPoint(Blocks.Exit->getTerminator());
  Type *Wide = B.getIntNTy(2 * std::max(16U, Ty->getIntegerBitWidth()));
  return B.CreateTrunc(
      B.CreateBinaryIntrinsic(Intrinsic::umin,
                              total(B, B.CreateZExt(Partial, Wide)),
                              B.CreateZExt(Copy.invariant(R.Amount), Wide)),
      Ty);
}

/// A lane adds its own partial sum once in a block, where the source adds it in
/// each iteration, but for the lanes before it in the first.
Value *CarriedLanes::sumOfSums(const Recurrence &R, Value *Initial,
                               Value *Next) {
  Type *Ty = Initial->getType();
  Value *Partial = perLane(R, Constant::getNullValue(Ty), Next);
  IRBuilder<> B = at(Blocks.Exit);
  Value *Early = B.CreateMul(read(PerLane.at(R.Candidate), Blocks.Exit),
                             B.CreateTrunc(Lane, Ty));
  Value *Often =
      B.CreateMul(Partial, B.CreateTrunc(B.getInt64(Copy.Width), Ty));
  return B.CreateAdd(Initial, total(B, B.CreateSub(Often, Early)));
}

} // namespace lanewise::autovec
