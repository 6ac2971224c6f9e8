#include "simd/refine/InPlace.h"

#include "simd/Block.h"
#include "simd/Vectors.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <map>

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr unsigned MaxNodes = 128;
/// The most operations that the fields share, and that each would then repeat.
constexpr unsigned MaxShared = 3;
/// The most registers that a piece of a loaded value may be shuffled from.
constexpr unsigned MaxSources = 3;
/// How far to look when matching the operands of commutative operations.
constexpr unsigned Lookahead = 3;

/// One value for each field.
using Tuple = SmallVector<Value *, 4>;

/// Where a lane of \p V comes from, behind any shuffles.
LaneRef origin(Value *V, int Lane) {
  while (auto *Shuffle = dyn_cast<ShuffleVectorInst>(V)) {
    int Width = widthOf(Shuffle->getOperand(0));
    Lane = Shuffle->getMaskValue(Lane);
    if (Lane < 0)
      return {};
    V = Shuffle->getOperand(Lane / Width);
    Lane %= Width;
  }
  return {.Source = V, .Lane = Lane};
}

auto inputsOf(Instruction &I) {
  return isa<CallInst>(I) ? cast<CallInst>(I).args() : I.operands();
}

/// Whether \p A and \p B do the same to each lane of their operands.
bool areAlike(Value *A, Value *B) {
  auto *I = dyn_cast<Instruction>(A);
  auto *J = dyn_cast<Instruction>(B);
  if (!I || !J || !I->isSameOperationAs(J))
    return false;
  if (auto *Call = dyn_cast<IntrinsicInst>(I))
    return Call->getCalledOperand() == cast<CallInst>(J)->getCalledOperand() &&
           isTriviallyVectorizable(Call->getIntrinsicID());
  if (isa<BitCastInst>(I))
    return elementBits(I) == elementBits(I->getOperand(0));
  return isa<UnaryOperator, BinaryOperator, CastInst, CmpInst, SelectInst,
             FreezeInst>(I);
}

unsigned likeness(Value *A, Value *B, unsigned Depth);

unsigned operandLikeness(Instruction &I, Instruction &J, bool Crossed,
                         unsigned Depth) {
  return likeness(I.getOperand(0), J.getOperand(Crossed), Depth) +
         likeness(I.getOperand(1), J.getOperand(!Crossed), Depth);
}

unsigned likeness(Value *A, Value *B, unsigned Depth) {
  if (isa<ShuffleVectorInst>(A) && isa<ShuffleVectorInst>(B))
    return (origin(A, 0).Source == origin(B, 0).Source) + (A == B);
  if (Depth == 0 || !areAlike(A, B))
    return isa<Constant>(A) && isa<Constant>(B);
  auto &I = *cast<Instruction>(A);
  auto &J = *cast<Instruction>(B);
  if (isa<CastInst>(I))
    return 1 + likeness(I.getOperand(0), J.getOperand(0), Depth);
  if (I.getNumOperands() < 2)
    return 1;
  return 1 + std::max(operandLikeness(I, J, false, Depth - 1),
                      I.isCommutative() ? operandLikeness(I, J, true, Depth - 1)
                                        : 0);
}

/// The tuples of the operands of \p Of, whose members are alike.
SmallVector<Tuple, 3> operandsOf(const Tuple &Of) {
  auto &First = *cast<Instruction>(Of.front());
  SmallVector<Tuple, 3> Operands(range_size(inputsOf(First)));
  for (Value *Member : Of) {
    auto &I = *cast<Instruction>(Member);
    for (auto [Into, Operand] : zip(Operands, inputsOf(I)))
      Into.push_back(Operand);
    if (I.isCommutative() && operandLikeness(First, I, true, Lookahead) >
                                 operandLikeness(First, I, false, Lookahead))
      std::swap(Operands[0].back(), Operands[1].back());
  }
  return Operands;
}

class Merger {
public:
  Merger(IRBuilderBase &B, const Tuple &Root, unsigned Lanes)
      : B(B), Root(Root), Lanes(Lanes) {}

  bool isWorthwhile();
  Value *emit(unsigned Piece) {
    Built.clear();
    return emit(Root, Piece);
  }

private:
  bool visit(const Tuple &Of);
  bool isCheapLeaf(const Tuple &Of) const;
  SmallVector<LaneRef, 16> lanesOf(const Tuple &Of, unsigned Piece) const;
  Value *emit(const Tuple &Of, unsigned Piece);

  IRBuilderBase &B;
  const Tuple &Root;
  unsigned Lanes;
  /// The operands of each tuple; none for a leaf.
  std::map<Tuple, SmallVector<Tuple, 3>> Nodes;
  /// The operations that only one field needs.
  SmallPtrSet<Value *, 32> Own;
  unsigned Shared = 0;
  bool SavesShuffles = false;
  std::map<Tuple, Value *> Built;
};

bool isInvariant(Value *V) { return isa<Constant>(V) || getSplatValue(V); }

SmallVector<LaneRef, 16> Merger::lanesOf(const Tuple &Of,
                                         unsigned Piece) const {
  SmallVector<LaneRef, 16> Refs;
  for (unsigned At : seq(Piece * Lanes, (Piece + 1) * Lanes)) {
    Value *Member = Of[At % Of.size()];
    Value *Scalar = getSplatValue(Member);
    Refs.push_back(Scalar ? LaneRef{.Source = Scalar}
                          : origin(Member, At / Of.size()));
  }
  return Refs;
}

bool Merger::isCheapLeaf(const Tuple &Of) const {
  if (elementBits(Of.front()) != elementBits(Root.front()) ||
      (!all_equal(Of) && !all_of(Of, IsaPred<ShuffleVectorInst>)))
    return false;
  return all_of(seq(Of.size()), [&](unsigned Piece) {
    SmallSet<std::pair<Value *, int>, MaxSources + 1> Registers;
    for (auto [Source, Lane] : lanesOf(Of, Piece))
      Registers.insert({Source, Lane / static_cast<int>(Lanes)});
    return Registers.size() <= MaxSources;
  });
}

bool Merger::visit(const Tuple &Of) {
  if (!Nodes.try_emplace(Of).second)
    return true;
  Value *First = Of.front();
  if (!First->getType()->isVectorTy())
    return all_equal(Of);
  if (all_of(Of, isInvariant))
    return true;
  bool IsShared = all_equal(Of);
  // Going on to the source of a shared value keeps its range in sight.
  if (Nodes.size() > MaxNodes ||
      !all_of(Of, [&](Value *V) { return areAlike(First, V); }) ||
      (IsShared && !isa<CastInst>(First) && Shared++ >= MaxShared)) {
    SavesShuffles |= !IsShared;
    return isCheapLeaf(Of);
  }
  if (!IsShared && !isa<CastInst>(First))
    Own.insert_range(Of);
  return all_of(Nodes[Of] = operandsOf(Of),
                [&](const Tuple &Operand) { return visit(Operand); });
}

bool Merger::isWorthwhile() {
  if (!visit(Root) || !SavesShuffles)
    return false;
  SmallPtrSet<Value *, 32> Replaced;
  for (const auto &[Of, Operands] : Nodes)
    Replaced.insert_range(Of);
  // Whatever else needs a field's own value would have it computed twice.
  return all_of(Own, [&](Value *V) {
    return V->hasOneUse() ||
           all_of(V->users(), [&](User *U) { return Replaced.contains(U); });
  });
}

Value *Merger::emit(const Tuple &Of, unsigned Piece) {
  Type *Element = Of.front()->getType()->getScalarType();
  if (Element == Of.front()->getType())
    return Of.front();
  if (auto Found = Built.find(Of); Found != Built.end())
    return Found->second;
  const SmallVector<Tuple, 3> &Operands = Nodes[Of];
  if (Operands.empty())
    return Built[Of] = assemble(B, lanesOf(Of, Piece), Element);

  auto In = map_to_vector<3>(
      Operands, [&](const Tuple &Operand) { return emit(Operand, Piece); });
  Type *Ty = FixedVectorType::get(Element, Lanes);
  Value *Result = nullptr;
  if (auto *Call = dyn_cast<IntrinsicInst>(Of.front())) {
    Result = B.CreateIntrinsic(Ty, Call->getIntrinsicID(), In);
  } else {
    Instruction *Copy = cast<Instruction>(Of.front())->clone();
    Copy->dropUnknownNonDebugMetadata();
    for (auto [Index, Operand] : enumerate(In))
      Copy->setOperand(Index, Operand);
    Copy->mutateType(Ty);
    Result = B.Insert(Copy);
  }
  propagateIRFlags(Result, Of);
  return Built[Of] = Result;
}

} // namespace

SmallVector<Value *> computeInPlace(IRBuilderBase &B, ArrayRef<Value *> Fields,
                                    unsigned Lanes) {
  Tuple Root(Fields);
  Merger Tree(B, Root, Lanes);
  if (!Tree.isWorthwhile())
    return {};
  return map_to_vector(seq(Root.size() * widthOf(Root.front()) / Lanes),
                       [&](unsigned Piece) { return Tree.emit(Piece); });
}

} // namespace lanewise::simd
