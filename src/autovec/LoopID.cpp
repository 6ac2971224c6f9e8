#include "autovec/LoopID.h"

#include "analysis/Promise.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace lanewise::autovec {

bool isSpokenFor(MDNode *ID) {
  return any_of(
      std::array{"llvm.loop.isvectorized", "llvm.loop.vectorize.enable",
                 "llvm.loop.vectorize.width"},
      [&](StringRef Name) { return findOptionMDForLoopID(ID, Name); });
}

bool isSettled(MDNode *ID) {
  return findOptionMDForLoopID(ID, "llvm.loop.isvectorized");
}

static constexpr const char *FallbackMD = "lanewise.fallback";
static constexpr const char *HelperMD = "lanewise.helper";

void markFallback(Loop &L) {
  for (Loop *Own : L.getLoopsInPreorder())
    if (Promise::of(*Own))
      dropRequest(*Own);
  addStringMetadataToLoop(&L, FallbackMD, 1);
}

bool isFallback(const Loop &L) {
  return getBooleanLoopAttribute(&L, FallbackMD) ||
         (L.getParentLoop() && isFallback(*L.getParentLoop()));
}

MDNode *makeHelperLoopID(LLVMContext &Context) {
  return makePostTransformationMetadata(
      Context, nullptr, {},
      MDNode::get(Context, MDString::get(Context, HelperMD)));
}

bool isHelper(const Loop &L) { return findOptionMDForLoop(&L, HelperMD); }

MDNode *makeSettledLoopID(LLVMContext &Context, Unrolling Allowed) {
  auto Option = [&](StringRef Name, auto... Values) {
    return MDNode::get(Context, {MDString::get(Context, Name), Values...});
  };
  auto Number = [&](unsigned Value) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), Value));
  };
  SmallVector<MDNode *, 3> Options{Option("llvm.loop.mustprogress"),
                                   Option("llvm.loop.isvectorized", Number(1))};
  if (Allowed == Unrolling::Eightfold)
    Options.push_back(Option("llvm.loop.unroll.count", Number(8)));
  else if (Allowed != Unrolling::Free)
    Options.push_back(Option(Allowed == Unrolling::Never
                                 ? "llvm.loop.unroll.disable"
                                 : "llvm.loop.unroll.runtime.disable"));
  return makePostTransformationMetadata(Context, nullptr, {}, Options);
}

} // namespace lanewise::autovec
