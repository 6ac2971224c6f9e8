#include "ripple/shapes/Inference.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Locals.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace lanewise::ripple {

using block::DimSet;
using block::Shape;

namespace {

class Inference final : public block::Propagation {
public:
  Inference(pssa::Function &Body, const InferenceContext &Context,
            Inferred &Result)
      : Propagation(Body, Result), Context(Context), Result(Result),
        Rank(highestRank(Body.source())) {}

  void run();

private:
  void visitOperation(Instruction &I, const MaskShape &Mask) override;
  Shape writtenShapeOf(const Value *Condition) const override;
  DimSet exemptDims(const Value *Incoming) const override;

  Shape ofConstruct(CallBase &Call, Construct Kind, const Shape &Operands,
                    const MaskShape &Mask);
  std::optional<CallPlan> planCandidate(Instruction &I, const MaskShape &Mask);
  std::optional<CallPlan> planSpecialised(CallBase &Call,
                                          const MaskShape &Mask);

  const InferenceContext &Context;
  Inferred &Result;
  unsigned Rank;
};

DimSet Inference::exemptDims(const Value *Incoming) const {
  return constructOf(Incoming) == Construct::Reduced
             ? dimsAt(*cast<CallBase>(Incoming), 0)
             : 0;
}

Shape Inference::writtenShapeOf(const Value *Condition) const {
  return constructOf(Condition) == Construct::Implicit ? Shape()
                                                       : shapeOf(Condition);
}

Shape Inference::ofConstruct(CallBase &Call, Construct Kind,
                             const Shape &Operands, const MaskShape &Mask) {
  auto Block = [&] { return lanesOfBlock(Call.getArgOperand(0)); };
  switch (Kind) {
  case Construct::Id:
  case Construct::LoopId: {
    uint64_t Dim = constantAt(Call, 1).value_or(block::MaxRank);
    return Dim < block::MaxRank ? Block().only(1U << Dim) : Shape();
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
  case Construct::Iterations:
  case Construct::Collides:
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
  if (Plan.Vector->resizes())
    Plan.Run = Plan.Vector->runFor(Shapes).value();
  if (const std::optional<Candidate::Operand> &Returned = Plan.Vector->Result)
    Plan.Result = Plan.Vector->ElementWise && !Block
                      ? Plan.Vector->shapeIn(Plan.Run, *Returned)
                      : Returned->Lanes;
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
  Shape Operands = shapeOfOperands(I);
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

void Inference::run() {
  // Whether a local needs copies is judged on settled shapes only: an address
  // may yet gain the dimensions that a stored value already has.
  do {
    settle();
    forEachCopiedLocal(Body.source(), Result, Context.Functions,
                       [&](const AllocaInst &Local, const Shape &Copies) {
                         raise(&Local, Copies);
                       });
  } while (Changed);
}

} // namespace

Inferred inferShapes(pssa::Function &Body, const InferenceContext &Context) {
  Inferred Result;
  Inference(Body, Context, Result).run();
  return Result;
}

} // namespace lanewise::ripple
