#include "block/transforms/ShortLoops.h"

#include "block/ir/Access.h"
#include "target/Target.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::block {

namespace {

constexpr const char *HeldMD = "lanewise.loop.held";
constexpr const char *DisableMD = "llvm.loop.unroll.disable";
constexpr unsigned MaxTaps = 7, MaxProducts = 16;
/// The limit for a loop that the transforms gain from.
constexpr uint64_t MaxWantedSize = 1500;

void release(Loop &L) {
  if (getBooleanLoopAttribute(&L, HeldMD))
    L.setLoopID(makePostTransformationMetadata(
        L.getHeader()->getContext(), L.getLoopID(), {HeldMD, DisableMD}, {}));
}

/// About how many instructions \p I becomes.
uint64_t sizeOf(const Instruction &I, const Target &Machine) {
  if (isa<PHINode, GetElementPtrInst>(I) || getSplatValue(&I))
    return 0;
  const DataLayout &DL = I.getDataLayout();
  uint64_t Bits = 0;
  for (const Value *V : concat<const Value *const>(
           SmallVector<const Value *, 1>{&I},
           SmallVector<const Value *, 4>(I.operand_values())))
    if (isa<FixedVectorType>(V->getType()))
      Bits = std::max<uint64_t>(Bits, DL.getTypeSizeInBits(V->getType()));
  return std::max<uint64_t>(1, divideCeil(Bits, Machine.registerBits()));
}

/// The most iterations of a loop that \p Where is a reason to unroll.
unsigned tripsWantedBy(const Access &Where, bool CarriesInts,
                       const DataLayout &DL) {
  uint64_t Size = DL.getTypeAllocSize(Where.Element);
  unsigned Fields = Where.recordSize(DL).value_or(0) / Size;
  bool IsNarrow = Where.Element->isIntegerTy() && Size <= 2;
  return std::max(Fields, CarriesInts && IsNarrow ? MaxTaps : 0);
}

/// Whether it reads a tile of bytes of which one instruction can take four for
/// each lane.
bool isPackedDeep(const Access &Where) {
  constexpr int Depth = 4;
  return Where.Element->isIntegerTy(8) && Where.Form &&
         any_of(dimsIn(Where.Whole.dims()), [&](unsigned Dim) {
           int Stride = Where.Form->constantStride(Dim).value_or(0);
           return Stride == Depth || Stride == 2 * Depth;
         });
}

} // namespace

PreservedAnalyses ShortLoopsPass::run(Loop &L, LoopAnalysisManager &,
                                      LoopStandardAnalysisResults &With,
                                      LPMUpdater &) const {
  auto Code = [&](auto Visit) {
    for (const BasicBlock *Block : L.blocks())
      for_each(*Block, Visit);
  };
  const Function &F = *L.getHeader()->getParent();
  bool HasVectors = false;
  Code([&](const Instruction &I) {
    HasVectors |= I.getType()->isVectorTy() || Op::of(&I);
  });
  if (!HasVectors || !hasOps(F))
    return PreservedAnalyses::all();
  // Inlining may have made its count a constant.
  release(L);
  if (hasUnrollTransformation(&L) != TM_Unspecified)
    return PreservedAnalyses::all();

  bool CarriesInts = any_of(L.getHeader()->phis(), [](const PHINode &Phi) {
    return Phi.getType()->isVectorTy() && Phi.getType()->isIntOrIntVectorTy() &&
           Phi.getType()->getScalarSizeInBits() >= 32;
  });
  std::unique_ptr<Target> Machine = Target::of(F, With.TTI);
  uint64_t Size = 0;
  unsigned Wanted = 0;
  bool IsDeep = false;
  bool LoadsBytes = false;
  bool Multiplies = false;
  Code([&](const Instruction &I) {
    Size += sizeOf(I, *Machine);
    Multiplies |= I.getOpcode() == Instruction::Mul &&
                  I.getType()->isVectorTy() && !isa<Constant>(I.getOperand(1));
    if (std::optional<Access> Where = Access::of(I)) {
      Wanted = std::max(Wanted,
                        tripsWantedBy(*Where, CarriesInts, F.getDataLayout()));
      LoadsBytes |= Where->Element->isIntegerTy(8) && !Where->Stored;
      IsDeep |= CarriesInts && isPackedDeep(*Where);
    }
  });
  if (CarriesInts && LoadsBytes && Multiplies)
    Wanted = std::max(Wanted, MaxProducts);
  if (IsDeep && Multiplies)
    Size = divideCeil(Size, 4);
  unsigned Trips = With.SE.getSmallConstantTripCount(&L);
  if (Trips != 0 && L.isInnermost() && !F.hasOptSize() &&
      Trips * Size <= (Trips <= Wanted ? MaxWantedSize : MaxSize)) {
    addStringMetadataToLoop(&L, "llvm.loop.unroll.full", 1);
  } else {
    addStringMetadataToLoop(&L, HeldMD, 1);
    addStringMetadataToLoop(&L, DisableMD, 1);
  }
  return PreservedAnalyses::all();
}

void releaseLoops(LoopInfo &Loops) {
  for (Loop *L : Loops.getLoopsInPreorder())
    release(*L);
}

} // namespace lanewise::block
