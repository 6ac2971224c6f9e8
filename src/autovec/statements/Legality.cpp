#include "autovec/statements/Legality.h"

#include "analysis/Instructions.h"
#include "analysis/Overlap.h"
#include "llvm/Analysis/ValueTracking.h"

#include <numeric>

using namespace llvm;

namespace lanewise::autovec::pack {

constexpr unsigned MaxChecks = 8;
/// No loop that steps through memory goes round this often, so that with a
/// step of at most MaxStep no address wraps.
constexpr uint64_t MaxRepeats = uint64_t{1} << 47;
constexpr int64_t MaxStep = 1 << 14;

static int64_t sizeOf(const pssa::Footprint::Access &A) {
  return A.Where.Size.getValue();
}

static bool isModerate(const Sum &Address) {
  auto Step = static_cast<int64_t>(Address.Step);
  return isInt<32>(Address.Offset) && -MaxStep <= Step && Step <= MaxStep;
}

Legality::Access Legality::accessOf(const Instruction &I) const {
  return {
      .Where = MemoryLocation::get(&I), .Writes = isa<StoreInst>(I), .By = &I};
}

/// Whether \p A and \p B may meet, in any iterations of the loops they are in.
bool Legality::conflict(const Access &A, const Access &B) {
  if (!A.Writes && !B.Writes)
    return false;
  unsigned First = List.positionOf(A.By);
  unsigned Second = List.positionOf(B.By);
  if (!Query.mayOverlap(A.Where, B.Where) ||
      areExclusive(List[First].Pred, List[Second].Pred))
    return false;
  if (!isLaneAccess(*A.By) || !isLaneAccess(*B.By))
    return true;

  const Sum &X = List.addressOf(*A.By);
  const Sum &Y = List.addressOf(*B.By);
  if (X.Base != Y.Base)
    return Query.mayOverlap(MemoryLocation::getBeforeOrAfter(X.Base),
                            MemoryLocation::getBeforeOrAfter(Y.Base));
  if (!X.sharesVariables(Y) || !isModerate(X) || !isModerate(Y))
    return true;
  return mayMeet(sizeOf(A), sizeOf(B),
                 static_cast<int64_t>(Y.Offset - X.Offset),
                 std::gcd<int64_t, int64_t>(X.Step, Y.Step));
}

/// Whether no item in [From, To) writes what the one at \p Position reads.
bool Legality::isUndisturbed(unsigned Position, unsigned From, unsigned To) {
  for (const Access &Read : List.effectsAt(Position).accesses())
    for (unsigned Other = From; Other < To; ++Other)
      for (const Access &Write : List.effectsAt(Other).accesses())
        if (conflict(Read, Write))
          return false;
  return true;
}

bool Legality::mayRepeat(unsigned Position) {
  auto [Entry, IsNew] = Repeatable.try_emplace(Position);
  if (IsNew)
    Entry->second = List.isRemovable(Position) &&
                    isUndisturbed(Position, Position + 1, Statements.FirstRoot);
  return Entry->second;
}

bool Legality::Range::operator==(const Range &Other) const {
  return First.sharesVariables(Other.First) && First.Step == Other.First.Step &&
         Steps.sharesVariables(Other.Steps) &&
         Steps.Offset == Other.Steps.Offset;
}

std::optional<Legality::Range> Legality::rangeOf(const Access &Of) const {
  if (!isLaneAccess(*Of.By))
    return std::nullopt;
  const Sum &First = List.addressOf(*Of.By);
  if (!isModerate(First) || static_cast<int64_t>(First.Step) < 0)
    return std::nullopt;
  if (First.Step == 0)
    return Range{.First = First, .Steps = {}};
  std::optional<Sum> Repeats = repeatsOf(
      cast<pssa::Loop>(List[List.positionOf(Of.By)]), List.dataLayout());
  if (!Repeats)
    return std::nullopt;
  return Range{.First = First, .Steps = *Repeats};
}

/// Makes sure that two accesses may change places.
std::optional<Refusal> Legality::separate(const Access &Earlier,
                                          const Access &Later) {
  if (!conflict(Earlier, Later))
    return std::nullopt;
  std::optional<Range> A = rangeOf(Earlier);
  std::optional<Range> B = rangeOf(Later);
  bool Related = A && B && A->First.sharesVariables(B->First);
  if (!A || !B || Related || Statements.Chain)
    return Refusal{.Why = Related ? Reason::Depends : Reason::MayDepend,
                   .At = Later.By,
                   .Other = Earlier.By};

  auto Distance = static_cast<int64_t>(B->First.Offset - A->First.Offset);
  int64_t Low = Distance - sizeOf(Earlier);
  int64_t High = Distance + sizeOf(Later);
  // Each order has a check of its own: one for both would fail for work that is
  // done in place.
  for (Hazard &Known : Hazards) {
    if (Known.A == *A && Known.B == *B) {
      Known.Low = std::min(Known.Low, Low);
      Known.High = std::max(Known.High, High);
      return std::nullopt;
    }
  }
  if (Hazards.size() == MaxChecks)
    return beyond(MaxChecks, Reason::ManyPairs);
  Hazards.push_back({.A = *A, .B = *B, .Low = Low, .High = High});
  return std::nullopt;
}

/// Whether the template may do \p B first, although \p A came first.
bool Legality::isReordered(const Template::Member &A,
                           const Template::Member &B) const {
  bool OneItem = List.positionOf(A.Original) == List.positionOf(B.Original);
  // The iterations of different loops are interleaved.
  if (A.Within && A.Within == B.Within && A.Lane != B.Lane)
    return true;
  return (OneItem && A.Within != B.Within) || B.Order <= A.Order;
}

std::optional<Refusal> Legality::examine(const Template &Rerolled,
                                         const DeadItems &Dead) {
  SmallVector<Template::Member> Accesses;
  for (const Template::Member &M : Rerolled.Members) {
    if (isa<LoadInst, StoreInst>(M.Original))
      Accesses.push_back(M);
    // Two copies of a freeze need not agree.
    if (isa<FreezeInst>(M.Original) &&
        !Dead.contains(List.positionOf(M.Original)))
      return Refusal{Reason::UsedConditions};
  }
  sort(Accesses, [&](const auto &A, const auto &B) {
    return List.find(A.Original)->Order < List.find(B.Original)->Order;
  });

  for (auto [Index, A] : enumerate(Accesses)) {
    Access Moved = accessOf(*A.Original);
    unsigned Position = List.positionOf(A.Original);
    for (const Template::Member &B : drop_begin(Accesses, Index + 1)) {
      if (!isReordered(A, B) || (!Moved.Writes && isa<LoadInst>(B.Original)))
        continue;
      // Only within one iteration is anything known of two accesses of a loop.
      if (Position == List.positionOf(B.Original) && A.Within != B.Within)
        return Refusal{Reason::DependentLoops};
      if (std::optional<Refusal> Why = separate(Moved, accessOf(*B.Original)))
        return Why;
    }

    for (unsigned Passed = Position + 1; Passed <= Statements.End; ++Passed) {
      const pssa::Footprint &Effects = List.effectsAt(Passed);
      if (Dead.contains(Passed))
        continue;
      if (Moved.Writes && Effects.mayStop() &&
          !areExclusive(List[Position].Pred, List[Passed].Pred)) {
        const auto *Op = dyn_cast<pssa::Operation>(&List[Passed]);
        return Refusal{.Why =
                           Op ? Reason::MustPrecede : Reason::MustPrecedeLoop,
                       .At = A.Original,
                       .Other = Op ? Op->Inst : nullptr};
      }
      for (const Access &Stays : Effects.accesses())
        if (std::optional<Refusal> Why = separate(Moved, Stays))
          return Why;
    }
  }
  return std::nullopt;
}

/// \p V, or a copy of it if it is defined too late; null if there can be none.
Value *Legality::emitEarly(pssa::ListBuilder &B, Value *V, unsigned Position,
                           unsigned Depth) {
  const Place *At = List.find(V);
  if (!At || (At->Position < Position && !At->Scope))
    return V;
  if (Value *Known = Early.lookup(V))
    return Known;
  auto *I = cast<Instruction>(V);
  if (Depth == MaxAnalysisRecursionDepth)
    return nullptr;
  if (isa<LoadInst>(I)) {
    if (At->Scope || !isLaneAccess(*I) ||
        !Statements.Guard->isWithin(At->Own->Pred) ||
        !isUndisturbed(At->Position, Position, At->Position) ||
        any_of(seq(Position, At->Position),
               [&](unsigned Other) { return List.effectsAt(Other).mayStop(); }))
      return nullptr;
  } else if (!isa<BinaryOperator, CastInst, GetElementPtrInst>(I) ||
             !isSafeToSpeculativelyExecute(I)) {
    return nullptr;
  }

  SmallVector<Value *, 2> Operands;
  for (Value *Operand : I->operand_values())
    if (!Operands.emplace_back(emitEarly(B, Operand, Position, Depth + 1)))
      return nullptr;
  Instruction *Copy = I->clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->dropUnknownNonDebugMetadata(LLVMContext::MD_tbaa);
  return Early[V] = B.Insert(Copy);
}

Value *Legality::emitVariables(pssa::ListBuilder &B, const Sum &Of,
                               unsigned Position) {
  SmallVector<Sum::Term> Terms(Of.Terms);
  if (Of.Base)
    Terms.push_back({.Factor = Of.Base, .Signed = false, .Scale = 1});
  Value *Total = nullptr;
  for (const Sum::Term &T : Terms) {
    Value *Part = emitEarly(B, T.Factor, Position);
    if (!Part)
      return nullptr;
    Part = T.Factor == Of.Base
               ? B.CreatePtrToInt(Part, B.getInt64Ty())
               : B.CreateIntCast(Part, B.getInt64Ty(), T.Signed);
    if (T.Scale != 1)
      Part = B.CreateMul(Part, B.getInt64(T.Scale));
    Total = Total ? B.CreateAdd(Total, Part) : Part;
  }
  return Total ? Total : B.getInt64(0);
}

/// The addresses of \p Of, its offset aside.
std::optional<Extent> Legality::emitExtent(pssa::ListBuilder &B,
                                           const Range &Of, unsigned Position) {
  Value *First = emitVariables(B, Of.First, Position);
  Value *Steps = emitVariables(B, Of.Steps, Position);
  if (!First || !Steps)
    return std::nullopt;
  Extent Start{.Low = First, .High = First};
  if (Of.First.Step == 0)
    return Start;
  // The limit may be poison if the loop leaves before it looks at it.
  Steps = B.CreateFreeze(B.CreateAdd(Steps, B.getInt64(Of.Steps.Offset)));
  return Start.swept(
      B, B.getInt64(Of.First.Step),
      B.CreateBinaryIntrinsic(Intrinsic::umin, Steps, B.getInt64(MaxRepeats)));
}

Value *Legality::emitCheck(pssa::ListBuilder &B, unsigned Position) {
  Value *Any = nullptr;
  for (const Hazard &H : Hazards) {
    std::optional<Extent> First = emitExtent(B, H.A, Position);
    std::optional<Extent> Second = emitExtent(B, H.B, Position);
    if (!First || !Second)
      return nullptr;
    // An address is poison only if its access does not run.
    Value *Overlaps = B.CreateFreeze(B.CreateNot(
        emitDisjoint(B, *First, Second->bytes(B, H.Low + 1, H.High))));
    Any = Any ? B.CreateOr(Any, Overlaps) : Overlaps;
  }
  return Any;
}

} // namespace lanewise::autovec::pack
