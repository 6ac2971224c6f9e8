#include "autovec/straight/Packs.h"

#include "autovec/straight/Operands.h"
#include "autovec/straight/Order.h"
#include "block/ir/Math.h"
#include "support/Sort.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"
#include <map>

using namespace llvm;

namespace lanewise::autovec::straight {

using Kind = Node::Kind;

namespace {

constexpr unsigned MaxLanes = 64;
/// The fewest terms that are worth adding across the lanes of a register.
constexpr unsigned FewestTerms = 4;

/// Splits \p Members by how they look at \p Depth and below. Those that would
/// be too few to stand alone stay together.
void refine(Tuple Members, unsigned Depth, unsigned Fewest,
            SmallVectorImpl<Tuple> &Groups, bool &HadChoice) {
  MapVector<uint64_t, Tuple> Parts;
  if (Depth != Node::LikenessDepths)
    for (const Node *Member : Members)
      Parts[Member->Likeness[Depth]].push_back(Member);
  HadChoice |= Parts.size() > 1;
  SmallDenseSet<uint64_t> Apart;
  for (auto &[Look, Part] : Parts)
    if (Part.size() >= Fewest) {
      Apart.insert(Look);
      refine(std::move(Part), Depth + 1, Fewest, Groups, HadChoice);
    }
  erase_if(Members, [&](const Node *Member) {
    return !Apart.empty() && Apart.contains(Member->Likeness[Depth]);
  });
  if (!Members.empty())
    Groups.push_back(std::move(Members));
}

class Chooser {
public:
  Chooser(const Graph &Values, const Places &Where, unsigned Preferred,
          Packs &Result)
      : Values(Values), Where(Where), Preferred(Preferred), Result(Result),
        States(Values.Nodes.size()) {
    for (const Node &Next : Values.Nodes)
      ++Twins[Next.Likeness.back()];
  }

  void addRuns(ArrayRef<Effects::Store> Stores);
  void run(const FlatCode &Code);

private:
  struct State {
    /// Those that have not been settled.
    unsigned Users = 0;
    bool IsUsed = false;
    bool InVector = false;
    bool IsSettled = false;
  };

  State &stateOf(const Node *Of) { return States[Of->Number]; }
  bool isReady(const Node *Of) {
    return !Of->isLeaf() && stateOf(Of).Users == 0 && !stateOf(Of).IsSettled;
  }
  void want(const Tuple &Lanes);
  void wantRuns(ArrayRef<Run> Runs);
  void settle(const Node *Done);
  void settleAlone(const Node *Single);
  void pack(Tuple Lanes);
  bool liesInOrder(ArrayRef<const Node *> Lanes) const;
  bool mayFollow(ArrayRef<const Node *> Lanes);
  bool followOperands();
  Tuple arrange(Tuple Group);
  void regroup();

  const Graph &Values;
  const Places &Where;
  unsigned Preferred;
  Packs &Result;
  std::vector<State> States;
  /// How many nodes there are of each deepest likeness.
  DenseMap<uint64_t, unsigned> Twins;
  /// All their users are settled. Some may be so themselves by now.
  std::vector<const Node *> Ready;
  /// The wanted tuples, without their padding, that may yet become packs.
  std::vector<Tuple> Open;
};

void Chooser::want(const Tuple &Lanes) {
  if (splatOf(Lanes))
    return;
  Tuple Real = Lanes;
  erase(Real, nullptr);
  for (const Node *Lane : Real)
    stateOf(Lane).InVector = true;
  if (none_of(Real, std::mem_fn(&Node::isLeaf)))
    Open.push_back(std::move(Real));
}

/// Short rows share a register, and the longest come first so that each is an
/// aligned part of it.
void Chooser::wantRuns(ArrayRef<Run> Runs) {
  SmallVector<const Run *> Sorted(make_pointer_range(Runs));
  sortBy(Sorted, [](const Run *Own) { return -std::ssize(Own->Values); });
  for (Tuple Run::*Part : {&Run::Values, &Run::Conditions}) {
    Tuple Lanes;
    for (const Run *Next : Sorted) {
      if (Lanes.size() + (Next->*Part).size() > Result.Widest)
        want(std::exchange(Lanes, {}));
      Lanes.append(Next->*Part);
    }
    if (Lanes.size() >= FewestTerms ||
        (Lanes.size() > 1 && Sorted.front()->Values.size() > 1))
      want(Lanes);
  }
}

void Chooser::addRuns(ArrayRef<Effects::Store> Stores) {
  auto IsAlways = [](const Effects::Store &Own) {
    return PatternMatch::match(&*Own.Condition, PatternMatch::m_One());
  };
  MapVector<std::pair<unsigned, Type *>, std::vector<Run>> ByObject;
  auto Add = [&](ArrayRef<Effects::Store> Part) {
    Run New{.Stores = Part, .Values = {}, .Conditions = {}, .Time = 0};
    for (const Effects::Store &Own : Part) {
      New.Values.push_back(Values[Own.Stored]);
      if (!all_of(Part, IsAlways))
        New.Conditions.push_back(Values[Own.Condition]);
      New.Time = std::max(New.Time, Own.Access);
    }
    unsigned Row = Where.Accesses[Part.front().Access].Row;
    ByObject[{Where.Rows[Row].Object, Part.front().Stored->getType()}]
        .push_back(std::move(New));
  };
  while (!Stores.empty()) {
    const Place &First = Where.Accesses[Stores.front().Access];
    Type *Ty = Stores.front().Stored->getType();
    size_t Length = 1;
    for (; Length < Stores.size() && !Ty->isPointerTy(); ++Length)
      if (const Place &At = Where.Accesses[Stores[Length].Access];
          At.Row != First.Row || Stores[Length].Stored->getType() != Ty ||
          At.Offset != First.Offset + (First.Size * static_cast<int>(Length)))
        break;
    for (size_t Done = 0; Done < Length;) {
      size_t Left = std::min<size_t>(Length - Done, Result.Widest);
      // One store that overlaps the one before beats several short ones.
      size_t Size = popcount(Left) > 1 && bit_ceil(Left) <= Length
                        ? bit_ceil(Left)
                        : bit_floor(Left);
      Done = std::min(Done + Size, Length);
      Add(Stores.slice(Done - Size, Size));
    }
    Stores = Stores.drop_front(Length);
  }
  for (auto &[Key, Runs] : ByObject) {
    if (!Key.second->isPointerTy())
      wantRuns(Runs);
    append_range(Result.Runs, Runs);
  }
  sortBy(Result.Runs, [](const Run &Own) { return Own.Time; });
}

void Chooser::settle(const Node *Done) {
  stateOf(Done).IsSettled = true;
  for (const Node *Operand : Done->In)
    if (--stateOf(Operand).Users == 0 && !Operand->isLeaf())
      Ready.push_back(Operand);
}

void Chooser::settleAlone(const Node *Single) {
  if (Single->Is == Kind::Combination && Single->In.size() >= FewestTerms) {
    auto &Parts = Result.Totals[Single] =
        termsOfTotal(*Single, FewestTerms, Result.Widest);
    for (const Terms &Part : Parts)
      if (Part.Lanes.size() > 1)
        want(Part.Lanes);
  }
  settle(Single);
}

void Chooser::pack(Tuple Lanes) {
  if (Lanes.size() == 1)
    return settleAlone(Lanes.front());
  Packs::Pack &New = Result.All.emplace_back();
  New.Lanes = Lanes;
  New.Lanes.resize(bit_ceil(Lanes.size()));
  New.In = operandsOf(Lanes, New.Lanes.size());
  for (const Terms &Operand : New.In)
    want(Operand.Lanes);
  for (auto [Lane, Member] : enumerate(Lanes)) {
    Result.Homes[Member] = {.In = &New, .Lane = static_cast<unsigned>(Lane)};
    settle(Member);
  }
}

/// Whether most follow the one before them in memory.
bool Chooser::liesInOrder(ArrayRef<const Node *> Lanes) const {
  unsigned Adjacent = 0;
  for (auto [Before, Own] : zip(Lanes, Lanes.drop_front()))
    Adjacent += Own->Origin.first == Before->Origin.first &&
                Own->Origin.second - Before->Origin.second ==
                    Own->Sources->front()->type()->getScalarSizeInBits() / 8;
  return 2 * Adjacent >= Lanes.size();
}

/// Whether its lanes are few and its terms many.
bool isBetterAlone(const Node *Member, size_t Lanes) {
  constexpr unsigned Many = 12;
  return Member->In.size() >= std::max<size_t>(Many, 2 * Lanes);
}

bool Chooser::mayFollow(ArrayRef<const Node *> Lanes) {
  const Node &First = *Lanes.front();
  SmallPtrSet<const Node *, 32> Distinct;
  if (any_of(Lanes, [&](const Node *Lane) {
        return !isReady(Lane) || Lane->Likeness[0] != First.Likeness[0] ||
               isBetterAlone(Lane, Lanes.size()) ||
               !Distinct.insert(Lane).second;
      }))
    return false;
  // Element-wise work on several arrays is shuffled once, after it is done.
  if (all_of(Lanes,
             [](const Node *Lane) {
               return Lane->Sources && Lane->Sources->size() > 1;
             }) &&
      !liesInOrder(Lanes))
    return false;
  if (Lanes.size() < std::min(Preferred, Result.Widest))
    return false;
  // If each has twins elsewhere, this is the place to transpose.
  if (SmallDenseSet<uint64_t, 16> Looks; all_of(Lanes, [&](const Node *Lane) {
        return Twins.lookup(Lane->Likeness.back()) >= Preferred;
      })) {
    for (const Node *Lane : Lanes)
      Looks.insert(Lane->Likeness.back());
    if (Looks.size() * Preferred > Lanes.size())
      return false;
  }
  SmallVector<Tuple> Parts;
  refine(Tuple(Lanes), 1, Preferred, Parts, Result.HadChoice);
  return Parts.size() == 1 || all_of(Lanes, [&](const Node *Lane) {
           return Lane->Likeness[1] == First.Likeness[1];
         });
}

bool Chooser::followOperands() {
  bool Followed = false;
  // Each pack adds its own operands.
  for (size_t Next = 0; Next < Open.size();)
    if (Tuple Lanes = Open[Next++]; mayFollow(Lanes)) {
      pack(std::move(Lanes));
      Followed = true;
    }
  return Followed;
}

/// Tuples that are wanted as they are stay whole, and the rest is in order.
Tuple Chooser::arrange(Tuple Group) {
  sortBy(Group, rankOf);
  if (Group.front()->Sources && Group.front()->Sources->size() > 1)
    return Group;
  SmallPtrSet<const Node *, 32> Left(from_range, Group);
  Tuple Arranged;
  for (const Tuple &Lanes : Open) {
    SmallPtrSet<const Node *, 32> Distinct(from_range, Lanes);
    if (Distinct.size() != Lanes.size() ||
        any_of(Lanes, [&](const Node *Lane) { return !Left.contains(Lane); }) ||
        (!has_single_bit(Lanes.size()) && Lanes.size() != Group.size()))
      continue;
    Arranged.append(Lanes);
    for (const Node *Lane : Lanes)
      Left.erase(Lane);
  }
  return Left.empty() ? Arranged : Group;
}

/// Packs the kind of node that is highest, since what it waits for is not.
void Chooser::regroup() {
  const Node *Highest = *max_element(Ready, [](const Node *A, const Node *B) {
    return A->Height < B->Height;
  });
  Tuple Members;
  copy_if(Ready, std::back_inserter(Members), [&](const Node *Other) {
    return Other->Likeness[0] == Highest->Likeness[0];
  });
  size_t Count = Members.size();
  erase_if(Members, [&](const Node *Member) {
    bool IsAlone = isBetterAlone(Member, Count);
    if (IsAlone)
      settleAlone(Member);
    return IsAlone;
  });
  SmallVector<Tuple> Groups;
  refine(std::move(Members), 1, Preferred, Groups, Result.HadChoice);
  Result.HadChoice |= Count < Result.Widest;
  for (Tuple &Group : Groups) {
    Tuple Lanes = arrange(std::move(Group));
    for (size_t First = 0; First < Lanes.size(); First += Result.Widest)
      pack(Tuple(ArrayRef(Lanes).slice(First).take_front(Result.Widest)));
  }
}

void Chooser::run(const FlatCode &Code) {
  for (const Run &Next : Result.Runs)
    for (const Node *Root :
         concat<const Node *const>(Next.Values, Next.Conditions))
      stateOf(Root).IsUsed = true;
  for (const Value *Last : make_second_range(Code.Results))
    stateOf(Values[Last]).IsUsed = true;
  for (const Node &Next : reverse(Values.Nodes)) {
    if (!stateOf(&Next).IsUsed)
      continue;
    if (isReady(&Next))
      Ready.push_back(&Next);
    for (const Node *Operand : Next.In) {
      stateOf(Operand).IsUsed = true;
      ++stateOf(Operand).Users;
    }
  }

  auto IsSettled = [&](const Node *Of) { return stateOf(Of).IsSettled; };
  while (true) {
    for (size_t Next = 0; Next < Ready.size();)
      if (const Node *Own = Ready[Next++];
          !IsSettled(Own) && !stateOf(Own).InVector)
        settleAlone(Own);
    std::erase_if(Ready, IsSettled);
    std::erase_if(Open,
                  [&](const Tuple &Lanes) { return any_of(Lanes, IsSettled); });
    if (Ready.empty())
      return;
    if (!followOperands())
      regroup();
  }
}

/// Whether it does nothing but add up the distances between bytes.
bool onlySumsDistances(const Graph &Values) {
  using namespace PatternMatch;
  auto IsDistance = [](const Node &Own) {
    return match(Own.V, m_Intrinsic<Intrinsic::abs>());
  };
  return any_of(Values.Nodes, IsDistance) &&
         all_of(Values.Nodes, [&](const Node &Own) {
           return Own.Is == Kind::Load
                      ? Own.type()->isIntegerTy(8)
                      : Own.isLeaf() || Own.isSum() || isa<ZExtInst>(Own.V) ||
                            IsDistance(Own);
         });
}

} // namespace

const Node *splatOf(ArrayRef<const Node *> Lanes) {
  return !Lanes.empty() && all_of(Lanes,
                                  [&](const Node *Lane) {
                                    return !Lane || Lane == Lanes.front();
                                  })
             ? Lanes.front()
             : nullptr;
}

Packs choosePacks(const Graph &Values, const FlatCode &Code,
                  const Places &Where, const Effects &Memory,
                  const Target &Machine, unsigned Preferred) {
  Packs Result;
  for (const FlatCode::Access &Next : Code.Accesses)
    Result.Widest = std::clamp(Machine.lanesOf(getLoadStoreType(Next.Inst)),
                               Result.Widest, MaxLanes);
  // One instruction for each register does not pay for filling it.
  if (Machine.addsDistances() && onlySumsDistances(Values)) {
    int64_t Longest = block::NarrowestRegister / 8;
    for (ArrayRef<Span> Row : Memory.Readable)
      for (auto [Low, High] : Row)
        Longest = std::max(Longest, High - Low);
    Result.Widest =
        std::min<uint64_t>(Result.Widest, bit_floor<uint64_t>(Longest));
  }
  Chooser Choices(Values, Where, Preferred, Result);
  Choices.addRuns(Memory.Stores);
  Choices.run(Code);
  orderLanes(Result);
  return Result;
}

} // namespace lanewise::autovec::straight
