#include "simd/Calls.h"

#include "simd/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::simd {

static SmallVector<StringRef> featuresOf(const Function &F) {
  return to_vector(
      split(F.getFnAttribute("target-features").getValueAsString(), ','));
}

/// The bits of the widest vector that is taken or returned by value.
static uint64_t widestVectorOf(const FunctionType *Signature) {
  uint64_t Bits = 0;
  for (const Type *Ty : Signature->subtypes())
    if (isa<FixedVectorType>(Ty))
      Bits = std::max<uint64_t>(Bits, Ty->getPrimitiveSizeInBits());
  return Bits;
}

StringRef missingFeature(const Function &F, const Function &User) {
  SmallVector<StringRef> Available = featuresOf(F);
  for (StringRef Needed : featuresOf(User))
    if (Needed.starts_with("+") && !is_contained(Available, Needed))
      return Needed.drop_front();
  return {};
}

bool isBuiltIn(const Function &F) { return F.hasFnAttribute("dontcall-error"); }

std::string whyNotCallable(const Function &Caller, const Function &Callee) {
  if (isBuiltIn(Callee))
    return {};
  // x86 splits a vector over the widest registers that each side has.
  for (auto [Feature, Bits] : {std::pair("+avx512f", 256U), {"+avx", 128U}})
    if (widestVectorOf(Callee.getFunctionType()) > Bits &&
        is_contained(featuresOf(Caller), Feature) !=
            is_contained(featuresOf(Callee), Feature))
      return formatv("passes its vectors in other registers than this "
                     "function; compile both with '{0}', or neither",
                     StringRef(Feature).drop_front());

  // LLVM inlines such a function without asking whether it can.
  if (!Callee.hasFnAttribute(Attribute::AlwaysInline))
    return {};
  if (isStreaming(Callee) && !isStreaming(Caller))
    return "needs streaming mode; declare this function "
           "'__arm_locally_streaming' or '__arm_streaming'";
  if (StringRef Feature = missingFeature(Caller, Callee); !Feature.empty())
    return formatv("is 'always_inline' and needs the target feature '{0}', "
                   "which this function lacks",
                   Feature);
  return {};
}

bool hasTargetDependentCalls(const Function &F) {
  return F.getParent()->getTargetTriple().isX86() &&
         any_of(instructions(F), [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           return Call && widestVectorOf(Call->getFunctionType()) > 128 &&
                  !isa<IntrinsicInst>(Call) &&
                  !Call->hasFnAttr(Attribute::AlwaysInline);
         });
}

void prepareCall(Function &Caller, Function &Callee) {
  // Otherwise a preference for narrow registers would split the vectors.
  if (Caller.getParent()->getTargetTriple().isX86())
    AttributeFuncs::updateMinLegalVectorWidthAttr(
        Caller, widestVectorOf(Callee.getFunctionType()));
  // Unless forced, the inliner keeps NEON out of streaming mode.
  if (isStreaming(Caller) && !mayBeStreaming(Callee))
    Callee.removeFnAttr(Attribute::AlwaysInline);
}

} // namespace lanewise::simd
