#include "autovec/straight/Checks.h"

#include "analysis/Overlap.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace lanewise::autovec::straight {

using namespace PatternMatch;

namespace {

constexpr unsigned MaxChecks = 24;
/// Keeps the time spent on all pairs short.
constexpr unsigned MaxObjects = 200;
/// The most instructions that lead to one pointer.
constexpr unsigned MaxDepth = 12;
/// A table of more bytes is as good as unbounded.
constexpr unsigned TableBits = 24;

/// What is known of the accesses to one object.
struct Usage {
  std::optional<MemoryLocation> Location;
  /// All offsets, in any row. It is empty if they have no bounds.
  Span All;
  bool IsBounded = true;
  bool IsGuarded = false;
  /// Of the stores so far: the offsets, those in each row, and the first's
  /// time.
  Span Written;
  SmallVector<Span, 1> WrittenInRow;
  unsigned FirstStore = UINT_MAX, LastStore = 0;
};

/// An access to the second of two objects, after a store to the first.
struct Hazard {
  /// The distances from the first to the second at which they meet.
  Span Distances;
  /// Whether they would if they had the same rows.
  bool InPlace = false;
};

class Checker {
public:
  Checker(const Region &Source, const FlatCode &Code, const Places &Where,
          const Analyses &With, Prologue &Result)
      : Code(Code), Where(Where), With(With), Aliases(With.Aliases),
        Result(Result), B(Result.Block), Hoisting(B.getContext()),
        Around(With.Loops.getLoopFor(Source.Blocks.front())),
        Objects(Where.Objects.size()) {
    Aliases.enableCrossIterationMode();
    if (Around && (!Around->isLoopSimplifyForm() ||
                   !With.Dominators.dominates(Source.Blocks.front(),
                                              Around->getLoopLatch())))
      Around = nullptr;
  }

  std::optional<Refusal> run();

private:
  unsigned objectOf(const Place &At) const { return Where.Rows[At.Row].Object; }
  std::optional<Span> bytesOf(const Place &At) const;
  void survey();
  void findHazards();

  Value *emitEarly(Value *V, unsigned Depth = 0);
  Value *emitTerm(const Sum::Term &T);
  void emitRows(const Places::Object &Own);
  Value *addressOf(unsigned Row);
  Value *isOutside(Value *Distance, Span Harmful);
  Extent extentOf(unsigned Object);
  Value *checkStride(unsigned Object);
  Value *areSame(unsigned First, unsigned Second);
  const SCEV *startOf(unsigned Object) const;
  Value *checkAhead(unsigned First, unsigned Second, Span Harmful);
  Value *check(unsigned First, unsigned Second, const Hazard &Found);

  const FlatCode &Code;
  const Places &Where;
  const Analyses &With;
  BatchAAResults Aliases;
  Prologue &Result;
  IRBuilder<> B, Hoisting;
  /// Null unless a loop runs the region in each iteration.
  const Loop *Around;
  std::vector<Usage> Objects;
  /// The lower of two objects comes first.
  MapVector<std::pair<unsigned, unsigned>, Hazard> Hazards;
  /// What stands for the loads that may be wrong until the checks have passed.
  SmallPtrSet<const Value *, 16> Doubtful;
  SmallPtrSet<const Value *, 16> Guarded;
  DenseMap<Value *, Value *> Early;
  bool Failed = false;
};

std::optional<Span> Checker::bytesOf(const Place &At) const {
  if (!At.Index)
    return At.bytes();
  auto [Factor, Signed, Scale] = *At.Index;
  ConstantRange Range = computeConstantRangeIncludingKnownBits(
      Factor, Signed, SimplifyQuery(Code.Block->getDataLayout()));
  Range = Signed ? Range.sextOrTrunc(64) : Range.zextOrTrunc(64);
  if (Range.isEmptySet() || Range.getMinSignedBits() > TableBits)
    return std::nullopt;
  auto Step = static_cast<int64_t>(Scale);
  return Span{.Low = At.Offset + (Step * Range.getSignedMin().getSExtValue()),
              .High = At.bytes().High +
                      (Step * Range.getSignedMax().getSExtValue())};
}

void Checker::survey() {
  for (auto [Time, Own, At] : enumerate(Code.Accesses, Where.Accesses)) {
    Usage &Used = Objects[objectOf(At)];
    AAMDNodes Tags = Own.Original->getAAMetadata();
    if (!Code.ScopesHold)
      Tags.Scope = Tags.NoAlias = nullptr;
    const Value *Base = Where.Rows[At.Row].Start.Base;
    // Alias analysis knows only the code as it stands.
    if (Code.own(const_cast<Value *>(Base)))
      Base = getLoadStorePointerOperand(Own.Original);
    Used.Location =
        Used.Location
            ? MemoryLocation::getBeforeOrAfter(
                  Used.Location->Ptr, Used.Location->AATags.merge(Tags))
            : MemoryLocation::getBeforeOrAfter(Base, Tags);
    std::optional<Span> Bytes = bytesOf(At);
    Used.All.include(Bytes.value_or(Span()));
    Used.IsBounded &= Bytes.has_value();
    if (!match(&*Own.Condition, m_One())) {
      Used.IsGuarded = true;
      Guarded.insert(Own.Inst);
    }
    if (isa<StoreInst>(Own.Inst)) {
      Used.FirstStore = std::min<unsigned>(Used.FirstStore, Time);
      Used.LastStore = Time;
    }
  }
}

void Checker::findHazards() {
  SmallVector<unsigned> Written;
  for (auto [Own, At] : zip(Code.Accesses, Where.Accesses)) {
    unsigned Second = objectOf(At);
    Usage &Used = Objects[Second];
    unsigned Row = At.Row - Where.Objects[Second].FirstRow;
    bool Writes = isa<StoreInst>(Own.Inst);
    if (!Writes && !Used.Written.isEmpty() && Where.Objects[Second].Stride)
      Doubtful.insert(Own.Replacement ? Own.Replacement : Own.Inst);
    for (unsigned First : Written) {
      const Usage &Before = Objects[First];
      bool InTurns = Before.LastStore > Used.FirstStore &&
                     Used.LastStore > Before.FirstStore;
      if (First == Second || (Writes && !InTurns) ||
          Where.Objects[First].IsApart || Where.Objects[Second].IsApart ||
          Aliases.isNoAlias(*Before.Location, *Used.Location))
        continue;
      Doubtful.insert(Own.Replacement ? Own.Replacement : Own.Inst);
      Span Bytes = bytesOf(At).value_or(At.bytes());
      Span Meeting{.Low = Before.Written.Low - Bytes.High + 1,
                   .High = Before.Written.High - Bytes.Low};
      if (First > Second)
        Meeting = {.Low = 1 - Meeting.High, .High = 1 - Meeting.Low};
      Hazard &Found = Hazards[std::minmax(First, Second)];
      Found.Distances.include(Meeting);
      Found.InPlace |= Row < Before.WrittenInRow.size() &&
                       Before.WrittenInRow[Row].meets(Bytes);
    }
    if (!Writes)
      continue;
    if (Used.Written.isEmpty())
      Written.push_back(Second);
    Used.Written.include(At.bytes());
    Used.WrittenInRow.resize(Where.Objects[Second].Rows);
    Used.WrittenInRow[Row].include(At.bytes());
  }
}

/// Computes \p V ahead of the region. A value in doubt may go into a check,
/// which then fails, but not into anything that could fault.
Value *Checker::emitEarly(Value *V, unsigned Depth) {
  Instruction *I = Code.own(V);
  if (!I)
    return V;
  if (Value *Known = Early.lookup(I))
    return Known;
  if ((Failed |= Depth > MaxDepth || Guarded.contains(I)))
    return PoisonValue::get(V->getType());
  Instruction *New = I->clone();
  New->dropPoisonGeneratingAnnotations();
  for (Use &Operand : New->operands()) {
    Value *Old = Operand;
    Operand.set(
        emitEarly(Old, isa<GetElementPtrInst>(I) && Operand.getOperandNo() == 0
                           ? Depth
                           : Depth + 1));
    if (Doubtful.contains(Old)) {
      Doubtful.insert(I);
      Failed |= isa<LoadInst>(I) || !isSafeToSpeculativelyExecute(I);
    }
  }
  New->insertInto(Result.Block, Result.Block->end());
  return Early[I] = New;
}

Value *Checker::emitTerm(const Sum::Term &T) {
  return B.CreateMul(
      B.CreateIntCast(emitEarly(T.Factor), B.getInt64Ty(), T.Signed),
      B.getInt64(T.Scale));
}

/// Each other row is a step from the last such. Those between are a stride past
/// them, which an access adds for nothing.
void Checker::emitRows(const Places::Object &Own) {
  const Sum &Start = Where.Rows[Own.FirstRow].Start;
  Value *Pointer = emitEarly(Start.Base);
  for (const Sum::Term &T : Start.Terms)
    Pointer = B.CreatePtrAdd(Pointer, emitTerm(T));
  Result.Rows.push_back(Pointer);
  for (unsigned Index : seq(1U, Own.Rows)) {
    unsigned Row = Own.FirstRow + Index;
    unsigned From = Row - (Index % 2 == 0 ? 2 : 1);
    Sum::Term Step = Own.Stride.value();
    Step.Scale = Where.Rows[Row].Strides - Where.Rows[From].Strides;
    Result.Rows.push_back(B.CreatePtrAdd(Result.Rows[From], emitTerm(Step)));
  }
}

Value *Checker::addressOf(unsigned Row) {
  return B.CreatePtrToInt(Result.Rows[Row], B.getInt64Ty());
}

Value *Checker::isOutside(Value *Distance, Span Harmful) {
  return emitDisjoint(
      B, {.Low = Distance, .High = Distance},
      {.Low = B.getInt64(Harmful.Low), .High = B.getInt64(Harmful.High - 1)});
}

Extent Checker::extentOf(unsigned Object) {
  auto [FirstRow, Rows, Stride, IsApart] = Where.Objects[Object];
  Value *First = addressOf(FirstRow);
  return between(B, First, Stride ? addressOf(FirstRow + Rows - 1) : First)
      .bytes(B, Objects[Object].All.Low, Objects[Object].All.High);
}

/// Null if its stride may be anything.
Value *Checker::checkStride(unsigned Object) {
  auto [FirstRow, Rows, Stride, IsApart] = Where.Objects[Object];
  const Usage &Used = Objects[Object];
  Value *Holds = nullptr;
  if (Stride && !Used.Written.isEmpty()) {
    Sum::Term Nearest = *Stride;
    Nearest.Scale = UINT64_MAX;
    for (unsigned Row : seq(FirstRow + 1, FirstRow + Rows))
      Nearest.Scale = std::min<uint64_t>(
          Nearest.Scale, Where.Rows[Row].Strides - Where.Rows[Row - 1].Strides);
    int64_t Length = Used.All.High - Used.All.Low;
    Holds = isOutside(emitTerm(Nearest), {.Low = 1 - Length, .High = Length});
  }
  // The rows that are not accessed may lie so far off as to wrap round.
  if (Stride && Used.IsGuarded) {
    constexpr int64_t MaxStride = int64_t{1} << 28;
    Value *IsSmall = B.CreateNot(
        isOutside(emitTerm(*Stride), {.Low = -MaxStride, .High = MaxStride}));
    Holds = Holds ? B.CreateAnd(Holds, IsSmall) : IsSmall;
  }
  return Holds;
}

/// Null if they cannot have the same rows.
Value *Checker::areSame(unsigned First, unsigned Second) {
  const Places::Object &A = Where.Objects[First],
                       &Other = Where.Objects[Second];
  auto Strides = [&](const Places::Object &Of, unsigned Row) {
    return Where.Rows[Of.FirstRow + Row].Strides -
           Where.Rows[Of.FirstRow].Strides;
  };
  // The check of the stride is over the offsets of the one that is written.
  auto Covers = [](const Usage &Wider, const Usage &Narrower) {
    return Wider.Written.isEmpty() || (Wider.All.Low <= Narrower.All.Low &&
                                       Narrower.All.High <= Wider.All.High);
  };
  if (A.Rows != Other.Rows || !Covers(Objects[First], Objects[Second]) ||
      !Covers(Objects[Second], Objects[First]) ||
      any_of(seq(A.Rows), [&](unsigned Row) {
        return Strides(A, Row) != Strides(Other, Row);
      }))
    return nullptr;
  return B.CreateAnd(
      B.CreateICmpEQ(addressOf(A.FirstRow), addressOf(Other.FirstRow)),
      B.CreateICmpEQ(emitTerm(A.Stride.value()),
                     emitTerm(Other.Stride.value())));
}

/// Null unless \p Object is one row, which all iterations of the loop around
/// access.
const SCEV *Checker::startOf(unsigned Object) const {
  ScalarEvolution &SE = With.Evolution;
  const Sum &Start = Where.Rows[Where.Objects[Object].FirstRow].Start;
  if (Where.Objects[Object].Stride || Objects[Object].IsGuarded ||
      !Objects[Object].IsBounded || Code.own(Start.Base))
    return nullptr;
  const SCEV *Address = SE.getSCEV(Start.Base);
  Type *Offset = SE.getEffectiveSCEVType(Address->getType());
  for (auto [Factor, Signed, Scale] : Start.Terms) {
    if (Code.own(Factor) || Factor->getType()->getIntegerBitWidth() > 64)
      return nullptr;
    const SCEV *Term = SE.getSCEV(Factor);
    Term = Signed ? SE.getTruncateOrSignExtend(Term, Offset)
                  : SE.getTruncateOrZeroExtend(Term, Offset);
    Address = SE.getAddExpr(
        Address,
        SE.getMulExpr(Term, SE.getConstant(Offset, Scale, /*isSigned=*/true)));
  }
  return Address;
}

/// The check for all iterations of the loop around, ahead of it; or null.
Value *Checker::checkAhead(unsigned First, unsigned Second, Span Harmful) {
  const SCEV *From = Around ? startOf(First) : nullptr;
  const SCEV *To = From ? startOf(Second) : nullptr;
  auto Ends =
      To ? distancesIn(*Around, From, To, With.Evolution) : std::nullopt;
  // The rows of one matrix may well pass each other.
  if (!Ends ||
      (Ends->front() != Ends->back() && With.Evolution.getPointerBase(From) ==
                                            With.Evolution.getPointerBase(To)))
    return nullptr;
  Hoisting.SetInsertPoint(Around->getLoopPreheader()->getTerminator());
  SCEVExpander Expander(With.Evolution, "", /*PreserveLCSSA=*/false);
  auto Expand = [&](const SCEV *S) {
    return Hoisting.CreateSExt(
        Expander.expandCodeFor(S, S->getType(), Hoisting.GetInsertPoint()),
        Hoisting.getInt64Ty());
  };
  Value *Start = Expand(Ends->front());
  return Hoisting.CreateFreeze(emitDisjoint(
      Hoisting, between(Hoisting, Start, Expand(Ends->back())),
      {.Low = B.getInt64(Harmful.Low), .High = B.getInt64(Harmful.High - 1)}));
}

/// What is in doubt, or belongs to an access that does not run, may be poison.
/// So each check is frozen.
Value *Checker::check(unsigned First, unsigned Second, const Hazard &Found) {
  const Places::Object &A = Where.Objects[First],
                       &Other = Where.Objects[Second];
  Failed |= !Objects[First].IsBounded || !Objects[Second].IsBounded;
  if (Failed)
    return B.getFalse();
  if (!A.Stride && !Other.Stride) {
    return B.CreateFreeze(
        isOutside(B.CreateSub(addressOf(Other.FirstRow), addressOf(A.FirstRow)),
                  Found.Distances));
  }
  Extent Own = extentOf(First);
  Value *Apart = B.CreateFreeze(emitDisjoint(B, Own, extentOf(Second)));
  Value *Same = Found.InPlace ? nullptr : areSame(First, Second);
  return Same ? B.CreateOr(Apart, B.CreateFreeze(Same)) : Apart;
}

std::optional<Refusal> Checker::run() {
  if (Objects.size() > MaxObjects)
    return beyond(MaxChecks, Reason::ManyPairs);
  survey();
  findHazards();
  if (Hazards.size() > MaxChecks)
    return beyond(MaxChecks, Reason::ManyPairs);
  for (const Places::Object &Next : Where.Objects)
    emitRows(Next);
  auto Require = [&](Value *Holds) {
    Result.Passes = Result.Passes ? B.CreateAnd(Result.Passes, Holds) : Holds;
    ++Result.Checks;
  };
  for (unsigned Object : seq<unsigned>(Objects.size()))
    if (Value *Holds = checkStride(Object))
      Require(B.CreateFreeze(Holds));
  Value *Ahead = nullptr;
  for (const auto &[Pair, Found] : Hazards)
    if (Value *Always = checkAhead(Pair.first, Pair.second, Found.Distances))
      Ahead = Ahead ? Hoisting.CreateAnd(Ahead, Always) : Always;
    else
      Require(check(Pair.first, Pair.second, Found));
  // This use tells an earlier region that it has to deliver the value.
  if (Ahead)
    Require(B.CreateFreeze(Ahead));
  return Failed ? std::optional(Refusal{Reason::Uncheckable}) : std::nullopt;
}

} // namespace

std::optional<Refusal> emitPrologue(const Region &Source, const FlatCode &Code,
                                    const Places &Where, const Analyses &With,
                                    Prologue &Result) {
  return Checker(Source, Code, Where, With, Result).run();
}

} // namespace lanewise::autovec::straight
