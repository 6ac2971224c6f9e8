/// \file
/// In a block, each access is made for all the lanes before the next. That
/// shows when two iterations touch one element.

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "ripple/mistakes/FirstBlock.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

class OrderChecker : FirstBlock {
public:
  using FirstBlock::FirstBlock;

  void checkDependences();

private:
  /// The lanes in which an access touches one address.
  struct Touch {
    const Instruction *Access;
    unsigned FirstLane;
    unsigned LastLane;
    /// Whether it runs there only if the data say so.
    bool IsUncertain;
  };

  void checkGroup(ArrayRef<const Instruction *> Accesses);
  bool checkPair(const Touch &Early, const Touch &Late);
};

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

} // namespace

void checkMemoryOrder(const AnnotatedLoop &Loop, const Nesting &Code,
                      Diagnostics &Diags) {
  OrderChecker(Loop, Code, Diags).checkDependences();
}

} // namespace lanewise::ripple
