#include "ripple/mistakes/LaneValues.h"

#include "ripple/Constructs.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanewise::ripple {

using Number = LaneValues::Number;

/// Past these, a value or a predicate is simply not known.
static constexpr unsigned MaxDepth = 100;
static constexpr unsigned MaxSteps = 1'000'000;
static constexpr unsigned MaxProducts = 16;

static Number plus(Number Sum, const Number &More, uint64_t Times = 1) {
  for (auto [Unknown, Factor] : More)
    if ((Sum[Unknown] += Factor * Times) == 0)
      Sum.erase(Unknown);
  return Sum;
}

static Number valueOf(const ConstantInt &C) {
  return LaneValues::constant(C.getBitWidth() == 1 ? C.getZExtValue()
                                                   : C.getSExtValue());
}

static bool isSmallInteger(const Type *Ty) {
  return Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64;
}

/// \p I on \p Operands, if they are all constants.
static std::optional<Number> fold(const Instruction &I,
                                  ArrayRef<Number> Operands) {
  SmallVector<Constant *> Constants;
  for (auto [Operand, N] : zip(I.operand_values(), Operands)) {
    std::optional<int64_t> Known = LaneValues::asConstant(N);
    if (isa<Function>(Operand))
      Constants.push_back(cast<CallBase>(I).getCalledFunction());
    else if (Known && isSmallInteger(Operand->getType()))
      Constants.push_back(ConstantInt::get(Operand->getType(), *Known,
                                           /*IsSigned=*/true,
                                           /*ImplicitTrunc=*/true));
    else
      return std::nullopt;
  }
  auto *Folded = dyn_cast_if_present<ConstantInt>(
      ConstantFoldInstOperands(&I, Constants, I.getDataLayout()));
  return Folded && isSmallInteger(Folded->getType())
             ? std::optional(valueOf(*Folded))
             : std::nullopt;
}

Number LaneValues::constant(uint64_t Value) { return plus({}, {{0, Value}}); }

std::optional<int64_t> LaneValues::asConstant(const Number &N) {
  if (N.empty())
    return 0;
  return N.size() == 1 && N.contains(0) ? std::optional(N.at(0)) : std::nullopt;
}

Number LaneValues::unknown(const void *Operation, uint64_t Detail,
                           std::vector<Number> Operands) {
  auto Entry = Unknowns.try_emplace({Operation, Detail, std::move(Operands)},
                                    Unknowns.size() + 1);
  return {{Entry.first->second, 1}};
}

Number LaneValues::multiply(const Number &Left, const Number &Right) {
  if (Left.size() * Right.size() > MaxProducts)
    return unknown(nullptr, Instruction::Mul, {Left, Right});
  Number Product;
  for (auto [First, Times] : Left)
    for (auto [Second, Again] : Right) {
      auto [Low, High] = std::minmax(First, Second);
      Product = plus(std::move(Product),
                     Low == 0 ? Number{{High, 1}}
                              : unknown(nullptr, Instruction::Mul,
                                        {{{Low, 1}}, {{High, 1}}}),
                     Times * Again);
    }
  return Product;
}

Number LaneValues::address(const GEPOperator &Element, unsigned Lane) {
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(Code.dataLayout().getIndexTypeSizeInBits(Element.getType()), 0);
  if (!Element.collectOffset(Code.dataLayout(), Offset.getBitWidth(), Indices,
                             Offset))
    return unknown(&Element, Lane);
  Number Sum = plus(of(Element.getPointerOperand(), Lane),
                    constant(Offset.getSExtValue()));
  for (const auto &[Index, Size] : Indices)
    Sum = plus(std::move(Sum), of(Index, Lane), Size.getSExtValue());
  return Sum;
}

Number LaneValues::compute(const Instruction &I, unsigned Lane) {
  if (const auto *Phi = dyn_cast_if_present<pssa::GatedPhi>(Code.itemOf(&I)))
    for (auto [Incoming, Gate] : zip(I.operand_values(), Phi->Gates))
      if (holds(Gate, Lane, [](auto &) { return false; }) == true)
        return of(Incoming, Lane);
  if (constructOf(&I) == Construct::TripCount)
    return of(I.getOperand(1), Lane);
  if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, LoadInst,
           MinMaxIntrinsic>(I) ||
      I.isVolatile())
    return unknown(&I, Lane);

  std::vector<Number> In;
  for (const Value *Operand : I.operand_values())
    In.push_back(of(Operand, Lane));
  if (std::optional<Number> Folded = fold(I, In))
    return *Folded;
  switch (I.getOpcode()) {
  case Instruction::Add:
    return plus(In[0], In[1]);
  case Instruction::Sub:
    return plus(In[0], In[1], -1);
  case Instruction::Mul:
    return multiply(In[0], In[1]);
  case Instruction::Shl:
    if (std::optional<uint64_t> Bits = asConstant(In[1]); Bits && *Bits < 64)
      return plus({}, In[0], uint64_t{1} << *Bits);
    break;
  case Instruction::Trunc:
  case Instruction::SExt:
  case Instruction::ZExt:
    return In[0];
  case Instruction::Select:
    if (std::optional<int64_t> Chosen = asConstant(In[0]))
      return In[*Chosen != 0 ? 1 : 2];
    break;
  case Instruction::ICmp:
    if (std::optional<int64_t> Gap = asConstant(plus(In[0], In[1], -1)))
      return constant(
          ICmpInst::compare(APInt(64, *Gap), APInt(64, 0),
                            cast<ICmpInst>(I).getSignedPredicate()));
    break;
  default:
    break;
  }
  const auto *Compare = dyn_cast<CmpInst>(&I);
  return unknown(I.getType(),
                 Compare ? -Compare->getPredicate() : I.getOpcode(),
                 std::move(In));
}

Number LaneValues::of(const Value *V, unsigned Lane) {
  if ((Code.dimsOf(V) & Dims) == 0)
    Lane = 0;
  if (auto Found = Known.find({V, Lane}); Found != Known.end())
    return Found->second;
  SaveAndRestore Deeper(Depth, Depth + 1);
  const auto *I = dyn_cast<Instruction>(V);
  const auto *C = dyn_cast<ConstantInt>(V);
  Number Result;
  if (std::optional<Number> Chosen = Given(V, Lane))
    Result = *Chosen;
  else if (C && isSmallInteger(C->getType()))
    Result = valueOf(*C);
  else if (Depth <= MaxDepth && isa<GEPOperator>(V))
    Result = address(*cast<GEPOperator>(V), Lane);
  else if (Depth <= MaxDepth && I)
    Result = compute(*I, Lane);
  else
    Result = unknown(V, Lane);
  return Known[{V, Lane}] = Result;
}

std::optional<bool> LaneValues::holds(const pssa::Predicate *P, unsigned Lane,
                                      Assumptions IsMet) {
  if (P->isTrue())
    return true;
  SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth > MaxDepth || ++Steps > MaxSteps)
    return std::nullopt;
  if (P->kind() == pssa::Predicate::Kind::Or) {
    std::optional<bool> Some = false;
    for (const pssa::Predicate *Term : P->terms())
      if (std::optional<bool> Own = holds(Term, Lane, IsMet); Own == true)
        return true;
      else if (!Own)
        Some.reset();
    return Some;
  }
  std::optional<bool> Before = holds(P->parent(), Lane, IsMet);
  if (Before == false)
    return false;
  const pssa::Literal &Test = P->literal();
  Number Tested = of(Test.Condition, Lane);
  if (!asConstant(Tested))
    return IsMet(*P) ? Before : std::nullopt;
  bool Matches = Test.Cases.empty()
                     ? !Tested.empty()
                     : any_of(Test.Cases, [&](const ConstantInt *Case) {
                         return valueOf(*Case) == Tested;
                       });
  return Matches == Test.Negated ? false : Before;
}

std::optional<bool>
LaneValues::hold(ArrayRef<const pssa::Predicate *> Predicates, unsigned Lane,
                 Assumptions IsMet) {
  std::optional<bool> All = true;
  for (const pssa::Predicate *P : Predicates)
    if (std::optional<bool> Own = holds(P, Lane, IsMet); Own == false)
      return false;
    else if (!Own)
      All.reset();
  return All;
}

} // namespace lanewise::ripple
