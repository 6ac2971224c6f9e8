/// \file
/// Optimization remarks on widened code. They cost nothing unless a flag asks
/// for them.

#ifndef LANEWISE_SIMD_REMARKS_H
#define LANEWISE_SIMD_REMARKS_H

#include "llvm/IR/Instruction.h"

#include <set>

namespace lanewise::pssa {
class Function;
} // namespace lanewise::pssa

namespace lanewise::simd {

struct Access;
struct Propagated;
class Target;

/// Says each thing once, though a line of source may have become several
/// instructions.
class Reporter {
public:
  /// Says nothing.
  Reporter() = default;
  /// Speaks of \p F, under the name \p Pass.
  Reporter(const llvm::Function &F, const char *Pass);

  /// For `-Rpass`: something special was done for \p I.
  void passed(const llvm::Instruction &I, llvm::StringRef Name,
              const llvm::Twine &Text);
  /// For `-Rpass-missed`: \p I is correct, but slow.
  void slow(const llvm::Instruction &I, llvm::StringRef Name,
            const llvm::Twine &Text);
  /// For `-Rpass-analysis`, as are the rest: what became of \p I.
  void detail(const llvm::Instruction &I, llvm::StringRef Name,
              const llvm::Twine &Text);
  /// How the load or store \p I, which is not scattered, differs from a
  /// contiguous one, if it does.
  void spacing(const llvm::Instruction &I, const Access &Where);
  /// The shape, registers and mask of each line of \p Body, and how lanes go
  /// through its loops. Requires: it has not been widened yet.
  void shapes(const pssa::Function &Body, const Propagated &Facts,
              const Target &Machine) const;

private:
  template <typename Remark>
  void emitOnce(const llvm::Instruction &I, llvm::StringRef Name,
                const llvm::Twine &Text);

  /// Null if nobody is listening.
  const llvm::Function *Subject = nullptr;
  const char *Pass = nullptr;
  std::set<std::tuple<unsigned, unsigned, std::string>> Said;
};

} // namespace lanewise::simd

#endif
