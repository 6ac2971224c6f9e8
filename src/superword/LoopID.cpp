#include "superword/LoopID.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace lanewise::superword {

bool isSpokenFor(MDNode *ID) {
  return any_of(
      std::array{"llvm.loop.isvectorized", "llvm.loop.vectorize.enable",
                 "llvm.loop.vectorize.width"},
      [&](StringRef Name) { return findOptionMDForLoopID(ID, Name); });
}

MDNode *makeSettledLoopID(LLVMContext &Context, Unrolling Allowed) {
  auto Option = [&](StringRef Name, auto... Values) {
    return MDNode::get(Context, {MDString::get(Context, Name), Values...});
  };
  Constant *One = ConstantInt::get(Type::getInt32Ty(Context), 1);
  return makePostTransformationMetadata(
      Context, nullptr, {},
      {Option("llvm.loop.mustprogress"),
       Option("llvm.loop.isvectorized", ConstantAsMetadata::get(One)),
       Option(Allowed == Unrolling::Never
                  ? "llvm.loop.unroll.disable"
                  : "llvm.loop.unroll.runtime.disable")});
}

} // namespace lanewise::superword
