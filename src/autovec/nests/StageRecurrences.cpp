#include "autovec/nests/StageRecurrences.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace lanewise::autovec {

using Kind = Recurrence::Kind;
using block::Combiner;

namespace {

Combiner combinerOf(const Recurrence &R) {
  return {.Reduction = R.Operator, .Flags = R.Flags};
}

} // namespace

AllocaInst *CarriedLanes::createVariable(Value *Initial) {
  AllocaInst *Variable = Copy.createVariable(Initial->getType());
  at(Blocks.Entry).CreateStore(Initial, Variable);
  return Variable;
}

Value *CarriedLanes::read(AllocaInst *Variable, BasicBlock *At) {
  return at(At).CreateLoad(Variable->getAllocatedType(), Variable);
}

void CarriedLanes::write(AllocaInst *Variable, Value *Next) {
  at(Blocks.Bottom).CreateStore(Next, Variable);
}

/// Lets each lane carry its own value. Returns the lanes at the end.
Value *CarriedLanes::perLane(const Recurrence &R, Value *Initial, Value *Next) {
  AllocaInst *Variable = PerLane[R.Next] = createVariable(Initial);
  copyOf(R.Current)->replaceAllUsesWith(read(Variable, Blocks.Top));
  write(Variable, Next);
  return read(Variable, Blocks.Exit);
}

Value *CarriedLanes::reduction(const Recurrence &R, Value *Initial,
                               Value *Next) {
  IRBuilder<> Before = at(Blocks.Entry);
  block::Combiner Op = combinerOf(R);
  // Kept apart, the sum of one block can join those of the other rows.
  bool StaysApart =
      Copy.Is == Stage::Form::Block &&
      Op.Reduction == Intrinsic::vector_reduce_add &&
      none_of(Copy.Facts.Carried.Carried, [](const Recurrence &Other) {
        return Other.Is == Kind::SumOfSums;
      });
  Value *Start = Op.neutral(Initial->getType());
  if (!StaysApart)
    Start = Before.CreateSelect(Before.CreateIsNull(Lane), Initial, Start);
  Value *Partial = perLane(R, Start, Next);
  IRBuilder<> After = at(Blocks.Exit);
  Value *Total = Copy.mark(After, {.Is = Marker::Kind::Reduce, .Op = Op},
                           Initial->getType(), Partial);
  return StaysApart ? After.CreateAdd(Initial, Total) : Total;
}

/// The chain is made to give the term itself, or a zero that leaves the sum as
/// it is. A term that is subtracted is not negated, which would change a NaN.
Value *CarriedLanes::ordered(const Recurrence &R, Value *Initial, Value *Next) {
  AllocaInst *Sum = createVariable(Initial);
  Value *Start = read(Sum, Blocks.Top);
  Instruction *Step =
      copyOf(*find_if(drop_begin(R.Chain), IsaPred<BinaryOperator, CallInst>));
  if (isa<CallInst>(Step)) {
    // Taking the product out would round it once more.
    auto Factor = [&](unsigned Index) {
      return twinOf(R, ConstantFP::getZero(Initial->getType(), Index == 0),
                    [&](Value *) { return Step->getOperand(Index); });
    };
    std::array Args{Factor(0), Factor(1), Start};
    copyOf(R.Current)->replaceAllUsesWith(Start);
    IRBuilder<> B = at(Blocks.Bottom);
    write(Sum, Copy.mark(B, {.Is = Marker::Kind::FuseInTurn},
                         Initial->getType(), Args));
    return read(Sum, Blocks.Exit);
  }
  bool Subtracts = Step->getOpcode() == Instruction::FSub;
  if (Subtracts)
    Step->replaceAllUsesWith(Step->getOperand(1));
  copyOf(R.Current)->replaceAllUsesWith(
      ConstantFP::getZero(Initial->getType(), /*Negative=*/!Subtracts));
  IRBuilder<> B = at(Blocks.Bottom);
  write(Sum, Copy.mark(B,
                       {.Is = Subtracts ? Marker::Kind::SubtractInTurn
                                        : Marker::Kind::AddInTurn},
                       Initial->getType(), {Next, Start}));
  return read(Sum, Blocks.Exit);
}

/// From the neutral element, the chain gives what one iteration adds. Its other
/// readers add to that what the iterations before have.
Value *CarriedLanes::scan(const Recurrence &R, Value *Initial, Value *Next) {
  Type *Ty = Initial->getType();
  Type *Amount =
      Ty->isPointerTy() ? Blocks.Top->getDataLayout().getIndexType(Ty) : Ty;
  Combiner Op = combinerOf(R);
  auto Add = [&](IRBuilderBase &B, Value *Total, Value *More) {
    More = B.CreateBitOrPointerCast(More, Amount);
    return Ty->isPointerTy() ? B.CreatePtrAdd(Total, More)
                             : Op.combine(B, Total, More);
  };
  AllocaInst *Total = createVariable(Initial);
  Value *Start = BlockStarts[&R] = read(Total, Blocks.Top);
  IRBuilder<> Top = at(Blocks.Top);
  CallInst *Earlier = Copy.mark(Top, {.Is = Marker::Kind::Scan, .Op = Op},
                                Amount, PoisonValue::get(Amount));
  Value *Before = Add(Top, Start, Earlier);

  SmallPtrSet<Value *, 8> Links{Next};
  for (Instruction *Link : R.Chain)
    Links.insert(copyOf(Link));
  auto Redirect = [&](Instruction *Link, function_ref<Value *()> Absolute) {
    auto Readers = to_vector(make_pointer_range(make_filter_range(
        Link->uses(), [&](Use &U) { return !Links.contains(U.getUser()); })));
    Value *Replacement = Readers.empty() ? nullptr : Absolute();
    for (Use *U : Readers)
      U->set(Replacement);
  };
  for (Instruction *Original : drop_begin(R.Chain)) {
    Instruction *Link = copyOf(Original);
    Redirect(Link, [&] {
      IRBuilder<> B(Link->getParent(),
                    Link->getInsertionPointAfterDef().value());
      return Add(B, Before, Link);
    });
  }
  Redirect(copyOf(R.Current), [&] { return Before; });
  copyOf(R.Current)->replaceAllUsesWith(
      Ty->isPointerTy() ? Constant::getNullValue(Ty) : Op.neutral(Ty));

  IRBuilder<> Bottom = at(Blocks.Bottom);
  CallInst *All =
      Copy.mark(Bottom, {.Is = Marker::Kind::Reduce, .Op = Op}, Amount,
                Bottom.CreateBitOrPointerCast(Next, Amount));
  Copy.LateOperands.emplace_back(Earlier, All);
  write(Total, Add(Bottom, Start, All));
  return read(Total, Blocks.Exit);
}

Value *CarriedLanes::previous(const Recurrence &R, Value *Initial,
                              Value *Next) {
  Type *Ty = Initial->getType();
  AllocaInst *Last = createVariable(Initial);
  Value *Start = BlockStarts[&R] = read(Last, Blocks.Top);
  IRBuilder<> Top = at(Blocks.Top);
  IRBuilder<> Bottom = at(Blocks.Bottom);
  CallInst *Shifted = Copy.mark(Top, {.Is = Marker::Kind::Shift}, Ty,
                                {PoisonValue::get(Ty), Start});
  CallInst *Kept =
      Copy.mark(Bottom, {.Is = Marker::Kind::LastLane}, Ty, {Next});
  Copy.LateOperands.emplace_back(Shifted, Kept);
  copyOf(R.Current)->replaceAllUsesWith(Shifted);
  write(Last, Kept);
  return read(Last, Blocks.Exit);
}

/// A twin of the chain of \p R, which starts from \p Start and takes what
/// \p Assigned gives where the chain takes a new value. Returns the twin of
/// Next.
Value *CarriedLanes::twinOf(const Recurrence &R, Value *Start,
                            function_ref<Value *(Value *)> Assigned) {
  DenseMap<Value *, Value *> Twins{{copyOf(R.Current), Start}};
  SmallVector<Instruction *> Merges;
  for (Instruction *Original : drop_begin(R.Chain)) {
    Instruction *Link = copyOf(Original);
    if (Original == R.Update) {
      Value *New = Assigned(Link);
      Twins[Link] =
          at(Link->getParent())
              .CreateSelect(Copies.lookup(R.Test), R.UpdatesIf ? New : Start,
                            R.UpdatesIf ? Start : New);
    } else if (R.Is == Kind::Ordered && isa<CallInst>(Original)) {
      Twins[Link] = Assigned(Link);
    } else if (Original != R.Test && !isa<CmpInst>(Original)) {
      Instruction *Twin = Merges.emplace_back(Link->clone());
      Twin->mutateType(Start->getType());
      Twin->clearSubclassOptionalData();
      Twin->insertBefore(Link->getIterator());
      Twins[Link] = Twin;
    }
  }
  for (Instruction *Twin : Merges)
    for (Use &Operand : drop_begin(Twin->operands(), isa<SelectInst>(Twin)))
      Operand.set(Twins.lookup_or(Operand.get(), Assigned(Operand)));
  return Twins[copyOf(cast<Instruction>(R.Next))];
}

/// Twins of the chain tell whether an iteration assigns, and what, without
/// needing the value from the one before.
Value *CarriedLanes::held(const Recurrence &R, Value *Initial) {
  Type *Ty = Initial->getType();
  IRBuilder<> Bottom = at(Blocks.Bottom);
  Value *Assigns =
      twinOf(R, Bottom.getFalse(), [&](Value *) { return Bottom.getTrue(); });
  Value *New = twinOf(R, PoisonValue::get(Ty), [](Value *V) { return V; });
  CallInst *Filled = Copy.mark(Bottom, {.Is = Marker::Kind::Fill}, Ty,
                               {New, Assigns, PoisonValue::get(Ty)});
  Value *Final = previous(R, Initial, Filled);
  Filled->setArgOperand(2, atBlockStart(R));
  return Final;
}

Value *CarriedLanes::count(const Recurrence &R, Value *Initial) {
  AllocaInst *Total = createVariable(Initial);
  Value *Start = read(Total, Blocks.Top);
  copyOf(R.Current)->replaceAllUsesWith(Start);
  IRBuilder<> B = at(Blocks.Bottom);
  Value *Test = Copies.lookup(R.Candidate);
  write(Total, Copy.mark(B, {.Is = Marker::Kind::Count}, Initial->getType(),
                         {Test ? Test : Copy.liveIn(R.Candidate), Start}));
  return read(Total, Blocks.Exit);
}

/// A Best whose position is not wanted.
Value *CarriedLanes::extreme(const Recurrence &R, Value *Initial, Value *Next) {
  Type *Ty = Initial->getType();
  Value *Lanes = perLane(R, Initial, Next);
  IRBuilder<> B = at(Blocks.Exit);
  Value *Best = total(B, Lanes, R.Operator);
  if (!Ty->isFloatingPointTy())
    return Best;
  // This keeps the bits of a NaN that it started with.
  if (R.Tied != Recurrence::Ties::Retried)
    return Copy.Facts.Asked.Reorders
               ? Best
               : B.CreateSelect(B.CreateFCmpUNO(Initial, Initial), Initial,
                                Best);
  Value *Ties = B.CreateFCmpUEQ(Lanes, Best);
  Type *Bits = B.getIntNTy(Ty->getScalarSizeInBits());
  Value *Doubt = B.CreateAnd(Ties, B.CreateICmpNE(B.CreateBitCast(Lanes, Bits),
                                                  B.CreateBitCast(Best, Bits)));
  if (CmpInst::isUnordered(R.Relation)) {
    AllocaInst *Met = createVariable(Constant::getNullValue(Bits));
    IRBuilder<> Bottom = at(Blocks.Bottom);
    Value *Candidate = Copies.lookup(R.Candidate);
    write(Met, Bottom.CreateOr(
                   read(Met, Blocks.Top),
                   Bottom.CreateSExt(Bottom.CreateFCmpUNO(Candidate, Candidate),
                                     Bits)));
    Doubt = B.CreateOr({Doubt, B.CreateIsNotNull(read(Met, Blocks.Exit)),
                        B.CreateFCmpUNO(Initial, Initial)});
  }
  Doubt = B.CreateIsNotNull(
      total(B, B.CreateSExt(Doubt, Bits), Intrinsic::vector_reduce_or));
  Retries = Retries ? B.CreateOr(Retries, Doubt) : Doubt;
  return Best;
}

/// In which iteration each lane was last assigned when the stage ends, or -1.
Value *CarriedLanes::stampsOf(const Recurrence &R) {
  // Within a block, one number does for all lanes.
  IRBuilder<> B = at(Blocks.Top);
  Value *Now = B.CreateTrunc(Base, B.getInt32Ty());
  AllocaInst *Stamps = createVariable(B.getInt32(-1));
  write(Stamps,
        twinOf(R, read(Stamps, Blocks.Top), [&](Value *) { return Now; }));
  B.SetInsertPoint(Blocks.Exit->getTerminator());
  Value *Starts = read(Stamps, Blocks.Exit);
  return B.CreateSelect(
      B.CreateIsNeg(Starts), Starts,
      B.CreateAdd(Starts, B.CreateTrunc(Lane, B.getInt32Ty())));
}

/// The iteration that assigned the value that a sequential run would end with,
/// or -1.
Value *CarriedLanes::winner(const Recurrence &R, Value *Values, Value *Stamps) {
  IRBuilder<> B = at(Blocks.Exit);
  Value *Contenders = Stamps;
  Intrinsic::ID TieBreak = Intrinsic::vector_reduce_smax;
  if (R.Is == Kind::Best) {
    Value *Best =
        Copy.mark(B, {.Is = Marker::Kind::Reduce, .Op = combinerOf(R)},
                  Values->getType(), Values);
    Value *Ties =
        B.CreateCmp(CmpInst::isFPPredicate(R.Relation) ? CmpInst::FCMP_OEQ
                                                       : CmpInst::ICMP_EQ,
                    Values, Best);
    Contenders = B.CreateSelect(Ties, Stamps, B.getInt32(-1));
    if (CmpInst::isStrictPredicate(R.Relation))
      TieBreak = Intrinsic::vector_reduce_umin;
  }
  return Copy.mark(B,
                   {.Is = Marker::Kind::Reduce, .Op = {.Reduction = TieBreak}},
                   B.getInt32Ty(), Contenders);
}

SmallVector<Value *> CarriedLanes::rewrite(ArrayRef<Value *> Initial,
                                           ArrayRef<Value *> Next) {
  ArrayRef<Recurrence> All = Copy.Facts.Carried.Carried;
  SmallVector<Value *> Final(All.size());
  // One recurrence may go on with a value of another, so each gets a use of its
  // own, which is rewritten like any other reader's.
  auto Ends = map_to_vector(Next, [&](Value *V) {
    return at(Blocks.Bottom).Insert(new BitCastInst(V, V->getType()));
  });
  // By the test that decides, or else by the value.
  DenseMap<Value *, Value *> Stamps;
  DenseMap<Value *, Value *> Winners;
  for (auto [R, Start, Then, Result] : zip_equal(All, Initial, Ends, Final)) {
    // The lanes add up in another order, in which they may overflow.
    if (is_contained(
            {Kind::Reduction, Kind::Scan, Kind::Horner, Kind::SumOfSums}, R.Is))
      for (Instruction *Link : R.Chain)
        if (!isa<FPMathOperator>(Link))
          copyOf(Link)->dropPoisonGeneratingAnnotations();
    switch (R.Is) {
    case Kind::Reduction:
      Result = reduction(R, Start, Then);
      break;
    case Kind::Ordered:
      Result = ordered(R, Start, Then);
      break;
    case Kind::Scan:
      Result = scan(R, Start, Then);
      break;
    case Kind::Previous:
      Result = previous(R, Start, Then);
      break;
    case Kind::Held:
      Result = held(R, Start);
      break;
    case Kind::Count:
      Result = count(R, Start);
      break;
    case Kind::Horner:
      Result = horner(R, Start, Then);
      break;
    case Kind::Congruential:
      Result = congruential(R, Start);
      break;
    case Kind::Capped:
      Result = capped(R, Start, Then);
      break;
    case Kind::SumOfSums:
    case Kind::Serial:
      break;
    case Kind::Follower:
    case Kind::Last:
    case Kind::Best:
      if (R.Tied != Recurrence::Ties::Stamped) {
        Result = extreme(R, Start, Then);
        break;
      }
      Value *&Assigned = Stamps[R.Test ? R.Test : R.Current];
      if (!Assigned)
        Assigned = stampsOf(R);
      Result = perLane(R, Start, Then);
      if (R.Is != Kind::Follower)
        Winners[R.Test ? R.Test : R.Current] = winner(R, Result, Assigned);
    }
  }
  for (auto [R, Start, Then, Result] : zip_equal(All, Initial, Ends, Final))
    if (R.Is == Kind::SumOfSums)
      Result = sumOfSums(R, Start, Then);
  for (Instruction *End : Ends) {
    End->replaceAllUsesWith(End->getOperand(0));
    End->eraseFromParent();
  }

  IRBuilder<> B = at(Blocks.Exit);
  for (auto [R, Start, Result] : zip(All, Initial, Final)) {
    Value *Key = R.Test ? R.Test : R.Current;
    Value *Winner = Winners.lookup(Key);
    if (R.Counter) {
      Value *Counted = advance(B, Copy.invariant(R.Counter->getStart()),
                               Copy.invariant(R.Counter->getOperand(1)),
                               B.CreateZExt(Winner, B.getInt64Ty()));
      Result = B.CreateSelect(B.CreateIsNeg(Winner), Start, Counted);
    } else if (Winner) {
      // If no lane was assigned, all still have the first value.
      Result = Copy.mark(B, {.Is = Marker::Kind::Pick}, Result->getType(),
                         {Result, B.CreateICmpEQ(Stamps[Key], Winner)});
    }
  }
  return Final;
}

} // namespace lanewise::autovec
