/// \file
/// Rewrites scalar Predicated SSA as block IR, given the shape of each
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

#ifndef LANEWISE_BLOCK_WIDEN_WIDEN_H
#define LANEWISE_BLOCK_WIDEN_WIDEN_H

#include "block/shapes/Arms.h"
#include "block/widen/Controls.h"
#include "block/widen/MatrixUnit.h"
#include "block/widen/Operations.h"

namespace lanewise::block {

class Widener {
  /// Empty in a widener that shares those of another.
  std::optional<Builder> OwnBuilder;
  Reporter OwnRemarks;

public:
  Widener(pssa::Function &Body, const Shapes &Lanes, const Target &Machine,
          Reporter Remarks = {});
  virtual ~Widener() = default;

  void run();

  // A matrix unit works with these.

  /// \p Next is in no list.
  void widenItem(pssa::Item &Next);

  const Shapes &Lanes;
  Builder &B;
  ValueTable Values;
  Reporter &Remarks;
  /// Those of the list being widened.
  Controls *Current = nullptr;

protected:
  /// Adds to the code of \p Outer, for values of other shapes.
  Widener(Widener &Outer, const Shapes &Lanes);

  /// Lets a client emit its own operations, under the current predicate.
  /// Returns false to leave \p I to the widener.
  virtual bool widenSpecial(llvm::Instruction &I, const Mask &Active) = 0;
  /// Whether any mask may turn into a branch. If not, only those over much
  /// work do, and a loop that lanes leave apart has one exit, at its end.
  virtual bool branchesFreely() const { return false; }
  /// Tells a client of a new loop that lanes leave apart, and of the mus that
  /// say which remain.
  virtual void noteDivergence(const pssa::Loop & /*Old*/, pssa::Loop & /*New*/,
                              const Block & /*Remaining*/) {}

  OperationWidener Operations;
  /// Null unless a client asks the target for one.
  std::unique_ptr<MatrixUnit> Matrix;

private:
  Controls controlsFor(const pssa::ItemList &Items, const Mask &Root,
                       const pssa::Predicate *Continue = nullptr);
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

} // namespace lanewise::block

#endif
