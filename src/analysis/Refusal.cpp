#include "analysis/Refusal.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cmath>

using namespace llvm;

namespace lanewise {

namespace {

struct Wording {
  StringLiteral Name, Text, Remedy;
};

constexpr Wording Wordings[] = {
#define REFUSAL(Name, Text, Remedy) {#Name, Text, Remedy},
#include "analysis/Refusals.def"
};

/// "line 7", or "line 84 of stdio.h" if it was inlined from another file. Empty
/// if it is not known.
std::string lineOf(const Instruction *I) {
  const DILocation *At = I ? I->getDebugLoc().get() : nullptr;
  if (!At || At->getLine() == 0)
    return "";
  std::string Text = "line " + std::to_string(At->getLine());
  if (At->getFilename() != At->getInlinedAtScope()->getFilename())
    Text += (" of " + sys::path::filename(At->getFilename())).str();
  return Text;
}

/// As in "the load on line 7".
std::string describe(const Instruction *I) {
  if (!I)
    return "";
  std::string Text = "the ";
  Text += isa<CallBase>(I)     ? "call"
          : isa<ReturnInst>(I) ? "return"
                               : I->getOpcodeName();
  std::string Line = lineOf(I);
  return Line.empty() ? Text : Text + " on " + Line;
}

} // namespace

void Refusal::addTo(DiagnosticInfoOptimizationBase &Remark) const {
  using Argument = DiagnosticInfoOptimizationBase::Argument;
  const auto &[Name, Text, Remedy] = Wordings[static_cast<size_t>(Why)];
  if (std::string Line = lineOf(At); !Line.empty() && !Text.contains("{0}"))
    Remark.insert(Line + ": ");
  Remark.insert(Argument(
      "Obstacle", formatv(/*Validate=*/false, Text.str().c_str(), describe(At),
                          describe(Other), std::llround(Figures[0]),
                          std::llround(Figures[1]), std::llround(Figures[2]))
                      .str()));
  if (!Remedy.empty()) {
    Remark.insert("; ");
    Remark.insert(Argument("Remedy", Remedy));
  }
  Remark.insert(DiagnosticInfoOptimizationBase::setExtraArgs());
  Remark.insert(Argument("Reason", Name));
}

} // namespace lanewise
