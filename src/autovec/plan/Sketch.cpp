#include "autovec/plan/Sketch.h"

#include "analysis/Profile.h"
#include "block/cost/Estimator.h"
#include "pssa/Build.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace lanewise::autovec {

namespace {

constexpr StringLiteral SketchName = "lanewise_sketch";

constexpr StringLiteral ForecastName = "lanewise.forecast";

/// About how many lanes \p L goes through, one by one.
double lanesOf(const pssa::Loop &L) {
  using namespace PatternMatch;
  constexpr double Usual = 16;
  uint64_t Bound = 0;
  return L.Continue->kind() == pssa::Predicate::Kind::And &&
                 match(L.Continue->literal().Condition,
                       m_ICmp(m_Value(), m_ConstantInt(Bound))) &&
                 Bound != 0 && Bound <= 4 * Usual
             ? static_cast<double>(Bound)
             : Usual;
}

class SketchEstimator final : public block::Estimator {
public:
  using Estimator::Estimator;

private:
  Expectation expect(const pssa::Loop &L) const override {
    // The others go through the lanes of a block.
    Forecast Own = Forecast::of(L.Metadata).value_or(Forecast{{lanesOf(L)}});
    return {.Run = Own.Step == 0 ? Own.Run : Trips{0}, .Gain = Own.Gain};
  }
};

} // namespace

MDNode *Forecast::nodeIn(MDNode *LoopID) {
  return findOptionMDForLoopID(LoopID, ForecastName);
}

std::optional<Forecast> Forecast::of(MDNode *LoopID) {
  MDNode *Node = nodeIn(LoopID);
  if (!Node)
    return std::nullopt;
  auto Figure = [&](unsigned Index) {
    return mdconst::extract<ConstantFP>(Node->getOperand(Index))
        ->getValue()
        .convertToDouble();
  };
  return Forecast{
      .Run = {.Count = Figure(1), .When = static_cast<Trips::Known>(Figure(2))},
      .Gain = Figure(3),
      .Step = Figure(4)};
}

MDNode *Forecast::addTo(MDNode *LoopID, LLVMContext &Context) const {
  SmallVector<Metadata *> Parts{MDString::get(Context, ForecastName)};
  for (double Figure : {Run.Count, static_cast<double>(Run.When), Gain, Step})
    Parts.push_back(ConstantAsMetadata::get(
        ConstantFP::get(Type::getDoubleTy(Context), Figure)));
  return makePostTransformationMetadata(Context, LoopID, ForecastName,
                                        MDNode::getDistinct(Context, Parts));
}

static Function *createLike(Function &Real, ArrayRef<Type *> Params) {
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(Real.getContext()), Params, false),
      Function::PrivateLinkage, SketchName, Real.getParent());
  copyTarget(Real, *F);
  F->removeFnAttr(Attribute::NoReturn);
  if (Real.hasPersonalityFn())
    F->setPersonalityFn(Real.getPersonalityFn());
  return F;
}

Sketch::Sketch(const Analyses &With, FunctionAnalysisManager &AM)
    : Real(With.function()), Evolution(With.Evolution), AM(AM),
      LastFunction(&Real.getParent()->getFunctionList().back()),
      LastGlobal(Real.getParent()->global_empty()
                     ? nullptr
                     : &*std::prev(Real.getParent()->global_end())),
      F(createLike(Real, {})),
      Entry(BasicBlock::Create(Real.getContext(), "", F)) {
  // No remark is hot enough for this.
  LLVMContext &Context = Real.getContext();
  if (!Context.isDiagnosticsHotnessThresholdSetFromPSI())
    RemarkThreshold = Context.getDiagnosticsHotnessThreshold();
  Context.setDiagnosticsHotnessThreshold(UINT64_MAX);
}

bool Sketch::isSketch(const Function &F) {
  return F.getName().starts_with(SketchName);
}

Sketch::~Sketch() {
  Real.getContext().setDiagnosticsHotnessThreshold(RemarkThreshold);
  Module &M = *Real.getParent();
  AM.clear(*F, F->getName());
  F->eraseFromParent();
  for (Function &Added : make_early_inc_range(
           make_range(std::next(LastFunction->getIterator()), M.end())))
    if (Added.isDeclaration() && Added.use_empty())
      Added.eraseFromParent();
  for (GlobalVariable &Added : make_early_inc_range(make_range(
           LastGlobal ? std::next(LastGlobal->getIterator()) : M.global_begin(),
           M.global_end()))) {
    Added.removeDeadConstantUsers();
    if (Added.use_empty())
      Added.eraseFromParent();
  }
}

Value *Sketch::unknown(Type *Ty) {
  return Arguments.emplace_back(std::make_unique<Argument>(Ty), AttributeSet())
      .first.get();
}

Value *Sketch::argumentFor(Value &V) {
  AttrBuilder Facts(V.getContext());
  if (V.getType()->isPointerTy()) {
    const DataLayout &DL = Real.getDataLayout();
    if (isIdentifiedFunctionLocal(&V))
      Facts.addAttribute(Attribute::NoAlias);
    bool MayBeNull = false;
    bool MayBeFreed = false;
    uint64_t Bytes =
        V.getPointerDereferenceableBytes(DL, MayBeNull, MayBeFreed);
    Facts.addDereferenceableAttr(MayBeNull ? 0 : Bytes);
    Facts.addAlignmentAttr(V.getPointerAlignment(DL));
  } else if (V.getType()->isIntegerTy()) {
    if (ConstantRange Range = computeConstantRange(&V, /*ForSigned=*/false);
        !Range.isEmptySet())
      Facts.addRangeAttr(Range);
  }
  Value *Result = unknown(V.getType());
  Arguments.back().second = AttributeSet::get(V.getContext(), Facts);
  return Result;
}

Value *Sketch::standIn(Value *V, unsigned Depth) {
  if (!isa<Instruction, Argument>(V))
    return V;
  if (Value *Found = Known.lookup({V, nullptr}))
    return Found;
  Value *Result = nullptr;
  SmallVector<const Value *, 2> Objects;
  if (V->getType()->isPointerTy())
    getUnderlyingObjects(V, Objects);
  if (auto *I = dyn_cast<Instruction>(V);
      I && Depth < MaxAnalysisRecursionDepth &&
      isa<GetElementPtrInst, SExtInst, ZExtInst, OverflowingBinaryOperator>(
          I)) {
    Instruction *Copy = I->clone();
    for (Use &Operand : Copy->operands())
      Operand.set(standIn(Operand, Depth + 1));
    Result = Entry.Insert(Copy);
  } else if (isa<PHINode>(V) && Evolution.isSCEVable(V->getType()) &&
             isa<SCEVAddRecExpr>(Evolution.getSCEV(V))) {
    Result = standIn(Evolution.getSCEV(V));
  } else if (Objects.size() == 1 && Objects.front() != V &&
             Objects.front()->getType() == V->getType()) {
    Value *Object = standIn(const_cast<Value *>(Objects.front()));
    Result = Entry.CreatePtrAdd(Object, unknown(Entry.getInt64Ty()));
  } else {
    Result = argumentFor(*V);
  }
  return Known[{V, nullptr}] = Result;
}

/// Sums are taken apart, so that addresses stay a constant distance apart.
Value *Sketch::standIn(const SCEV *S) {
  if (const auto *Fixed = dyn_cast<SCEVConstant>(S))
    return Fixed->getValue();
  if (const auto *Plain = dyn_cast<SCEVUnknown>(S))
    return standIn(Plain->getValue());
  auto Unknown = [&](const void *Key, const void *More, Type *Ty) {
    Value *&Result = Known[{Key, More}];
    return Result ? Result : Result = unknown(Ty);
  };
  auto Add = [&](Value *Left, Value *Right) {
    if (Right->getType()->isPointerTy())
      std::swap(Left, Right);
    return Left->getType()->isPointerTy() ? Entry.CreatePtrAdd(Left, Right)
                                          : Entry.CreateAdd(Left, Right);
  };
  if (const auto *Chain = dyn_cast<SCEVAddRecExpr>(S)) {
    const SCEV *Step = Chain->getOperand(1);
    return Add(standIn(Chain->getStart()),
               Unknown(Chain->getLoop(), Step, Step->getType()));
  }
  if (!isa<SCEVAddExpr>(S))
    return Unknown(S, nullptr, S->getType());
  Value *Total = nullptr;
  for (const SCEV *Term : reverse(S->operands()))
    Total = Total ? Add(Total, standIn(Term)) : standIn(Term);
  return Total;
}

void Sketch::keep(IRBuilderBase &B, Value *V) {
  B.CreateIntrinsic(Intrinsic::fake_use, {}, V);
}

void Sketch::seal(BasicBlock &First) {
  Entry.CreateBr(&First);
  Function *Whole =
      createLike(Real, map_to_vector(Arguments, [](const auto &Entry) {
                   return Entry.first->getType();
                 }));
  Whole->splice(Whole->end(), F);
  std::exchange(F, Whole)->eraseFromParent();
  for (auto [Given, Own] : zip_equal(Arguments, F->args())) {
    Given.first->replaceAllUsesWith(&Own);
    F->addParamAttrs(Own.getArgNo(),
                     AttrBuilder(F->getContext(), Given.second));
  }
  stripDebugInfo(*F);
  assert(!verifyFunction(*F, &errs()));
}

Timing Sketch::time(const Target &Machine) {
  AM.clear(*F, F->getName());
  std::unique_ptr<pssa::Function> Body = pssa::build(*F);
  SketchEstimator Model(Machine);
  Timing Result{.Entry = Model.cyclesOf(Body->Items),
                .EntryOperations = Model.Operations};
  for (const pssa::Item &Next : Body->Items)
    if (const auto *L = dyn_cast<pssa::Loop>(&Next))
      if (std::optional<Forecast> Own = Forecast::of(L->Metadata);
          Own && Own->Step != 0) {
        // Only its early exits depend on the count.
        block::Estimator::Iteration Each = Model.iterationOf(*L, GuessedTrips);
        Result.Parts.push_back({.Step = Own->Step,
                                .Each = longer(Each.Work, Each.Wait),
                                .Work = Each.Work,
                                .Operations = Each.Operations});
      }
  sort(Result.Parts, [](const Timing::Part &A, const Timing::Part &B) {
    return A.Step > B.Step;
  });
  return Result;
}

Timing Sketch::timeOnce(const Target &Machine) {
  constexpr double Exposed = 0.25;
  DenseMap<const Value *, Cycles> Ready;
  Cycles Last;
  for (BasicBlock *Block : ReversePostOrderTraversal(F))
    for (const Instruction &I : *Block) {
      Cycles Done;
      for (const Value *Operand : I.operand_values())
        if (isa<Instruction, Argument>(Operand) && !isa<StoreInst>(I))
          Done = longer(Done, Ready.lookup(Operand) +
                                  block::latencyOf(I, *Operand, Machine));
      Last = longer(Last, Ready[&I] = Done);
    }
  Timing Result = time(Machine);
  Result.Entry += Exposed * Last;
  return Result;
}

} // namespace lanewise::autovec
