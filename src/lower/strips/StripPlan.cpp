#include "lower/strips/StripPlan.h"

#include "block/cost/Usage.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

#include <list>
#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::lower {

namespace {

/// One register in so many is left over, since an operation may need one that
/// its operands do not show, and the back end schedules loads early.
constexpr unsigned SpareOneIn = 16;
/// How far ahead to look for results that share operands. It bounds the time.
constexpr unsigned Window = 256;
/// Of a store and a load in each iteration, which also lengthen its chain.
constexpr unsigned SpillCost = 3;

struct Result {
  Instruction *Value;
  /// What it needs that other results need too, apart from the branches.
  std::vector<Instruction *> Shared;
};

/// Which results a strip prefers to grow by.
struct Growth {
  /// Those of which there are this many; or with 0, the most.
  size_t Row = 0;
  /// Whether, once it is a square, it grows by the other kind of operand.
  bool Across = false;
};

class StripPlanner {
public:
  StripPlanner(const Loop &L, const Target &Machine);

  std::vector<Schedule> run(Growth By) &&;

private:
  using Position = std::list<Result>::iterator;

  void add(Instruction *Root, Schedule &Code) const {
    scheduleDepthFirst(
        Root, Code, [&](Instruction *I) { return I == Root || L.contains(I); });
  }
  SmallVector<Position> nextRow(const Schedule &Code,
                                const SmallPtrSetImpl<Instruction *> &Taken);
  SmallVector<Position> chooseStrip();
  InstructionCost cost(ArrayRef<Instruction *> Code) const;

  const Loop &L;
  const Target &Machine;
  Growth Preferred;
  Schedule Branches;
  std::list<Result> Left;
};

/// The registers that \p Code needs beyond those that there are.
unsigned excessOf(const Loop &L, ArrayRef<Instruction *> Code,
                  const Target &Machine) {
  const BasicBlock *Exit = L.getUniqueExitBlock();
  auto IsBoundary = [&](const Value *V) {
    const auto *Phi = dyn_cast<PHINode>(V);
    return Phi &&
           (Phi->getParent() == L.getHeader() || Phi->getParent() == Exit);
  };
  // A phi shares its register with the value that it takes next.
  auto Outlives = [&](const Value *V) {
    return !IsBoundary(V) &&
           (L.isLoopInvariant(V) || any_of(V->users(), IsBoundary));
  };
  unsigned Needed = peakRegisters(Code, Outlives, Machine) +
                    (Machine.registers() / SpareOneIn);
  return Needed - std::min(Needed, Machine.registers());
}

StripPlanner::StripPlanner(const Loop &L, const Target &Machine)
    : L(L), Machine(Machine) {
  for (BasicBlock *Block : L.blocks())
    add(Block->getTerminator(), Branches);
  DenseMap<Instruction *, unsigned> Users;
  for (PHINode &I : L.getUniqueExitBlock()->phis()) {
    Schedule Needs;
    scheduleDepthFirst(&I, Needs, [&](Instruction *Operand) {
      return Operand == &I ||
             (L.contains(Operand) && !Branches.contains(Operand));
    });
    for (Instruction *Needed : Needs)
      ++Users[Needed];
    Left.push_back(
        {.Value = &I, .Shared = std::vector(Needs.begin(), Needs.end())});
  }
  for (Result &Next : Left) {
    erase_if(Next.Shared, [&](Instruction *I) { return Users[I] == 1; });
    sort(Next.Shared);
  }
}

/// The most results that lack the same shared operands in \p Code; all the
/// better if they lack none.
SmallVector<StripPlanner::Position>
StripPlanner::nextRow(const Schedule &Code,
                      const SmallPtrSetImpl<Instruction *> &Taken) {
  std::map<std::vector<Instruction *>, SmallVector<Position>> Rows;
  SmallVector<const decltype(Rows)::value_type *> InOrder;
  auto Merit = [&](const auto &Row) {
    return std::tuple(Row.first.empty(), Row.second.size() == Preferred.Row,
                      Row.second.size(), ~Row.first.size());
  };
  unsigned Seen = 0;
  for (auto Next = Left.begin(); Next != Left.end() && Seen < Window;
       ++Next, ++Seen) {
    if (Taken.contains(Next->Value))
      continue;
    std::vector<Instruction *> Lacking = Next->Shared;
    erase_if(Lacking, [&](Instruction *I) { return Code.contains(I); });
    auto &Row = *Rows.try_emplace(std::move(Lacking)).first;
    Row.second.push_back(Next);
    if (Row.second.size() == 1)
      InOrder.push_back(&Row);
  }
  if (InOrder.empty())
    return {};
  auto IsWorse = [&](const auto *A, const auto *B) {
    return Merit(*A) < Merit(*B);
  };
  const auto *Best = *max_element(InOrder, IsWorse);
  if (Preferred.Across && Taken.size() == Preferred.Row * Preferred.Row)
    for (const auto *Row : InOrder)
      if (Row->second.size() == Preferred.Row && !Row->first.empty() &&
          Row->first.size() != Best->first.size())
        return Row->second;
  return Best->second;
}

SmallVector<StripPlanner::Position> StripPlanner::chooseStrip() {
  Schedule Code = Branches;
  SmallVector<Position> Chosen;
  SmallPtrSet<Instruction *, 32> Taken;
  SmallVector<size_t> RowEnds;
  for (bool Fits = true; Fits;) {
    SmallVector<Position> Row = nextRow(Code, Taken);
    Fits = !Row.empty() && all_of(Row, [&](Position Next) {
      add(Next->Value, Code);
      if (!Chosen.empty() && excessOf(L, Code.getArrayRef(), Machine) > 0)
        return false;
      Chosen.push_back(Next);
      Taken.insert(Next->Value);
      return true;
    });
    if (Fits)
      RowEnds.push_back(Chosen.size());
  }

  // A small last strip would wait on its own latency, so make them all alike.
  // Ending on a whole row keeps what is left regular.
  size_t Most = Chosen.size();
  if (!RowEnds.empty() && 3 * RowEnds.back() >= 2 * Most)
    Most = RowEnds.back();
  size_t Even = divideCeil(Left.size(), divideCeil(Left.size(), Most));
  const size_t *End = lower_bound(RowEnds, Even);
  Chosen.truncate(End == RowEnds.end() ? Even : *End);
  return Chosen;
}

InstructionCost StripPlanner::cost(ArrayRef<Instruction *> Code) const {
  InstructionCost Total = 0;
  for (const Instruction *I : Code)
    if (I->getType()->isVectorTy() || isa<CallBase>(I))
      Total += Machine.llvmInfo().getInstructionCost(
          I, TargetTransformInfo::TCK_RecipThroughput);
  return Total;
}

std::vector<Schedule> StripPlanner::run(Growth By) && {
  Preferred = By;
  auto CostWithSpills = [&](const Schedule &Code) {
    return cost(Code.getArrayRef()) +
           SpillCost * excessOf(L, Code.getArrayRef(), Machine);
  };
  Schedule Whole = Branches;
  for (const Result &Next : Left)
    add(Next.Value, Whole);
  InstructionCost Budget = CostWithSpills(Whole);

  std::vector<Schedule> Strips;
  while (!Left.empty()) {
    Schedule &Code = Strips.emplace_back(Branches);
    for (Position Next : chooseStrip()) {
      add(Next->Value, Code);
      Left.erase(Next);
    }
    Budget -= CostWithSpills(Code);
    if (!Budget.isValid() || Budget <= 0)
      return {};
  }
  // The first strip brings the operands into the cache for the others.
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (!Strips.empty() && match(&I, m_Intrinsic<Intrinsic::prefetch>()))
        add(&I, Strips.front());
  return Strips;
}

/// A strip takes this long however small it is, since it waits for its sums.
Cycles shortestIteration(const Target &Machine) {
  constexpr double Slack = 1.5;
  return Slack * Machine.costs()[Cost::MultiplyLatency];
}

Cycles workOf(const Schedule &Code, const Target &Machine) {
  block::Usage Work;
  for (const Instruction *I : Code)
    if (I->getType()->isVectorTy() || I->mayReadFromMemory())
      Work.add(block::usageOf(*I, Machine));
  return Work.cycles();
}

/// For an iteration of each.
double cyclesOf(ArrayRef<Schedule> Strips, const Loop &L,
                const Target &Machine) {
  Cycles Total;
  for (const Schedule &Code : Strips)
    Total += longer(workOf(Code, Machine), shortestIteration(Machine)) +
             SpillCost * excessOf(L, Code.getArrayRef(), Machine);
  return Total.mean();
}

} // namespace

std::vector<Schedule> planStrips(const Loop &L, const Target &Machine) {
  constexpr double Noticeable = 1.02;
  constexpr double Busy = 1.1;
  const StripPlanner Planner(L, Machine);
  std::vector<Schedule> Best = StripPlanner(Planner).run({});
  if (Best.size() < 2 || workOf(Best.front(), Machine).mean() >
                             Busy * shortestIteration(Machine).mean())
    return Best;
  for (Growth By : {Growth{2, false}, {2, true}, {3, false}, {3, true}})
    if (std::vector<Schedule> Other = StripPlanner(Planner).run(By);
        !Other.empty() &&
        cyclesOf(Other, L, Machine) * Noticeable < cyclesOf(Best, L, Machine))
      Best = std::move(Other);
  return Best;
}

} // namespace lanewise::lower
