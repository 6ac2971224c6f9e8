#include "autovec/straight/Graph.h"

#include "analysis/Instructions.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::autovec::straight {

using namespace PatternMatch;
using Kind = Node::Kind;

/// The most terms of a sum that may be written out in each of its users.
constexpr unsigned MaxSharedTerms = 4;
constexpr unsigned MaxSources = 3;
/// A value with so many uses is as a rule the same in many lanes.
constexpr unsigned ManyUses = 12;
/// Likewise a term that goes into so many short sums.
constexpr unsigned ManySums = 24;

class GraphBuilder {
public:
  GraphBuilder(const FlatCode &Code, const Places &Where, const Effects &Memory,
               bool Unshares, Graph &Result)
      : Code(Code), Where(Where), Memory(Memory), Unshares(Unshares),
        Result(Result) {}

  void run();

private:
  SmallVector<Value *, 3> operandsOf(Instruction &I) const;
  void countUses();
  bool isCommon(const Node *Own) const {
    return Uses.lookup(Own->V) >= ManyUses;
  }
  Node &create(Value *V, Kind Is);
  Node *nodeOf(Value *V);
  bool makeSum(Instruction &I, Node &Own);
  void addSummands(Node &Own, ArrayRef<std::pair<Value *, int64_t>> Parts);
  bool makeCombination(Instruction &I, Node &Own);
  void add(Instruction &I);
  void expandRamps();
  void findOrigin(Node &Own) const;
  void findSources(Node &Own) const;
  void findLikeness(Node &Own) const;

  const FlatCode &Code;
  const Places &Where;
  const Effects &Memory;
  bool Unshares;
  Graph &Result;
  DenseMap<const Value *, unsigned> Uses;
};

/// Those that lanes compute. The prologue has the rest of an address.
SmallVector<Value *, 3> GraphBuilder::operandsOf(Instruction &I) const {
  if (auto *Call = dyn_cast<CallInst>(&I))
    return SmallVector<Value *, 3>(Call->args());
  if (!isa<LoadInst>(I))
    return SmallVector<Value *, 3>(I.operand_values());
  SmallVector<Value *, 3> Operands;
  unsigned Access = Memory.Loads.at(&I);
  if (const auto &Index = Where.Accesses[Access].Index)
    Operands.push_back(Index->Factor);
  if (Memory.Guarded.contains(&I))
    Operands.push_back(Code.Accesses[Access].Condition);
  return Operands;
}

void GraphBuilder::countUses() {
  for (const Effects::Store &Next : Memory.Stores) {
    ++Uses[Next.Stored];
    ++Uses[Next.Condition];
  }
  for (Value *Last : make_second_range(Code.Results))
    ++Uses[Last];
  for (Instruction &I : reverse(*Code.Block))
    if (Uses.contains(&I))
      for (const Value *Operand : operandsOf(I))
        ++Uses[Operand];
}

Node &GraphBuilder::create(Value *V, Kind Is) {
  auto Number = static_cast<unsigned>(Result.Nodes.size());
  Result.Nodes.push_back({.V = V, .Is = Is, .Number = Number});
  return *(Result.Known[V] = &Result.Nodes.back());
}

Node *GraphBuilder::nodeOf(Value *V) {
  if (Node *Found = Result.Known.lookup(V))
    return Found;
  return &create(V, Kind::Given);
}

static int64_t wrapped(uint64_t Figure, const Node &Of) {
  return SignExtend64(Figure, Of.type()->getIntegerBitWidth());
}

static void addTerm(Node &Sum, const Node *Term, uint64_t Times) {
  if (const auto *Fixed = dyn_cast<ConstantInt>(Term->V)) {
    Sum.Plus = wrapped(Sum.Plus + (Times * Fixed->getSExtValue()), Sum);
    return;
  }
  size_t Index = find(Sum.In, Term) - Sum.In.begin();
  if (Index == Sum.In.size()) {
    Sum.In.push_back(Term);
    Sum.Times.push_back(0);
  }
  Sum.Times[Index] = wrapped(Sum.Times[Index] + Times, Sum);
}

static void addAllTerms(Node &Sum, const Node &Part, uint64_t Times) {
  Sum.Plus = wrapped(Sum.Plus + (Times * Part.Plus), Sum);
  if (Sum.In.empty() && Times == 1) {
    Sum.In = Part.In;
    Sum.Times = Part.Times;
    return;
  }
  for (auto [Term, Own] : zip_equal(Part.In, Part.Times))
    addTerm(Sum, Term, Times * Own);
}

static bool isLoaded(const Node *Term) {
  return isa<LoadInst>((isa<ZExtInst, SExtInst>(Term->V) && !Term->isLeaf()
                            ? Term->In.front()
                            : Term)
                           ->V);
}

/// A sum that others use too is written out only if that adds no term, as in
/// `x += step` over and over.
void GraphBuilder::addSummands(Node &Own,
                               ArrayRef<std::pair<Value *, int64_t>> Parts) {
  SmallVector<std::pair<const Node *, int64_t>, 2> Shared;
  for (auto [V, Times] : Parts) {
    const Node *Part = nodeOf(V);
    if (!Part->isSum())
      addTerm(Own, Part, Times);
    else if (Uses.lookup(V) == 1 || Part->In.size() <= 1)
      addAllTerms(Own, *Part, Times);
    else
      Shared.emplace_back(Part, Times);
  }
  for (auto [Part, Times] : Shared) {
    bool IsShort = Part->In.size() <= MaxSharedTerms;
    bool IsFilter = IsShort && all_of(Part->In, isLoaded);
    Result.SharesShortSums |= IsFilter;
    auto IsNew = [&](const Node *Term) { return !is_contained(Own.In, Term); };
    if ((Unshares && IsFilter) ||
        (IsShort && Own.In.size() + Shared.size() > 1 &&
         count_if(Part->In, IsNew) <= 1))
      addAllTerms(Own, *Part, Times);
    else
      addTerm(Own, Part, Times);
  }
}

bool GraphBuilder::makeSum(Instruction &I, Node &Own) {
  Value *X = nullptr;
  Value *Y = nullptr;
  const APInt *C = nullptr;
  if (match(&I, m_AddLike(m_Value(X), m_Value(Y))))
    addSummands(Own, {{X, 1}, {Y, 1}});
  else if (match(&I, m_Sub(m_Value(X), m_Value(Y))))
    addSummands(Own, {{X, 1}, {Y, -1}});
  else if (match(&I, m_Mul(m_Value(X), m_APInt(C))))
    addSummands(Own, {{X, C->getSExtValue()}});
  else if (match(&I, m_Shl(m_Value(X), m_APInt(C))) && C->ult(C->getBitWidth()))
    addSummands(Own, {{X, uint64_t{1} << C->getZExtValue()}});
  else
    return false;
  Own.Operator = {.Reduction = Intrinsic::vector_reduce_add};
  return true;
}

bool GraphBuilder::makeCombination(Instruction &I, Node &Own) {
  if (!I.getType()->isIntegerTy() || I.getType()->isIntegerTy(1) ||
      !isLaneType(I.getType()))
    return false;
  // With no term left it would be a constant, which no lane expects.
  if (makeSum(I, Own))
    return !Own.In.empty();
  Intrinsic::ID Reduction = reductionOf(&I);
  if (!Reduction || Reduction == Intrinsic::vector_reduce_mul)
    return false;
  Own.Operator = {.Reduction = Reduction};
  for (Value *Operand : operandsOf(I))
    if (const Node *Part = nodeOf(Operand);
        Part->Is == Kind::Combination && Uses.lookup(Operand) == 1 &&
        Part->Operator.Reduction == Reduction)
      Own.In.append(Part->In);
    else
      Own.In.push_back(Part);
  Own.Times.assign(Own.In.size(), 1);
  return true;
}

void GraphBuilder::findSources(Node &Own) const {
  auto ObjectOf = [&](const Node *Load) {
    return Where.Rows[Load->Origin.first].Object;
  };
  SmallVector<const Node *, 3> All;
  for (const Node *Operand : Own.In) {
    if (isCommon(Operand))
      continue;
    if (!Operand->Sources)
      return;
    for (const Node *Load : *Operand->Sources) {
      if (is_contained(All, Load))
        continue;
      if (All.size() == MaxSources ||
          is_contained(map_range(All, ObjectOf), ObjectOf(Load)))
        return;
      All.push_back(Load);
    }
  }
  Own.Sources = All;
}

static uint64_t digestOf(const Type *Ty) {
  return stable_hash_combine(Ty->getTypeID(), Ty->getScalarSizeInBits());
}

/// Whether one vector instruction can stand for several like \p I.
static bool hasVectorForm(const Instruction &I) {
  auto Fits = [](const Value *V) {
    return isLaneType(V->getType()) && !V->getType()->isPointerTy();
  };
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) && Fits(&I) &&
           all_of(Call->args(), Fits);
  return Fits(&I) && all_of(I.operand_values(), Fits);
}

void GraphBuilder::findLikeness(Node &Own) const {
  SmallVector<stable_hash> Words{static_cast<stable_hash>(Own.Is),
                                 digestOf(Own.type())};
  if (Own.Is == Kind::Combination) {
    Words.append({Own.Operator.Reduction, Own.isSum() ? 0 : Own.In.size()});
  } else if (Own.Is == Kind::GuardedLoad) {
    Words.append({Where.Rows[Own.Origin.first].Object,
                  Own.type()->isPointerTy() ? Own.Number : 0});
  } else if (Own.Is == Kind::LookUp) {
    const Place &At = Where.Accesses[Own.Access];
    Words.append(
        {Own.In.size(), getLoadStoreAlignment(Own.V).value(), At.Row,
         static_cast<stable_hash>(At.Offset), At.Index.value().Scale,
         At.Index.value().Signed, digestOf(Own.In.front()->type()),
         isLaneType(Own.In.front()->type()) && !Own.type()->isPointerTy()
             ? 0
             : Own.Number});
  } else if (Own.Is == Kind::Operation) {
    const auto &I = *cast<Instruction>(Own.V);
    Words.append({I.getOpcode(), digestOf(I.getOperand(0)->getType()),
                  hasVectorForm(I) ? 0 : Own.Number});
    if (const auto *Compare = dyn_cast<CmpInst>(&I))
      Words.push_back(Compare->getPredicate());
    if (const auto *Call = dyn_cast<IntrinsicInst>(&I)) {
      Words.push_back(Call->getIntrinsicID());
      for (auto [Index, Operand] : enumerate(Own.In))
        if (isVectorIntrinsicWithScalarOpAtArg(Call->getIntrinsicID(), Index,
                                               nullptr))
          Words.push_back(Operand->Number);
    }
  }
  Own.Likeness[0] = stable_hash_combine(Words);

  // The order of the operands does not count.
  auto Fold = [&](unsigned Depth, auto OfOperand) {
    stable_hash Total = 0;
    for (auto [Index, Operand] : enumerate(Own.In))
      Total += stable_hash_combine(OfOperand(*Operand),
                                   Own.Times.empty() ? 0 : Own.Times[Index]);
    Own.Likeness[Depth] = stable_hash_combine(Own.Likeness[Depth - 1], Total);
  };
  Fold(1, [](const Node &Operand) {
    return isa<Constant>(Operand.V) ? Operand.Number + 1 : 0;
  });
  if (Own.Is == Kind::Load)
    Own.Likeness[1] += Where.Rows[Own.Origin.first].Object;
  for (unsigned Depth : seq(2U, Node::LikenessDepths))
    Fold(Depth,
         [&](const Node &Operand) { return Operand.Likeness[Depth - 1]; });
}

void GraphBuilder::findOrigin(Node &Own) const {
  auto Fallback = Own.Origin;
  for (const Node *Operand : Own.In) {
    Own.Height = std::max(Own.Height, Operand->Height + 1);
    auto &Least = isCommon(Operand) ? Fallback : Own.Origin;
    Least = std::min(Least, Operand->Origin);
  }
  if (Own.Origin.first == UINT_MAX)
    Own.Origin = Fallback;
}

/// A ramp such as `a + x*b + y*c` comes as a web of sums, each a step from
/// another. Written out, they differ only in their factors.
void GraphBuilder::expandRamps() {
  DenseMap<const Node *, Node> Expanded;
  DenseMap<const Node *, unsigned> Sums;
  for (const Node &Own :
       make_filter_range(Result.Nodes, std::mem_fn(&Node::isSum))) {
    if (Own.In.size() > MaxSharedTerms)
      continue;
    Node Whole{
        .V = Own.V, .Is = Own.Is, .Number = Own.Number, .Plus = Own.Plus};
    for (auto [Term, Times] : zip_equal(Own.In, Own.Times))
      if (auto Part = Expanded.find(Term); Part != Expanded.end())
        addAllTerms(Whole, Part->second, Times);
      else
        addTerm(Whole, Term, Times);
    if (Whole.In.size() > MaxSharedTerms)
      continue;
    for (const Node *Term : Whole.In)
      ++Sums[Term];
    Expanded.try_emplace(&Own, std::move(Whole));
  }
  for (const Node &Whole : make_second_range(Expanded))
    if (all_of(Whole.In,
               [&](const Node *Term) { return Sums[Term] >= ManySums; })) {
      Node &Own = Result.Nodes[Whole.Number];
      std::tie(Own.In, Own.Times, Own.Plus) =
          std::tie(Whole.In, Whole.Times, Whole.Plus);
    }
}

void GraphBuilder::add(Instruction &I) {
  for (Value *Operand : operandsOf(I))
    nodeOf(Operand);
  Node &Own = create(&I, Kind::Combination);
  if (!makeCombination(I, Own)) {
    Own.Is = Kind::Operation;
    Own.In.clear();
    Own.Times.clear();
    for (Value *Operand : operandsOf(I))
      Own.In.push_back(nodeOf(Operand));
  }
  if (isa<LoadInst>(I)) {
    Own.Access = Memory.Loads.at(&I);
    Own.Is = Where.Accesses[Own.Access].Index ? Kind::LookUp
             : Own.In.empty()                 ? Kind::Load
                                              : Kind::GuardedLoad;
  }
  Result.Operations += !isa<CastInst, GetElementPtrInst>(I);
}

void GraphBuilder::run() {
  countUses();
  for (Instruction &I : *Code.Block)
    if (Uses.contains(&I))
      add(I);
  for (const Effects::Store &Next : Memory.Stores) {
    nodeOf(Next.Stored);
    nodeOf(Next.Condition);
  }
  for (Value *Last : make_second_range(Code.Results))
    nodeOf(Last);
  Result.Operations += Memory.Stores.size();
  expandRamps();
  for (Node &Next : Result.Nodes) {
    findOrigin(Next);
    findSources(Next);
    if (Next.Is == Kind::Load || Next.Is == Kind::GuardedLoad) {
      const Place &At = Where.Accesses[Next.Access];
      Next.Origin = {At.Row, At.Offset};
      Next.Sources.emplace().push_back(&Next);
    }
    findLikeness(Next);
  }
}

Graph::Graph(const FlatCode &Code, const Places &Where, const Effects &Memory,
             bool Unshares) {
  GraphBuilder(Code, Where, Memory, Unshares, *this).run();
}

} // namespace lanewise::autovec::straight
