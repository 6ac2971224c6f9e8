/// \file
/// A loop that is being rewritten, and what most rewrites do with one.

#ifndef LANEWISE_AUTOVEC_REWRITES_SITE_H
#define LANEWISE_AUTOVEC_REWRITES_SITE_H

#include "autovec/nests/Checks.h"
#include "target/Target.h"

#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace lanewise::autovec {

class Site {
public:
  /// Puts the loop at \p Header into simplified LCSSA form.
  Site(llvm::BasicBlock &Header, const Target &Machine,
       llvm::FunctionAnalysisManager &AM, bool IsTrial);
  Site(const Site &) = delete;
  ~Site();

  llvm::Loop &loop() const { return *With->Loops.getLoopFor(Header); }
  const Analyses &with() const { return *With; }
  /// To be called after a change, before either is used again.
  void refresh();

  /// Makes a copy of the loop, which takes over unless what is then required
  /// holds. The loop itself goes on being rewritten.
  llvm::Loop &makeFallback();
  /// Where the checks go.
  llvm::Instruction *checkpoint() const { return Choice; }
  /// The value of \p S there.
  llvm::Value *expand(const llvm::SCEV *S) const;
  /// A Boolean there: that the checks of \p Facts pass for the whole loop.
  /// \p More may add to it, given the number of iterations.
  llvm::Value *
  check(const LoopFacts &Facts,
        llvm::function_ref<llvm::Value *(CheckEmitter &, llvm::Value *)> More =
            {}) const;
  void require(llvm::Value *Holds);
  /// Then adds a test at the end of \p Earlier, a block that has been split off
  /// ahead of the checkpoint. The later checks run only if it passes.
  void requireAfter(llvm::BasicBlock &Earlier, llvm::Value *Holds) const;

  const Target &Machine;
  /// Whether the loop is in a sketch, which has nothing of what follows it.
  const bool IsTrial;

private:
  llvm::BasicBlock *Header;
  llvm::FunctionAnalysisManager &AM;
  std::optional<Analyses> With;
  /// The branch between the two versions.
  llvm::Instruction *Choice = nullptr;
  /// Its condition until something is required. Behind a plain `false` the loop
  /// would be dead code, of which ScalarEvolution proves anything.
  llvm::Instruction *Undecided = nullptr;
  llvm::BasicBlock *Otherwise = nullptr;
};

/// The number of the recipe that \p L is being rewritten by, or 0.
unsigned recipeOf(const llvm::Loop &L);
void setRecipe(llvm::Loop &L, unsigned Number);

/// Whether anything after \p L uses a value from it.
bool hasResults(const llvm::Loop &L);

} // namespace lanewise::autovec

#endif
