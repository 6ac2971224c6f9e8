#include "block/transforms/narrow/Taps.h"

#include "analysis/Instructions.h"
#include "block/transforms/Fallback.h"
#include "block/transforms/narrow/Narrow.h"
#include "block/transforms/narrow/Terms.h"
#include "support/Hoist.h"
#include "support/Sort.h"
#include "support/Vectors.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// With fewer weights, it is enough to know that each is small.
constexpr unsigned FewestTaps = 3;
constexpr int64_t Brightest = 255;
/// What a sum is raised by, so as not to be negative.
constexpr unsigned RaiseBits = 14;
constexpr int64_t Raise = 1 << RaiseBits;

struct Tap {
  Instruction *Bytes;
  /// A scalar.
  Value *Weight;
  int64_t Times;
};

struct Filter {
  Instruction *Sum;
  /// In the order of their loads.
  SmallVector<Tap, 8> Taps = {};
  int64_t Plus = 0;
};

/// Whether \p Sum goes only into a shift that would keep what it is raised by.
bool isScaledDown(const Instruction &Sum) {
  uint64_t Amount = 0;
  return Sum.hasOneUse() && elementBits(&Sum) == 32 &&
         match(Sum.user_back(),
               m_Shr(m_Specific(&Sum), m_ConstantInt(Amount))) &&
         Amount <= RaiseBits && !Sum.isUsedOutsideOfBlock(Sum.getParent());
}

/// \p Places numbers the vectors of bytes before it in its block.
std::optional<Filter> filterOf(Instruction &Sum,
                               const DenseMap<Value *, unsigned> &Places) {
  Filter Found{.Sum = &Sum};
  unsigned Unknown = 0;
  for (auto [Of, Times] : termsOf(Sum)) {
    Instruction *Bytes = nullptr;
    Value *Factor = ConstantInt::get(Sum.getType(), 1);
    const APInt *Fixed = nullptr;
    if (match(Of, m_APInt(Fixed))) {
      Found.Plus = SignExtend64<32>(Found.Plus + Times * Fixed->getSExtValue());
      continue;
    }
    auto Data = m_ZExt(m_Instruction(Bytes));
    if (!match(Of, m_CombineOr(Data, m_c_Mul(Data, m_Value(Factor)))) ||
        !Places.contains(Bytes) || !getSplatValue(Factor) || !isInt<16>(Times))
      return std::nullopt;
    Found.Taps.push_back(
        {.Bytes = Bytes, .Weight = getSplatValue(Factor), .Times = Times});
    Unknown += !isa<Constant>(Factor);
  }
  if (Unknown < FewestTaps || Found.Plus < 0 || Found.Plus > Raise / 4)
    return std::nullopt;
  sortBy(Found.Taps, [&](const Tap &Own) { return Places.lookup(Own.Bytes); });
  // The middle two are the heaviest, and had better not be a pair.
  if (Found.Taps.size() % 4 == 2)
    std::rotate(Found.Taps.begin(), Found.Taps.begin() + 1, Found.Taps.end());
  return Found;
}

/// The taps two at a time, if the machine has an instruction for that.
SmallVector<ArrayRef<Tap>> groupsOf(const Filter &Own, const Target &Machine) {
  SmallVector<ArrayRef<Tap>> Groups;
  for (ArrayRef<Tap> Rest = Own.Taps; !Rest.empty();
       Rest = Rest.drop_front(Groups.back().size()))
    Groups.push_back(Rest.take_front(Machine.addsPairsOf(8) ? 2 : 1));
  return Groups;
}

Value *weightOf(IRBuilderBase &B, const Tap &Own, Type *Ty) {
  return B.CreateMul(
      B.CreateSExtOrTrunc(Own.Weight, Ty),
      ConstantInt::getSigned(Ty, Own.Times, /*ImplicitTrunc=*/true));
}

/// A pair of weights has to be signed bytes whose products fit a signed short.
Value *fitsShorts(IRBuilderBase &B, const Filter &Own, const Target &Machine) {
  Value *Total = B.getInt64(0), *Positive = Total, *Heaviest = Total;
  for (ArrayRef<Tap> Group : groupsOf(Own, Machine)) {
    Value *Part = B.getInt64(0);
    for (const Tap &Next : Group) {
      Value *Weight = weightOf(B, Next, B.getInt64Ty());
      Total = B.CreateAdd(Weight, Total);
      Part = B.CreateAdd(
          B.CreateBinaryIntrinsic(Intrinsic::smax, Weight, B.getInt64(0)),
          Part);
    }
    Positive = B.CreateAdd(Part, Positive);
    if (Machine.addsPairsOf(8))
      Heaviest = B.CreateOr(Part, Heaviest);
  }
  int64_t Zero = Raise + Own.Plus;
  return B.CreateAnd(
      {B.CreateICmpULE(Positive, B.getInt64((UINT16_MAX - Zero) / Brightest)),
       B.CreateICmpULE(B.CreateSub(Positive, Total),
                       B.getInt64(Zero / Brightest)),
       B.CreateICmpULE(Heaviest, B.getInt64(INT8_MAX))});
}

void sumInShorts(const Filter &Own, const Target &Machine) {
  auto &Shift = *cast<Instruction>(Own.Sum->user_back());
  IRBuilder<> B(&Shift);
  Type *Words = Shift.getType();
  Type *Shorts = Words->getWithNewBitWidth(16);
  Value *Total = ConstantInt::get(Shorts, Raise + Own.Plus);
  for (ArrayRef<Tap> Group : groupsOf(Own, Machine)) {
    Value *Part = nullptr;
    for (const Tap &Next : Group) {
      Value *Weight = B.CreateSExt(
          weightOf(B, Next, B.getIntNTy(Machine.addsPairsOf(8) ? 8 : 16)),
          B.getInt16Ty());
      Value *Wide = B.CreateZExt(Next.Bytes, Shorts);
      Value *Term =
          B.CreateMul(Wide, B.CreateVectorSplat(widthOf(Wide), Weight));
      Part = Part ? B.CreateNSWAdd(Part, Term) : Term;
    }
    Total = B.CreateAdd(Part, Total);
  }
  uint64_t Amount =
      cast<Constant>(Shift.getOperand(1))->getUniqueInteger().getZExtValue();
  Value *Scaled = B.CreateSub(B.CreateZExt(B.CreateLShr(Total, Amount), Words),
                              ConstantInt::get(Words, Raise >> Amount));
  Shift.replaceAllUsesWith(Shift.isArithmeticShift()
                               ? Scaled
                               : B.CreateAnd(Scaled, UINT32_MAX >> Amount));
}

/// Moves the weights of \p Own ahead of \p First. Fails if it cannot.
bool hoistWeights(const Filter &Own, Instruction &First) {
  return all_of(Own.Taps, [&](const Tap &Next) {
    Value *Entry = Next.Weight;
    match(Entry, m_ZExtOrSExt(m_Value(Entry)));
    if (auto *Load = dyn_cast_if_present<LoadInst>(computedFrom(Entry, First));
        Load && Load->isSimple() &&
        canHoist(Load->getPointerOperand(), First) &&
        none_of(make_range(First.getIterator(), Load->getIterator()),
                std::mem_fn(&Instruction::mayWriteToMemory))) {
      hoist(Load->getPointerOperand(), First, First);
      Load->moveBefore(First.getIterator());
    }
    if (!canHoist(Next.Weight, First))
      return false;
    hoist(Next.Weight, First, First);
    return true;
  });
}

/// Those that need more than shorts, for all that is \p Known.
SmallVector<Filter, 1> filtersIn(BasicBlock &Block, const Target &Machine,
                                 function_ref<const Ranges &()> Known) {
  // Fewer ints fit one register, and are about as quick as shorts.
  unsigned Fewest = std::min(Machine.registerBits() / 16, 16U);
  SmallVector<Filter, 1> Filters;
  DenseMap<Value *, unsigned> Places;
  for (Instruction &I : Block) {
    if (!isa<FixedVectorType>(I.getType()) || widthOf(&I) < Fewest)
      continue;
    if (I.getType()->isIntOrIntVectorTy(8))
      Places.try_emplace(&I, Places.size());
    if (std::optional<Filter> Own =
            isScaledDown(I) ? filterOf(I, Places) : std::nullopt;
        Own && Fit(Known()[&I]).Bits > 16)
      Filters.push_back(std::move(*Own));
  }
  return Filters;
}

void makeVersions(BasicBlock &Block, SmallVector<Filter, 1> Filters,
                  const Target &Machine) {
  // This marks where the versions start, while weights are moved ahead of it.
  BasicBlock::iterator Start = Block.getFirstNonPHIIt();
  while (isHint(*Start))
    ++Start;
  Instruction &First =
      *new FreezeInst(ConstantInt::getTrue(Block.getContext()), "", Start);
  erase_if(Filters,
           [&](const Filter &Own) { return !hoistWeights(Own, First); });
  if (Filters.empty())
    return;
  IRBuilder<> B(&First);
  Value *AllFit = B.getTrue();
  // A weight may be poison where no lane needs it.
  for (const Filter &Own : Filters)
    AllFit = B.CreateAnd(B.CreateFreeze(fitsShorts(B, Own, Machine)), AllFit);
  addFallback(AllFit, First, *Block.getTerminator()->getPrevNode());
  for (const Filter &Own : Filters)
    sumInShorts(Own, Machine);
}

} // namespace

bool testTaps(Function &F, const Target &Machine) {
  std::optional<Ranges> Found;
  auto Known = [&]() -> const Ranges & {
    return Found ? *Found : Found.emplace(F);
  };
  // One block may deliver the weights of another, so each looks again.
  auto Blocks = filter_to_vector(make_pointer_range(F), [&](BasicBlock *Block) {
    return !filtersIn(*Block, Machine, Known).empty() &&
           mayHaveFallback(*Block);
  });
  for (BasicBlock *Block : Blocks)
    makeVersions(*Block, filtersIn(*Block, Machine, Known), Machine);
  // InstCombine would merge the ends of both versions while they look alike.
  if (!Blocks.empty())
    narrowArithmetic(F, Machine);
  return !Blocks.empty();
}

} // namespace lanewise::block
