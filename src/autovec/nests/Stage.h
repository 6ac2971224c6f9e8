/// \file
/// A copy of a loop that runs its iterations in blocks, in a function of its
/// own.
///
/// A stage starts at some iteration with scalar values for what the loop
/// carries, runs as many blocks as it may, and ends likewise. So stages of
/// different widths can follow one another, and the original loop can take over
/// from any of them. Until it is vectorized, a stage is scalar code with
/// markers for what lanes do together.

#ifndef LANEWISE_AUTOVEC_NESTS_STAGE_H
#define LANEWISE_AUTOVEC_NESTS_STAGE_H

#include "autovec/nests/Checks.h"
#include "block/ir/Combiner.h"
#include "block/shapes/Propagate.h"
#include "support/Remarks.h"
#include "target/Target.h"
#include "llvm/IR/ValueMap.h"

namespace lanewise::autovec {

/// A call with no callee, and what it stands for.
struct Marker {
  enum class Kind : uint8_t {
    Input,      ///< A value from outside the stage.
    Results,    ///< (the next iteration, each carried value)
    Lane,       ///< The index of the lane.
    NarrowLane, ///< The same as plain data, in a type that may be narrower.
    Stop,   ///< (c): the block is left to scalar code if c holds in any lane.
    Reduce, ///< (x): all lanes combined.
    AddInTurn,      ///< (x, start): the active lanes added in order.
    SubtractInTurn, ///< (x, start): likewise subtracted.
    FuseInTurn,     ///< (x, y, start): likewise their products, fused.
    Count,          ///< (c, start): that plus the active lanes where c holds.
    Scan,           ///< (x): the lanes before this one combined.
    Shift,          ///< (x, first): the lane before this one.
    Fill, ///< (x, chosen, first): x in the nearest chosen lane up to this one.
    LastLane, ///< (x)
    Pick,     ///< (x, chosen): the first chosen lane.
    Packed,   ///< (address) or (address, x): the active lanes, side by side.
    Aligned, ///< (address): the aligned block that a scanned load starts there.
    Rotate,  ///< (x, amount): the lane that much further on, round the block.
    /// (each of TurnInputs): the serial part, in one lane after another.
    Turns,
    /// (the same): computes them where they are all known, for Turns.
    TurnOperands,
    InTurn,     ///< (turns, k): what member k of that part is in each lane.
    AfterTurns, ///< (turns, k): what recurrence k has come to.
  };

  Kind Is;
  block::Combiner Op = {};
};

struct Stage {
  struct FunctionDeleter {
    void operator()(llvm::Function *F) const { F->eraseFromParent(); }
  };

  /// An entry goes when its key is deleted, and stays when that is replaced.
  struct Pinned : llvm::ValueMapConfig<const llvm::Value *> {
    static constexpr bool FollowRAUW = false;
  };

  enum class Form : uint8_t {
    /// As many full blocks as there are.
    Loop,
    /// One full block.
    Block,
    /// One block with too few iterations.
    Masked,
  };

  Stage(const LoopFacts &Facts, unsigned Width, Form Is)
      : Facts(Facts), Width(Width), Is(Is) {}

  bool isLoop() const { return Is == Form::Loop; }
  bool isMasked() const { return Is == Form::Masked; }

  llvm::CallInst *mark(llvm::IRBuilderBase &B, Marker What, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Args = {});
  llvm::CallInst *createInput(llvm::Type *Ty);
  /// A local, which buildStage promotes to a register.
  llvm::AllocaInst *createVariable(llvm::Type *Ty);
  /// What stands in the stage for something that the loop does not change.
  llvm::Value *liveIn(llvm::Value *V);
  llvm::Value *invariant(const llvm::SCEV *S);
  /// For checks within the stage.
  CheckEmitter checks(llvm::IRBuilderBase &B) {
    return {B, Facts, [this](const llvm::SCEV *S) { return invariant(S); }};
  }
  std::optional<Marker::Kind> kindOf(const llvm::Value *V) const;

  /// What the inputs of a stage become.
  struct Inputs {
    /// The first iteration, and each carried value.
    llvm::ArrayRef<llvm::Value *> Before;
    llvm::Value *End;
    llvm::function_ref<llvm::Value *(llvm::Value *)> LiveIn;
    llvm::function_ref<llvm::Value *(const llvm::SCEV *)> Invariant;
  };
  /// Moves its vector code into \p F, ahead of \p Where, and leaves \p B at its
  /// end. Returns the next iteration, and each carried value.
  llvm::SmallVector<llvm::Value *, 4> splice(llvm::Function::iterator Where,
                                             llvm::Function &F,
                                             llvm::IRBuilderBase &B,
                                             const Inputs &Given);

  const LoopFacts &Facts;
  unsigned Width;
  Form Is;

  std::unique_ptr<llvm::Function, FunctionDeleter> Scratch;
  llvm::DenseMap<const llvm::Value *, Marker> Markers;
  /// For each copy of an instruction of the loop, that instruction.
  llvm::ValueMap<const llvm::Value *, const llvm::Instruction *, Pinned>
      Originals;
  /// Markers that need a value from further down: the operands of another.
  llvm::SmallVector<std::pair<llvm::CallInst *, llvm::CallInst *>, 0>
      LateOperands;

  /// The first iteration to run, and one past the last that may be.
  llvm::CallInst *First = nullptr;
  llvm::CallInst *End = nullptr;
  /// One for each recurrence; null for those in memory.
  llvm::SmallVector<llvm::CallInst *, 2> Initial;
  llvm::MapVector<llvm::Value *, llvm::CallInst *> LiveIns;
  llvm::MapVector<const llvm::SCEV *, llvm::CallInst *> Invariants;
  llvm::CallInst *Results = nullptr;
  /// What the serial part needs. A basic block stands for whether it runs, a
  /// phi of that part for the edge that it takes, and a recurrence for its
  /// value before the first lane.
  llvm::SetVector<llvm::Value *> TurnInputs;
  /// The variants that it calls, and that the program may turn out to lack.
  llvm::SetVector<llvm::Function *> WeakCallees;

  /// Set by scheduleStage.
  std::unique_ptr<pssa::Function> Body;
  block::Propagated Shapes;
  /// Whether a store had to move down past another access.
  bool Reorders = false;
  /// Whether lanes that the source never computes may raise floating-point
  /// exceptions. The stage then runs only while none of those traps.
  bool RaisesInIdleLanes = false;
};

/// Makes the scalar form of \p Copy.
void buildStage(Stage &Copy, const Analyses &With);

/// Converts \p Copy to Predicated SSA, puts its items in an order in which they
/// can run in lockstep, and finds their shapes.
std::optional<Refusal> scheduleStage(Stage &Copy);

/// Leaves vector code in the function of \p Copy, with only the markers of its
/// inputs and results.
void vectorizeStage(Stage &Copy, const Target &Machine, const Reporter &Remarks,
                    bool Verify);

/// The value of an induction after \p Iterations, from \p Start by \p Step.
llvm::Value *advance(llvm::IRBuilderBase &B, llvm::Value *Start,
                     llvm::Value *Step, llvm::Value *Iterations);

} // namespace lanewise::autovec

#endif
