/// \file
/// Builds one list per *scope*: the top level, or one iteration of a loop.
///
/// The *nodes* of a scope are its own blocks and its child loops, each named by
/// its header. With back edges and exits sent to one sink they form an acyclic
/// graph, and a run of the scope is one path through it. So a node runs exactly
/// when one of the edges into it is taken:
///
///     edge(u, v) = predicate(u) and the literal that leads from u to v
///     predicate(v) = predicate(idom(v))      if v post-dominates idom(v)
///                  = or of edge(u, v)        otherwise
///
/// Dominance is that of the acyclic graph, never that of the function.

#include "pssa/Build.h"
#include "pssa/Canonicalize.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

#include <deque>
#include <queue>

using namespace llvm;

namespace lanewise::pssa {
namespace {

struct Scope;

struct Edge {
  /// The block that the edge leaves, or the header of the loop that it leaves.
  BasicBlock *From;
  /// That loop, or null.
  Scope *Child;
  const Predicate *Taken;
};

struct Scope {
  bool contains(const BasicBlock *Block) const {
    return !Source || Source->contains(Block);
  }

  /// Both null at the top level.
  const llvm::Loop *Source = nullptr;
  Loop *Result = nullptr;

  Scope *Parent = nullptr;
  BasicBlock *Header = nullptr;
  ItemList *Items = nullptr;
  SmallVector<BasicBlock *> Nodes;
  /// The blocks outside that the scope's edges lead to.
  SmallSetVector<BasicBlock *, 2> Exits;
  /// The edges seen so far by target, back edges and exits included.
  DenseMap<BasicBlock *, SmallVector<Edge, 2>> EdgesTo;
  DenseMap<Value *, PHINode *> Outputs;
};

struct Dominance : TreeNode<Dominance> {
  Dominance() : TreeNode() {}
  /// The node's position in topological order.
  unsigned Position = 0;
};

using IncomingValues = SmallDenseMap<BasicBlock *, Value *>;

class Builder {
public:
  Builder(Function &Body, ArrayRef<BasicBlock *> Blocks, const LoopInfo &Loops);
  void run() { buildScope(Scopes.front()); }

private:
  SmallVector<BasicBlock *, 2> targets(const Scope &S, BasicBlock *Node) const;
  SmallVector<BasicBlock *> sortNodes(const Scope &S) const;
  SmallVector<std::optional<unsigned>>
  findEquivalents(const Scope &S, ArrayRef<BasicBlock *> Order) const;

  void buildScope(Scope &S);
  void buildBlock(Scope &S, BasicBlock &Block, const Predicate *Pred);
  void buildBranch(Scope &S, Instruction &Branch, const Predicate *Pred);
  void buildLoop(Scope &Inner, const Predicate *Pred);
  void buildExits(Scope &Inner, const Predicate *Pred);
  void addOperation(Scope &S, Instruction &Inst, const Predicate *Pred);
  void addOutcomes(Scope &S, Edge Source, Literal Test,
                   ArrayRef<BasicBlock *> CaseTargets, BasicBlock *Default);

  const Predicate *anyEdge(Scope &S, BasicBlock *Target);
  Value *merge(Scope &S, PHINode &Phi, const Predicate *Pred);
  Value *merge(Scope &S, PHINode &Phi, const IncomingValues &Incoming,
               const Predicate *Pred);
  GatedPhi &addPhi(Scope &S, Type *Ty, const Twine &Name,
                   const Predicate *Pred);
  Value *seenFrom(const Scope &S, Value *V);

  Function &Body;
  std::deque<Scope> Scopes;
  /// Each block's position in the source, and the innermost scope around it.
  DenseMap<const BasicBlock *, unsigned> Layout;
  DenseMap<const BasicBlock *, Scope *> ScopeOf;
  /// The scope in whose list each value is defined.
  DenseMap<const Value *, Scope *> Home;
};

} // namespace

Builder::Builder(Function &Body, ArrayRef<BasicBlock *> Blocks,
                 const LoopInfo &Loops)
    : Body(Body) {
  Scope &Top = Scopes.emplace_back();
  Top.Header = Blocks.front();
  Top.Items = &Body.Items;

  // A loop around the entry is around the whole region, and not ours.
  DenseMap<const llvm::Loop *, Scope *> LoopScopes;
  for (BasicBlock *Block : Blocks)
    if (Block != Top.Header && Loops.isLoopHeader(Block))
      LoopScopes[Loops.getLoopFor(Block)] = &Scopes.emplace_back();

  for (auto [Position, Block] : enumerate(Blocks)) {
    const llvm::Loop *L = Loops.getLoopFor(Block);
    Scope *S = LoopScopes.lookup_or(L, &Top);
    Layout[Block] = Position;
    ScopeOf[Block] = S;
    S->Nodes.push_back(Block);
    if (S == &Top || L->getHeader() != Block)
      continue;
    S->Source = L;
    S->Header = Block;
    S->Parent = LoopScopes.lookup_or(L->getParentLoop(), &Top);
    S->Parent->Nodes.push_back(Block);
  }

  for (BasicBlock *Block : Blocks) {
    for (BasicBlock *Target : successors(Block)) {
      Scope *S = ScopeOf[Block];
      while (!S->contains(Target) && S->Exits.insert(Target))
        S = S->Parent;
    }
  }
}

/// Where the edges from \p Node go; null for one that goes to the sink.
SmallVector<BasicBlock *, 2> Builder::targets(const Scope &S,
                                              BasicBlock *Node) const {
  const Scope *Own = ScopeOf.lookup(Node);
  SmallVector<BasicBlock *, 2> Targets =
      Own == &S ? to_vector<2>(successors(Node)) : to_vector<2>(Own->Exits);
  for (BasicBlock *&Target : Targets)
    if (Target == S.Header || !S.contains(Target) || !Layout.contains(Target))
      Target = nullptr;
  if (Targets.empty())
    Targets.push_back(nullptr);
  return Targets;
}

/// The topological order that is closest to the order of the source.
SmallVector<BasicBlock *> Builder::sortNodes(const Scope &S) const {
  DenseMap<BasicBlock *, unsigned> EdgesLeft;
  for (BasicBlock *Node : S.Nodes)
    for (BasicBlock *Target : targets(S, Node))
      ++EdgesLeft[Target];

  using Ranked = std::pair<unsigned, BasicBlock *>;
  std::priority_queue<Ranked, SmallVector<Ranked>, std::greater<>> Ready;
  Ready.emplace(0, S.Header);
  SmallVector<BasicBlock *> Order;
  while (!Ready.empty()) {
    Order.push_back(Ready.top().second);
    Ready.pop();
    for (BasicBlock *Target : targets(S, Order.back()))
      if (Target && --EdgesLeft[Target] == 0)
        Ready.emplace(Layout.lookup(Target), Target);
  }
  return Order;
}

/// For each node that post-dominates its immediate dominator, the position of
/// that dominator in \p Order. The two lie on the same paths.
SmallVector<std::optional<unsigned>>
Builder::findEquivalents(const Scope &S, ArrayRef<BasicBlock *> Order) const {
  unsigned Sink = Order.size();
  DenseMap<BasicBlock *, unsigned> Position = {{nullptr, Sink}};
  std::vector<Dominance> Dom(Sink + 1), PostDom(Sink + 1);
  for (unsigned I : seq(Sink))
    Position[Order[I]] = Dom[I].Position = I;

  // In an acyclic graph one sweep finds either tree.
  auto Meet = [](const Dominance *&SoFar, const Dominance &Next) {
    SoFar = SoFar ? Dominance::meet(SoFar, &Next) : &Next;
  };
  for (unsigned I : reverse(seq(Sink))) {
    const Dominance *Below = nullptr;
    for (BasicBlock *Target : targets(S, Order[I]))
      Meet(Below, PostDom[Position[Target]]);
    PostDom[I].attachTo(Below);
  }

  SmallVector<std::optional<unsigned>> Equivalents(Sink);
  SmallVector<const Dominance *> Above(Sink + 1);
  for (unsigned I : seq(Sink)) {
    if (Above[I]) {
      Dom[I].attachTo(Above[I]);
      if (PostDom[Above[I]->Position].parent() == &PostDom[I])
        Equivalents[I] = Above[I]->Position;
    }
    for (BasicBlock *Target : targets(S, Order[I]))
      Meet(Above[Position[Target]], Dom[I]);
  }
  return Equivalents;
}

void Builder::buildScope(Scope &S) {
  SmallVector<BasicBlock *> Order = sortNodes(S);
  SmallVector<const Predicate *> Preds;
  for (auto [Node, Equivalent] : zip(Order, findEquivalents(S, Order))) {
    const Predicate *Pred = Node == S.Header ? Body.Predicates.getTrue()
                            : Equivalent     ? Preds[*Equivalent]
                                             : anyEdge(S, Node);
    Preds.push_back(Pred);
    if (Scope *Own = ScopeOf[Node]; Own != &S)
      buildLoop(*Own, Pred);
    else
      buildBlock(S, *Node, Pred);
  }
}

void Builder::buildBlock(Scope &S, BasicBlock &Block, const Predicate *Pred) {
  if (&Block != S.Header) {
    for (PHINode &Phi : make_early_inc_range(Block.phis())) {
      Phi.replaceAllUsesWith(merge(S, Phi, Pred));
      Phi.eraseFromParent();
    }
  }

  // The items for a landing pad and its flag come with their invoke.
  auto First = Block.getFirstNonPHIIt();
  if (Block.isLandingPad())
    std::advance(First, 2);
  Instruction &Last = *Block.getTerminator();
  for (Instruction &Inst : make_range(First, Last.getIterator()))
    addOperation(S, Inst, Pred);

  if (auto *Call = dyn_cast<InvokeInst>(&Last)) {
    Instruction *Unwound = unwoundFlag(*Call);
    addOperation(S, *Call, Pred);
    addOperation(S, *Unwound, Pred);
    addOperation(S, *Call->getLandingPadInst(),
                 Body.Predicates.getAnd(Pred, {Unwound}));
    addOutcomes(S, {&Block, nullptr, Pred}, {Unwound}, Call->getUnwindDest(),
                Call->getNormalDest());
  } else if (succ_empty(&Last) || !Layout.contains(Last.getSuccessor(0))) {
    addOperation(S, Last, Pred);
  } else {
    buildBranch(S, Last, Pred);
  }
}

void Builder::buildBranch(Scope &S, Instruction &Branch,
                          const Predicate *Pred) {
  Edge Source = {Branch.getParent(), nullptr, Pred};
  if (all_equal(successors(&Branch))) {
    S.EdgesTo[Branch.getSuccessor(0)].push_back(Source);
    return;
  }

  Literal Test = {seenFrom(S, Branch.getOperand(0)), false, {}, &Branch};
  auto *Switch = dyn_cast<SwitchInst>(&Branch);
  if (!Switch) {
    addOutcomes(S, Source, Test, Branch.getSuccessor(0),
                Branch.getSuccessor(1));
    return;
  }
  SmallVector<ConstantInt *> Cases;
  SmallVector<BasicBlock *> Targets;
  for (const auto &Case : Switch->cases()) {
    if (Case.getCaseSuccessor() == Switch->getDefaultDest())
      continue;
    Cases.push_back(Case.getCaseValue());
    Targets.push_back(Case.getCaseSuccessor());
  }
  Test.Cases = Cases;
  addOutcomes(S, Source, Test, Targets, Switch->getDefaultDest());
}

/// Divides \p Source by \p Test: to the target of each case, or to the one
/// target if a Boolean is true, and otherwise to \p Default.
void Builder::addOutcomes(Scope &S, Edge Source, Literal Test,
                          ArrayRef<BasicBlock *> CaseTargets,
                          BasicBlock *Default) {
  auto Add = [&](BasicBlock *To, bool Negated, ArrayRef<ConstantInt *> Cases) {
    S.EdgesTo[To].push_back(
        {Source.From, Source.Child,
         Body.Predicates.getAnd(
             Source.Taken, {Test.Condition, Negated, Cases, Test.Origin})});
  };
  SmallMapVector<BasicBlock *, SmallVector<ConstantInt *, 2>, 2> CasesTo;
  CasesTo.try_emplace(CaseTargets.front());
  for (auto [Case, Target] : zip_first(Test.Cases, CaseTargets))
    CasesTo[Target].push_back(Case);
  for (const auto &[Target, Cases] : CasesTo)
    Add(Target, false, Cases);
  Add(Default, true, Test.Cases);
}

void Builder::addOperation(Scope &S, Instruction &Inst, const Predicate *Pred) {
  for (Use &Operand : Inst.operands())
    if (Value *Seen = seenFrom(S, Operand); Seen != Operand)
      Operand = Seen;
  S.Items->push_back(Body.create<Operation>(Pred, &Inst));
  Home[&Inst] = &S;
}

void Builder::buildLoop(Scope &Inner, const Predicate *Pred) {
  Scope &Outer = *Inner.Parent;
  Loop &Result = Body.create<Loop>(Pred);
  Result.Metadata = Inner.Source->getLoopID();
  Inner.Result = &Result;
  Inner.Items = &Result.Items;

  SmallVector<Value *> Initial;
  for (PHINode &Phi : Inner.Header->phis())
    Result.Mus.push_back({&Phi});
  for (const Mu &M : Result.Mus) {
    Initial.push_back(merge(Outer, *M.Node, Pred));
    Home[M.Node] = &Inner;
  }
  Outer.Items->push_back(Result);

  buildScope(Inner);
  Result.Continue = anyEdge(Inner, Inner.Header);
  for (auto [M, First] : zip(Result.Mus, Initial)) {
    Value *Next = merge(Inner, *M.Node, Result.Continue);
    while (unsigned Count = M.Node->getNumIncomingValues())
      M.Node->removeIncomingValue(Count - 1, /*DeletePHIIfEmpty=*/false);
    M.Node->addIncoming(First, Outer.Header);
    M.Node->addIncoming(Next, Inner.Header);
  }
  buildExits(Inner, Pred);
}

/// Adds the edges from a loop to the scope around it, which tells them apart
/// by an output: a Boolean for two exits, and a number for more.
void Builder::buildExits(Scope &Inner, const Predicate *Pred) {
  Scope &Outer = *Inner.Parent;
  ArrayRef<BasicBlock *> Exits = Inner.Exits.getArrayRef();
  Edge Source = {Inner.Header, &Inner, Pred};
  if (Exits.size() < 2) {
    for (BasicBlock *Exit : Exits)
      Outer.EdgesTo[Exit].push_back(Source);
    return;
  }

  bool IsBoolean = Exits.size() == 2;
  auto *Ty = IntegerType::get(Body.source().getContext(), IsBoolean ? 1 : 32);
  GatedPhi &Taken = addPhi(Inner, Ty, "exit", Body.Predicates.getTrue());
  SmallVector<ConstantInt *> Numbers;
  for (auto [Index, Exit] : enumerate(Exits)) {
    Numbers.push_back(ConstantInt::get(Ty, IsBoolean ? 1 - Index : Index));
    for (const Edge &E : Inner.EdgesTo[Exit]) {
      Taken.Node->addIncoming(Numbers.back(), E.From);
      Taken.Gates.push_back(E.Taken);
    }
  }

  Literal Test = {seenFrom(Outer, Taken.Node)};
  if (!IsBoolean)
    Test.Cases = ArrayRef(Numbers).drop_back();
  addOutcomes(Outer, Source, Test, Exits.drop_back(), Exits.back());
}

const Predicate *Builder::anyEdge(Scope &S, BasicBlock *Target) {
  return Body.Predicates.getOr(
      map_to_vector(S.EdgesTo[Target], [](const Edge &E) { return E.Taken; }));
}

/// The value that \p Phi receives over the edges of \p S, which are taken
/// under \p Pred.
Value *Builder::merge(Scope &S, PHINode &Phi, const Predicate *Pred) {
  IncomingValues Incoming;
  for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values()))
    Incoming[From] = V;
  return merge(S, Phi, Incoming, Pred);
}

Value *Builder::merge(Scope &S, PHINode &Phi, const IncomingValues &Incoming,
                      const Predicate *Pred) {
  BasicBlock *Target = Phi.getParent();
  ArrayRef<Edge> Edges = S.EdgesTo[Target];
  SmallVector<Value *> Values;
  for (const Edge &E : Edges)
    Values.push_back(seenFrom(
        S, E.Child ? merge(*E.Child, Phi, Incoming, anyEdge(*E.Child, Target))
                   : Incoming.lookup(E.From)));
  if (all_equal(Values))
    return Values.front();

  GatedPhi &Merged = addPhi(S, Phi.getType(), "", Pred);
  Merged.Node->copyIRFlags(&Phi);
  Merged.Node->copyMetadata(Phi);
  if (ScopeOf[Target] == &S && Target != S.Header)
    Merged.Node->takeName(&Phi);
  else
    Merged.Node->setName(Phi.getName());
  for (auto [E, V] : zip(Edges, Values)) {
    Merged.Node->addIncoming(V, E.From);
    Merged.Gates.push_back(E.Taken);
  }
  return Merged.Node;
}

GatedPhi &Builder::addPhi(Scope &S, Type *Ty, const Twine &Name,
                          const Predicate *Pred) {
  PHINode *Node = PHINode::Create(Ty, 2, Name, S.Header->begin());
  GatedPhi &Phi = Body.create<GatedPhi>(Pred, Node);
  S.Items->push_back(Phi);
  Home[Node] = &S;
  return Phi;
}

/// \p V, or its output from each loop that lies between it and \p S.
Value *Builder::seenFrom(const Scope &S, Value *V) {
  for (Scope *Own = Home.lookup(V); Own && !Own->contains(S.Header);
       Own = Own->Parent) {
    PHINode *&Node = Own->Outputs[V];
    if (!Node) {
      Node = PHINode::Create(V->getType(), 1,
                             V->hasName() ? V->getName() + ".out" : "",
                             Own->Header->begin());
      Node->addIncoming(V, Own->Header);
      Own->Result->Outputs.push_back({Node});
      Home[Node] = Own->Parent;
    }
    V = Node;
  }
  return V;
}

std::unique_ptr<Function> build(ArrayRef<BasicBlock *> Region,
                                const LoopInfo &Loops) {
  auto Body = std::make_unique<Function>(*Region.front()->getParent());
  if (!Region.front()->isEntryBlock())
    Body->Region = Region;
  Builder(*Body, Region, Loops).run();
  return Body;
}

std::unique_ptr<Function> build(llvm::Function &F) {
  canonicalize(F);
  return build(to_vector(make_pointer_range(F)), LoopInfo(DominatorTree(F)));
}

} // namespace lanewise::pssa
