/// \file
/// A function that is made only to be optimized and priced.
///
/// Code is copied or moved into it. What that code uses of the real function
/// becomes arguments, which keep what is known of aliasing and of ranges.

#ifndef LANEWISE_AUTOVEC_PLAN_SKETCH_H
#define LANEWISE_AUTOVEC_PLAN_SKETCH_H

#include "autovec/plan/Timing.h"
#include "target/Target.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace lanewise::autovec {

/// What the cost model is to assume of a loop in a sketch. It is kept in the
/// loop's metadata, which passes carry along.
struct Forecast {
  /// The node that holds it, which the copies of a loop share; or null.
  static llvm::MDNode *nodeIn(llvm::MDNode *LoopID);
  static std::optional<Forecast> of(llvm::MDNode *LoopID);
  /// \p LoopID, which may be null, with this in place of any other.
  llvm::MDNode *addTo(llvm::MDNode *LoopID, llvm::LLVMContext &Context) const;

  Trips Run;
  /// How many times faster a plan of its own will make it.
  double Gain = 1;
  /// Unless this is 0, the loop is a part of the timing, with this step.
  double Step = 0;
};

class Sketch {
public:
  /// For the function of \p With.
  Sketch(const Analyses &With, llvm::FunctionAnalysisManager &AM);
  Sketch(const Sketch &) = delete;
  Sketch &operator=(const Sketch &) = delete;
  /// Leaves the module as it was.
  ~Sketch();

  static bool isSketch(const llvm::Function &F);
  llvm::Function &function() const { return *F; }

  llvm::Value *unknown(llvm::Type *Ty);
  /// For something of the real function.
  llvm::Value *standIn(llvm::Value *V, unsigned Depth = 0);
  llvm::Value *standIn(const llvm::SCEV *S);
  /// Keeps the code that computes \p V from being deleted.
  static void keep(llvm::IRBuilderBase &B, llvm::Value *V);

  /// Makes it a valid function, which starts at \p First.
  void seal(llvm::BasicBlock &First);
  /// Nothing more can be done with it after this.
  Timing time(const Target &Machine);
  /// Likewise, for code that runs once. The code around it hides most of the
  /// time that its results take to come out, but not all.
  Timing timeOnce(const Target &Machine);

private:
  llvm::Value *argumentFor(llvm::Value &V);

  llvm::Function &Real;
  llvm::ScalarEvolution &Evolution;
  llvm::FunctionAnalysisManager &AM;
  llvm::Function *LastFunction;
  /// Null if there was none.
  llvm::GlobalVariable *LastGlobal;
  std::optional<uint64_t> RemarkThreshold;
  llvm::Function *F;
  llvm::IRBuilder<> Entry;
  llvm::SmallVector<
      std::pair<std::unique_ptr<llvm::Argument>, llvm::AttributeSet>>
      Arguments;
  llvm::DenseMap<std::pair<const void *, const void *>, llvm::Value *> Known;
};

} // namespace lanewise::autovec

#endif
