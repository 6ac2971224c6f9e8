/// \file
/// In a block, each access is made for all the lanes before the next. These are
/// the ways in which that shows.

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "ripple/Origins.h"
#include "ripple/Tags.h"
#include "ripple/mistakes/LaneValues.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

using Number = LaneValues::Number;

/// Whether \p I gives a different result for being done twice.
bool accumulates(const Instruction &I) {
  if (const auto *Atomic = dyn_cast<AtomicRMWInst>(&I))
    return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub,
                         AtomicRMWInst::Xor, AtomicRMWInst::FAdd,
                         AtomicRMWInst::FSub},
                        Atomic->getOperation());
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getIntrinsicID() == Intrinsic::fmuladd ||
           isa<WithOverflowInst>(Call);
  return is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                 Instruction::Mul, Instruction::Xor,
                                 Instruction::FAdd, Instruction::FSub,
                                 Instruction::FMul, Instruction::GetElementPtr},
                                I.getOpcode());
}

/// Whether \p I calls a function that is seen to write to more than its locals,
/// or one whose only use can be to write through a pointer that varies.
bool callsWriter(const Instruction &I, const Nesting &Code) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || constructOf(Call) || isa<IntrinsicInst>(Call))
    return false;
  const Function *Callee = definedCallee(*Call);
  if (!Callee)
    return Call->use_empty() && !Call->onlyReadsMemory() &&
           !Call->doesNotReturn() &&
           any_of(Call->args(), [&](const Value *Arg) {
             return Arg->getType()->isPointerTy() && Code.dimsOf(Arg) != 0;
           });
  return any_of(instructions(*Callee), [](const Instruction &Inner) {
    const Value *Address = storedAddress(Inner);
    return Address && localsAt(Address).empty();
  });
}

/// Looks at the first block of a loop.
class OrderChecker : LoopChecker {
public:
  OrderChecker(const AnnotatedLoop &Loop, const Nesting &Code,
               Diagnostics &Diags);

  void checkDependences();
  void checkCounts();
  void checkExits();

private:
  /// The lanes in which an access touches one address.
  struct Touch {
    const Instruction *Access;
    unsigned FirstLane;
    unsigned LastLane;
    /// Whether it runs there only if the data say so.
    bool IsUncertain;
  };

  Number addressOf(const Instruction *Access, unsigned Lane) {
    return Values.of(getLoadStorePointerOperand(Access), Lane);
  }
  bool runs(const Instruction &I, unsigned Lane, LaneValues::Assumptions IsMet);
  SmallVector<const pssa::Predicate *> scalarTests(const Instruction &I) const;
  void checkGroup(ArrayRef<const Instruction *> Accesses);
  bool checkPair(const Touch &Early, const Touch &Late);
  bool hasReduction(const Value *V) const;
  bool accumulatesInPlace(const Instruction &I);
  bool testsData(const pssa::Predicate &Test) const;
  bool mayRunInTwoLanes(const Instruction &I);
  bool outlastsIteration(const Instruction &I) const;
  bool addsUpBlock(const Instruction &I);
  bool onlyCounts(const Instruction &I) const;
  bool isReadLater(const AllocaInst &Local) const;
  bool areExclusive(const Instruction &A, const Instruction &B) const;

  Diagnostics &Diags;
  LaneValues Values;
  unsigned Lanes;
};

OrderChecker::OrderChecker(const AnnotatedLoop &Loop, const Nesting &Code,
                           Diagnostics &Diags)
    : LoopChecker{.Loop = Loop, .Code = Code}, Diags(Diags),
      Values(Code, Loop.Dims,
             [this](const Value *V, unsigned Lane) -> std::optional<Number> {
               if (V == this->Loop.Base)
                 return Values.of(this->Loop.Base->getIncomingValue(0), 0);
               if (V == this->Loop.Lane)
                 return LaneValues::constant(Lane);
               return std::nullopt;
             }),
      Lanes(std::min<uint64_t>(Code.Facts.Lanes[Loop.Lane].size(),
                               LaneValues::MaxLanes)) {
  if (auto Trips = LaneValues::asConstant(Values.of(Loop.Trips, 0)))
    Lanes = std::min<uint64_t>(Lanes, *Trips);
}

/// A test that all the lanes share is taken to pass, as is one for an exit.
bool OrderChecker::runs(const Instruction &I, unsigned Lane,
                        LaneValues::Assumptions IsMet) {
  return Values.hold(Code.predicatesOf(Code.itemOf(&I), Loop.Blocks), Lane,
                     [&](const pssa::Predicate &Test) {
                       const Value *Condition = Test.literal().Condition;
                       return !varies(Condition) ||
                              constructOf(Condition) == Construct::Implicit ||
                              IsMet(Test);
                     }) == true;
}

SmallVector<const pssa::Predicate *>
OrderChecker::scalarTests(const Instruction &I) const {
  SmallVector<const pssa::Predicate *> Tests;
  for (const pssa::Predicate *P :
       Code.predicatesOf(Code.itemOf(&I), Loop.Blocks))
    for (; !P->isTrue(); P = P->parent())
      if (P->kind() == pssa::Predicate::Kind::Or ||
          !varies(P->literal().Condition))
        Tests.push_back(P);
  return Tests;
}

/// Returns whether it has reported that \p Late is made in an earlier lane.
bool OrderChecker::checkPair(const Touch &Early, const Touch &Late) {
  const Instruction *A = Early.Access;
  const Instruction *B = Late.Access;
  bool BothStore = isa<StoreInst>(A) && isa<StoreInst>(B);
  // An update of one element is made lane by lane where it has to be.
  if (Late.FirstLane >= Early.LastLane ||
      (isa<LoadInst>(A) && isa<LoadInst>(B)) ||
      (addressOf(A, Late.FirstLane) == addressOf(B, Late.FirstLane) &&
       addressOf(A, Early.LastLane) == addressOf(B, Early.LastLane)) ||
      (BothStore && Values.of(A->getOperand(0), Early.LastLane) ==
                        Values.of(B->getOperand(0), Late.FirstLane)))
    return false;
  auto Implies = [&](const Instruction *One, const Instruction *Other) {
    SmallVector<const pssa::Predicate *> Passed = scalarTests(*One);
    return all_of(scalarTests(*Other), [&](const pssa::Predicate *Test) {
      return is_contained(Passed, Test);
    });
  };
  if (!Implies(A, B) && !Implies(B, A))
    return false;

  // Tests may keep the two apart, as those for red and black cells do. But a
  // load that follows a store of every iteration is wrong whenever it runs.
  if (!isa<LoadInst>(A) && (Early.IsUncertain || Late.IsUncertain))
    return false;
  if (Late.IsUncertain && Code.itemOf(A)->Pred != Code.itemOf(B)->Pred)
    return false;
  if (Late.IsUncertain)
    Diags
        .warning(locate(*A),
                 "if the condition holds in neighbouring iterations, this "
                 "misses what the earlier one writes, since all lanes load "
                 "before any stores")
        .note(locate(*B), "the earlier iteration writes it here");
  else if (isa<LoadInst>(A))
    Diags
        .error(
            *A,
            "this reads what an earlier iteration of the same block "
            "writes, but all lanes load before any stores; for a "
            "running sum use 'total + ripple_scanadd(1, x)' and then 'total += "
            "ripple_reduceadd(1, x)', or else drop the annotation")
        .note(locate(*B), "the earlier iteration writes it here");
  else if (BothStore)
    Diags
        .error(*B, "this overwrites what a later iteration of the same block "
                   "has written, since each store is made for all lanes at "
                   "once; swap the two stores, or drop the annotation")
        .note(locate(*A), "the later iteration writes it here");
  else
    Diags
        .error(*B, "this reads what a later iteration of the same block has "
                   "already overwritten; read it ahead of the store")
        .note(locate(*A), "the later iteration writes it here");
  return true;
}

void OrderChecker::checkGroup(ArrayRef<const Instruction *> Accesses) {
  auto IsLikeFirst = [&](const Instruction *Access) {
    return addressOf(Access, 0) == addressOf(Accesses.front(), 0) &&
           addressOf(Access, 1) == addressOf(Accesses.front(), 1);
  };
  if (none_of(Accesses, IsaPred<StoreInst>) || all_of(Accesses, IsLikeFirst))
    return;
  std::map<Number, SmallVector<Touch, 1>> Touches;
  for (const Instruction *Access : Accesses)
    for (unsigned Lane : seq(Lanes)) {
      // A range of iterations, such as `i > 0`, may begin anywhere too.
      auto MayPass = [&](const pssa::Predicate &Test) {
        const auto *Compare = dyn_cast<ICmpInst>(Test.literal().Condition);
        return testsData(Test) || (Compare && Compare->isRelational());
      };
      bool IsUncertain = !runs(*Access, Lane, [](auto &) { return false; });
      if (IsUncertain && !runs(*Access, Lane, MayPass))
        continue;
      SmallVector<Touch, 1> &Here = Touches[addressOf(Access, Lane)];
      if (!Here.empty() && Here.back().Access == Access) {
        Here.back().LastLane = Lane;
        Here.back().IsUncertain |= IsUncertain;
        continue;
      }
      Touch Late{.Access = Access,
                 .FirstLane = Lane,
                 .LastLane = Lane,
                 .IsUncertain = IsUncertain};
      if (any_of(Here,
                 [&](const Touch &Early) { return checkPair(Early, Late); }))
        return;
      Here.push_back(Late);
    }
}

void OrderChecker::checkDependences() {
  // Arrays that differ by lane, as the rows of a table do, share one group.
  MapVector<Number, SmallVector<const Instruction *>,
            std::map<Number, unsigned>>
      Groups;
  for (const Instruction *I : Loop.Operations) {
    const Value *Address = getLoadStorePointerOperand(I);
    // A scalar store is made once for each block, by design.
    if (!Address || (isa<StoreInst>(I) && !varies(Address)))
      continue;
    const Value *Array = getUnderlyingObject(Address);
    Groups[varies(Array) ? Number() : Values.of(Array, 0)].push_back(I);
  }
  for (ArrayRef<const Instruction *> Accesses : make_second_range(Groups))
    checkGroup(Accesses);
}

/// Whether \p V, which is computed in the loop, draws on all the lanes.
bool OrderChecker::hasReduction(const Value *V) const {
  SetVector<const Value *> Inputs;
  Inputs.insert(V);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    const Value *Next = Inputs[Index];
    if (varies(Next))
      return true;
    if (isa<Instruction>(Next) &&
        Code.isWithin(Code.loopOf(Next), Loop.Blocks)) {
      Inputs.insert_range(cast<User>(Next)->operand_values());
      Inputs.insert_range(Code.Facts.Deciders.lookup(Next));
    }
  }
  return false;
}

/// Whether \p I, a store or an atomic update, adds to what was there.
bool OrderChecker::accumulatesInPlace(const Instruction &I) {
  if (!isa<StoreInst>(I))
    return isa<AtomicRMWInst>(I) && accumulates(I);
  auto Uncast = [](const Value *V) {
    while (isa<CastInst, ExtractValueInst>(V))
      V = cast<User>(V)->getOperand(0);
    return dyn_cast<Instruction>(V);
  };
  SetVector<const Instruction *> Steps;
  Steps.insert(Uncast(I.getOperand(0)));
  for (unsigned Index = 0; Index < Steps.size(); ++Index) {
    const Instruction *Step = Steps[Index];
    if (Index != 0 && isa_and_present<LoadInst>(Step) &&
        addressOf(Step, 0) == addressOf(&I, 0))
      return true;
    if (Step && accumulates(*Step))
      Steps.insert_range(map_range(Step->operand_values(), Uncast));
  }
  return false;
}

/// What a test of data gives is not known, so it may pass anywhere.
bool OrderChecker::testsData(const pssa::Predicate &Test) const {
  return Code.comesFrom(Test.literal().Condition, Loop.Dims,
                        [](const Value *V) {
                          return isa<LoadInst, CallBase>(V) &&
                                 !constructOf(V) && !isa<IntrinsicInst>(V);
                        });
}

bool OrderChecker::mayRunInTwoLanes(const Instruction &I) {
  return count_if(seq(Lanes), [&](unsigned Lane) {
           return runs(I, Lane, [&](auto &Test) { return testsData(Test); });
         }) > 1;
}

void OrderChecker::checkCounts() {
  for (auto [Index, I] : enumerate(Loop.Operations)) {
    if (varies(I) || !isMasked(*I) || !accumulatesInPlace(*I) ||
        hasReduction(I))
      continue;
    // A path that aborts is taken by one lane.
    bool Aborts = any_of(drop_begin(Loop.Operations, Index), [&](auto *Later) {
      return isa<CallBase>(Later) && cast<CallBase>(Later)->doesNotReturn() &&
             Code.itemOf(I)->Pred->isWithin(Code.itemOf(Later)->Pred);
    });
    if (!Aborts && mayRunInTwoLanes(*I))
      Diags.error(*I,
                  "this scalar is updated once for each block, however "
                  "many of its iterations get here; add 'ripple_count' of "
                  "the condition to it, or count in a local and reduce that");
  }
}

/// Whether \p I writes, for some of the lanes, where it shows after the loop.
bool OrderChecker::outlastsIteration(const Instruction &I) const {
  if (!varies(&I) && !isMasked(I))
    return false;
  const Value *Address = isa<AtomicRMWInst, AtomicCmpXchgInst>(I)
                             ? I.getOperand(0)
                             : storedAddress(I);
  auto IsOwn = [&](const Value *Pointer) {
    return Code.isIterationsOwn(Pointer, Loop.Dims);
  };
  if (!Address)
    return varies(&I) && callsWriter(I, Code) &&
           none_of(I.operand_values(), IsOwn);
  SmallVector<const AllocaInst *, 2> Locals = localsAt(Address);
  return Locals.empty() ? !IsOwn(Address)
                        : any_of(Locals, [&](const AllocaInst *Local) {
                            return isReadLater(*Local);
                          });
}

/// Whether \p Local is more than scratch: it is read or handed on outside the
/// loop, whose last block is under a mask.
bool OrderChecker::isReadLater(const AllocaInst &Local) const {
  auto Addresses = addressesIn(Local);
  return !belongsToLane(Local) && any_of(Addresses, [&](const Value *Address) {
    return any_of(Address->users(), [&](const User *U) {
      const auto *I = cast<Instruction>(U);
      return !Addresses.contains(I) && storedAddress(*I) != Address &&
             Code.itemOf(I) && !Code.isWithin(Code.loopOf(I), Loop.Blocks) &&
             (Code.Facts.Masks.lookup(I).All.dims() & Loop.Dims) == 0;
    });
  });
}

/// Whether \p I adds a reduction of the block to a scalar total.
bool OrderChecker::addsUpBlock(const Instruction &I) {
  if (varies(&I))
    return false;
  if (isa<StoreInst>(I))
    return accumulatesInPlace(I) && hasReduction(&I);
  return accumulates(I) && hasReduction(&I) &&
         any_of(Loop.Blocks->Mus, [&](pssa::Mu Total) {
           return Total.Node != Loop.Base && !varies(Total.Node) &&
                  is_contained(I.operand_values(), Total.Node);
         });
}

/// Whether \p I steps a scalar that does nothing in the loop but count.
bool OrderChecker::onlyCounts(const Instruction &I) const {
  using namespace PatternMatch;
  return !varies(&I) && any_of(Loop.Blocks->Mus, [&](pssa::Mu Count) {
    auto IsCarried = [&](const User *U) { return U == &I || isa<PHINode>(U); };
    return match(&I, m_c_Add(m_Specific(Count.Node), m_One())) &&
           Count.Node != Loop.Base && all_of(Count.Node->users(), IsCarried) &&
           all_of(I.users(), IsCarried);
  });
}

/// Whether no block runs both.
bool OrderChecker::areExclusive(const Instruction &A,
                                const Instruction &B) const {
  return any_of(scalarTests(A), [&](const pssa::Predicate *One) {
    return any_of(scalarTests(B), [&](const pssa::Predicate *Other) {
      return One->kind() == pssa::Predicate::Kind::And &&
             One->parent() == Other->parent() &&
             One->literal().Condition == Other->literal().Condition &&
             pssa::areExclusive(One, Other);
    });
  });
}

void OrderChecker::checkExits() {
  auto InnerLoopOf = [&](const Instruction *I) {
    const pssa::Loop *Inner = nullptr;
    for (const pssa::Loop *L = Code.loopOf(I); L != Loop.Blocks;
         L = Code.parentOf(L))
      Inner = L;
    return Inner;
  };
  // Any call may throw, and the statements before it have then run for the
  // whole block. One that was inlined is held to no more than that.
  SmallVector<std::pair<size_t, const Instruction *>> Exits;
  for (auto [Index, I] : enumerate(Loop.Operations))
    if (constructOf(I) == Construct::Leave && !I->hasMetadata(FromCheckMD) &&
        Code.loopOf(I->getOperand(0)) == Loop.Blocks &&
        (dimsAt(*cast<CallBase>(I->getOperand(0)), 0) & Loop.Dims) != 0)
      Exits.emplace_back(Index, I);
  if (Exits.empty() || Lanes < 2)
    return;
  for (auto [Index, I] : enumerate(Loop.Operations)) {
    if (Index > Exits.front().first && isMasked(*Exits.front().second) &&
        onlyCounts(*I))
      Diags.error(*I, "this scalar is updated once for each block, however "
                      "many of its iterations get here; start it with "
                      "'ripple_broadcast', and reduce it after the loop");
    const auto *Exit = find_if(Exits, [&](auto &Some) {
      auto [Position, Leave] = Some;
      return (Index < Position ||
              (InnerLoopOf(I) && InnerLoopOf(I) == InnerLoopOf(Leave))) &&
             (outlastsIteration(*I) || (isMasked(*Leave) && addsUpBlock(*I))) &&
             !areExclusive(*I, *Leave);
    });
    if (Exit == Exits.end())
      continue;
    Diags
        .error(*I,
               outlastsIteration(*I)
                   ? "this store would also be made for the iterations "
                     "after one that leaves the loop; move it after the "
                     "exit, and repeat it on the way out if that needs it too"
                   : "this total would also count the iterations after one "
                     "that leaves the loop; add to a local in each lane, "
                     "and reduce that after the loop")
        .note(locate(*Exit->second), "an iteration may leave here");
  }
}

} // namespace

void checkMemoryOrder(const AnnotatedLoop &Loop, const Nesting &Code,
                      Diagnostics &Diags) {
  OrderChecker Checker(Loop, Code, Diags);
  Checker.checkDependences();
  Checker.checkCounts();
  Checker.checkExits();
}

} // namespace lanewise::ripple
