/// \file
/// Unroll and jam: several iterations of an outer loop go through its inner
/// loops together, and share what they all load. Once the middle loop is lanes,
/// a tile of the result is in registers:
///
///     for (i...) for (j...)              for (i...; i += 4) for (j...)
///       for (k...)                  =>     for (k...)
///         s += a[i][k] * b[k][j];            s0 += a[i][k] * b[k][j] ...
///
/// It is a stage whose lanes are scalars. So is the unrolling of
/// `a[i] = b[i / 2]`, after which `b` is read element by element and `a` is
/// written in pairs.

#include "analysis/Profile.h"
#include "autovec/LoopID.h"
#include "autovec/nests/Analyze.h"
#include "autovec/nests/Commit.h"
#include "autovec/rewrites/Steps.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

/// With four registers across, that fills half of the registers of AVX-512 and
/// of Arm, and with two, half of those of AVX2.
constexpr unsigned TileRows = 4;

/// What differs from one iteration of \p Copy to the next, in an order in which
/// only phis come before their operands. Fails if a branch does.
std::optional<SmallVector<Instruction *>> findVarying(const Stage &Copy) {
  SetVector<Instruction *> Varying;
  for (Instruction &I : instructions(*Copy.Scratch))
    if (Copy.kindOf(&I) == Marker::Kind::Lane)
      Varying.insert(&I);
  for (unsigned Index = 0; Index < Varying.size(); ++Index)
    for (User *U : Varying[Index]->users())
      Varying.insert(cast<Instruction>(U));
  if (any_of(Varying, IsaPred<BranchInst, SwitchInst>))
    return std::nullopt;
  SmallVector<Instruction *> Ordered;
  for (BasicBlock *Block : ReversePostOrderTraversal(Copy.Scratch.get()))
    for (Instruction &I : *Block)
      if (Varying.contains(&I))
        Ordered.push_back(&I);
  return Ordered;
}

/// Makes one of \p Varying for each lane. The checks have shown that two lanes
/// touch nothing in common within one inner loop, which scopes record.
void repeatForEachLane(Stage &Copy, ArrayRef<Instruction *> Varying) {
  DenseMap<const Value *, SmallVector<Value *, TileRows>> Lanes;
  DenseMap<const Loop *, SmallVector<MDNode *, TileRows>> Scopes;
  BasicBlock *Top = Copy.Scratch->getEntryBlock().getSingleSuccessor();
  IRBuilder<> B(Top->getTerminator());
  for (Instruction *I : Varying) {
    const Instruction *Original = Copy.Originals.lookup(I);
    const Loop *Inner = nullptr;
    for (const Loop *Child : Copy.Facts.L)
      if (Original && I->mayReadOrWriteMemory() && Child->contains(Original))
        Inner = Child;
    while (Inner && Scopes[Inner].size() < Copy.Width)
      Scopes[Inner].push_back(declareScope(B));
    Lanes[I].resize(Copy.Width);
    for (auto [Lane, Own] : enumerate(Lanes[I])) {
      if (Copy.kindOf(I)) {
        Own = B.getInt64(Lane);
        continue;
      }
      Instruction *New = I->clone();
      New->insertBefore(I->getIterator());
      Own = New;
      for (auto [Other, Scope] : enumerate(Scopes.lookup(Inner)))
        addScope(*New,
                 Other == Lane ? LLVMContext::MD_alias_scope
                               : LLVMContext::MD_noalias,
                 Scope);
    }
  }
  for (Instruction *I : Varying)
    for (auto [Lane, Own] : enumerate(Lanes.at(I)))
      if (auto *New = dyn_cast<Instruction>(Own))
        for (Use &Operand : New->operands())
          if (Lanes.contains(Operand))
            Operand.set(Lanes.at(Operand)[Lane]);
  for (Instruction *I : Varying)
    I->dropAllReferences();
  for (Instruction *I : Varying)
    I->eraseFromParent();
}

/// Whether so many \p Lanes of \p Facts have nothing to do with each other.
bool areIndependent(const LoopFacts &Facts, unsigned Lanes) {
  return Facts.RunsThrough && (!Facts.Asked || Facts.L.isInnermost()) &&
         (Facts.Asked.SafeLanes == 0 || Lanes <= Facts.Asked.SafeLanes) &&
         !Facts.alternates() && Facts.Carried.Carried.empty() &&
         Facts.Hoisted.empty() && Facts.Serial.empty() && Facts.Calls.empty() &&
         Facts.QuickCalls.empty() && Facts.Own.Locals.empty() &&
         all_of(Facts.Where.Accesses,
                [](const Access &A) {
                  return !A.writes() ||
                         (A.Is == Access::Kind::Exact && !A.Choice);
                }) &&
         all_of(Facts.Memory.Orderings, [&](const Ordering &O) {
           return O.Distance == 0 || O.Distance >= Lanes;
         });
}

bool jam(Site &Here, unsigned Lanes) {
  Loop &L = Here.loop();
  LoopPlan Plan{.Facts = std::make_unique<LoopFacts>(L)};
  if (analyzeLoop(*Plan.Facts, Here.with()) ||
      !areIndependent(*Plan.Facts, Lanes))
    return false;
  auto Code = std::make_unique<Stage>(*Plan.Facts, Lanes, Stage::Form::Loop);
  buildStage(*Code, Here.with());
  std::optional<SmallVector<Instruction *>> Varying = findVarying(*Code);
  if (!Varying)
    return false;
  repeatForEachLane(*Code, *Varying);
  {
    DominatorTree Dominators(*Code->Scratch);
    LoopInfo Loops(Dominators);
    Loop &Jammed = **Loops.begin();
    if (L.isInnermost())
      Jammed.setLoopID(L.getLoopID());
    dropPromise(Jammed);
    expectTrips(Jammed,
                tripsOf(L, Here.with(), /*EndsSoon=*/false).Count / Lanes);
  }
  markFallback(L);
  Plan.Steps.push_back({.Code = std::move(Code), .MinIterations = Lanes});
  insertStages(Plan, Here.with(), Here.Machine);
  return true;
}

/// The small power of two by which the address of a load divides a counter that
/// starts at a multiple of it; or 0.
unsigned divisorOf(const Loop &L, ScalarEvolution &SE) {
  using namespace SCEVPatternMatch;
  uint64_t Found = 0;
  auto Divides = [&](const SCEV *Part) {
    const SCEV *Start = nullptr;
    const APInt *By = nullptr;
    if (match(Part, m_scev_UDiv(m_scev_AffineAddRec(m_SCEV(Start), m_scev_One(),
                                                    m_SpecificLoop(&L)),
                                m_scev_APInt(By))) &&
        By->isPowerOf2() && By->ule(2 * TileRows) &&
        SE.getMinTrailingZeros(Start) >= By->logBase2())
      Found = std::max(Found, By->getZExtValue());
    return false;
  };
  for (Instruction &I : *L.getHeader())
    if (isa<LoadInst>(I) && L.getNumBlocks() == 1)
      SCEVExprContains(SE.getSCEV(I.getOperand(0)), Divides);
  return Found;
}

} // namespace

bool reusesLoads(Loop &L, const Analyses &With) {
  LoopFacts Facts(L);
  return any_of(L, [](const Loop *Inner) { return !Inner->isInnermost(); }) &&
         !describeLoop(Facts, With) &&
         all_of(
             Facts.Where.InnerBounds,
             [](const auto &Bound) { return Bound.second.Stride->isZero(); }) &&
         any_of(Facts.Where.Accesses, [](const Access &A) {
           return !A.writes() && A.Is == Access::Kind::Exact &&
                  A.Form.Stride->isZero() && A.Form.Terms.size() == 2;
         });
}

bool unrollAndJam(Site &Here) { return jam(Here, TileRows); }

bool sharesElements(Loop &L, const Analyses &With) {
  return divisorOf(L, With.Evolution) != 0;
}

bool unrollByDivisor(Site &Here) {
  return jam(Here, divisorOf(Here.loop(), Here.with().Evolution));
}

} // namespace lanewise::autovec
