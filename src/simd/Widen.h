/// \file
/// Rewrites scalar Predicated SSA as vector code, given the shape of each
/// value.
///
///     x = load a[v]      if c[v]           x = masked.load a, c
///     store *flag, 1     if c[v]     =>    store *flag, 1          if any(c)
///     y = phi(c: x, not c: 0)              y = select c, x, 0
///
/// A loop that lanes leave at different times runs until the last has left, and
/// holds the outputs of the others.
///
/// Requires: scoped no-alias metadata holds across lanes, not only within one.
/// Ensures: an inactive lane never touches memory, traps, calls out, or leaks
///          poison into a mask.

#ifndef LANEWISE_SIMD_WIDEN_H
#define LANEWISE_SIMD_WIDEN_H

#include "simd/Controls.h"
#include "simd/Gates.h"
#include "simd/Operations.h"

namespace lanewise::simd {

/// A block that goes to or comes from memory. These decide a register's lanes.
struct MemoryUse {
  llvm::Type *Element;
  Shape Whole;
};

class Widener {
  /// Empty in a widener that shares those of another.
  std::optional<Emitter> OwnEmitter;
  Reporter OwnRemarks;

public:
  /// \p Others are the accesses of \p Body that are not loads or stores.
  Widener(pssa::Function &Body, const Shapes &Lanes, const Target &Machine,
          Reporter Remarks = {}, llvm::ArrayRef<MemoryUse> Others = {});
  virtual ~Widener() = default;

  void run();

protected:
  friend class RowLoops;

  /// Adds to the code of \p Outer, for values of other shapes.
  Widener(Widener &Outer, const Shapes &Lanes);

  /// \p Next is in no list.
  virtual void widenItem(pssa::Item &Next);
  /// For an operation on blocks that is not special, under its guard.
  virtual void widenBlock(pssa::Operation &Op, const Mask &Active) {
    Operations.widen(*Op.Inst, Active);
  }
  /// Lets a client emit its own operations, under the current predicate.
  /// Returns false to leave \p I to the widener.
  virtual bool widenSpecial(llvm::Instruction &I, const Mask &Active) = 0;
  /// Whether masks may turn into branches. If not, a loop that lanes leave
  /// apart has one exit, at its end.
  virtual bool branchesOnMasks() const { return false; }
  /// Tells a client of a new loop that lanes leave apart, and of the mus that
  /// say which remain.
  virtual void noteDivergence(const pssa::Loop & /*Old*/, pssa::Loop & /*New*/,
                              const Block & /*Remaining*/) {}

  const Shapes &Lanes;
  Emitter &E;
  ValueTable Values;
  Reporter &Remarks;
  OperationWidener Operations;
  /// Those of the list being widened.
  Controls *Current = nullptr;

private:
  Controls controlsFor(const pssa::ItemList &Items, const Mask &Root);
  void widenList(pssa::ItemList &Items);
  void widenOperation(pssa::Operation &Op);

  void widenPhi(pssa::GatedPhi &Phi);
  bool isPerLane(const pssa::GatedPhi &Phi, llvm::ArrayRef<Arm> Arms,
                 const pssa::Predicate *Base) const;
  void equateShortCircuit(const pssa::GatedPhi &Phi, llvm::ArrayRef<Arm> Arms);
  Widened mergeByBranch(llvm::ArrayRef<llvm::Value *> Incoming,
                        llvm::ArrayRef<const pssa::Predicate *> Gates,
                        const Shape &Whole);
  Block mergeByMask(const pssa::GatedPhi &Phi, llvm::SmallVector<Arm, 2> Arms);

  void widenLoop(pssa::Loop &Old);
  Block createMus(pssa::Loop &New, const Block &Initial);
  void createMu(const pssa::Loop &Old, pssa::Mu Carried, pssa::Loop &New);
  void closeMu(pssa::Mu Carried);
  llvm::SmallVector<Arm, 2> armsOfOutput(const pssa::Loop &Old,
                                         pssa::Output Out,
                                         const Shape &Divergence);
  Block hold(pssa::Output Out, llvm::ArrayRef<Arm> Arms, pssa::Loop &New);
  void createOutput(pssa::Output Out, pssa::Loop &New, const Widened &Last);
};

} // namespace lanewise::simd

#endif
