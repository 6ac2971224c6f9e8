#include "ripple/diagnostics/Diagnostics.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"

#include <set>

using namespace llvm;

namespace lanewise::ripple {

using Severity = Diagnostic::Severity;

Diagnostic &Diagnostics::error(const DebugLoc &Where, const Twine &Text) {
  return All.emplace_back(Severity::Error,
                          Message{.Where = Where, .Text = Text.str()});
}

Diagnostic &Diagnostics::error(const Instruction &At, const Twine &Text) {
  return error(locate(At), Text);
}

Diagnostic &Diagnostics::warning(const DebugLoc &Where, const Twine &Text) {
  return All.emplace_back(Severity::Warning,
                          Message{.Where = Where, .Text = Text.str()});
}

bool Diagnostics::hasErrors() const {
  return any_of(All,
                [](const Diagnostic &D) { return D.Level == Severity::Error; });
}

void Diagnostics::append(const Diagnostics &Other) {
  append_range(All, Other.All);
}

void Diagnostics::report(const DiagnosticSink &Sink) const {
  std::set<std::tuple<const DIFile *, unsigned, unsigned, StringRef>> Seen;
  for (const Diagnostic &D : All) {
    const DILocation *At = D.Main.Where.get();
    if (!At ||
        Seen.emplace(At->getFile(), At->getLine(), At->getColumn(), D.Main.Text)
            .second)
      Sink(D);
  }
}

DebugLoc locate(const Instruction &I) {
  auto HasLine = [](const Instruction &Near) {
    return Near.getDebugLoc() && Near.getDebugLoc().getLine() != 0;
  };
  for (const Instruction &Next :
       make_range(I.getIterator(), I.getParent()->end()))
    if (HasLine(Next))
      return Next.getDebugLoc();
  for (const User *U : I.users())
    if (const auto *Reader = cast<Instruction>(U); HasLine(*Reader))
      return Reader->getDebugLoc();
  if (DISubprogram *Scope = I.getFunction()->getSubprogram())
    return DILocation::get(I.getContext(), Scope->getLine(), 1, Scope);
  return {};
}

} // namespace lanewise::ripple
