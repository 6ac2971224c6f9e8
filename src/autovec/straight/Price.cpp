#include "autovec/straight/Price.h"

#include "autovec/plan/Baseline.h"
#include "autovec/plan/Sketch.h"
#include "block/cost/Estimator.h"
#include "block/cost/Shuffles.h"
#include "block/ir/Access.h"
#include "support/Vectors.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace lanewise::autovec::straight {

namespace {

Timing priceOurs(const Packed &Own, const Analyses &With, const Target &Machine,
                 FunctionAnalysisManager &AM) {
  Sketch Priced(With, AM);
  BasicBlock *Only =
      BasicBlock::Create(Own.Block->getContext(), "", &Priced.function());
  IRBuilder<> B(Only);
  DenseMap<const Value *, Value *> Copies;
  auto CopyOf = [&](Value *V) {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : Priced.standIn(V);
  };
  for (const BasicBlock *Block : {Own.Start.Block, Own.Block})
    for (const Instruction &I : *Block) {
      Instruction *Copy = I.clone();
      for (Use &Operand : Copy->operands())
        Operand.set(CopyOf(Operand));
      Copies[&I] = B.Insert(Copy);
    }
  if (Own.Start.Passes)
    Sketch::keep(B, CopyOf(Own.Start.Passes));
  for (Value *Result : make_second_range(Own.Results))
    Sketch::keep(B, CopyOf(Result));
  B.CreateRetVoid();
  Priced.seal(*Only);
  Machine.reserveRegisters(Priced.function());
  finishVectorCode(Priced.function(), AM, Machine, {}, {});
  return Priced.timeOnce(Machine);
}

} // namespace

double roughSizeOf(const BasicBlock &Block, const Target &Machine) {
  // Arithmetic mostly ends up as wide as the data, or as shorts. Shifts of
  // longs tell of fixed-point products that need them.
  unsigned MostBits = 16;
  for (const Instruction &I : Block)
    if (isa<LoadInst, StoreInst>(I) && getLoadStoreType(&I)->isVectorTy())
      MostBits =
          std::max(MostBits, getLoadStoreType(&I)->getScalarSizeInBits());
    else if (I.getType()->isVectorTy() && I.isShift() && elementBits(&I) > 32)
      MostBits = elementBits(&I);
  auto Registers = [&](const Value *V) -> double {
    return V->getType()->isVectorTy()
               ? divideCeil(widthOf(V) * std::min(MostBits, elementBits(V)),
                            Machine.registerBits())
               : 1;
  };
  auto Steps = [&](const ShuffleVectorInst &Shuffle) {
    auto [Moves, Blends] = block::stepsOf(
        Shuffle, std::clamp(elementBits(&Shuffle), 8U, MostBits), Machine);
    return (2 * Moves) + Blends;
  };
  double Size = 0;
  for (const Instruction &I : Block) {
    const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
    std::optional<block::Op> Own = block::Op::of(&I);
    std::optional<block::Access> Access = block::Access::of(I);
    int First = 0;
    if (isa<GetElementPtrInst, BitCastInst>(I) ||
        (isa<CastInst>(I) && !I.getType()->isVectorTy()))
      continue;
    if (isa<StoreInst>(I))
      Size += Registers(I.getOperand(0));
    else if (Own && Own->Is == block::Opcode::Reduce)
      Size += Registers(I.getOperand(0)) + 6;
    else if (Access && Access->Scattered && Access->Scattered->Table)
      Size += std::min(2.0 * widthOf(&I),
                       1 + Registers(&I) * Access->Scattered->Entries / 16);
    else if (Access && Access->Scattered)
      Size += (Access->isMasked() ? 5 : 2) * widthOf(&I);
    else if (Access && Access->isMasked())
      Size += Machine.masksMemory(
                  FixedVectorType::get(Access->Element, Access->Whole.size()))
                  ? 3
                  : 4 * Access->Whole.size();
    else if (!Shuffle)
      Size += isa<InsertElementInst, ExtractElementInst>(I) ? 1 : Registers(&I);
    else if (Shuffle->isConcat() || Shuffle->isZeroEltSplat() ||
             Shuffle->isExtractSubvectorMask(First) ||
             Shuffle->isIdentityWithPadding())
      Size += 0.75;
    else
      Size += Steps(*Shuffle);
  }
  return Size;
}

unsigned widestIn(const BasicBlock &Block) {
  unsigned Widest = 0;
  for (const Instruction &I : Block)
    if (I.getType()->isVectorTy())
      Widest = std::max(Widest, widthOf(&I));
  return Widest;
}

std::optional<Refusal> weigh(MutableArrayRef<Packed> Versions,
                             const Analyses &With, const Target &Machine,
                             const Options &Opts, FunctionAnalysisManager &AM) {
  Packed &Own = Versions.front();
  Timing Ours = priceOurs(Own, With, Machine, AM);
  for (Packed &Other : Versions.drop_front())
    if (Timing Time = priceOurs(Other, With, Machine, AM);
        Time.Entry.mean() < Ours.Entry.mean()) {
      std::swap(Own, Other);
      Ours = Time;
    }
  Cycles After = Ours.Entry;
  // Work in place is mostly read again soon, which a masked store holds up.
  if (any_of(*Own.Block, [](const Instruction &I) {
        std::optional<block::Access> Access = block::Access::of(I);
        return Access && Access->Stored && Access->isMasked();
      }))
    After += Machine.costs()[Cost::StalledLoad];
  Baseline Rival =
      priceBaseline(Own.Source.Blocks.getArrayRef(), *Own.Source.First,
                    *Own.Source.End, With, Machine, Opts, AM);
  Cycles Before = Rival.Time.Entry;
  // A few scalars are mostly stored just before, and read again just after.
  // That is quicker from the integer registers.
  constexpr unsigned FewLanes = 4;
  if (!Rival.IsVectorized && Own.Lanes <= FewLanes)
    After += Machine.costs()[Cost::LoadLatency] / 2;
  // Code for many narrow lanes does better than its price says, unless it is
  // the longer. LLVM's own grows in the back end, which takes its shuffles
  // apart.
  constexpr unsigned ManyLanes = 16;
  constexpr double Allowance = 1.2, OfVectors = 1.1, OfScalars = 0.6;
  bool IsShorter =
      Own.Lanes >= ManyLanes &&
      Ours.EntryOperations < (Rival.IsVectorized ? OfVectors : OfScalars) *
                                 Rival.Time.EntryOperations;
  Own.Gain = (Before / After).mean();
  if (block::isClearGain((IsShorter ? Allowance : 1) * Before / After))
    return std::nullopt;
  if (Rival.IsVectorized)
    return Refusal{Reason::LLVMDoesAsWell};
  return gainsTooLittle(Reason::GroupNoGain, Own.Gain,
                        block::ClearGain / (IsShorter ? Allowance : 1));
}

} // namespace lanewise::autovec::straight
