#include "simd/refine/GroupPlan.h"

#include "simd/refine/Hoist.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <map>

using namespace llvm;

namespace lanewise::simd {

using namespace PatternMatch;

namespace {

/// The most pairs of arrays that are compared at run time.
constexpr unsigned MaxOverlapTests = 8;

/// What an instruction may touch: Count elements of Size bytes, Stride apart.
struct Footprint {
  int64_t extent() const { return (Count - 1) * Stride + Size; }

  Value *Base;
  int64_t Size;
  int64_t Stride = 0;
  int64_t Count = 1;
  /// It starts at Offset from this anchor.
  unsigned Anchor = 0;
  int64_t Offset = 0;
};

/// Whether \p B shares no byte with \p A, if it starts \p Distance after it.
bool areDisjoint(const Footprint &A, const Footprint &B, int64_t Distance) {
  if (Distance >= A.extent() || -Distance >= B.extent())
    return true;
  if (A.Stride == 0 || A.Stride != B.Stride)
    return false;
  int64_t Within = mod(Distance, A.Stride);
  return Within >= A.Size && Within + B.Size <= A.Stride;
}

bool isEarlier(Strided A, Strided B) { return A.call().comesBefore(&B.call()); }

/// Which distances between two anchors are safe.
struct OverlapTest {
  /// Those that are not strictly between these are.
  int64_t Low = std::numeric_limits<int64_t>::max();
  int64_t High = std::numeric_limits<int64_t>::min();
  /// So may be the one that they have if their arrays are the same.
  std::optional<int64_t> InPlace;
};

using OverlapTests = std::map<std::pair<unsigned, unsigned>, OverlapTest>;

class Planner {
public:
  Planner(ArrayRef<Strided> Accesses, ScalarEvolution &SE, AAResults &Aliases);

  GroupPlan run();

private:
  bool canCompute(const SCEV *S) const;
  const SCEV *lowBitsOf(const SCEV *S) const {
    return SE.getTruncateExpr(S, Type::getInt32Ty(Block.getContext()));
  }

  std::optional<Footprint> footprintOf(Instruction &I) const;
  void anchor(Instruction &I, Footprint &Where);
  bool canPass(Instruction &Moved, Instruction &Other,
               OverlapTests &Needed) const;
  bool move(Instruction &Moved, Instruction &Pivot);
  void addGroups(SmallVector<Strided> Members);
  void splitIntoRecords(MutableArrayRef<Strided> Family);
  void emitCondition();

  int64_t offsetOf(Strided Access) const {
    return Footprints.at(&Access.call()).Offset;
  }

  ArrayRef<Strided> Accesses;
  ScalarEvolution &SE;
  AAResults &Aliases;
  BasicBlock &Block;
  Instruction &Before;
  SCEVExpander Expander;
  /// Whether the accesses can have a second copy, for when a test fails.
  bool MayTest = true;

  /// What has effects, in the order that the groups so far give it.
  SmallVector<Instruction *> Order;
  /// Addresses, as integers, that are no known distance apart.
  SmallVector<const SCEV *> Anchors;
  DenseMap<const Instruction *, Footprint> Footprints;
  /// Distances that hold unless an index wraps round.
  MapVector<const SCEV *, int64_t> Guesses;
  OverlapTests Tests;
  GroupPlan Plan;
};

Planner::Planner(ArrayRef<Strided> Accesses, ScalarEvolution &SE,
                 AAResults &Aliases)
    : Accesses(Accesses), SE(SE), Aliases(Aliases),
      Block(*Accesses.front().call().getParent()),
      Before(*Block.getSinglePredecessor()->getTerminator()),
      Expander(SE, "distance", /*PreserveLCSSA=*/false) {
  for (Instruction &I : make_range(
           Block.begin(), std::next(Accesses.back().call().getIterator()))) {
    if (I.mayReadOrWriteMemory() || I.mayHaveSideEffects())
      Order.push_back(&I);
    auto *Call = dyn_cast<CallInst>(&I);
    MayTest &= !isa<AllocaInst>(I) && !I.getType()->isTokenTy() &&
               !(Call && (Call->cannotDuplicate() || Call->isConvergent()));
  }
}

bool Planner::canCompute(const SCEV *S) const {
  return MayTest && SE.properlyDominates(S, &Block) &&
         Expander.isSafeToExpand(S);
}

std::optional<Footprint> Planner::footprintOf(Instruction &I) const {
  if (std::optional<Strided> Access = Strided::match(I)) {
    if (Access->isGuarded() &&
        !(MayTest && canHoist(Access->guard(), Block.front())))
      return std::nullopt;
    return Footprint{.Base = Access->base(),
                     .Size = Access->size(),
                     .Stride = Access->stride(),
                     .Count = Access->width()};
  }
  Value *Base = nullptr;
  if (isa<LoadInst, StoreInst>(I) && !I.isVolatile() && !I.isAtomic())
    Base = getLoadStorePointerOperand(&I);
  else if (!match(&I, m_MaskedLoad(m_Value(Base), m_Value(), m_Value())) &&
           !match(&I, m_MaskedStore(m_Value(), m_Value(Base), m_Value())))
    return std::nullopt;
  TypeSize Size = I.getDataLayout().getTypeStoreSize(I.getAccessType());
  if (Size.isScalable() || Base->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  return Footprint{.Base = Base,
                   .Size = static_cast<int64_t>(Size.getFixedValue())};
}

void Planner::anchor(Instruction &I, Footprint &Where) {
  const SCEV *Address = SE.getPtrToIntExpr(SE.getSCEV(Where.Base),
                                           Type::getInt64Ty(I.getContext()));
  for (auto [Index, Anchor] : enumerate(Anchors)) {
    const SCEV *Distance = SE.getMinusSCEV(Address, Anchor);
    const auto *Low = dyn_cast<SCEVConstant>(lowBitsOf(Distance));
    if (!Low)
      continue;
    int64_t Offset = Low->getAPInt().getSExtValue();
    if (const auto *Known = dyn_cast<SCEVConstant>(Distance)) {
      if (Known->getAPInt().getSExtValue() != Offset)
        continue;
    } else if (canCompute(Distance)) {
      Guesses[Distance] = Offset;
    } else {
      continue;
    }
    Where.Anchor = Index;
    Where.Offset = Offset;
    return;
  }
  Where.Anchor = Anchors.size();
  Anchors.push_back(Address);
}

/// Whether the access \p Moved and \p Other may change places, if the tests
/// that this adds to \p Needed pass.
bool Planner::canPass(Instruction &Moved, Instruction &Other,
                      OverlapTests &Needed) const {
  if (!isGuaranteedToTransferExecutionToSuccessor(&Other) || Other.isAtomic())
    return false;
  if (!Moved.mayWriteToMemory() && !Other.mayWriteToMemory())
    return true;
  auto LocationOf = [](const Instruction &I, const Footprint &Where) {
    return MemoryLocation(Where.Base, LocationSize::upperBound(Where.extent()),
                          I.getAAMetadata());
  };
  Footprint A = Footprints.at(&Moved);
  if (!Footprints.contains(&Other))
    return isNoModRef(Aliases.getModRefInfo(&Other, LocationOf(Moved, A)));
  Footprint B = Footprints.at(&Other);
  if (A.Anchor == B.Anchor)
    return areDisjoint(A, B, B.Offset - A.Offset);
  if (Aliases.isNoAlias(LocationOf(Moved, A), LocationOf(Other, B)))
    return true;

  if (A.Anchor > B.Anchor)
    std::swap(A, B);
  const SCEV *Distance = SE.getMinusSCEV(Anchors[B.Anchor], Anchors[A.Anchor]);
  auto [Entry, IsNew] = Needed.try_emplace({A.Anchor, B.Anchor});
  OverlapTest &Test = Entry->second;
  if (IsNew) {
    const auto *Sum = dyn_cast<SCEVAddExpr>(lowBitsOf(Distance));
    const auto *Fixed =
        Sum ? dyn_cast<SCEVConstant>(Sum->getOperand(0)) : nullptr;
    Test.InPlace = Fixed ? Fixed->getAPInt().getSExtValue() : 0;
  }
  int64_t Shift = B.Offset - A.Offset;
  Test.Low = std::min(Test.Low, -B.extent() - Shift);
  Test.High = std::max(Test.High, A.extent() - Shift);
  if (Test.InPlace && !areDisjoint(A, B, *Test.InPlace + Shift))
    Test.InPlace.reset();
  return Needed.size() <= MaxOverlapTests && canCompute(Distance);
}

/// Puts \p Moved next to \p Pivot in the order, if it can get there.
bool Planner::move(Instruction &Moved, Instruction &Pivot) {
  auto *From = find(Order, &Moved);
  auto *To = find(Order, &Pivot);
  OverlapTests Needed = Tests;
  for (Instruction *Other :
       make_range(std::min(From, To) + 1, std::max(From, To)))
    if (!canPass(Moved, *Other, Needed))
      return false;
  Tests = std::move(Needed);
  if (From < To)
    std::rotate(From, From + 1, To);
  else
    std::rotate(To + 1, From, From + 1);
  return true;
}

/// \p Members are fields of one record, in the order of their offsets.
void Planner::addGroups(SmallVector<Strided> Members) {
  while (Members.size() > 1) {
    Strided Pivot = Members.front().stored() ? *max_element(Members, isEarlier)
                                             : *min_element(Members, isEarlier);
    SmallVector<Strided> Joined;
    erase_if(Members, [&](Strided Access) {
      if (&Access.call() != &Pivot.call() && !move(Access.call(), Pivot.call()))
        return false;
      Joined.push_back(Access);
      return true;
    });
    if (Joined.size() == 1)
      continue;
    auto AsField = [&](Strided Access) {
      return Field{.Access = Access,
                   .Offset = static_cast<unsigned>(offsetOf(Access) -
                                                   offsetOf(Joined.front()))};
    };
    Plan.Groups.push_back(
        {.Fields = map_to_vector<4>(Joined, AsField), .Pivot = AsField(Pivot)});
  }
}

void Planner::splitIntoRecords(MutableArrayRef<Strided> Family) {
  sort(Family, [&](Strided A, Strided B) {
    return offsetOf(A) != offsetOf(B) ? offsetOf(A) < offsetOf(B)
                                      : isEarlier(A, B);
  });
  auto EndOf = [&](Strided Access) { return offsetOf(Access) + Access.size(); };
  SmallVector<Strided> Members;
  for (Strided Next : Family) {
    if (!Members.empty() &&
        (EndOf(Next) > offsetOf(Members.front()) + Next.stride() ||
         (Next.stored() && offsetOf(Next) < EndOf(Members.back()))))
      addGroups(std::exchange(Members, {}));
    Members.push_back(Next);
  }
  addGroups(Members);
}

void Planner::emitCondition() {
  IRBuilder<> B(&Before);
  auto Require = [&](Value *Holds) {
    // An access with no active lane may have poison for its address.
    Holds = B.CreateFreeze(Holds);
    Plan.Condition =
        Plan.Condition ? B.CreateAnd(Plan.Condition, Holds) : Holds;
  };
  auto Compute = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, B.getInt64Ty(), &Before);
  };
  for (Strided Access : Accesses)
    if (Access.isGuarded() && Footprints.contains(&Access.call())) {
      hoist(Access.guard(), Block.front(), Before);
      Require(Access.guard());
      Plan.Unguarded.push_back(Access);
    }
  for (auto [Distance, Guess] : Guesses)
    Require(B.CreateICmpEQ(Compute(Distance), B.getInt64(Guess)));
  for (const auto &[Pair, Test] : Tests) {
    Value *Distance =
        Compute(SE.getMinusSCEV(Anchors[Pair.second], Anchors[Pair.first]));
    Value *Apart =
        B.CreateICmpUGE(B.CreateSub(Distance, B.getInt64(Test.Low + 1)),
                        B.getInt64(Test.High - Test.Low - 1));
    Require(Test.InPlace
                ? B.CreateOr(Apart, B.CreateICmpEQ(Distance,
                                                   B.getInt64(*Test.InPlace)))
                : Apart);
  }
}

GroupPlan Planner::run() {
  for (Instruction *I : Order)
    if (std::optional<Footprint> Where = footprintOf(*I)) {
      anchor(*I, *Where);
      Footprints.try_emplace(I, *Where);
    }

  // Stores of any sizes can share a group, and take size 0 here.
  using Kind = std::tuple<unsigned, unsigned, Value *, unsigned, int64_t>;
  MapVector<Kind, SmallVector<Strided>> Families;
  for (Strided Access : Accesses)
    if (auto Found = Footprints.find(&Access.call());
        Found != Footprints.end()) {
      unsigned Size = Access.stored() ? 0 : Access.size();
      Families[{Found->second.Anchor, Access.stride(), Access.mask(), Size,
                Size ? mod(offsetOf(Access), Size) : 0}]
          .push_back(Access);
    }
  for (MutableArrayRef<Strided> Family : make_second_range(Families))
    splitIntoRecords(Family);
  if (!Plan.Groups.empty())
    emitCondition();
  return std::move(Plan);
}

} // namespace

GroupPlan planGroups(ArrayRef<Strided> Accesses, ScalarEvolution &SE,
                     AAResults &Aliases) {
  return Planner(Accesses, SE, Aliases).run();
}

} // namespace lanewise::simd
