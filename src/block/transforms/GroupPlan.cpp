#include "block/transforms/GroupPlan.h"

#include "analysis/Overlap.h"
#include "support/Hoist.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

#include <map>
#include <numeric>

using namespace llvm;

namespace lanewise::block {

namespace {

/// The most pairs of arrays that are compared at run time.
constexpr unsigned MaxOverlapTests = 8;
/// The most units that the stores of a group may cut a record into.
constexpr unsigned MaxUnits = 32;
constexpr unsigned ShortRow = 8;

/// The outer dimension of an access.
struct Rows {
  bool operator==(const Rows &) const = default;
  /// Null if there is only one.
  Value *Stride = nullptr;
  unsigned Count = 1;
};

/// An address, as an integer, and the rows of the accesses near it.
struct Anchor {
  const SCEV *Address;
  Rows Outer;
  /// The bytes from the address that the first row of any of them touches.
  int64_t Low = std::numeric_limits<int64_t>::max();
  int64_t High = std::numeric_limits<int64_t>::min();
};

/// What an instruction may touch in each row: Count elements of Size bytes,
/// Stride apart.
struct Footprint {
  int64_t extent() const { return (Count - 1) * Stride + Size; }

  Value *Base;
  int64_t Size;
  int64_t Stride = 0;
  int64_t Count = 1;
  Rows Outer = {};
  /// It starts at Offset from this anchor.
  unsigned Anchor = 0;
  int64_t Offset = 0;
};

/// Whether \p B shares no byte with \p A, if it starts \p Distance after it.
bool areDisjoint(const Footprint &A, const Footprint &B, int64_t Distance) {
  return !mayMeet(A.extent(), B.extent(), Distance) ||
         (A.Stride != 0 && A.Stride == B.Stride &&
          !mayMeet(A.Size, B.Size, Distance, A.Stride));
}

bool isEarlier(const CallInst *A, const CallInst *B) {
  return A->comesBefore(B);
}
bool isStore(const CallInst *Call) { return Call->getType()->isVoidTy(); }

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
  Planner(ArrayRef<CallInst *> Accesses, ScalarEvolution &SE,
          AAResults &Aliases);

  GroupPlan run();

private:
  bool canCompute(const SCEV *S) const;
  const SCEV *lowBitsOf(const SCEV *S) const {
    return SE.getTruncateOrNoop(S, Type::getInt32Ty(Block.getContext()));
  }

  std::optional<Footprint> footprintOf(Instruction &I) const;
  void anchor(Footprint &Where);
  bool canPass(Instruction &Moved, Instruction &Other,
               OverlapTests &Needed) const;
  bool move(Instruction &Moved, Instruction &Pivot);
  void addGroups(SmallVector<CallInst *> Members);
  void splitIntoRecords(MutableArrayRef<CallInst *> Family);
  Value *rowsAreApart(IRBuilderBase &B, const Rows &Outer, int64_t Span);
  void emitCondition();

  int64_t offsetOf(CallInst *Call) const { return Footprints.at(Call).Offset; }
  int64_t sizeOf(CallInst *Call) const { return Footprints.at(Call).Size; }

  ArrayRef<CallInst *> Accesses;
  ScalarEvolution &SE;
  AAResults &Aliases;
  BasicBlock &Block;
  Instruction &Before;
  SCEVExpander Expander;
  /// Whether the accesses can have a second copy, for when a test fails.
  bool MayTest = true;

  /// What has effects, in the order that the groups so far give it.
  SmallVector<Instruction *> Order;
  /// No two with the same rows are a known distance apart.
  SmallVector<Anchor> Anchors;
  DenseMap<const Instruction *, Footprint> Footprints;
  /// Distances that hold unless an index wraps round.
  MapVector<const SCEV *, int64_t> Guesses;
  OverlapTests Tests;
  GroupPlan Plan;
};

Planner::Planner(ArrayRef<CallInst *> Accesses, ScalarEvolution &SE,
                 AAResults &Aliases)
    : Accesses(Accesses), SE(SE), Aliases(Aliases),
      Block(*Accesses.front()->getParent()),
      Before(*Block.getSinglePredecessor()->getTerminator()),
      Expander(SE, "distance", /*PreserveLCSSA=*/false) {
  for (Instruction &I :
       make_range(Block.begin(), std::next(Accesses.back()->getIterator()))) {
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
  if (std::optional<Access> Where = Access::of(I)) {
    const std::optional<Affine> &Form = Where->Form;
    if (!Form || !Form->Rows.isScalar() || popcount(Where->Whole.dims()) > 2 ||
        Form->Bases.front()->getType()->getPointerAddressSpace() != 0)
      return std::nullopt;
    Footprint Result{.Base = Form->Bases.front(),
                     .Size = static_cast<int64_t>(
                         I.getDataLayout().getTypeStoreSize(Where->Element)),
                     .Stride =
                         Form->constantStride(Where->firstDim()).value_or(-1),
                     .Count = Where->Whole[Where->firstDim()]};
    if (unsigned Last = Where->Whole.rank() - 1;
        Last != Where->firstDim() && Form->Strides[Last])
      Result.Outer = {.Stride = Form->Strides[Last],
                      .Count = Where->Whole[Last]};
    auto IsAvailable = [&](Value *V) {
      return !V || (MayTest && canHoist(V, Block.front()));
    };
    if (Result.Stride < 0 || !IsAvailable(Form->Guard) ||
        !IsAvailable(Result.Outer.Stride))
      return std::nullopt;
    return Result;
  }
  if (!isa<LoadInst, StoreInst>(I) || I.isVolatile() || I.isAtomic())
    return std::nullopt;
  Value *Base = getLoadStorePointerOperand(&I);
  TypeSize Size = I.getDataLayout().getTypeStoreSize(I.getAccessType());
  if (Size.isScalable() || Base->getType()->getPointerAddressSpace() != 0)
    return std::nullopt;
  return Footprint{.Base = Base,
                   .Size = static_cast<int64_t>(Size.getFixedValue())};
}

void Planner::anchor(Footprint &Where) {
  const SCEV *Address = SE.getPtrToIntExpr(
      SE.getSCEV(Where.Base), SE.getEffectiveSCEVType(Where.Base->getType()));
  for (auto [Index, Near] : enumerate(Anchors)) {
    const SCEV *Distance = SE.getMinusSCEV(Address, Near.Address);
    const auto *Low = dyn_cast<SCEVConstant>(lowBitsOf(Distance));
    if (!Low || Near.Outer != Where.Outer)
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
  Anchors.push_back({.Address = Address, .Outer = Where.Outer});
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
    return MemoryLocation(Where.Base,
                          Where.Outer.Stride
                              ? LocationSize::beforeOrAfterPointer()
                              : LocationSize::upperBound(Where.extent()),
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
  const SCEV *Distance =
      SE.getMinusSCEV(Anchors[B.Anchor].Address, Anchors[A.Anchor].Address);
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
  if (Test.InPlace && (A.Outer.Count != B.Outer.Count ||
                       !areDisjoint(A, B, *Test.InPlace + Shift)))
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
void Planner::addGroups(SmallVector<CallInst *> Members) {
  while (Members.size() > 1) {
    CallInst *Pivot = isStore(Members.front())
                          ? *max_element(Members, isEarlier)
                          : *min_element(Members, isEarlier);
    SmallVector<CallInst *> Joined;
    erase_if(Members, [&](CallInst *Call) {
      if (Call != Pivot && !move(*Call, *Pivot))
        return false;
      Joined.push_back(Call);
      return true;
    });
    if (Joined.size() == 1)
      continue;
    auto AsField = [&](CallInst *Call) {
      return Field{.Call = Call,
                   .Offset = static_cast<unsigned>(offsetOf(Call) -
                                                   offsetOf(Joined.front()))};
    };
    Plan.Groups.push_back(
        {.Fields = map_to_vector<4>(Joined, AsField), .Pivot = AsField(Pivot)});
  }
}

void Planner::splitIntoRecords(MutableArrayRef<CallInst *> Family) {
  sort(Family, [&](CallInst *A, CallInst *B) {
    return offsetOf(A) != offsetOf(B) ? offsetOf(A) < offsetOf(B)
                                      : isEarlier(A, B);
  });
  int64_t Stride = Footprints.at(Family.front()).Stride;
  auto EndOf = [&](CallInst *Call) { return offsetOf(Call) + sizeOf(Call); };
  SmallVector<CallInst *> Members;
  int64_t Unit = 0;
  for (CallInst *Next : Family) {
    if (!Members.empty()) {
      int64_t Start = offsetOf(Members.front());
      Unit = std::gcd(std::gcd(Unit, sizeOf(Next)), offsetOf(Next) - Start);
      if (EndOf(Next) > Start + Stride || Stride > MaxUnits * Unit ||
          (isStore(Next) && offsetOf(Next) < EndOf(Members.back())))
        addGroups(std::exchange(Members, {}));
    }
    if (Members.empty())
      Unit = sizeOf(Next);
    Members.push_back(Next);
  }
  addGroups(Members);
}

/// Where the rows start, if the first is at \p Start.
Extent startsOf(IRBuilderBase &B, Value *Start, const Rows &Outer) {
  Extent First{.Low = Start, .High = Start};
  return Outer.Stride
             ? First.swept(B, Outer.Stride, B.getInt64(Outer.Count - 1))
             : First;
}

/// Whether rows of \p Span bytes share none, so that each may be seen alone.
Value *Planner::rowsAreApart(IRBuilderBase &B, const Rows &Outer,
                             int64_t Span) {
  if (!Outer.Stride)
    return B.getTrue();
  return B.CreateICmpUGE(B.CreateAdd(Outer.Stride, B.getInt64(Span - 1)),
                         B.getInt64(2 * Span - 1));
}

void Planner::emitCondition() {
  IRBuilder<> B(&Before);
  auto Require = [&](Value *Holds) {
    if (Holds == B.getTrue())
      return;
    // An access with no active lane may have poison for its address.
    Holds = B.CreateFreeze(Holds);
    Plan.Condition =
        Plan.Condition ? B.CreateAnd(Plan.Condition, Holds) : Holds;
  };
  auto Compute = [&](const SCEV *S) {
    return B.CreateSExt(Expander.expandCodeFor(S, S->getType(), &Before),
                        B.getInt64Ty());
  };
  for (Instruction *I : Order)
    if (std::optional<Access> Where =
            Footprints.contains(I) ? Access::of(*I) : std::nullopt;
        Where && Where->Form.value().Guard) {
      hoist(Where->Form.value().Guard, Block.front(), Before);
      Require(Where->Form.value().Guard);
      Plan.Unguarded.push_back(cast<CallInst>(I));
    }
  for (auto [Distance, Guess] : Guesses)
    Require(B.CreateICmpEQ(Compute(Distance), B.getInt64(Guess)));
  for (const auto &[Number, Near] : enumerate(Anchors)) {
    if (!Near.Outer.Stride)
      continue;
    hoist(Near.Outer.Stride, Block.front(), Before);
    if (any_of(Footprints, [&](const auto &Entry) {
          return Entry.second.Anchor == Number &&
                 Entry.first->mayWriteToMemory();
        }))
      Require(rowsAreApart(B, Near.Outer, Near.High - Near.Low));
  }
  for (const auto &[Pair, Test] : Tests) {
    const Anchor &First = Anchors[Pair.first];
    const Anchor &Second = Anchors[Pair.second];
    Value *Distance = Compute(SE.getMinusSCEV(Second.Address, First.Address));
    Extent Unsafe = startsOf(B, B.getInt64(0), First.Outer)
                        .bytes(B, Test.Low + 1, Test.High);
    Value *Safe = emitDisjoint(B, startsOf(B, Distance, Second.Outer), Unsafe);
    if (Test.InPlace) {
      Value *InPlace = B.CreateICmpEQ(Distance, B.getInt64(*Test.InPlace));
      if (First.Outer.Stride) {
        InPlace = B.CreateAnd(
            InPlace, B.CreateICmpEQ(First.Outer.Stride, Second.Outer.Stride));
        InPlace = B.CreateAnd(
            InPlace,
            rowsAreApart(B, First.Outer,
                         std::max(First.High, Second.High + *Test.InPlace) -
                             std::min(First.Low, Second.Low + *Test.InPlace)));
      }
      Safe = B.CreateOr(Safe, InPlace);
    }
    Require(Safe);
  }
}

GroupPlan Planner::run() {
  for (Instruction *I : Order)
    if (std::optional<Footprint> Where = footprintOf(*I)) {
      anchor(*Where);
      Anchor &Near = Anchors[Where->Anchor];
      Near.Low = std::min(Near.Low, Where->Offset);
      Near.High = std::max(Near.High, Where->Offset + Where->extent());
      Footprints.try_emplace(I, *Where);
    }

  // Stores of any sizes can share a group, and take size 0 here.
  using Kind = std::tuple<unsigned, int64_t, int64_t, int64_t, std::string,
                          std::vector<Value *>>;
  MapVector<Kind, SmallVector<CallInst *>, std::map<Kind, unsigned>> Families;
  for (CallInst *Call : Accesses)
    if (auto Found = Footprints.find(Call); Found != Footprints.end()) {
      Op Own = Op::of(Call).value();
      int64_t Size = isStore(Call) ? 0 : sizeOf(Call);
      auto Mask = drop_begin(Call->args(),
                             Call->arg_size() - popcount(Own.Whole.dims()) - 1);
      Families[{Found->second.Anchor,
                Found->second.Stride,
                Size,
                Size ? mod(offsetOf(Call), Size) : 0,
                Op{.Is = Own.Is, .Whole = Own.Whole, .Masked = Own.Masked}
                    .str(),
                {Mask.begin(), Mask.end()}}]
          .push_back(Call);
    }
  for (MutableArrayRef<CallInst *> Family : make_second_range(Families))
    splitIntoRecords(Family);
  if (!Plan.Groups.empty())
    emitCondition();
  return std::move(Plan);
}

} // namespace

bool isField(const Instruction &I) {
  std::optional<Access> Where = Access::of(I);
  if (!Where || !Where->recordSize(I.getDataLayout()) || Where->Fields != 0 ||
      Where->Whole.rank() == MaxRank)
    return false;
  // Rows that leave a register ragged are better off alone.
  unsigned Extent = Where->Whole[Where->firstDim()];
  unsigned Last = Where->Whole.rank() - 1;
  return (has_single_bit(Extent) || Extent % ShortRow == 0) &&
         (!Where->Stored || Where->Form.value().Strides[Last]);
}

GroupPlan planGroups(ArrayRef<CallInst *> Fields, ScalarEvolution &SE,
                     AAResults &Aliases) {
  return Planner(Fields, SE, Aliases).run();
}

} // namespace lanewise::block
