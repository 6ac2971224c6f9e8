#include "ripple/Inference.h"

#include "ripple/Blocks.h"
#include "ripple/Constructs.h"
#include "ripple/Locals.h"
#include "simd/Gates.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::ripple {

using pssa::Predicate;
using simd::DimSet;
using simd::Shape;

namespace {

class Inference {
public:
  Inference(pssa::Function &Body, const InferenceContext &Context)
      : Body(Body), Context(Context), Rank(highestRank(Body.source())) {}

  Inferred run();

private:
  using MaskCache = DenseMap<const Predicate *, MaskShape>;

  void raise(const Value *V, const Shape &By);
  Shape shapeOf(const Value *V) const { return Result.Lanes[V]; }
  Shape writtenShapeOf(const Value *Condition) const;

  void addCondition(MaskShape &Mask, Value *Condition);
  MaskShape maskOf(const Predicate *P, MaskCache &Known);
  ArrayRef<Value *> decidersOf(const Value *Merge, ArrayRef<simd::Arm> Arms,
                               const Predicate *Fork);

  void visitList(pssa::ItemList &Items, const MaskShape &Root);
  void visitLoop(pssa::Loop &Loop, MaskShape Mask);
  void visitPhi(pssa::GatedPhi &Phi);
  void visitOperation(Instruction &I, const MaskShape &Mask);
  Shape ofConstruct(CallBase &Call, Construct Kind, const Shape &Operands,
                    const MaskShape &Mask);
  std::optional<CallPlan> planCandidate(Instruction &I, const MaskShape &Mask);
  std::optional<CallPlan> planSpecialised(CallBase &Call,
                                          const MaskShape &Mask);

  pssa::Function &Body;
  const InferenceContext &Context;
  unsigned Rank;
  Inferred Result;
  bool Changed = false;
};

void Inference::raise(const Value *V, const Shape &By) {
  if (Shape Raised = shapeOf(V) | By; Raised != shapeOf(V)) {
    Result.Lanes.Of[V] = Raised;
    Changed = true;
  }
}

Shape Inference::writtenShapeOf(const Value *Condition) const {
  return constructOf(Condition) == Construct::Implicit ? Shape()
                                                       : shapeOf(Condition);
}

void Inference::addCondition(MaskShape &Mask, Value *Condition) {
  Shape Tested = shapeOf(Condition);
  for (unsigned Dim : seq(Tested.rank())) {
    if (Tested[Dim] == 1)
      continue;
    if (Mask.All[Dim] != 1 && Mask.All[Dim] != Tested[Dim])
      Result.MaskConflicts.emplace_back(Mask.Sources[Dim], Condition);
    if (!Mask.Sources[Dim] || Mask.Written[Dim] == 1)
      Mask.Sources[Dim] = Condition;
  }
  Mask.All = Mask.All | Tested;
  Mask.Written = Mask.Written | writtenShapeOf(Condition);
}

MaskShape Inference::maskOf(const Predicate *P, MaskCache &Known) {
  if (auto Found = Known.find(P); Found != Known.end())
    return Found->second;
  MaskShape Mask = maskOf(P->parent(), Known);
  if (P->kind() == Predicate::Kind::And)
    addCondition(Mask, P->literal().Condition);
  for (const Predicate *Term : P->terms())
    for (Value *Condition : maskOf(Term, Known).Sources)
      if (Condition)
        addCondition(Mask, Condition);
  Known[P] = Mask;
  return Mask;
}

ArrayRef<Value *> Inference::decidersOf(const Value *Merge,
                                        ArrayRef<simd::Arm> Arms,
                                        const Predicate *Fork) {
  auto [Entry, IsNew] = Result.Deciders.try_emplace(Merge);
  if (IsNew) {
    SetVector<Value *> Conditions;
    for (const simd::Arm &A : Arms)
      simd::forEachCondition(A.Gate, Fork,
                             [&](Value *V) { Conditions.insert(V); });
    Entry->second.assign(Conditions.begin(), Conditions.end());
  }
  return Entry->second;
}

void Inference::visitPhi(pssa::GatedPhi &Phi) {
  SmallVector<simd::Arm, 2> Arms = simd::armsOf(Phi, Body.Predicates);
  if (Arms.empty())
    return;
  DimSet Exempt = 0;
  for (const simd::Arm &A : Arms) {
    raise(Phi.Node, shapeOf(A.Value));
    if (constructOf(A.Value) == Construct::Reduced) {
      Exempt = dimsAt(*cast<CallBase>(A.Value), 0);
      Result.Lanes.Preferred[Phi.Node] = A.Value;
    }
  }
  for (const Value *Condition : decidersOf(Phi.Node, Arms, simd::forkOf(Arms)))
    raise(Phi.Node, writtenShapeOf(Condition).without(Exempt));
}

void Inference::visitLoop(pssa::Loop &Loop, MaskShape Mask) {
  const Predicate *True = Body.Predicates.getTrue();
  simd::forEachCondition(Loop.Continue, True, [&](Value *Condition) {
    addCondition(Mask, Condition);
  });
  for (pssa::Mu Carried : Loop.Mus)
    raise(Carried.Node, shapeOf(Carried.initial()) | shapeOf(Carried.next()));
  visitList(Loop.Items, Mask);
  // Lanes that leave at different times take different values with them.
  for (pssa::Output Out : Loop.Outputs) {
    raise(Out.Node, shapeOf(Out.inner()));
    simd::Arm Again{.Value = nullptr, .Gate = Loop.Continue};
    for (const Value *Condition : decidersOf(Out.Node, Again, True))
      raise(Out.Node, shapeOf(Condition));
  }
}

Shape Inference::ofConstruct(CallBase &Call, Construct Kind,
                             const Shape &Operands, const MaskShape &Mask) {
  auto Block = [&] { return lanesOfBlock(Call.getArgOperand(0)); };
  switch (Kind) {
  case Construct::Id:
  case Construct::LoopId: {
    uint64_t Dim = constantAt(Call, 1).value_or(simd::MaxRank);
    return Dim < simd::MaxRank ? Block().only(1U << Dim) : Shape();
  }
  case Construct::Reduce:
    return Operands.without(dimsAt(Call, 0));
  case Construct::Pick: {
    Shape Picked = shapeOf(Call.getArgOperand(2));
    DimSet Dims = dimsAt(Call, 0);
    return (Picked.dims() & Dims) == 0 ? Picked : Operands.without(Dims);
  }
  case Construct::Broadcast:
    return Operands | Block().only(dimsAt(Call, 1));
  case Construct::Slice:
    return Operands.without(slicedDims(Call));
  case Construct::Stack:
  case Construct::Reshape:
  case Construct::Reinterpret:
  case Construct::FromVector:
    return Block();
  case Construct::Leave: {
    auto &Record = *cast<CallBase>(Call.getArgOperand(0));
    raise(&Record, Mask.Written.without(dimsAt(Record, 0)));
    return {};
  }
  case Construct::Block:
  case Construct::Size:
  case Construct::ToVector:
  case Construct::Copies:
    return {};
  default:
    return Operands;
  }
}

std::optional<CallPlan> Inference::planCandidate(Instruction &I,
                                                 const MaskShape &Mask) {
  if (!Context.Vectors.anyNamedFor(I))
    return std::nullopt;
  CallPlan Plan;
  auto *Call = dyn_cast<CallBase>(&I);
  append_range(Plan.Args, Call ? Call->args() : I.operands());
  std::optional<Shape> Block;
  if (!Plan.Args.empty() && declaredBlock(Plan.Args.front())) {
    Block = lanesOfBlock(Plan.Args.front());
    Plan.Args.erase(Plan.Args.begin());
  }
  auto Shapes =
      map_to_vector(Plan.Args, [&](Value *Arg) { return shapeOf(Arg); });
  for (const Shape &Arg : Shapes)
    Plan.Run = Plan.Run | Arg;
  if (Plan.Run.isScalar() && !Block)
    return std::nullopt;

  Plan.Vector = Context.Vectors.match(
      {.Call = I,
       .Args = Plan.Args,
       .ArgShapes = Shapes,
       .Block = Block,
       .Rank = Rank,
       .Caller = Context.Written,
       .Masked = (Mask.All.dims() &
                  (Plan.Run | Block.value_or(Shape())).dims()) != 0});
  if (!Plan.Vector)
    return std::nullopt;
  if (const std::optional<Candidate::Operand> &Returned = Plan.Vector->Result)
    Plan.Result =
        Plan.Vector->ElementWise && !Block ? Plan.Run : Returned->Lanes;
  Plan.Run = Plan.Run | Plan.Result;
  return Plan;
}

std::optional<CallPlan> Inference::planSpecialised(CallBase &Call,
                                                   const MaskShape &Mask) {
  Function *Callee = definedCallee(Call);
  if (!Callee)
    return std::nullopt;
  CallShapes Shapes;
  Shapes.Mask = Mask.All;
  CallPlan Plan;
  bool TakesBlock = false;
  for (Value *Arg : Call.args()) {
    std::optional<DeclaredBlock> Block = declaredBlock(Arg);
    Shapes.Args.push_back(Block ? Block->Lanes : shapeOf(Arg));
    Shapes.BlockRanks.push_back(Block ? static_cast<int>(Block->Rank) : -1);
    TakesBlock |= Block.has_value();
    Plan.Args.push_back(Arg);
    Plan.Run = Plan.Run | shapeOf(Arg);
  }
  if (!TakesBlock &&
      (Plan.Run.isScalar() || !Context.Functions.isRipple(*Callee)))
    return std::nullopt;
  Specialisation Copy = Context.Specialise(Call, Shapes);
  Plan.Specialised = Copy.Fn;
  Plan.Result = Copy.Result;
  return Plan;
}

void Inference::visitOperation(Instruction &I, const MaskShape &Mask) {
  if (!Mask.All.isScalar())
    Result.Masks[&I] = Mask;
  Shape Operands;
  for (const Value *Operand : I.operand_values())
    Operands = Operands | shapeOf(Operand);
  if (std::optional<Construct> Kind = constructOf(&I)) {
    raise(&I, ofConstruct(cast<CallBase>(I), *Kind, Operands, Mask));
    return;
  }

  std::optional<CallPlan> Plan = planCandidate(I, Mask);
  if (auto *Call = dyn_cast<CallBase>(&I); Call && !Plan)
    Plan = planSpecialised(*Call, Mask);
  raise(&I, Plan ? Plan->Result : Operands);
  if (Plan)
    Result.Calls[&I] = *Plan;
  else
    Result.Calls.erase(&I);
}

void Inference::visitList(pssa::ItemList &Items, const MaskShape &Root) {
  MaskCache Known{{Body.Predicates.getTrue(), Root}};
  for (pssa::Item &Next : Items) {
    MaskShape Mask = maskOf(Next.Pred, Known);
    if (auto *Op = dyn_cast<pssa::Operation>(&Next))
      visitOperation(*Op->Inst, Mask);
    else if (auto *Phi = dyn_cast<pssa::GatedPhi>(&Next))
      visitPhi(*Phi);
    else
      visitLoop(cast<pssa::Loop>(Next), Mask);
  }
}

Inferred Inference::run() {
  // Whether a local needs copies is judged on settled shapes only: an address
  // may yet gain the dimensions that a stored value already has.
  do {
    do {
      Changed = false;
      Result.MaskConflicts.clear();
      visitList(Body.Items, {});
    } while (Changed);
    forEachCopiedLocal(Body.source(), Result, Context.Functions,
                       [&](const AllocaInst &Local, const Shape &Copies) {
                         raise(&Local, Copies);
                       });
  } while (Changed);
  return std::move(Result);
}

} // namespace

Inferred inferShapes(pssa::Function &Body, const InferenceContext &Context) {
  return Inference(Body, Context).run();
}

} // namespace lanewise::ripple
