/// \file
/// The three moves on the tree of open blocks: gather what is below a node,
/// split a node by a test, and unite the nodes of the terms of an `or`.

#include "pssa/Frontier.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace lanewise::pssa {

Frontier::Frontier(FlowGraph &Graph, PredicatePool &Pool, Block &Start)
    : Graph(Graph), Pool(Pool) {
  Node &Root = Nodes.emplace_back(Node{Pool.getTrue(), nullptr, 0});
  Root.Blocks.push_back(&Start);
  Tracked[Root.Pred] = &Root;
}

Block *Frontier::open(const Predicate *P) {
  Node &N = track(P);
  if (gather(N).empty())
    return nullptr;
  N.Blocks = {&Graph.join(N.Blocks)};

  // Lay the blocks out in the order of their items.
  BasicBlock *Code = N.Blocks.front()->Code;
  if (BasicBlock *Last = &Code->getParent()->back();
      Code->empty() && Code != Last)
    Code->moveAfter(Last);
  return N.Blocks.front();
}

void Frontier::advance(const Predicate *P, ArrayRef<Block *> Successors) {
  Tracked.at(P)->Blocks.assign(Successors);
}

Frontier::Node &Frontier::track(const Predicate *Wanted) {
  struct Goal {
    const Predicate *Pred;
    /// The terms of an `or` that have yet to set its flag.
    ArrayRef<const Predicate *> TermsLeft;
  };
  LLVMContext &Context = Graph.blocks().front().Code->getContext();
  SmallVector<Goal> Goals;
  auto AimFor = [&](const Predicate *P) {
    Goals.push_back({P, {}});
    if (P->kind() == Predicate::Kind::Or && !Flags.contains(P)) {
      Flags[P] = &Graph.createVariable(ConstantInt::getFalse(Context));
      Goals.back().TermsLeft = P->terms();
    }
  };

  for (AimFor(Wanted); !Goals.empty();) {
    auto &[P, TermsLeft] = Goals.back();
    if (Tracked.contains(P)) {
      Goals.pop_back();
    } else if (!TermsLeft.empty()) {
      if (Node *Term = Tracked.lookup(TermsLeft.front())) {
        for (const Block *Holds : gather(*Term))
          Flags[P]->set(*Holds, ConstantInt::getTrue(Context));
        TermsLeft.consume_front();
      } else {
        AimFor(TermsLeft.front());
      }
    } else if (P->kind() == Predicate::Kind::Or && tracksTerms(P)) {
      unite(P);
    } else if (Tracked.contains(P->parent())) {
      split(P);
    } else {
      AimFor(P->parent());
    }
  }
  return *Tracked.at(Wanted);
}

bool Frontier::tracksTerms(const Predicate *Or) const {
  return all_of(Or->terms(),
                [&](const Predicate *Term) { return Tracked.contains(Term); });
}

/// Divides the node of the parent of \p P so that a child tracks \p P.
void Frontier::split(const Predicate *P) {
  Node &Parent = *Tracked.at(P->parent());
  if (P->kind() == Predicate::Kind::Or)
    branch(Parent, *Flags.at(P), {}, {P, nullptr});
  else
    branch(Parent, Graph.variable(P->literal().Condition), P->literal(),
           Pool.getOutcomes(P));
}

/// Gives \p Switch the weights that its cases had in \p Origin.
static void copyWeights(const SwitchInst &Origin, SwitchInst &Switch) {
  SmallVector<uint32_t> Old;
  if (!extractBranchWeights(Origin, Old))
    return;
  DenseMap<const ConstantInt *, unsigned> Successor;
  for (const auto &Case : Switch.cases())
    Successor[Case.getCaseValue()] = Case.getSuccessorIndex();
  SmallVector<uint64_t> New(Switch.getNumSuccessors());
  New.front() = Old.front();
  for (const auto &Case : Origin.cases())
    New[Successor.lookup(Case.getCaseValue())] += Old[Case.getSuccessorIndex()];
  setFittedBranchWeights(Switch, New, hasBranchWeightOrigin(Origin));
}

static Instruction *createTest(Value *Condition, const Literal &Test,
                               ArrayRef<const Predicate *> Outcomes,
                               ArrayRef<BasicBlock *> Targets) {
  if (Test.Cases.empty()) {
    auto *Branch = BranchInst::Create(Targets[0], Targets[1], Condition);
    Branch->setMetadata(LLVMContext::MD_prof, Test.Weights);
    if (isa_and_present<BranchInst>(Test.Origin))
      Branch->copyMetadata(*Test.Origin, LLVMContext::MD_prof);
    return Branch;
  }
  auto *Switch = SwitchInst::Create(Condition, Targets.back(), Targets.size());
  for (auto [Outcome, Target] : zip_first(Outcomes.drop_back(), Targets))
    for (ConstantInt *Case : Outcome->literal().Cases)
      Switch->addCase(Case, Target);
  if (const auto *Origin = dyn_cast_if_present<SwitchInst>(Test.Origin))
    copyWeights(*Origin, *Switch);
  return Switch;
}

/// Gives \p Parent a child for each of \p Outcomes, the last being the default.
/// A block in which the condition is a constant needs no test.
void Frontier::branch(Node &Parent, const Variable &Condition,
                      const Literal &Test,
                      ArrayRef<const Predicate *> Outcomes) {
  gather(Parent);
  for (const Predicate *Outcome : Outcomes)
    addNode(Outcome, Parent);

  SmallDenseMap<const ConstantInt *, Node *> ChildFor;
  for (Node *Child : drop_end(Parent.Children)) {
    if (Test.Cases.empty())
      ChildFor[ConstantInt::getTrue(Condition.Default->getContext())] = Child;
    for (const ConstantInt *Case : Child->Pred->literal().Cases)
      ChildFor[Case] = Child;
  }
  SmallVector<Block *> Undecided;
  for (Block *B : std::exchange(Parent.Blocks, {})) {
    if (auto *C = dyn_cast_if_present<ConstantInt>(Graph.peek(Condition, *B)))
      ChildFor.lookup_or(C, Parent.Children.back())->Blocks.push_back(B);
    else
      Undecided.push_back(B);
  }
  if (Undecided.empty())
    return;

  Block &From = Graph.join(Undecided);
  SmallVector<BasicBlock *> Targets;
  for (Node *Child : Parent.Children) {
    Child->Blocks.push_back(&Graph.createBlock(
        Child == Parent.Children.back() ? "else" : "then", &From));
    Targets.push_back(Child->Blocks.back()->Code);
  }
  Instruction *Branch =
      createTest(Graph.read(Condition, From), Test, Outcomes, Targets);
  if (Test.Origin)
    Branch->copyMetadata(*Test.Origin,
                         {LLVMContext::MD_dbg, LLVMContext::MD_unpredictable,
                          LLVMContext::MD_nosanitize});
  if (!From.OldBranch)
    From.OldBranch = Test.Origin;
  From.append(Branch);
}

/// Joins the blocks of the terms of \p Or under a new node. Each node that
/// loses a block this way no longer tracks its predicate.
void Frontier::unite(const Predicate *Or) {
  SmallVector<Node *> Terms = map_to_vector(
      Or->terms(), [&](const Predicate *Term) { return Tracked.at(Term); });
  sort(Terms, [](const Node *A, const Node *B) {
    return std::pair(A->Depth, A->Pred->id()) <
           std::pair(B->Depth, B->Pred->id());
  });

  SmallVector<Block *> Blocks;
  Node *Common = nullptr;
  for (Node *Term : Terms) {
    if (!Term->Tracks) // It lay below an earlier term.
      continue;
    append_range(Blocks, gather(*Term));
    Term->Blocks.clear();
    forget(*Term);

    Node *Other = trackingAncestor(*Term);
    while (Common && Other != Common) {
      if (Other->Depth < Common->Depth)
        std::swap(Other, Common);
      forget(*Other);
      Other = trackingAncestor(*Other);
    }
    Common = Other;
  }

  Node &United = addNode(Or, Common ? *Common : Nodes.front());
  if (!Blocks.empty())
    United.Blocks.push_back(&Graph.join(Blocks));
}

Frontier::Node &Frontier::addNode(const Predicate *P, Node &Above) {
  Node &New = Nodes.emplace_back(Node{P, &Above, Above.Depth + 1});
  Above.Children.push_back(&New);
  if (P)
    Tracked[P] = &New;
  return New;
}

void Frontier::forget(Node &N) {
  N.Tracks = false;
  if (Tracked.lookup(N.Pred) == &N)
    Tracked.erase(N.Pred);
}

/// Makes \p N a leaf that holds all the blocks that were below it.
SmallVectorImpl<Block *> &Frontier::gather(Node &N) {
  SmallVector<Node *> Pending(reverse(N.Children));
  N.Children.clear();
  while (!Pending.empty()) {
    Node &Below = *Pending.pop_back_val();
    forget(Below);
    N.Blocks.append(Below.Blocks);
    append_range(Pending, reverse(Below.Children));
  }
  return N.Blocks;
}

Frontier::Node *Frontier::trackingAncestor(Node &N) {
  Node *Found = N.Above;
  while (!Found->Tracks)
    Found = Found->Above;
  for (Node *Step = &N; Step != Found;)
    Step = std::exchange(Step->Above, Found);
  return Found;
}

} // namespace lanewise::pssa
