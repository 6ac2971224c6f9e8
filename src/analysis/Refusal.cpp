#include "analysis/Refusal.h"

#include "report/Journal.h"
#include "support/Names.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace lanewise {

namespace {

/// "line 7", or "line 84 of list.h" if it was inlined from another file. Empty
/// if it is not known. A system header gives way to the line that uses it.
std::string lineOf(const Instruction *I) {
  const DILocation *At = I ? I->getDebugLoc().get() : nullptr;
  const report::Journal *Notes =
      At ? report::Journal::of(*I->getFunction()) : nullptr;
  if (Notes)
    At = Notes->Source.outsideSystemHeaders(At);
  if (!At || At->getLine() == 0)
    return "";
  std::string Text = "line " + std::to_string(At->getLine());
  if (At->getFilename() != At->getInlinedAtScope()->getFilename())
    Text += (" of " + sys::path::filename(At->getFilename())).str();
  return Text;
}

/// As in "the load of 'a[i]'" or "the call of 'f'".
std::string nameOf(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    if (Call->isInlineAsm())
      return "the assembly";
    const Function *Callee = Call->getCalledFunction();
    if (!Callee)
      return "the call through a pointer";
    StringRef Symbol = Callee->getName();
    if (Callee->isTargetIntrinsic())
      return "the call of an intrinsic";
    Symbol.consume_front("llvm.");
    return "the call of '" + functionName(Symbol) + "'";
  }
  const report::Journal *Notes = report::Journal::of(*I.getFunction());
  if (StringRef Operand = Notes ? Notes->Source.operandOf(I) : "";
      !Operand.empty())
    return formatv(
        isa<LoadInst>(I) ? "the load of '{0}'" : "the store to '{0}'", Operand);
  return formatv("the {0}", isa<ReturnInst>(I) ? "return" : I.getOpcodeName());
}

/// As in "the load of 'a[i]' on line 7".
std::string describe(const Instruction *I) {
  if (!I)
    return "";
  std::string Line = lineOf(I);
  return Line.empty() ? nameOf(*I) : nameOf(*I) + " on " + Line;
}

StringRef remedyForCall(const Instruction *I) {
  const auto *Call = dyn_cast_if_present<CallBase>(I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !Callee->isDeclaration() || Callee->isIntrinsic())
    return "";
  // The programmer cannot change the standard library.
  TargetLibraryInfoImpl Library(I->getModule()->getTargetTriple());
  if (LibFunc Known{};
      Library.getLibFunc(Callee->getName(), Known) ||
      StringRef(functionName(Callee->getName())).starts_with("std::"))
    return "";
  bool MayBeConst =
      !Call->use_empty() && none_of(Call->args(), [](const Value *Arg) {
        return Arg->getType()->isPointerTy();
      });
  return MayBeConst ? StringRef(wordingOf(Reason::Call).Remedy)
                    : "make its definition visible";
}

} // namespace

report::Obstacle Refusal::inWords() const {
  const auto &[Name, Pattern, Remedy] = wordingOf(Why);
  // Rounded up, a gain that is too small could read as enough.
  constexpr double Hundredths = 100;
  std::string Text = formatv(
      /*Validate=*/false, Pattern.str().c_str(), describe(At), describe(Other),
      std::llround(Figures[0]),
      std::floor(Hundredths * Figures[0]) / Hundredths, Figures[1]);
  if (std::string Line = lineOf(At); !Line.empty() && !Pattern.contains("{0}"))
    Text = Line + ": " + Text;
  return {.Why = Why,
          .Text = Text,
          .Remedy =
              Why == Reason::Call ? remedyForCall(At) : StringRef(Remedy)};
}

} // namespace lanewise
