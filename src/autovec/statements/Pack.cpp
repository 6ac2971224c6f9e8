#include "autovec/statements/Pack.h"

#include "autovec/LoopID.h"
#include "autovec/Notes.h"
#include "autovec/statements/Chain.h"
#include "autovec/statements/Group.h"
#include "autovec/statements/Seeds.h"
#include "pssa/Build.h"
#include "pssa/Copy.h"
#include "pssa/Lower.h"
#include "pssa/Obstacles.h"
#include "pssa/Verify.h"
#include "support/Marks.h"
#include "support/Sanitizers.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace llvm;

namespace lanewise::autovec {

using namespace pack;
using pssa::Predicate;

namespace {

/// How many items a group may span, and may reach back before its first root.
/// They keep the time linear.
constexpr unsigned MaxSpan = 1000;
constexpr unsigned MaxReach = 500;
constexpr unsigned MaxRoots = 8;

struct Remark {
  DebugLoc At;
  std::string Text;
  std::optional<Refusal> Refused = {};
};

/// A seed, or a part of one, in its list.
struct Candidate {
  Seed Lanes;
  unsigned First, Last;
  /// A part is tried in silence once the whole has been refused.
  bool IsPart;
};

class Packer {
public:
  Packer(pssa::Function &Body, ArrayRef<Seed> Seeds, const Context &Ctx)
      : Body(Body), Ctx(Ctx) {
    for (const Seed &S : Seeds)
      SeedsAt[S.Roots.front()].push_back(&S);
  }

  void packList(pssa::ItemList &Items, const pssa::Loop *Owner);

  std::vector<Remark> Remarks;
  /// Whether a group at some place may be tried.
  std::function<bool(const DebugLoc &)> Allows;

private:
  using Queue = std::multimap<unsigned, Candidate>;

  SmallVector<const Seed *> seedsIn(const pssa::ItemList &Items) const;
  bool splitLastStore(const Seed &S, ListIndex &List);
  void enqueue(Queue &Waiting, const Seed &S, const ListIndex &List,
               bool IsPart);
  std::optional<Group> formGroup(const Candidate &Lead, const ListIndex &List,
                                 unsigned Start) const;
  bool addCompanions(Group &Statements, const Queue &Waiting,
                     const ListIndex &List) const;
  Verdict attempt(const Group &Statements, ListIndex &List);
  void packSeeds(ArrayRef<const Seed *> Seeds, ListIndex &List);

  pssa::Function &Body;
  const Context &Ctx;
  DenseMap<const Value *, SmallVector<const Seed *, 1>> SeedsAt;
};

} // namespace

SmallVector<const Seed *> Packer::seedsIn(const pssa::ItemList &Items) const {
  SmallVector<const Seed *> Found;
  auto Collect = [&](const pssa::Item &I, bool InLoops) {
    if (!isa<pssa::Loop>(I))
      for (const Seed *S : SeedsAt.lookup(resultsOf(I).front()))
        if (S->InLoops == InLoops)
          Found.push_back(S);
  };
  for (const pssa::Item &I : Items) {
    Collect(I, /*InLoops=*/false);
    if (const auto *L = dyn_cast<pssa::Loop>(&I))
      for (const pssa::Item &Inner : L->Items)
        Collect(Inner, /*InLoops=*/true);
  }
  return Found;
}

/// Where one test guards all lanes, jump threading copies the stores of all but
/// the last into both arms. This does the same for the last:
///
///     store phi(c: x, not c: y)    =>    store x if c; store y if not c
bool Packer::splitLastStore(const Seed &S, ListIndex &List) {
  if (S.InLoops || S.Roots.size() < 2 || !all_of(S.Roots, [&](const Value *V) {
        return List.find(V) && !List.find(V)->Scope;
      }))
    return false;
  const Predicate *Shared = List.find(S.Roots.front())->Own->Pred;
  for (const Value *Store : drop_end(S.Roots))
    Shared = commonAncestor(Shared, List.find(Store)->Own->Pred);
  auto &Last = cast<pssa::Operation>(*List.find(S.Roots.back())->Own);
  const Place *Stored = List.find(Last.Inst->getOperand(0));
  const auto *Phi = Stored ? dyn_cast<pssa::GatedPhi>(Stored->Own) : nullptr;
  if (!Phi || Shared->kind() != Predicate::Kind::And ||
      Shared->parent() != Last.Pred || !Shared->literal().Cases.empty() ||
      List.readyAt(Shared) > Stored->Position)
    return false;

  pssa::Literal Test = Shared->literal();
  Test.Negated = !Test.Negated;
  const Predicate *Other = Body.Predicates.getAnd(Last.Pred, Test);
  BasicBlock::iterator Here = Ctx.Scratch.begin();
  auto &Rest = Body.create<pssa::GatedPhi>(
      Other, PHINode::Create(Phi->Node->getType(), 1, "", Here));
  for (auto [Incoming, Gate] : zip(Phi->Node->incoming_values(), Phi->Gates)) {
    if (areExclusive(Gate, Other))
      continue;
    Rest.Node->addIncoming(Incoming, &Ctx.Scratch);
    Rest.Gates.push_back(Gate);
  }
  if (Rest.Gates.empty())
    return false;
  Instruction *Copy = Last.Inst->clone();
  Copy->setOperand(0, Rest.Node);
  Copy->insertBefore(Ctx.Scratch.getTerminator()->getIterator());
  auto After = std::next(Last.getIterator());
  List.items().insert(After, Rest);
  List.items().insert(After, Body.create<pssa::Operation>(Other, Copy));
  Last.Pred = Shared;
  return true;
}

void Packer::enqueue(Queue &Waiting, const Seed &S, const ListIndex &List,
                     bool IsPart) {
  Candidate New{.Lanes = S, .First = ~0U, .Last = 0, .IsPart = IsPart};
  SmallSet<unsigned, MaxLanes> Positions;
  for (const Value *Root : S.Roots) {
    const Place *At = List.find(Root);
    if (!At || At->Scope != (S.InLoops ? &List[At->Position] : nullptr) ||
        (At->Scope && isSpokenFor(At->Scope->Metadata)) ||
        !Positions.insert(At->Position).second)
      return;
    New.First = std::min(New.First, At->Position);
    New.Last = std::max(New.Last, At->Position);
  }
  Waiting.emplace(New.First, New);
}

static void addRoots(Group &Statements, const Candidate &C,
                     const ListIndex &List) {
  auto &Root = Statements.Roots.emplace_back();
  for (const Value *Store : C.Lanes.Roots) {
    Root.push_back(&List[List.positionOf(Store)]);
    Statements.Guard = commonAncestor(Statements.Guard, Root.back()->Pred);
  }
  Statements.End = std::max(Statements.End, C.Last);
}

std::optional<Group> Packer::formGroup(const Candidate &Lead,
                                       const ListIndex &List,
                                       unsigned Start) const {
  if (Lead.First < Start || Lead.Last - Lead.First > MaxSpan)
    return std::nullopt;
  Group Statements{
      .Lanes = static_cast<unsigned>(Lead.Lanes.Roots.size()),
      .Guard = List[Lead.First].Pred,
      .Start = std::max(Start, Lead.First - std::min(Lead.First, MaxReach)),
      .FirstRoot = Lead.First,
      .End = Lead.Last};
  if (Statements.Lanes > 1) {
    addRoots(Statements, Lead, List);
    return Statements;
  }
  Statements.Chain =
      flattenChain(*Lead.Lanes.Roots.front(), List, Statements.Start);
  if (!Statements.Chain)
    return std::nullopt;
  Statements.Lanes = Statements.Chain->Terms.size();
  return Statements;
}

/// Takes in the stores of the same width that lie among those of the group, or
/// store what was computed there: they are likely to share its branches.
bool Packer::addCompanions(Group &Statements, const Queue &Waiting,
                           const ListIndex &List) const {
  if (Statements.Chain)
    return false;
  for (const auto &[First, Other] : Waiting) {
    if (First - Statements.FirstRoot > MaxSpan ||
        Statements.Roots.size() == MaxRoots)
      break;
    ArrayRef<Instruction *> Stores = Other.Lanes.Roots;
    if (Stores.size() != Statements.Lanes ||
        Other.Last - Statements.FirstRoot > MaxSpan)
      continue;
    auto IsTaken = [&](const Instruction *Store) {
      return any_of(Statements.Roots, [&](ArrayRef<pssa::Item *> Root) {
        return is_contained(Root, &List[List.positionOf(Store)]);
      });
    };
    auto IsComputedHere = [&](Instruction *Store) {
      return findSource(Store->getOperand(0), [&](const Instruction &I) {
        const Place *At = List.find(&I);
        return isa<PHINode>(I) && At && Statements.Start <= At->Position &&
               At->Position <= Statements.End;
      });
    };
    if (none_of(Stores, IsTaken) &&
        (First < Statements.End || all_of(Stores, IsComputedHere)))
      addRoots(Statements, Other, List);
  }
  return Statements.Roots.size() > 1;
}

Verdict Packer::attempt(const Group &Statements, ListIndex &List) {
  Verdict First = packGroup(Statements, List, Ctx, /*MergeLoops=*/true);
  if (First.Packed || !First.MergedLoops)
    return First;
  Verdict Second = packGroup(Statements, List, Ctx, /*MergeLoops=*/false);
  return Second.Packed ? Second : First;
}

void Packer::packSeeds(ArrayRef<const Seed *> Seeds, ListIndex &List) {
  Queue Waiting;
  for (const Seed *S : Seeds)
    enqueue(Waiting, *S, List, /*IsPart=*/false);
  for (unsigned Start = 0; !Waiting.empty();) {
    Candidate Lead = std::move(Waiting.extract(Waiting.begin()).mapped());
    std::optional<Group> Alone = formGroup(Lead, List, Start);
    if (!Alone)
      continue;
    ArrayRef<Instruction *> Roots = Lead.Lanes.Roots;
    DebugLoc At = Alone->Chain ? Alone->Chain->At : Roots[0]->getDebugLoc();
    if (!Allows(At))
      continue;
    Group Statements = *Alone;
    Verdict Result;
    if (addCompanions(Statements, Waiting, List))
      Result = attempt(Statements, List);
    if (!Result.Packed) {
      Statements = *Alone;
      Result = attempt(Statements, List);
    }

    std::string What =
        Statements.Chain
            ? formatv("{0} terms of a reduction", Statements.Lanes).str()
            : formatv("{0} stores", Statements.Lanes * Statements.Roots.size())
                  .str();
    if (Result.Packed) {
      Remarks.push_back(
          {.At = At, .Text = "packed " + What + ", " + Result.Summary});
      Start = Statements.End + 1;
      continue;
    }
    if (!Lead.IsPart)
      Remarks.push_back({.At = At,
                         .Text = What + " not packed: ",
                         .Refused = Result.Refused});
    if (Roots.size() <= 4)
      continue;
    size_t Half = bit_floor(Roots.size() - 1);
    for (ArrayRef<Instruction *> Part :
         {Roots.take_front(Half), Roots.drop_front(Half)})
      if (Part.size() > 2)
        enqueue(Waiting, {to_vector<4>(Part), Lead.Lanes.InLoops}, List,
                /*IsPart=*/true);
  }
}

void Packer::packList(pssa::ItemList &Items, const pssa::Loop *Owner) {
  if (SmallVector<const Seed *> Seeds = seedsIn(Items); !Seeds.empty()) {
    std::optional<ListIndex> List(std::in_place, Body, Items, Owner);
    bool Split = false;
    for (const Seed *S : Seeds)
      Split |= splitLastStore(*S, *List);
    if (Split)
      List.emplace(Body, Items, Owner);
    packSeeds(Seeds, *List);
  }
  for (pssa::Item &I : Items)
    if (auto *L = dyn_cast<pssa::Loop>(&I); L && !isSpokenFor(L->Metadata))
      packList(L->Items, L);
}

bool packStatements(Function &F, FunctionAnalysisManager &AM,
                    const Target &Machine, const Options &Opts, Lying Which) {
  if (F.size() < 3 || checksAccesses(F))
    return false;
  std::vector<Seed> Seeds = findSeeds(F, AM.getResult<LoopAnalysis>(F));
  erase_if(Seeds, [&](const Seed &S) {
    return S.InLoops != (Which == Lying::InSiblingLoops);
  });
  if (Seeds.empty() || pssa::findObstacle(F))
    return false;

  ValueToValueMapTy Copies;
  Function &Copy = pssa::copyFunction(F, Copies);
  std::unique_ptr<pssa::Function> Body = pssa::build(Copy);
  // Building replaces phis, and may find that one is needless.
  erase_if(Seeds, [&](Seed &S) {
    for (Instruction *&Root : S.Roots)
      Root = dyn_cast_if_present<Instruction>(Copies.lookup(Root));
    return is_contained(S.Roots, nullptr);
  });
  BasicBlock *Scratch = BasicBlock::Create(F.getContext(), "", &Copy);
  new UnreachableInst(F.getContext(), Scratch);

  pssa::Dependences Query(F.getDataLayout(),
                          AM.getResult<TargetLibraryAnalysis>(F));
  Context Ctx{Machine, Query, *Scratch, Opts.IgnoreCosts};
  Packer Planner(*Body, Seeds, Ctx);
  Planner.Allows = [&](const DebugLoc &At) {
    return Opts.Selected.allows(F, At);
  };
  Planner.packList(Body->Items, nullptr);

  auto &Emitter = AM.getResult<OptimizationRemarkEmitterAnalysis>(F);
  for (const Remark &R : Planner.Remarks) {
    if (R.Refused) {
      noteNotPacked(F, R.At, R.Text, *R.Refused);
      continue;
    }
    notePacked(F, R.At);
    Emitter.emit([&] {
      return OptimizationRemark(AutomaticRemarks, "Packed", R.At, &F.front())
             << R.Text;
    });
  }

  bool Changed =
      any_of(Planner.Remarks, [](const Remark &R) { return !R.Refused; });
  if (Changed) {
    if (Opts.Stages.Verify)
      pssa::verifyAfter("packing", *Body);
    // Most packs run in every lane, whatever their statements' conditions.
    pssa::lower(std::move(Body), pssa::SkippedReals::One);
    pssa::moveBody(Copy, F);
    Machine.reserveRegisters(F);
    AM.getResult<AssumptionAnalysis>(F).clear();
    if (Opts.Stages.Verify)
      pssa::verifyAfter("packing", F);
  }
  Copy.eraseFromParent();
  return Changed;
}

} // namespace lanewise::autovec
