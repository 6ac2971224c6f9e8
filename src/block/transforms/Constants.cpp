#include "block/transforms/Constants.h"

#include "block/ir/Combiner.h"
#include "block/ir/Op.h"
#include "support/Vectors.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/CFG.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// A constant of more lanes would be larger than the code that makes it.
constexpr unsigned MostLanes = 1024;

Value *reduceConstant(IRBuilderBase &B, const Op &Own, Constant &Terms) {
  Combiner By = Combiner::named(Own.Function).value();
  Shape Kept = Own.Whole.without(Own.Along);
  SmallVector<Value *> Totals(Kept.size(),
                              By.neutral(Terms.getType()->getScalarType()));
  for (unsigned Flat : seq(Own.Whole.size())) {
    Value *&Total = Totals[Kept.flatIndex(Own.Whole.coordOf(Flat))];
    Total = By.combine(B, Total, Terms.getAggregateElement(Flat));
  }
  return Kept.isScalar()
             ? Totals.front()
             : ConstantVector::get(map_to_vector(Totals, CastTo<Constant>));
}

Value *fold(CallInst &Call, const Op &Own) {
  IRBuilder<> B(&Call);
  unsigned Lanes = Own.Whole.size();
  auto Shuffle = [&](auto From) {
    return B.CreateShuffleVector(
        Call.getArgOperand(0),
        map_to_vector(seq(Lanes),
                      [&](unsigned Lane) -> int { return From(Lane); }));
  };
  auto Wrapped = [&](int64_t Index) { return (Index % Lanes + Lanes) % Lanes; };
  auto *Last = dyn_cast<Constant>(Call.getArgOperand(Call.arg_size() - 1));
  if (!Last || Lanes > MostLanes || isa<ConstantExpr>(Last) ||
      Last->containsConstantExpression())
    return nullptr;
  auto *Number = dyn_cast<ConstantInt>(Last);
  switch (Own.Is) {
  case Opcode::Prefix:
    return Number ? ConstantVector::get(map_to_vector(
                        seq(Lanes),
                        [&](unsigned Lane) -> Constant * {
                          return B.getInt1(Lane < Number->getZExtValue());
                        }))
                  : nullptr;
  case Opcode::Broadcast:
    return Last->getType()->isVectorTy() ? Shuffle([&](unsigned Lane) {
      return Own.Whole.without(Own.Along).flatIndex(Own.Whole.coordOf(Lane));
    })
                                         : nullptr;
  case Opcode::Rotate:
    return Number ? Shuffle([&](unsigned Lane) {
      return (Wrapped(Number->getSExtValue()) + Lane) % Lanes;
    })
                  : nullptr;
  case Opcode::Permute:
    return Shuffle([&](unsigned Lane) {
      auto *Index = dyn_cast<ConstantInt>(Last->getAggregateElement(Lane));
      return Index ? Wrapped(Index->getSExtValue()) : 0;
    });
  case Opcode::Reduce:
    return is_contained<StringRef>({"add", "and", "or", "xor"}, Own.Function)
               ? reduceConstant(B, Own, *Last)
               : nullptr;
  default:
    return nullptr;
  }
}

} // namespace

bool foldConstants(Function &F) {
  bool Changed = false;
  SmallPtrSet<Value *, 16> Touched;
  for (BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (Instruction &I : make_early_inc_range(*Block)) {
      Value *New = nullptr;
      if (std::optional<Op> Own = Op::of(&I))
        New = fold(cast<CallInst>(I), *Own);
      else if (Touched.contains(&I))
        New = ConstantFoldInstruction(&I, F.getDataLayout());
      if (!New)
        continue;
      Touched.insert_range(I.users());
      I.replaceAllUsesWith(New);
      Changed = true;
    }
  return Changed;
}

} // namespace lanewise::block
