/// \file
/// Optimization remarks on widened code. They cost nothing unless a flag asks
/// for them.

#ifndef LANEWISE_SUPPORT_REMARKS_H
#define LANEWISE_SUPPORT_REMARKS_H

#include "llvm/IR/Instruction.h"

#include <set>

namespace lanewise {

/// The names under which remarks appear.
inline constexpr const char *AutomaticRemarks = "supervectorize";
inline constexpr const char *RippleRemarks = "ripple";
inline constexpr const char *LLVMRemarks = "loop-vectorize";

/// What a remark on \p F starts with, if \p F is for one length of several.
std::string versionLabel(const llvm::Function &F);

/// For `-Rpass`: says why \p F differs from Clang's code, if nothing in it was
/// vectorized.
void reportSafeguard(const llvm::Function &F, llvm::StringRef Text);

/// Says each thing once, though a line of source may have become several
/// instructions.
class Reporter {
public:
  /// Says nothing.
  Reporter() = default;
  /// Will speak under the name \p Pass.
  explicit Reporter(const char *Pass) : Pass(Pass) {}
  /// Speaks of \p F.
  Reporter(const llvm::Function &F, const char *Pass) : Pass(Pass) {
    turnTo(F);
  }

  /// Goes on to speak of \p F, into which the same line may have been inlined.
  void turnTo(const llvm::Function &F);

  /// For `-Rpass`: something special was done for \p I.
  void passed(const llvm::Instruction &I, llvm::StringRef Name,
              const llvm::Twine &Text);
  /// For `-Rpass-missed`: \p I is correct, but slow.
  void slow(const llvm::Instruction &I, llvm::StringRef Name,
            const llvm::Twine &Text);
  /// For `-Rpass-analysis`, as are the rest: what became of \p I.
  void detail(const llvm::Instruction &I, llvm::StringRef Name,
              const llvm::Twine &Text);

  /// Null if nobody is listening.
  const llvm::Function *subject() const { return Subject; }
  const char *pass() const { return Pass; }

private:
  template <typename Remark>
  void emitOnce(const llvm::Instruction &I, llvm::StringRef Name,
                const llvm::Twine &Text);

  const llvm::Function *Subject = nullptr;
  const char *Pass = nullptr;
  std::set<std::tuple<const void *, unsigned, unsigned, std::string>> Said;
};

} // namespace lanewise

#endif
