#include "simd/refine/ShortLoops.h"

#include "simd/Marks.h"
#include "simd/Strided.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::simd {

namespace {

constexpr unsigned MaxTaps = 7;
constexpr unsigned MaxUnrolledSize = 1500;

unsigned laneBits(const Type *Ty) {
  return isa_and_present<FixedVectorType>(Ty) && Ty->isIntOrIntVectorTy()
             ? Ty->getScalarSizeInBits()
             : 0;
}

} // namespace

PreservedAnalyses ShortLoopsPass::run(Loop &L, LoopAnalysisManager &,
                                      LoopStandardAnalysisResults &With,
                                      LPMUpdater &) {
  const Function &F = *L.getHeader()->getParent();
  if (F.hasOptSize() || !L.isInnermost() ||
      hasUnrollTransformation(&L) != TM_Unspecified)
    return PreservedAnalyses::all();
  bool CarriesInts = any_of(L.getHeader()->phis(), [](const PHINode &Phi) {
    return laneBits(Phi.getType()) >= 32;
  });
  unsigned MostTrips = 0;
  unsigned Size = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      ++Size;
      if (std::optional<Strided> Access = Strided::match(I))
        MostTrips = std::max(MostTrips, Access->stride() / Access->size());
      if (CarriesInts && is_contained({8U, 16U}, laneBits(I.getAccessType())))
        MostTrips = std::max(MostTrips, MaxTaps);
    }
  if (unsigned Trips = MostTrips ? With.SE.getSmallConstantTripCount(&L) : 0;
      Trips != 0 && Trips <= MostTrips && Trips * Size <= MaxUnrolledSize &&
      isVectorized(F))
    addStringMetadataToLoop(&L, "llvm.loop.unroll.full", 1);
  return PreservedAnalyses::all();
}

} // namespace lanewise::simd
