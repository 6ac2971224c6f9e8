#include "autovec/plan/Baseline.h"

#include "autovec/LoopID.h"
#include "autovec/LoopVectorizerFaults.h"
#include "autovec/plan/Sketch.h"
#include "block/cost/Usage.h"
#include "support/Passes.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/ADCE.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"
#include "llvm/Transforms/Vectorize/SLPVectorizer.h"

#include <cmath>

using namespace llvm;

namespace lanewise::autovec {

using namespace PatternMatch;

namespace {

/// Copies \p Blocks, which are in reverse post-order. Unless they are null, the
/// copy starts at \p First in the first, and stops short of \p End in the last.
/// Returns the block that leads into it.
BasicBlock &copyCode(ArrayRef<BasicBlock *> Blocks, Instruction *First,
                     Instruction *End, const Analyses &With, Sketch &To,
                     ValueToValueMapTy &Copies) {
  auto CreateBlock = [&] {
    return BasicBlock::Create(To.function().getContext(), "", &To.function());
  };
  auto CodeIn = [&](BasicBlock *Block) {
    return make_range(First && Block == Blocks.front() ? First->getIterator()
                                                       : Block->begin(),
                      End && Block == Blocks.back() ? End->getIterator()
                                                    : Block->end());
  };
  BasicBlock *Before = CreateBlock();
  for (BasicBlock *Block : Blocks) {
    BasicBlock *Copy = CreateBlock();
    Copies[Block] = Copy;
    for (const Instruction &I : CodeIn(Block)) {
      Instruction *New = I.clone();
      New->insertInto(Copy, Copy->end());
      Copies[&I] = New;
    }
  }
  auto CopyOf = [&](BasicBlock *Block) {
    return cast_if_present<BasicBlock>(Copies.lookup(Block));
  };
  IRBuilder<> B(Before);
  B.CreateBr(CopyOf(Blocks.front()));
  // Each way out keeps the results that it can see.
  auto Leave = [&](BasicBlock *From) {
    for (BasicBlock *Earlier : Blocks)
      for (Instruction &Result : CodeIn(Earlier))
        if (With.Dominators.dominates(&Result, From->getTerminator()) &&
            any_of(Result.users(), [&](const User *U) {
              return cast<Instruction>(U)->getFunction() != &To.function() &&
                     !Copies.count(U);
            }))
          Sketch::keep(B, Copies[&Result]);
    B.CreateRetVoid();
  };

  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *CopyOf(Block)) {
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (auto [Index, From] : enumerate(to_vector(Phi->blocks())))
          Phi->setIncomingBlock(Index, CopyOf(From) ? CopyOf(From) : Before);
      for (Use &Operand : I.operands()) {
        if (Value *Copy = Copies.lookup(Operand)) {
          Operand.set(Copy);
        } else if (I.isLifetimeStartOrEnd() && Operand.getOperandNo() == 0) {
          Operand.set(PoisonValue::get(Operand->getType()));
        } else if (!isa<BasicBlock>(Operand)) {
          Operand.set(To.standIn(Operand));
        } else {
          B.SetInsertPoint(CreateBlock());
          if (auto *Pad = cast<BasicBlock>(Operand)->getLandingPadInst())
            B.Insert(Pad->clone());
          Operand.set(B.GetInsertBlock());
          Leave(Block);
        }
      }
    }
  if (End) {
    B.SetInsertPoint(CopyOf(Blocks.back()));
    Leave(Blocks.back());
  }
  return *Before;
}

void addForecast(const Loop &L, const Forecast &Expected,
                 ValueToValueMapTy &Copies) {
  MDNode *ID = Expected.addTo(L.getLoopID(), L.getHeader()->getContext());
  SmallVector<BasicBlock *> Latches;
  L.getLoopLatches(Latches);
  for (BasicBlock *Latch : Latches)
    cast<BasicBlock>(Copies[Latch])
        ->getTerminator()
        ->setMetadata(LLVMContext::MD_loop, ID);
}

/// Copies the nest, with a forecast on each loop.
void copyNest(const LoopFacts &Facts, const Gains &Inner, const Analyses &With,
              Sketch &To) {
  const Loop &L = Facts.L;
  ValueToValueMapTy Copies;
  BasicBlock &Start = copyCode(Facts.Order, nullptr, nullptr, With, To, Copies);
  for (const Loop *Some : L.getLoopsInPreorder())
    addForecast(*Some,
                {.Run = tripsOf(*Some, With, /*EndsSoon=*/Some != &L),
                 .Gain = Inner.lookup_or(Some, 1),
                 .Step = Some == &L ? 1.0 : 0.0},
                Copies);
  // LLVM would vectorize a walk down a column for a stride of 1, which it
  // cannot have where the outer loop goes along the row.
  for (const Access &A : Facts.Where.Accesses)
    for (auto [Down, Stride] : A.Form.Terms)
      if (A.Is == Access::Kind::Exact && constantStride(A.Form) == A.High &&
          !isa<SCEVConstant>(Stride) && Down->getLoopLatch()) {
        Instruction *Jump =
            cast<BasicBlock>(Copies[Down->getLoopLatch()])->getTerminator();
        Jump->setMetadata(LLVMContext::MD_loop,
                          Forecast::of(Jump->getMetadata(LLVMContext::MD_loop))
                              .value()
                              .addTo(makeSettledLoopID(Jump->getContext()),
                                     Jump->getContext()));
      }
  To.seal(Start);
}

/// \p V is a product of constants, and perhaps `vscale`, or the length of a
/// step that counts its own lanes.
double evaluate(Value *V, const Target &Machine) {
  uint64_t Figure = 0;
  Value *Rest = nullptr;
  if (const auto *Fixed = dyn_cast<ConstantInt>(V))
    return Fixed->getValue().signedRoundToDouble();
  if (match(V, m_Shl(m_Value(Rest), m_ConstantInt(Figure))))
    return std::ldexp(evaluate(Rest, Machine), Figure);
  if (match(V, m_Mul(m_Value(Rest), m_ConstantInt(Figure))))
    return evaluate(Rest, Machine) * Figure;
  // It takes what is left, up to a register.
  if (match(V, m_Intrinsic<Intrinsic::experimental_get_vector_length>(
                   m_Value(), m_ConstantInt(Figure))))
    return Figure * block::expectedScale(Machine);
  return match(V, m_VScale()) ? block::expectedScale(Machine) : 1;
}

/// The iterations that \p L takes at a time, by its first phi. LLVM's loop
/// vectorizer counts them there, and so does addCounter.
double stepOf(const Loop &L, const Target &Machine) {
  const auto *Count = dyn_cast<PHINode>(&L.getHeader()->front());
  Value *Step = nullptr;
  for (Instruction &I : *L.getHeader())
    if (match(&I, m_Intrinsic<Intrinsic::experimental_get_vector_length>()))
      return evaluate(&I, Machine);
  const BasicBlock *Latch = L.getLoopLatch();
  if (!Count || !Latch)
    return 1;
  // It drops the count where one step takes the longest run.
  if (std::optional<Forecast> Own = Forecast::of(L.getLoopID());
      Own && match(Latch->getTerminator(),
                   m_Br(m_ConstantInt(), m_BasicBlock(), m_BasicBlock())))
    return std::max(2.0, std::exp2(std::ceil(std::log2(Own->Run.Count))));
  if (!match(Count->getIncomingValueForBlock(Latch),
             m_c_Add(m_Specific(Count), m_Value(Step))))
    return 1;
  return std::max(1.0, evaluate(Step, Machine));
}

/// Lets stepOf tell how far \p L has been unrolled.
void addCounter(Loop &L) {
  IRBuilder<> B(L.getHeader(), L.getHeader()->begin());
  PHINode *Count = B.CreatePHI(B.getInt64Ty(), 2);
  B.SetInsertPoint(L.getLoopLatch()->getTerminator());
  Value *Next = B.CreateAdd(Count, B.getInt64(1));
  for (BasicBlock *From : predecessors(L.getHeader()))
    Count->addIncoming(L.contains(From) ? Next : B.getInt64(0), From);
  BasicBlock *Exit = L.getUniqueExitBlock();
  B.SetInsertPoint(Exit, Exit->begin());
  PHINode *Last = B.CreatePHI(B.getInt64Ty(), 1);
  Last->addIncoming(Next, L.getLoopLatch());
  B.SetInsertPoint(Exit->getTerminator());
  Sketch::keep(B, Last);
}

/// LLVM makes two or three loops of one that it vectorizes, with
/// copies of its forecast. Shares out the iterations among them.
void shareIterations(LoopInfo &Loops,
                     const SmallPtrSetImpl<BasicBlock *> &Untouched,
                     const Target &Machine) {
  DenseMap<MDNode *, SmallVector<std::pair<double, Loop *>, 3>> Families;
  for (Loop *L : Loops.getLoopsInPreorder())
    Families[Forecast::nodeIn(L->getLoopID())].emplace_back(
        Untouched.contains(L->getHeader()) ? 1 : stepOf(*L, Machine), L);
  Families.erase(nullptr);
  for (auto &Family : make_second_range(Families)) {
    sort(Family, [](auto A, auto B) { return A.first > B.first; });
    Forecast Whole = Forecast::of(Family.front().second->getLoopID()).value();
    for (auto [Step, L] : Family) {
      Forecast Own = Whole;
      if (Own.Step != 0)
        Own.Step = Step;
      else
        Own.Run.Count = takeSteps(Whole.Run, Step);
      // Only the first has an end that is hard to predict.
      if (Own.Step == 0 && L != Family.front().second)
        Own.Run.When = Trips::Known::Always;
      L->setLoopID(Own.addTo(L->getLoopID(), L->getHeader()->getContext()));
    }
  }
}

void vectorizeLoops(Function &F, FunctionAnalysisManager &AM,
                    const Target &Machine) {
  runPass(LoopVectorizerFaultsPass{.Pass = AutomaticRemarks}, F, AM);
  SmallPtrSet<BasicBlock *, 4> Headers;
  for (Loop *L : AM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    Headers.insert(L->getHeader());
  runPass(LoopVectorizePass(), F, AM);
  shareIterations(AM.getResult<LoopAnalysis>(F), Headers, Machine);
}

/// It checks all the runs of an inner loop at once, and its check fails if any
/// address goes down from one run to the next.
bool failsChecksOfLLVM(const LoopFacts &Facts, const Analyses &With) {
  return Facts.L.isInnermost() &&
         any_of(Facts.Memory.Groups, [&](const AccessGroup &Group) {
           const auto *Start = dyn_cast<SCEVAddRecExpr>(Group.Form.Base);
           return Start && Start->getLoop() == Facts.L.getParentLoop() &&
                  With.Evolution.isKnownNegative(
                      Start->getStepRecurrence(With.Evolution)) &&
                  With.Evolution.hasLoopInvariantBackedgeTakenCount(
                      Start->getLoop());
         });
}

bool hasVectors(const Function &F) {
  return any_of(instructions(F),
                [](const Instruction &I) { return I.getType()->isVectorTy(); });
}

/// Whether each step of \p L is one operation on full registers, with no lane
/// moved, converted or masked off.
bool isIdeal(const Loop &L, const Target &Machine) {
  auto IsPlain = [&](const Instruction &I) {
    Type *Ty =
        isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType() : I.getType();
    if (!Ty->isVectorTy())
      return !I.mayReadOrWriteMemory() && !isa<ExtractElementInst, CallInst>(I);
    return Ty->getPrimitiveSizeInBits().getKnownMinValue() *
                   (Ty->isScalableTy() ? block::expectedScale(Machine) : 1) >=
               Machine.registerBits() &&
           block::registersFor(Ty, Machine) == 1 && !I.isIntDivRem() &&
           I.getOpcode() != Instruction::FRem &&
           (isa<LoadInst, StoreInst, UnaryOperator, BinaryOperator, CmpInst,
                SelectInst, PHINode>(I) ||
            (isa<IntrinsicInst>(I) && !I.mayReadOrWriteMemory() &&
             I.getType()->isIntOrIntVectorTy()) ||
            match(&I, m_Intrinsic<Intrinsic::fmuladd>()));
  };
  return L.getNumBlocks() == 1 && Machine.joinedRegisters() == 1 &&
         all_of(*L.getHeader(), IsPlain);
}

} // namespace

Baseline priceBaseline(const LoopFacts &Facts, const Gains &Inner,
                       const Analyses &With, const Target &Machine,
                       const Options &Opts, FunctionAnalysisManager &AM) {
  Sketch Copy(With, AM);
  copyNest(Facts, Inner, With, Copy);
  Function &F = Copy.function();
  if (!failsChecksOfLLVM(Facts, With) && Facts.Own.Locals.empty())
    vectorizeLoops(F, AM, Machine);
  bool IsVectorized = Facts.L.isInnermost() && hasVectors(F);
  // This cancels the reversals of a loop that runs backwards.
  if (any_of(instructions(F), [](const Instruction &I) {
        const auto *Move = dyn_cast<ShuffleVectorInst>(&I);
        return Move && Move->isReverse();
      }))
    runPass(InstCombinePass(), F, AM);
  if (IsVectorized && any_of(AM.getResult<LoopAnalysis>(F), [&](const Loop *L) {
        return isIdeal(*L, Machine);
      }))
    return {.Time = Copy.time(Machine), .IsVectorized = true, .IsIdeal = true};
  if (!IsVectorized && Opts.Statements)
    runPass(SLPVectorizerPass(), F, AM);
  // The copies of an unrolled body may share much of their work.
  LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  if (!IsVectorized && Facts.L.isInnermost() && Facts.RunsThrough &&
      !Loops.empty()) {
    addCounter(**Loops.begin());
    AM.invalidate(F, PreservedAnalyses::none());
    runPass(LoopUnrollPass(), F, AM);
    runPass(InstCombinePass(), F, AM);
    // The unroller may drop the metadata.
    for (Loop *Part : AM.getResult<LoopAnalysis>(F))
      Part->setLoopID(
          Forecast{.Run = {0}, .Step = stepOf(*Part, Machine)}.addTo(
              makeSettledLoopID(F.getContext()), F.getContext()));
  }
  runPass(EarlyCSEPass(), F, AM);
  runPass(ADCEPass(), F, AM);
  return {.Time = Copy.time(Machine),
          .IsVectorized = IsVectorized,
          .IsIdeal = false};
}

BasicBlock *sketchLoop(Loop &L, const Analyses &With, Sketch &To) {
  LoopBlocksRPO Order(&L);
  Order.perform(&With.Loops);
  ValueToValueMapTy Copies;
  BasicBlock &Start =
      copyCode(to_vector(Order), nullptr, nullptr, With, To, Copies);
  IRBuilder<> B(Start.getTerminator());
  // What LLVM carries in place of a load starts out in memory.
  for (PHINode &Phi : L.getHeader()->phis())
    for (auto [Index, Incoming] : enumerate(Phi.incoming_values()))
      if (auto *First = dyn_cast<LoadInst>(Incoming);
          First && First->getParent() == L.getLoopPredecessor()) {
        Instruction *Again = B.Insert(First->clone());
        Again->setOperand(0, To.standIn(First->getPointerOperand()));
        cast<PHINode>(Copies[&Phi])->setIncomingValue(Index, Again);
      }
  // Such tests as `n > 0` bound its counters.
  constexpr unsigned MostGuards = 8;
  const DomTreeNode *Above = With.Dominators[L.getHeader()];
  for (unsigned Guards = 0; Guards < MostGuards && (Above = Above->getIDom());
       ++Guards) {
    CmpPredicate Test;
    Value *Bound = nullptr;
    ConstantInt *Limit = nullptr;
    BasicBlock *Then = nullptr;
    BasicBlock *Else = nullptr;
    if (!match(Above->getBlock()->getTerminator(),
               m_Br(m_ICmp(Test, m_Value(Bound), m_ConstantInt(Limit)), Then,
                    Else)))
      continue;
    for (BasicBlock *Taken : {Then, Else})
      if (With.Dominators.dominates({Above->getBlock(), Taken}, L.getHeader()))
        B.CreateAssumption(
            B.CreateICmp(Taken == Then ? CmpInst::Predicate(Test)
                                       : CmpInst::getInversePredicate(Test),
                         To.standIn(Bound), Limit));
  }
  To.seal(Start);
  return cast<BasicBlock>(Copies[L.getHeader()]);
}

Baseline priceSketch(Sketch &Copy, const Gains &Planned, const Analyses &With,
                     const Target &Machine, FunctionAnalysisManager &AM) {
  Function &F = Copy.function();
  for (Loop *L : With.Loops.getLoopsInPreorder()) {
    Forecast Own{.Run = tripsOf(*L, With, /*EndsSoon=*/false),
                 .Gain = Planned.lookup_or(L, 1)};
    L->setLoopID(Own.addTo(L->getLoopID(), F.getContext()));
  }
  vectorizeLoops(F, AM, Machine);
  runPass(SLPVectorizerPass(), F, AM);
  runPass(EarlyCSEPass(), F, AM);
  runPass(ADCEPass(), F, AM);
  bool IsVectorized =
      !Planned.empty() ||
      any_of(AM.getResult<LoopAnalysis>(F).getLoopsInPreorder(),
             [&](const Loop *L) {
               return isSettled(L->getLoopID()) && stepOf(*L, Machine) > 1;
             });
  return {.Time = Copy.time(Machine),
          .IsVectorized = IsVectorized,
          .IsIdeal = false};
}

double scalarTimeOf(Loop &L, const Analyses &With, const Target &Machine,
                    FunctionAnalysisManager &AM) {
  Sketch Copy(With, AM);
  sketchLoop(L, With, Copy);
  Analyses Inside(Copy.function(), AM);
  for (Loop *Some : Inside.Loops.getLoopsInPreorder()) {
    Trips Run = tripsOf(*Some, Inside, /*EndsSoon=*/false);
    Some->setLoopID(makeSettledLoopID(Copy.function().getContext()));
    expectTrips(*Some, std::lround(Run.Count));
  }
  return priceSketch(Copy, Gains(), Inside, Machine, AM).Time.Entry.mean();
}

bool isTakenByLLVM(Loop &L, const Analyses &With, const Target &Machine,
                   FunctionAnalysisManager &AM) {
  if (!L.isInnermost() || !L.isSafeToClone() || sharesLocal(L, With.Evolution))
    return false;
  Sketch Copy(With, AM);
  sketchLoop(L, With, Copy);
  vectorizeLoops(Copy.function(), AM, Machine);
  return any_of(AM.getResult<LoopAnalysis>(Copy.function()),
                [](const Loop *Part) { return isSettled(Part->getLoopID()); });
}

Baseline priceBaseline(ArrayRef<BasicBlock *> Blocks, Instruction &First,
                       Instruction &End, const Analyses &With,
                       const Target &Machine, const Options &Opts,
                       FunctionAnalysisManager &AM) {
  Sketch Copy(With, AM);
  bool HasLoops = false;
  {
    ValueToValueMapTy Copies;
    BasicBlock &Start = copyCode(Blocks, &First, &End, With, Copy, Copies);
    for (BasicBlock *Block : drop_begin(Blocks))
      if (With.Loops.isLoopHeader(Block)) {
        const Loop &L = *With.Loops.getLoopFor(Block);
        addForecast(L, {.Run = tripsOf(L, With, /*EndsSoon=*/false)}, Copies);
        HasLoops = true;
      }
    Copy.seal(Start);
  }
  Function &F = Copy.function();
  if (HasLoops && Opts.Loops)
    vectorizeLoops(F, AM, Machine);
  runPass(SLPVectorizerPass(), F, AM);
  runPass(EarlyCSEPass(), F, AM);
  runPass(ADCEPass(), F, AM);
  bool IsVectorized = hasVectors(F);
  return {.Time = Copy.timeOnce(Machine),
          .IsVectorized = IsVectorized,
          .IsIdeal = false};
}

} // namespace lanewise::autovec
