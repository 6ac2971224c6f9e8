#include "autovec/openmp/Clauses.h"

#include "analysis/Promise.h"
#include "support/CrashNote.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Assumptions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::autovec {

namespace {

constexpr StringLiteral ClausesPrefix = "lanewise.simd ";

SimdClauses parse(StringRef Text) {
  auto Next = [&] {
    unsigned Figure = 0;
    Text.consumeInteger(10, Figure);
    Text = Text.ltrim();
    return Figure;
  };
  return {.SimdLength = Next(),
          .SafeLength = Next(),
          .HasReduction = Next() != 0,
          .IsOrdered = Next() != 0,
          .SharesObject = Next() != 0};
}

/// The loops that \p Counter counts, but not the one for a failed `if` clause.
SetVector<Loop *> loopsCountedBy(Value &Counter, const LoopInfo &Loops) {
  SetVector<Loop *> Found;
  for (User *U : Counter.users())
    if (auto *Step = dyn_cast<StoreInst>(U);
        Step &&
        match(Step->getValueOperand(),
              m_CombineOr(m_Add(m_Load(m_Specific(&Counter)), m_Value()),
                          m_ExtractValue<0>(m_Value()))))
      if (Loop *L = Loops.getLoopFor(Step->getParent());
          L && L->getLoopLatch() &&
          getBooleanLoopAttribute(L, "llvm.loop.vectorize.enable"))
        Found.insert(L);
  return Found;
}

/// Passes the mark of an ordered region on to all that may lead there.
void markCallersOfOrderedRegions(Module &M) {
  SetVector<Function *> Marked;
  for (Function &F : M)
    if (reachesOrderedRegion(F))
      Marked.insert(&F);
  for (unsigned Index = 0; Index < Marked.size(); ++Index)
    for (User *U : Marked[Index]->users())
      if (auto *I = dyn_cast<Instruction>(U))
        Marked.insert(I->getFunction());
  for (Function *F : Marked)
    addAssumptions(*F, {OrderedAssumption});
}

bool callsOrderedRegion(const Loop &L) {
  const Function &Own = *L.getHeader()->getParent();
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, [&](const Instruction &I) {
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      return Call && reachesOrderedRegion(Callee ? *Callee : Own);
    });
  });
}

void promise(Loop &L, SimdClauses Given) {
  Given.IsOrdered |= callsOrderedRegion(L);
  Promise{.From = Promise::Source::Directive,
          .Reorders = Given.HasReduction && !Given.IsOrdered,
          .Lanes = Given.SimdLength,
          .SafeLanes = Given.SafeLength}
      .attachTo(L, /*Independent=*/!Given.IsOrdered && !Given.SharesObject);
  // LLVM would reorder the sums of an ordered region, and have lanes share the
  // object.
  if (Given.IsOrdered)
    dropRequest(L);
  if (Given.SharesObject)
    L.setLoopID(makePostTransformationMetadata(
        L.getHeader()->getContext(), L.getLoopID(),
        {"llvm.loop.parallel_accesses"}, {}));
}

/// Makes \p Copy live for one iteration of the simd loop that uses it.
void confineToIteration(AllocaInst &Copy, const LoopInfo &Loops) {
  Loop *Only = nullptr;
  SmallVector<Instruction *> Markers;
  for (User *U : Copy.users()) {
    auto *I = cast<Instruction>(U);
    if (I->isLifetimeStartOrEnd()) {
      Markers.push_back(I);
      continue;
    }
    Loop *Own = nullptr;
    for (Loop *L = Loops.getLoopFor(I->getParent()); L; L = L->getParentLoop())
      if (Promise::of(*L).From == Promise::Source::Directive)
        Own = L;
    if (!Own || (Only && Own != Only))
      return;
    Only = Own;
  }
  if (!Only || Markers.empty())
    return;
  for (Instruction *Marker : Markers)
    Marker->eraseFromParent();
  // The header only tests the counter.
  BasicBlock *Body =
      *find_if(successors(Only->getHeader()),
               [&](BasicBlock *To) { return Only->contains(To); });
  IRBuilder<>(Body, Body->getFirstInsertionPt()).CreateLifetimeStart(&Copy);
  IRBuilder<>(Only->getLoopLatch()->getTerminator()).CreateLifetimeEnd(&Copy);
}

/// Adds to \p Texts the globals that the annotations of \p F name.
void readClauses(Function &F, SetVector<Value *> &Texts) {
  SmallVector<std::pair<Value *, SimdClauses>> Counters;
  SmallVector<AllocaInst *> Privates;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    StringRef Text;
    if (!match(&I, m_Intrinsic<Intrinsic::var_annotation>()) ||
        !getConstantStringInfo(I.getOperand(1), Text))
      continue;
    if (Text.consume_front(ClausesPrefix))
      Counters.emplace_back(I.getOperand(0), parse(Text));
    else if (Text != PrivateAnnotation)
      continue;
    else if (auto *Copy = dyn_cast<AllocaInst>(I.getOperand(0)))
      Privates.push_back(Copy);
    Texts.insert_range(std::array{I.getOperand(1), I.getOperand(2)});
    I.eraseFromParent();
  }
  if (Counters.empty())
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (const auto &[Counter, Given] : Counters)
    for (Loop *L : loopsCountedBy(*Counter, Loops))
      promise(*L, Given);
  for (AllocaInst *Copy : Privates)
    confineToIteration(*Copy, Loops);
}

} // namespace

std::string SimdClauses::annotation() const {
  return formatv("{0}{1} {2} {3:d} {4:d} {5:d}", ClausesPrefix, SimdLength,
                 SafeLength, HasReduction, IsOrdered, SharesObject);
}

bool reachesOrderedRegion(const Function &F) {
  return getAssumptions(F).contains(OrderedAssumption);
}

PreservedAnalyses ReadClausesPass::run(Module &M, ModuleAnalysisManager &) {
  markCallersOfOrderedRegions(M);
  SetVector<Function *> Annotated;
  for (Function &Marker : M)
    if (Marker.getIntrinsicID() == Intrinsic::var_annotation)
      for (User *U : Marker.users())
        Annotated.insert(cast<Instruction>(U)->getFunction());
  SetVector<Value *> Texts;
  for (Function *F : Annotated) {
    CrashNote Note(*F, CrashNote::In::OpenMP);
    readClauses(*F, Texts);
  }
  for (Value *Text : Texts)
    if (auto *Global = dyn_cast<GlobalVariable>(Text);
        Global && Global->use_empty())
      Global->eraseFromParent();
  return Texts.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

} // namespace lanewise::autovec
