/// \file
/// Effects that a block has more or less often than its iterations would: a
/// scalar that is updated once for all of them, and a store ahead of an exit.

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/mistakes/FirstBlock.h"
#include "ripple/prepare/Origins.h"
#include "ripple/prepare/Paths.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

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
  return any_of(returningBlocks(*Callee), [](const BasicBlock *Block) {
    return any_of(*Block, [](const Instruction &Inner) {
      const Value *Address = storedAddress(Inner);
      return Address && localsAt(Address).empty();
    });
  });
}

class EffectChecker : FirstBlock {
public:
  using FirstBlock::FirstBlock;

  void checkCounts();
  void checkExits();

private:
  bool hasReduction(const Value *V) const;
  bool accumulatesInPlace(const Instruction &I);
  bool mayRunInTwoLanes(const Instruction &I);
  bool isInDeadEnd(size_t Index) const;
  bool outlastsIteration(const Instruction &I) const;
  bool addsUpBlock(const Instruction &I);
  bool onlyCounts(const Instruction &I) const;
  bool isReadLater(const AllocaInst &Local) const;
  bool areExclusive(const Instruction &A, const Instruction &B) const;
};

/// Whether \p V, which is computed in the loop, draws on all the lanes.
bool EffectChecker::hasReduction(const Value *V) const {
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
bool EffectChecker::accumulatesInPlace(const Instruction &I) {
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

bool EffectChecker::mayRunInTwoLanes(const Instruction &I) {
  return count_if(seq(Lanes), [&](unsigned Lane) {
           return runs(I, Lane, [&](auto &Test) { return testsData(Test); });
         }) > 1;
}

/// Whether that operation is on a path that aborts, which one lane takes.
bool EffectChecker::isInDeadEnd(size_t Index) const {
  const pssa::Predicate *Own = Code.itemOf(Loop.Operations[Index])->Pred;
  return any_of(drop_begin(Loop.Operations, Index), [&](auto *Later) {
    return isa<CallBase>(Later) && cast<CallBase>(Later)->doesNotReturn() &&
           Own->isWithin(Code.itemOf(Later)->Pred);
  });
}

void EffectChecker::checkCounts() {
  for (auto [Index, I] : enumerate(Loop.Operations)) {
    if (varies(I) || !isMasked(*I) || !accumulatesInPlace(*I) ||
        hasReduction(I))
      continue;
    if (!isInDeadEnd(Index) && mayRunInTwoLanes(*I))
      Diags.error(*I,
                  "this scalar is updated once for each block, however "
                  "many of its iterations get here; add 'ripple_count' of "
                  "the condition to it, or count in a local and reduce that");
  }
}

/// Whether \p I writes, for some of the lanes, where it shows after the loop.
bool EffectChecker::outlastsIteration(const Instruction &I) const {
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
bool EffectChecker::isReadLater(const AllocaInst &Local) const {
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
bool EffectChecker::addsUpBlock(const Instruction &I) {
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
bool EffectChecker::onlyCounts(const Instruction &I) const {
  using namespace PatternMatch;
  return !varies(&I) && any_of(Loop.Blocks->Mus, [&](pssa::Mu Count) {
    auto IsCarried = [&](const User *U) { return U == &I || isa<PHINode>(U); };
    return match(&I, m_c_Add(m_Specific(Count.Node), m_One())) &&
           Count.Node != Loop.Base && all_of(Count.Node->users(), IsCarried) &&
           all_of(I.users(), IsCarried);
  });
}

/// Whether no block runs both.
bool EffectChecker::areExclusive(const Instruction &A,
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

void EffectChecker::checkExits() {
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
    if (Exit == Exits.end() || isInDeadEnd(Index))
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

void checkEffectCounts(const AnnotatedLoop &Loop, const Nesting &Code,
                       Diagnostics &Diags) {
  EffectChecker Checker(Loop, Code, Diags);
  Checker.checkCounts();
  Checker.checkExits();
}

} // namespace lanewise::ripple
