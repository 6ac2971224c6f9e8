#include "block/transforms/contract/Depth.h"

#include "block/ir/Access.h"
#include "block/transforms/contract/Products.h"
#include "block/transforms/contract/Views.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::block {

namespace {

using Kind = Product::Kind;

constexpr size_t MaxTerms = 256;
constexpr unsigned MaxDepth = 64, MostLanes = 4096;

/// Tells whether one value is another with each load one element further on.
class Neighbours {
public:
  explicit Neighbours(ScalarEvolution &SE) : SE(SE) {}

  bool operator()(Value *First, Value *Next, unsigned Depth = 0);

  /// The largest shape that it has met.
  Shape Whole;
  bool Moves = false, Broadcasts = false;

private:
  bool isNext(Value *First, Value *Next, Type *Element) {
    std::optional<APInt> Gap =
        SE.computeConstantDifference(SE.getSCEV(Next), SE.getSCEV(First));
    Moves = true;
    return Gap && *Gap == SE.getDataLayout().getTypeStoreSize(Element);
  }
  void note(const Shape &Some) {
    Whole = Some.size() > Whole.size() ? Some : Whole;
  }

  ScalarEvolution &SE;
};

bool Neighbours::operator()(Value *First, Value *Next, unsigned Depth) {
  constexpr unsigned MaxSteps = 8;
  if (Value *Scalar =
          First->getType()->isVectorTy() ? getSplatValue(First) : nullptr;
      Scalar && First != Next) {
    Value *Other = getSplatValue(Next);
    Broadcasts = true;
    return Other && (*this)(Scalar, Other, Depth + 1);
  }
  auto *Left = dyn_cast<Instruction>(First);
  auto *Right = dyn_cast<Instruction>(Next);
  if (First == Next || !Left || !Right || Depth > MaxSteps ||
      isa<PHINode>(Left) ||
      !Left->isSameOperationAs(Right,
                               Instruction::CompareIgnoringAlignment |
                                   Instruction::CompareUsingIntersectedAttrs))
    return First == Next;
  if (isa<LoadInst>(Left))
    return cast<LoadInst>(Left)->isSimple() && !Left->getType()->isVectorTy() &&
           isNext(Left->getOperand(0), Right->getOperand(0), Left->getType());
  if (std::optional<Access> Load = Access::of(*Left); Load && Load->Form) {
    std::optional<Access> Other = Access::of(*Right);
    // The lanes of a filter overlap, and its own instructions suit it better.
    std::optional<int> Stride = Load->Form->constantStride(Load->firstDim());
    note(Load->Whole);
    return Other && Other->Form && Other->Whole == Load->Whole &&
           !Load->isMasked() && !Other->isMasked() && !Load->Form->Guard &&
           Load->Form->Rows.isScalar() &&
           Load->Form->Strides == Other->Form->Strides &&
           (!Stride || *Stride >= 4) &&
           isNext(Load->Form->Bases.front(), Other->Form->Bases.front(),
                  Load->Element);
  }
  if (isBroadcast(Left)) {
    note(Op::of(Left).value().Whole);
    Broadcasts = true;
  } else if (!isa<BinaryOperator, CastInst>(Left) &&
             !readsConstantTable(*Left)) {
    return false;
  }
  return all_of_zip(
      Left->operand_values(), Right->operand_values(),
      [&](Value *X, Value *Y) { return (*this)(X, Y, Depth + 1); });
}

/// Products whose factors lie one after another.
struct Run {
  SmallVector<Product, 4> Terms;
  Shape Whole;
};

class DepthFinder {
public:
  DepthFinder(Instruction &Sum, SmallVector<Product> Terms, ScalarEvolution &SE)
      : Sum(Sum), Rest(std::move(Terms)), SE(SE), Lanes(SE), B(&Sum) {}

  Value *run();

private:
  bool isNext(const Product &First, Product &Next, Shape &Whole) const;
  void findRuns();
  Value *productsOf(const Run &Own, const Shape &Deep);
  Value *plain(const Product &P);

  Instruction &Sum;
  SmallVector<Product> Rest;
  SmallVector<Run, 0> Runs;
  ScalarEvolution &SE;
  Views Lanes;
  IRBuilder<> B;
};

/// It swaps the factors of \p Next if they then follow those of \p First.
bool DepthFinder::isNext(const Product &First, Product &Next,
                         Shape &Whole) const {
  if (First.Is != Next.Is || !First.goesWith(Next) ||
      First.Dropped != Next.Dropped)
    return false;
  for (bool Swapped : {false, true}) {
    Neighbours Left(SE), Right(SE);
    if (!Left(First.Left, Swapped ? Next.Right : Next.Left) || !Left.Moves ||
        !Right(First.Right, Swapped ? Next.Left : Next.Right) || !Right.Moves ||
        (First.Is == Kind::Shorts && !Left.Broadcasts && !Right.Broadcasts))
      continue;
    if (Swapped)
      std::swap(Next.Left, Next.Right);
    Whole = Left.Whole.size() > Right.Whole.size() ? Left.Whole : Right.Whole;
    return Whole.size() == widthOf(&Sum) && Whole.rank() < MaxRank;
  }
  return false;
}

void DepthFinder::findRuns() {
  auto MayJoin = [](const Product &P) {
    return (P.Is == Kind::Bytes || P.Is == Kind::Shorts) && !P.Condition &&
           !isa<Constant>(P.Left) && !isa<Constant>(P.Right);
  };
  auto Open = filter_to_vector(Rest, MayJoin);
  erase_if(Rest, MayJoin);
  while (!Open.empty()) {
    Run Own{.Terms = {Open.front()}, .Whole = {}};
    Open.erase(Open.begin());
    for (size_t Index = 0; Index < Open.size();) {
      Product Other = Open[Index];
      Product Head = Own.Terms.front();
      Shape Whole;
      if (isNext(Own.Terms.back(), Other, Whole)) {
        Own.Terms.push_back(Other);
      } else if (isNext(Other, Head, Whole)) {
        if (Head.Left != Own.Terms.front().Left)
          std::swap(Other.Left, Other.Right);
        Own.Terms.insert(Own.Terms.begin(), Other);
      } else {
        ++Index;
        continue;
      }
      Own.Whole = Whole;
      Open.erase(Open.begin() + Index);
      Index = 0;
    }
    for (ArrayRef<Product> Left = Own.Terms; !Left.empty();) {
      size_t Depth = bit_floor(
          std::min<size_t>({Left.size(), MaxDepth, MostLanes / widthOf(&Sum)}));
      if (Depth < Left.front().ratio() || Own.Whole.isScalar()) {
        append_range(Rest, Left);
        break;
      }
      Runs.push_back({.Terms = SmallVector<Product, 4>(Left.take_front(Depth)),
                      .Whole = Own.Whole});
      Left = Left.drop_front(Depth);
    }
  }
}

Value *DepthFinder::productsOf(const Run &Own, const Shape &Deep) {
  auto Factor = [&](Value *Product::*Side) {
    View Some = Lanes.pick(
        B,
        map_to_vector(seq(Deep.size()),
                      [&](unsigned Flat) {
                        return LaneRef{
                            .Source = Own.Terms[Flat % Deep[0]].*Side,
                            .Lane = static_cast<int>(Flat / Deep[0])};
                      }),
        Deep);
    Some.Lanes = B.CreateSExt(Some.Lanes, typeOf(Some.Own, B.getInt32Ty()));
    if (unsigned Dropped = Own.Terms.front().Dropped;
        Dropped != 0 && Side == &Product::Left)
      Some.Lanes = B.CreateAShr(Some.Lanes, Dropped);
    return Some.in(B, Deep);
  };
  Value *Left = Factor(&Product::Left);
  return B.CreateMul(Left, Factor(&Product::Right));
}

Value *DepthFinder::plain(const Product &P) {
  Value *Own = B.CreateSExt(P.Left, Sum.getType());
  if (P.Dropped != 0)
    Own = B.CreateAShr(Own, P.Dropped);
  if (P.Right)
    Own = B.CreateMul(Own, B.CreateSExt(P.Right, Sum.getType()));
  if (P.Condition)
    Own =
        B.CreateSelect(P.Condition, Own, Constant::getNullValue(Sum.getType()));
  return applyScales(B, Own, P, std::identity());
}

Value *DepthFinder::run() {
  findRuns();
  if (Runs.empty())
    return nullptr;
  Value *Total = Constant::getNullValue(Sum.getType());
  for (const Product &P : Rest)
    Total = B.CreateAdd(plain(P), Total);
  while (!Runs.empty()) {
    Run Like = Runs.front();
    Shape Deep(Like.Terms.size());
    for (auto [Index, Dim] : enumerate(dimsIn(Like.Whole.dims())))
      Deep[Index + 1] = Like.Whole[Dim];
    Value *Terms = Constant::getNullValue(typeOf(Deep, B.getInt32Ty()));
    erase_if(Runs, [&](const Run &Own) {
      bool Joins = Own.Terms.size() == Deep[0] && Own.Whole == Like.Whole &&
                   Own.Terms.front().goesWith(Like.Terms.front());
      if (Joins)
        Terms = B.CreateAdd(productsOf(Own, Deep), Terms);
      return Joins;
    });
    Value *Own =
        Op{.Is = Opcode::Reduce, .Whole = Deep, .Along = 1, .Function = "add"}
            .create(B, Sum.getType(), Terms);
    Total = B.CreateAdd(
        applyScales(B, Own, Like.Terms.front(), std::identity()), Total);
  }
  return Total;
}

bool isSum(const Value *V) {
  return match(V, m_CombineOr(m_AddLike(m_Value(), m_Value()),
                              m_Sub(m_Value(), m_Value())));
}

} // namespace

bool findDepth(Function &F, FunctionAnalysisManager &AM,
               const Target &Machine) {
  // The last of a sum comes first, and takes its parts along.
  SmallVector<Instruction *> Sums;
  bool HasProduct = false;
  for (Instruction &I : instructions(F))
    if (isa<FixedVectorType>(I.getType()) &&
        I.getType()->isIntOrIntVectorTy(32)) {
      HasProduct |= match(&I, m_Mul(m_Value(), m_Unless(m_Constant())));
      if (isSum(&I) && !(I.hasOneUse() && isSum(I.user_back()) &&
                         I.user_back()->getParent() == I.getParent()))
        Sums.emplace_back(&I);
    }
  if (!HasProduct || Sums.empty())
    return false;
  Ranges Known(F);
  auto IsScale = [&](Value *V) {
    return getSplatValue(V) || Known[V].getMinSignedBits() > 16;
  };
  auto StaysWhole = [](Value *) { return false; };
  ProductReader Reader{.Known = Known,
                       .Machine = Machine,
                       .IsScale = IsScale,
                       .StaysWhole = StaysWhole,
                       .MostLanes = 4};
  SmallPtrSet<Value *, 16> Replaced;
  for (Instruction *Sum : reverse(Sums)) {
    Value *Root = Sum;
    while (!Replaced.contains(Root) && Root->hasOneUse() &&
           isa<BinaryOperator>(Root->user_back()))
      Root = Root->user_back();
    SmallVector<Product> Terms =
        Replaced.contains(Root) ? SmallVector<Product>() : Reader.read(*Sum);
    if (Terms.size() < 2 || Terms.size() > MaxTerms)
      continue;
    if (Value *New = DepthFinder(*Sum, std::move(Terms),
                                 AM.getResult<ScalarEvolutionAnalysis>(F))
                         .run()) {
      Sum->replaceAllUsesWith(New);
      Replaced.insert(Sum);
    }
  }
  return !Replaced.empty();
}

} // namespace lanewise::block
