#include "block/transforms/narrow/SmallInvariants.h"

#include "block/transforms/Fallback.h"
#include "block/transforms/narrow/Narrow.h"
#include "support/Vectors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

struct Bounds {
  int Least, Most;
};

/// What is tried for a weight, widest first, and what is assumed of the rest.
constexpr Bounds Weights[] = {
    {-128, 128}, {0, 256}, {-64, 127}, {-64, 64}, {0, 16}};
constexpr Bounds Shifts{0, 15}, Offsets{-128, 128};
constexpr unsigned MaxTests = 5;
/// How far a scalar is traced back to what it is made from.
constexpr unsigned MaxDepth = 4;
/// What a second version has to save: a share, and a number of operations.
constexpr double LeastShare = 0.3, LeastSaving = 4;

/// In rising order of how tightly they are bounded.
enum class Role : uint8_t { Offset, Weight, Shift };
using Invariants = SmallMapVector<Value *, Role, 4>;

/// The operand that \p V follows from, by a step that keeps it about as large.
Value *sourceOf(Value *V) {
  Value *From = nullptr;
  return match(V,
               m_CombineOr(m_ZExtOrSExt(m_Value(From)),
                           m_CombineOr(m_Sub(m_ConstantInt(), m_Value(From)),
                                       m_Add(m_Value(From), m_ConstantInt()))))
             ? From
             : nullptr;
}

/// The scalars from outside \p Block that meet its pixels, if any is a weight
/// or a shift.
Invariants invariantsOf(BasicBlock &Block) {
  Invariants Found;
  for (Instruction &I : Block) {
    if (!isa<FixedVectorType>(I.getType()) ||
        !I.getType()->isIntOrIntVectorTy(32) || !isa<BinaryOperator>(I))
      continue;
    for (Use &Operand : I.operands()) {
      Value *Root = getSplatValue(Operand);
      if (!Root || isa<Constant>(Root))
        continue;
      for (unsigned Depth = 0; Depth < MaxDepth && sourceOf(Root); ++Depth)
        Root = sourceOf(Root);
      // What was loaded in the block cannot be tested ahead of it.
      if (auto *Own = dyn_cast<Instruction>(Root);
          (Own && Own->getParent() == &Block) || elementBits(Root) < 16)
        continue;
      Role Is = I.isShift() && Operand.getOperandNo() == 1 ? Role::Shift
                : I.getOpcode() == Instruction::Mul        ? Role::Weight
                                                           : Role::Offset;
      Found[Root] = std::max(Found.lookup(Root), Is);
    }
  }
  if (Found.size() > MaxTests ||
      all_of(Found,
             [](const auto &Next) { return Next.second == Role::Offset; }) ||
      !mayHaveFallback(Block))
    return {};
  return Found;
}

Bounds boundsOf(Role Is, Bounds Weight) {
  return Is == Role::Shift ? Shifts : Is == Role::Weight ? Weight : Offsets;
}

ConstantRange rangeOf(const Value *Root, Bounds Own) {
  return {APInt(elementBits(Root), Own.Least, /*isSigned=*/true),
          APInt(elementBits(Root), Own.Most + 1, /*isSigned=*/true)};
}

/// \p V again at \p B, if that is made from any of the \p Copies.
Value *restate(IRBuilderBase &B, Value *V, DenseMap<Value *, Value *> &Copies,
               unsigned Depth = 0) {
  if (Value *Known = Copies.lookup(V))
    return Known;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Depth > MaxDepth + 2 ||
      !(sourceOf(I) || isa<ShuffleVectorInst, InsertElementInst>(I)))
    return V;
  Instruction *New = I->clone();
  for (Use &Operand : New->operands())
    Operand.set(restate(B, Operand, Copies, Depth + 1));
  if (New->isIdenticalTo(I)) {
    New->deleteValue();
    return V;
  }
  return Copies[V] = B.Insert(New);
}

void makeVersions(BasicBlock &Head, const Invariants &Roots, Bounds Weight) {
  Instruction &First = *Head.getFirstNonPHIIt();
  IRBuilder<> B(&First);
  auto Limits = [&](const Value *Root, Role Is) {
    auto [Least, Most] = boundsOf(Is, Weight);
    return std::pair(ConstantInt::getSigned(Root->getType(), Least),
                     ConstantInt::getSigned(Root->getType(), Most));
  };
  Value *AreSmall = B.getTrue();
  for (auto [Root, Is] : Roots) {
    auto [Least, Most] = Limits(Root, Is);
    // An invariant may be poison where no lane needs it.
    AreSmall =
        B.CreateAnd(B.CreateFreeze(B.CreateICmpULE(B.CreateSub(Root, Least),
                                                   B.CreateSub(Most, Least))),
                    AreSmall);
  }
  addFallback(AreSmall, First, *Head.getTerminator()->getPrevNode());

  SmallVector<Instruction *> Own(make_pointer_range(*First.getParent()));
  B.SetInsertPoint(&First);
  DenseMap<Value *, Value *> Copies;
  for (auto [Root, Is] : Roots) {
    auto [Least, Most] = Limits(Root, Is);
    Copies[Root] = B.CreateBinaryIntrinsic(
        Intrinsic::smin, B.CreateBinaryIntrinsic(Intrinsic::smax, Root, Least),
        Most);
  }
  for (Instruction *I : Own)
    for (Use &Operand : I->operands())
      Operand.set(restate(B, Operand, Copies));
}

} // namespace

bool testSmallInvariants(Function &F, const Target &Machine) {
  MapVector<BasicBlock *, Invariants> Open;
  for (BasicBlock &Block : F)
    if (Invariants Roots = invariantsOf(Block); !Roots.empty())
      Open[&Block] = std::move(Roots);
  if (Open.empty())
    return false;
  Ranges Proven(F);
  auto Before = operationsOnceNarrowed(F, Machine, Proven);
  SmallVector<std::pair<BasicBlock *, Bounds>> Chosen;
  for (Bounds Weight : Weights) {
    DenseMap<const Value *, ConstantRange> Assumed;
    for (const Invariants &Roots : make_second_range(Open))
      for (auto [Root, Is] : Roots) {
        ConstantRange &Range =
            Assumed.try_emplace(Root, Proven[Root]).first->second;
        Range = Range.intersectWith(rangeOf(Root, boundsOf(Is, Weight)),
                                    ConstantRange::Signed);
      }
    auto After =
        operationsOnceNarrowed(F, Machine, Ranges(F, std::move(Assumed)));
    for (BasicBlock *Block : make_first_range(Open))
      if (Before[Block] - After[Block] >=
              std::max(LeastSaving, LeastShare * Before[Block]) &&
          !is_contained(make_first_range(Chosen), Block))
        Chosen.emplace_back(Block, Weight);
    if (Chosen.size() == Open.size())
      break;
  }
  // One version may deliver what another tests, so each looks again.
  for (auto [Block, Weight] : Chosen)
    if (Invariants Roots = invariantsOf(*Block); !Roots.empty())
      makeVersions(*Block, Roots, Weight);
  // InstCombine would drop the bounds, which the test makes needless.
  if (!Chosen.empty())
    narrowArithmetic(F, Machine);
  return !Chosen.empty();
}

} // namespace lanewise::block
