/// \file
/// Orders the items of a stage for lockstep, and finds their shapes.

#include "autovec/nests/Stage.h"

#include "block/ir/Math.h"
#include "block/widen/Operations.h"
#include "pssa/Build.h"
#include "pssa/Items.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::autovec {

using block::Shape;
using pssa::Item;
using pssa::Predicate;
using Kind = Marker::Kind;

namespace {

class StageShapes final : public block::Propagation {
public:
  explicit StageShapes(Stage &Copy)
      : Propagation(*Copy.Body, Copy.Shapes), Copy(Copy) {}

private:
  void visitOperation(Instruction &I, const block::MaskShape &Mask) override {
    std::optional<Kind> Is = Copy.kindOf(&I);
    auto *Original = const_cast<Instruction *>(Copy.Originals.lookup(&I));
    if (isa<AllocaInst>(I) || Copy.Facts.Calls.contains(Original))
      raise(&I, Shape(Copy.Width));
    else if (!Is)
      Propagation::visitOperation(I, Mask);
    else if (Is == Kind::InTurn || Is == Kind::Lane || Is == Kind::NarrowLane ||
             Is == Kind::Scan || Is == Kind::Shift || Is == Kind::Fill ||
             Is == Kind::Packed || Is == Kind::Aligned || Is == Kind::Rotate)
      raise(&I, Shape(Copy.Width));
  }
  block::DimSet exemptDims(const Value *Incoming) const override {
    std::optional<Kind> Is = Copy.kindOf(Incoming);
    return Is == Kind::AddInTurn || Is == Kind::FuseInTurn ||
                   Is == Kind::Count || Is == Kind::SubtractInTurn
               ? block::AllDims
               : 0;
  }

  const Stage &Copy;
};

Instruction *instructionOf(Item &I) {
  auto *Op = dyn_cast<pssa::Operation>(&I);
  return Op ? Op->Inst : nullptr;
}

/// Whether \p I, of \p Copy, may raise a floating-point exception.
bool mayRaise(const Instruction &I, const Stage &Copy) {
  return !Copy.kindOf(&I) &&
         !isa<PHINode, SelectInst, StoreInst, BitCastInst, FreezeInst,
              UnaryOperator>(I) &&
         any_of(I.operand_values(), [](const Value *Operand) {
           return Operand->getType()->isFloatingPointTy();
         });
}

/// Whether a mask guards what may raise an exception on ordinary data: a
/// division or a function, or an inner loop that goes on in lanes that have
/// left it. Clang speculates other arithmetic itself.
bool raisesUnderMask(const Stage &Copy) {
  return any_of(make_first_range(Copy.Shapes.Masks), [&](const Instruction *I) {
    return mayRaise(*I, Copy) && !Copy.Shapes.Lanes[I].isScalar() &&
           (!Copy.Facts.L.isInnermost() || block::isSlowArithmetic(*I) ||
            block::isVectorMath(*I));
  });
}

class Scheduler {
public:
  Scheduler(Stage &Copy, pssa::ItemList &List);

  std::optional<Refusal> run();
  /// Puts what follows each stop under the condition that it has not stopped.
  void guardByStops(pssa::Loop &Blocks);

private:
  struct Node {
    Item *Itself;
    SmallVector<unsigned, 4> Needs = {};
    enum class State : uint8_t { Waiting, Open, Placed } Is = State::Waiting;
  };

  void addMembers(Item &I, unsigned Owner);
  std::optional<Refusal> addOrderings();
  bool place(unsigned Index);
  bool mayPrecedeStop(Item &I) const;
  bool isStop(Item &I) const {
    return Copy.kindOf(instructionOf(I)) == Kind::Stop;
  }
  Refusal refuseCycle() const;

  Stage &Copy;
  pssa::ItemList &List;
  std::vector<Node> Nodes;
  DenseMap<const Value *, unsigned> Owners;
  /// For each access of the loop, the items that hold its copies.
  DenseMap<const Instruction *, SmallVector<unsigned, 1>> Holders;
  std::vector<unsigned> Order;
};

void Scheduler::addMembers(Item &I, unsigned Owner) {
  for (const Instruction *Result : resultsOf(I))
    Owners[Result] = Owner;
  if (const Instruction *Original = Copy.Originals.lookup(instructionOf(I)))
    Holders[Original].push_back(Owner);
  if (Copy.kindOf(instructionOf(I)) == Kind::Turns)
    for (const Instruction *Member : Copy.Facts.Serial)
      Holders[Member].push_back(Owner);
  if (auto *L = dyn_cast<pssa::Loop>(&I))
    for (Item &Inner : L->Items)
      addMembers(Inner, Owner);
}

Scheduler::Scheduler(Stage &Copy, pssa::ItemList &List)
    : Copy(Copy), List(List) {
  for (Item &I : List) {
    addMembers(I, Nodes.size());
    Nodes.push_back({.Itself = &I});
  }
  std::optional<unsigned> LastStop;
  for (auto [Index, N] : enumerate(Nodes)) {
    pssa::UseWalker().walk(*N.Itself, [&](const Value *Input) {
      if (unsigned Owner = Owners.lookup_or(Input, Index); Owner != Index)
        N.Needs.push_back(Owner);
    });
    // A scanned load is safe only because its first lane is sure to run.
    std::optional<Kind> Is = Copy.kindOf(instructionOf(*N.Itself));
    if (LastStop && (Is == Kind::Aligned || Is == Kind::Stop))
      N.Needs.push_back(*LastStop);
    if (isStop(*N.Itself))
      LastStop = Index;
  }
}

std::optional<Refusal> Scheduler::addOrderings() {
  for (auto [From, To, Distance] : Copy.Facts.Memory.Orderings) {
    if (Distance >= Copy.Width || (is_contained(Copy.Facts.Serial, From) &&
                                   is_contained(Copy.Facts.Serial, To)))
      continue;
    for (unsigned Source : Holders.lookup(From))
      for (unsigned Sink : Holders.lookup(To)) {
        if (Source == Sink && Distance != 0)
          return Refusal{.Why = Distance == 1 ? Reason::NearDependence
                                              : Reason::Dependence,
                         .At = To,
                         .Other = From,
                         .Figures = {static_cast<double>(Distance)}};
        if (Source != Sink && (From != To || Distance != 0))
          Nodes[Sink].Needs.push_back(Source);
      }
  }
  return std::nullopt;
}

/// Places an item after all that it needs. Returns false if that is itself.
bool Scheduler::place(unsigned Index) {
  Node &N = Nodes[Index];
  if (N.Is != Node::State::Waiting)
    return N.Is == Node::State::Placed;
  N.Is = Node::State::Open;
  sort(N.Needs);
  if (!all_of(N.Needs, [&](unsigned Needed) { return place(Needed); }))
    return false;
  N.Is = Node::State::Placed;
  Order.push_back(Index);
  return true;
}

Refusal Scheduler::refuseCycle() const {
  auto IsOpen = [&](const Instruction *Access) {
    return any_of(Holders.lookup(Access), [&](unsigned Index) {
      return Nodes[Index].Is == Node::State::Open;
    });
  };
  for (auto [From, To, Distance] : Copy.Facts.Memory.Orderings)
    if (Distance != 0 && Distance < Copy.Width && IsOpen(From) && IsOpen(To))
      return {.Why = Reason::DependenceCycle, .At = To, .Other = From};
  return {Reason::ValueCycle};
}

/// Whether \p I does no harm in a block that is then left to scalar code.
bool Scheduler::mayPrecedeStop(Item &I) const {
  Instruction *Inst = instructionOf(I);
  if (!Inst)
    return isa<pssa::GatedPhi>(I);
  if (std::optional<Kind> Is = Copy.kindOf(Inst))
    return Is != Kind::Packed;
  if (Copy.Facts.EarlyExits.empty())
    return !Inst->mayHaveSideEffects();
  // The analysis has vetted the loads that exits need.
  return isa<LoadInst>(Inst) || isSafeToSpeculativelyExecute(Inst);
}

std::optional<Refusal> Scheduler::run() {
  if (std::optional<Refusal> Why = addOrderings())
    return Why;
  for (auto [Index, N] : enumerate(Nodes))
    if (((Copy.isLoop() && N.Itself->Pred->isTrue()) || isStop(*N.Itself)) &&
        !place(Index))
      return refuseCycle();
  for (unsigned Index : Order)
    if (Item &Early = *Nodes[Index].Itself;
        !Early.Pred->isTrue() && !mayPrecedeStop(Early))
      return Refusal{.Why = Reason::ExitNeedsEffect,
                     .At = Copy.Originals.lookup(instructionOf(Early))};
  Copy.RaisesInIdleLanes =
      !Copy.Facts.EarlyExits.empty() && any_of(Order, [&](unsigned Index) {
        const Instruction *Early = instructionOf(*Nodes[Index].Itself);
        return Early && mayRaise(*Early, Copy);
      });
  for (unsigned Index = 0; Index < Nodes.size(); ++Index)
    if (!place(Index))
      return refuseCycle();

  List.clear();
  unsigned LastAccess = 0;
  for (unsigned Index : Order) {
    List.push_back(*Nodes[Index].Itself);
    if (isa_and_nonnull<StoreInst>(instructionOf(*Nodes[Index].Itself)))
      Copy.Reorders |= Index < LastAccess;
    if (isa_and_nonnull<LoadInst, StoreInst>(
            instructionOf(*Nodes[Index].Itself)))
      LastAccess = std::max(LastAccess, Index);
  }
  return std::nullopt;
}

void Scheduler::guardByStops(pssa::Loop &Blocks) {
  pssa::PredicatePool &Pool = Copy.Body->Predicates;
  const Predicate *Runs = Blocks.Continue;
  std::optional<pssa::Rebaser> PastStops;
  for (Item &I : List) {
    for (const Predicate **P : predicatesOf(I))
      if (PastStops && (*P)->isWithin(Runs))
        *P = PastStops->rebased(*P);
    if (!isStop(I))
      continue;
    Blocks.Continue = Pool.getAnd(
        Blocks.Continue, {.Condition = instructionOf(I), .Negated = true});
    PastStops.emplace(Pool, Runs, Blocks.Continue);
  }
}

} // namespace

std::optional<Refusal> scheduleStage(Stage &Copy) {
  Copy.Body = pssa::build(*Copy.Scratch);
  for (auto [Early, Late] : Copy.LateOperands)
    copy(Late->args(), Early->arg_begin());

  pssa::ItemList &Top = Copy.Body->Items;
  auto *Blocks = Copy.isLoop()
                     ? cast<pssa::Loop>(&*find_if(Top, IsaPred<pssa::Loop>))
                     : nullptr;
  Scheduler Items(Copy, Blocks ? Blocks->Items : Top);
  if (std::optional<Refusal> Why = Items.run())
    return Why;
  if (Blocks)
    Items.guardByStops(*Blocks);
  StageShapes(Copy).settle();
  Copy.RaisesInIdleLanes |= raisesUnderMask(Copy);
  return std::nullopt;
}

} // namespace lanewise::autovec
