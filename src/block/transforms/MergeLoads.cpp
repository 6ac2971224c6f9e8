#include "block/transforms/MergeLoads.h"

#include "block/ir/Access.h"
#include "support/Vectors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

#include <map>

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

constexpr int64_t LongestJoined = 16;

/// Whether \p Wide holds wherever \p Narrow does.
bool covers(Value *Wide, Value *Narrow, unsigned Depth = 4) {
  Value *Left = nullptr;
  Value *Right = nullptr;
  return Wide == Narrow ||
         (Depth != 0 &&
          match(Narrow, m_LogicalAnd(m_Value(Left), m_Value(Right))) &&
          (covers(Wide, Left, Depth - 1) || covers(Wide, Right, Depth - 1)));
}

bool covers(const Access &Wide, const Access &Narrow) {
  const Affine &First = Wide.Form.value();
  const Affine &Second = Narrow.Form.value();
  auto IsKept = [&](const Prefix &Limit) {
    return any_of(Narrow.Prefixes, [&](const Prefix &Own) {
      return Own.Dim == Limit.Dim && Own.Count == Limit.Count;
    });
  };
  return Wide.Element == Narrow.Element && Wide.Whole == Narrow.Whole &&
         First.Rows == Second.Rows && First.Bases == Second.Bases &&
         First.Strides == Second.Strides && all_of(Wide.Prefixes, IsKept) &&
         (!Wide.Bits || (Narrow.Bits && Wide.BitsAlong == Narrow.BitsAlong &&
                         covers(Wide.Bits, Narrow.Bits)));
}

/// Whether \p V is repeated and becomes a factor of a contraction.
bool isRepeatedFactor(Value *V) {
  return any_of(V->users(), [&](User *U) {
    std::optional<Op> Own = Op::of(U);
    return isa<InsertElementInst, ShuffleVectorInst>(U) || isBroadcast(U)
               ? isRepeatedFactor(U)
               : Own && Own->Is == Opcode::Contract;
  });
}

/// A load of a few bytes that lie side by side in each of its rows.
struct ShortLoad {
  static std::optional<ShortLoad> of(Instruction &I, bool TakesWords);

  Instruction *I;
  /// With the bytes along dimension 0.
  Access Where;
};

std::optional<ShortLoad> ShortLoad::of(Instruction &I, bool TakesWords) {
  const DataLayout &DL = I.getDataLayout();
  bool IsWord = TakesWords && I.getType()->isIntOrIntVectorTy(32) &&
                I.mayReadFromMemory() && isRepeatedFactor(&I);
  IRBuilder<> B(&I);
  if (auto *Scalar = dyn_cast<LoadInst>(&I);
      IsWord && Scalar && Scalar->isSimple() && !I.getType()->isVectorTy())
    return ShortLoad{.I = &I,
                     .Where = Access::dense(B, Scalar->getPointerOperand(),
                                            Shape(), I.getType())};
  std::optional<Access> Load = Access::of(I);
  if (!Load || Load->Stored || Load->isMasked() || !Load->Form ||
      Load->Form->Guard || !Load->Form->Rows.isScalar())
    return std::nullopt;
  if (IsWord && Load->Whole[0] == 1)
    return ShortLoad{.I = &I, .Where = *Load};
  if (!Load->isDense(DL) || DL.getTypeStoreSize(I.getType()) > 2)
    return std::nullopt;
  return ShortLoad{.I = &I,
                   .Where = Access::dense(B, Load->Form->Bases.front(),
                                          Shape(widthOf(&I)), Load->Element)};
}

/// By their offsets from one pointer.
using Neighbours = std::map<int64_t, ShortLoad>;

bool joinRuns(const Neighbours &Loads, Value *Base) {
  bool Changed = false;
  for (auto Next = Loads.begin(); Next != Loads.end();) {
    auto [Start, First] = *Next;
    Access Where = First.Where;
    int64_t Size = Where.Element->getScalarSizeInBits() / 8;
    auto Follows = [&](const Access &Own) {
      return Own.Element == Where.Element && Own.Whole == Where.Whole &&
             Own.Form.value().Strides == Where.Form.value().Strides;
    };
    SmallVector<Instruction *> Run;
    int64_t Bytes = 0;
    for (; Next != Loads.end() && Next->first == Start + Bytes &&
           Bytes < LongestJoined && Follows(Next->second.Where);
         ++Next) {
      Run.push_back(Next->second.I);
      Bytes += Where.Whole[0] * Size;
    }
    if (Bytes != LongestJoined && Bytes != LongestJoined / 2)
      continue;
    IRBuilder<> B(std::ranges::min(
        Run, [](Instruction *X, Instruction *Y) { return X->comesBefore(Y); }));
    Where.Whole[0] = Bytes / Size;
    Where.Alignment = Align(1);
    Where.Original = nullptr;
    Where.Form.value().Bases = {B.CreatePtrAdd(Base, B.getInt64(Start))};
    Where.Form.value().Strides[0] = B.getInt64(Size);
    Value *Joined = Where.create(B);
    const Shape &Each = First.Where.Whole;
    for (auto [Index, Old] : enumerate(Run)) {
      auto Lanes = map_to_vector(seq(Each.size()), [&](unsigned Flat) -> int {
        return Flat / Each[0] * Where.Whole[0] + Index * Each[0] +
               Flat % Each[0];
      });
      Old->replaceAllUsesWith(Each.isScalar()
                                  ? B.CreateExtractElement(Joined, Index)
                                  : B.CreateShuffleVector(Joined, Lanes));
    }
    Changed = true;
  }
  return Changed;
}

} // namespace

bool joinShortLoads(Function &F, FunctionAnalysisManager &AM,
                    const Target &Machine) {
  constexpr size_t MaxBases = 32;
  ScalarEvolution &SE = AM.getResult<ScalarEvolutionAnalysis>(F);
  bool TakesWords =
      Machine.registerBits() == 8 * LongestJoined &&
      Machine.addsByteProducts(Machine.registerBits(), /*Mixed=*/false);
  MapVector<Value *, Neighbours> Loads;
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (I.isTerminator() || I.mayHaveSideEffects()) {
      for (const auto &[Base, Own] : Loads.takeVector())
        Changed |= joinRuns(Own, Base);
    } else if (std::optional<ShortLoad> Load = ShortLoad::of(I, TakesWords)) {
      Value *Own = Load->Where.Form.value().Bases.front();
      std::optional<APInt> Gap;
      auto *Near = find_if(Loads, [&](const auto &Entry) {
        Gap = Own->getType() == Entry.first->getType()
                  ? SE.computeConstantDifference(SE.getSCEV(Own),
                                                 SE.getSCEV(Entry.first))
                  : std::nullopt;
        return Gap && Gap->isSignedIntN(32);
      });
      if (Near != Loads.end())
        Near->second.emplace(Gap->getSExtValue(), *Load);
      else if (Loads.size() < MaxBases)
        Loads[Own].emplace(0, *Load);
    }
  }
  return Changed;
}

bool mergeLoads(Function &F) {
  bool Changed = false;
  for (BasicBlock &Block : F) {
    // By their first base, the loads since the last write.
    DenseMap<Value *, SmallVector<Instruction *, 1>> Loads;
    for (Instruction &I : make_early_inc_range(Block)) {
      if (I.mayWriteToMemory())
        Loads.clear();
      std::optional<Access> Load = Access::of(I);
      if (!Load || Load->Stored || !Load->Form || Load->Form->Guard)
        continue;
      SmallVector<Instruction *, 1> &Earlier = Loads[Load->Form->Bases.front()];
      auto *Found = find_if(Earlier, [&](Instruction *Other) {
        return covers(Access::of(*Other).value(), *Load);
      });
      if (Found == Earlier.end()) {
        Earlier.push_back(&I);
        continue;
      }
      I.replaceAllUsesWith(*Found);
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace lanewise::block
