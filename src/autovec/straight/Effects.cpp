#include "autovec/straight/Effects.h"

#include "autovec/straight/Logic.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include <map>

using namespace llvm;

namespace lanewise::autovec::straight {

using namespace PatternMatch;

namespace {

/// The most elements between two accesses that are read along with them. More
/// would often take in what other code has just stored, and wait for that.
constexpr int64_t MaxGap = 3;

class Forwarder {
public:
  Forwarder(FlatCode &Code, Places &Where, Effects &Result)
      : Code(Code), Where(Where), Result(Result), Written(Where.Rows.size()),
        B(Code.Block->getContext(),
          InstSimplifyFolder(Code.Block->getDataLayout())) {}

  bool load(unsigned Index);
  bool store(unsigned Index);
  void finish(const Region &Source);
  void mergeLookUps();

private:
  using Row = std::map<int64_t, Effects::Store>;

  iterator_range<Row::iterator> storesMeeting(const Place &At);
  void mergeLookUps(SelectInst &Choice, const DenseSet<const Value *> &Live);
  Value *initial(unsigned Index);
  Value *partOf(const Effects::Store &Whole, const Place &At, Type *Ty);

  FlatCode &Code;
  Places &Where;
  Effects &Result;
  std::vector<Row> Written;
  /// The loads that remain of each place.
  DenseMap<std::tuple<unsigned, int64_t, Type *>, SmallVector<unsigned, 1>>
      Read;
  DenseMap<Value *, Value *> Replaced;
  IRBuilder<InstSimplifyFolder> B;
};

iterator_range<Forwarder::Row::iterator>
Forwarder::storesMeeting(const Place &At) {
  Row &Own = Written[At.Row];
  auto First = Own.lower_bound(At.Offset);
  if (First != Own.begin() &&
      Where.Accesses[std::prev(First)->second.Access].bytes().meets(At.bytes()))
    --First;
  return {First, Own.lower_bound(At.bytes().High)};
}

/// What the place of a load holds on entry.
Value *Forwarder::initial(unsigned Index) {
  const FlatCode::Access &Load = Code.Accesses[Index];
  const Place &At = Where.Accesses[Index];
  bool IsSafe = At.Index ? Load.Condition == B.getTrue()
                         : !Result.readableAround(At).isEmpty();
  if (!At.Index) {
    auto &Earlier = Read[{At.Row, At.Offset, Load.Inst->getType()}];
    for (unsigned Other : Earlier)
      if (IsSafe || anyHolds(&*Code.Accesses[Other].Condition, Load.Condition))
        return Code.Accesses[Other].Inst;
    Earlier.push_back(Index);
  }
  Result.Loads.try_emplace(Load.Inst, Index);
  if (!IsSafe)
    Result.Guarded.insert(Load.Inst);
  return Load.Inst;
}

/// Null unless \p Whole holds all of \p At.
Value *Forwarder::partOf(const Effects::Store &Whole, const Place &At,
                         Type *Ty) {
  const Place &Holder = Where.Accesses[Whole.Access];
  Value *Bits = Whole.Stored;
  if (Holder.Offset > At.Offset || Holder.bytes().High < At.bytes().High ||
      (Bits->getType() != Ty &&
       (Ty->isPointerTy() || Bits->getType()->isPointerTy())))
    return nullptr;
  if (Holder.Size != At.Size)
    Bits = B.CreateTrunc(
        B.CreateLShr(B.CreateBitCast(Bits, B.getIntNTy(8 * Holder.Size)),
                     8 * (At.Offset - Holder.Offset)),
        B.getIntNTy(8 * At.Size));
  return B.CreateBitCast(Bits, Ty);
}

bool Forwarder::load(unsigned Index) {
  const FlatCode::Access &Load = Code.Accesses[Index];
  const Place &At = Where.Accesses[Index];
  B.SetInsertPoint(Load.Inst->getNextNode());
  B.SetCurrentDebugLocation(Load.Inst->getDebugLoc());
  SmallVector<Use *> Uses(make_pointer_range(Load.Inst->uses()));
  auto Earlier = storesMeeting(At);
  Value *Found = nullptr;
  if (Earlier.empty()) {
    Found = initial(Index);
  } else {
    const Effects::Store &Last = Earlier.begin()->second;
    if (!(Found = partOf(Last, At, Load.Inst->getType())))
      return false;
    if (!anyHolds(&*Last.Condition, Load.Condition))
      Found = B.CreateSelect(Last.Condition, Found, initial(Index));
  }
  if (Found == Load.Inst)
    return true;
  Code.Accesses[Index].Replacement = Replaced[Load.Inst] = Found;
  for (Use *Old : Uses)
    Old->set(Found);
  for (WeakTrackingVH &Last : make_second_range(Code.Results))
    if (Last == Load.Inst)
      Last = Found;
  return true;
}

bool Forwarder::store(unsigned Index) {
  const FlatCode::Access &Own = Code.Accesses[Index];
  const Place &At = Where.Accesses[Index];
  B.SetInsertPoint(Own.Inst);
  Effects::Store New{.Stored = Own.Inst->getOperand(0),
                     .Condition = Own.Condition,
                     .Access = Index};
  auto Earlier = storesMeeting(At);
  for (const Effects::Store &Old : make_second_range(Earlier)) {
    Span Bytes = Where.Accesses[Old.Access].bytes();
    if (Bytes.Low < At.Offset || Bytes.High > At.bytes().High)
      return false;
    if (New.Condition == B.getTrue())
      continue;
    if (Old.Stored->getType() != New.Stored->getType())
      return false;
    New.Stored = B.CreateSelect(New.Condition, New.Stored, Old.Stored);
    New.Condition = anyHolds({New.Condition, Old.Condition})
                        ? B.getTrue()
                        : B.CreateOr(New.Condition, Old.Condition);
  }
  Written[At.Row].erase(Earlier.begin(), Earlier.end());
  Written[At.Row].emplace(At.Offset, New);
  return true;
}

/// Whether nothing but \p Source's own loads and stores sees \p Local.
bool isPrivate(const Value &Local, const Region &Source, const FlatCode &Code) {
  SmallSetVector<const Value *, 16> Pointers;
  Pointers.insert(&Local);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (const Use &Own : Pointers[Next]->uses()) {
      const auto &I = *cast<Instruction>(Own.getUser());
      if (I.getParent() == Code.Block || I.isLifetimeStartOrEnd())
        continue;
      if (isa<GetElementPtrInst, PHINode>(I))
        Pointers.insert(&I);
      else if (!isa<ICmpInst>(I) &&
               (!Source.contains(I) || !isa<LoadInst, StoreInst>(I) ||
                (isa<StoreInst>(I) && Own.getOperandNo() == 0)))
        return false;
    }
  return true;
}

void Forwarder::finish(const Region &Source) {
  // A pointer or an index may itself have been loaded.
  auto Update = [&](Value *&V) { V = Replaced.lookup_or(V, V); };
  for (Places::Row &Next : Where.Rows) {
    Update(Next.Start.Base);
    for (Sum::Term &T : Next.Start.Terms)
      Update(T.Factor);
  }
  for (Places::Object &Next : Where.Objects)
    if (Next.Stride)
      Update(Next.Stride->Factor);
  for (Place &Next : Where.Accesses)
    if (Next.Index)
      Update(Next.Index->Factor);

  // For each local: how many objects may be in it, and whether it is read. The
  // next run of the region would then see what is left there.
  SmallDenseMap<const Value *, std::pair<unsigned, bool>> Uses;
  BitVector IsRead(Where.Objects.size());
  for (unsigned Index : make_second_range(Result.Loads))
    IsRead.set(Where.Rows[Where.Accesses[Index].Row].Object);
  for (auto [Index, Next] : enumerate(Where.Objects)) {
    SmallVector<const Value *, 2> Holders;
    getUnderlyingObjects(Where.Rows[Next.FirstRow].Start.Base, Holders, nullptr,
                         /*MaxLookup=*/0);
    for (const Value *Holder : Holders) {
      ++Uses[Holder].first;
      Uses[Holder].second |= IsRead[Index];
    }
  }
  for (Places::Object &Next : Where.Objects) {
    const Value *Base = Where.Rows[Next.FirstRow].Start.Base;
    bool IsPrivate = isa<AllocaInst>(Base) && isPrivate(*Base, Source, Code);
    Next.IsApart = IsPrivate && Uses[Base].first == 1;
    if (!IsPrivate || Uses[Base].second)
      for (const Row &Stores :
           ArrayRef(Written).slice(Next.FirstRow, Next.Rows))
        append_range(Result.Stores, make_second_range(Stores));
  }
}

/// `c ? t[i] : t[j]` becomes `t[c ? i : j]`, which may need no guard.
void Forwarder::mergeLookUps(SelectInst &Choice,
                             const DenseSet<const Value *> &Live) {
  Value *Kept = Choice.getTrueValue();
  Value *Other = Choice.getFalseValue();
  if (!Result.Guarded.contains(Kept) || !Result.Guarded.contains(Other))
    return;
  B.SetInsertPoint(&Choice);
  Value *TakesOther = B.CreateNot(Choice.getCondition());
  // It will move down to the choice.
  auto MayMove = [&](const Value *LookUp) {
    return all_of(LookUp->users(), [&](const User *U) {
      return U == &Choice || !Live.contains(U);
    });
  };
  if (!MayMove(Kept)) {
    std::swap(Kept, Other);
    TakesOther = Choice.getCondition();
  }
  FlatCode::Access &Own = Code.Accesses[Result.Loads.at(Kept)];
  Place &At = Where.Accesses[Result.Loads.at(Kept)];
  Value *OtherRuns = Code.Accesses[Result.Loads.at(Other)].Condition;
  const Place &There = Where.Accesses[Result.Loads.at(Other)];
  if (!MayMove(Kept) || !At.Index || !There.Index || At.Row != There.Row ||
      At.Offset != There.Offset || At.Index->Scale != There.Index->Scale ||
      !areExclusive(TakesOther, Own.Condition))
    return;
  auto Widened = [&](const Sum::Term &T) {
    return B.CreateIntCast(T.Factor, B.getInt64Ty(), T.Signed);
  };
  Value *Index = Widened(*At.Index);
  At.Index->Factor =
      B.CreateSelect(Own.Condition, Index, Widened(*There.Index));
  At.Index->Signed = true;
  if (anyHolds({Own.Condition, OtherRuns})) {
    Own.Condition = B.getTrue();
    Result.Guarded.erase(Kept);
  } else {
    Own.Condition = B.CreateOr(Own.Condition, OtherRuns);
  }
  Own.Inst->moveBefore(Choice.getIterator());
  Choice.replaceAllUsesWith(Kept);
}

void Forwarder::mergeLookUps() {
  DenseSet<const Value *> Live(from_range, hiddenUses(Code, Where, Result));
  for (const Instruction &I : reverse(*Code.Block))
    if (Live.contains(&I) || isa<LoadInst>(I))
      Live.insert_range(I.operand_values());
  for (Instruction &I : *Code.Block)
    if (auto *Choice = dyn_cast<SelectInst>(&I);
        Choice && Live.contains(Choice))
      mergeLookUps(*Choice, Live);
}

/// Bytes may be read if they are accessed on every path, or lie between such.
/// Those that are only stored are left out, since a load would wait for them.
void findReadable(const FlatCode &Code, const Places &Where, Effects &Result) {
  std::vector<std::map<std::pair<int64_t, int64_t>, SmallVector<Value *, 2>>>
      Conditions(Where.Rows.size());
  for (auto [Own, At] : zip_equal(Code.Accesses, Where.Accesses))
    if (std::pair Key(At.Offset, At.Size);
        !At.Index &&
        (isa<LoadInst>(Own.Inst) || Conditions[At.Row].contains(Key)))
      Conditions[At.Row][Key].push_back(Own.Condition);
  for (auto [Row, InRow] : zip_equal(Where.Rows, Conditions)) {
    SmallVector<Span, 2> &Runs = Result.Readable.emplace_back();
    for (const auto &[Key, Any] : InRow) {
      auto [Offset, Size] = Key;
      Span Bytes{.Low = Offset, .High = Offset + Size};
      if (!anyHolds(Any) &&
          (!Row.Start.Terms.empty() || Offset < 0 || Code.own(Row.Start.Base) ||
           !isDereferenceableAndAlignedPointer(Row.Start.Base, Align(1),
                                               APInt(64, Bytes.High),
                                               Code.Block->getDataLayout())))
        continue;
      if (Runs.empty() || Offset > Runs.back().High + (MaxGap * Size))
        Runs.push_back(Bytes);
      else
        Runs.back().include(Bytes);
    }
  }
}

} // namespace

Span Effects::readableAround(const Place &Load) const {
  const auto *Run = partition_point(
      Readable[Load.Row], [&](Span Own) { return Own.High <= Load.Offset; });
  return Run != Readable[Load.Row].end() && Run->Low <= Load.Offset &&
                 Load.bytes().High <= Run->High
             ? *Run
             : Span();
}

SmallVector<Value *> hiddenUses(const FlatCode &Code, const Places &Where,
                                const Effects &Memory) {
  SmallVector<Value *> Used(make_second_range(Code.Results));
  for (const Effects::Store &Next : Memory.Stores)
    Used.append({Next.Stored, Next.Condition});
  for (auto [Own, At] : zip_equal(Code.Accesses, Where.Accesses)) {
    Used.push_back(Own.Condition);
    if (At.Index)
      Used.push_back(At.Index->Factor);
  }
  return Used;
}

std::optional<Refusal> findEffects(const Region &Source, FlatCode &Code,
                                   Places &Where, Effects &Result) {
  findReadable(Code, Where, Result);
  Forwarder Memory(Code, Where, Result);
  for (auto [Index, Next] : enumerate(Code.Accesses))
    if (!(isa<LoadInst>(Next.Inst) ? Memory.load(Index) : Memory.store(Index)))
      return Refusal{.Why = Reason::PartlyStored, .At = Next.Original};
  Memory.finish(Source);
  if (!Result.Guarded.empty())
    Memory.mergeLookUps();
  return std::nullopt;
}

} // namespace lanewise::autovec::straight
