/// \file
/// The cost model: how many cycles some items of Predicated SSA take.
///
/// It prices scalar code, the code of LLVM's vectorizers and ours alike, so
/// that its errors mostly cancel when one is compared with another. An
/// iteration takes as long as the slower of two things: the work in it, and the
/// chain of results that it hands to the next. That is what lets an outer loop
/// win, since its lanes fill the idle time of a serial inner loop.

#ifndef LANEWISE_BLOCK_COST_ESTIMATOR_H
#define LANEWISE_BLOCK_COST_ESTIMATOR_H

#include "analysis/Profile.h"
#include "block/cost/Usage.h"
#include "pssa/IR.h"

namespace lanewise::block {

class Estimator {
public:
  explicit Estimator(const Target &Machine) : Machine(Machine) {}
  virtual ~Estimator() = default;

  struct Iteration {
    Cycles Work;
    /// For the chain of results that it carries to the next.
    Cycles Wait;
    double Operations;
    /// What LLVM moves out of the loop.
    Usage Once;
  };

  /// Some items of one list, run once. \p Base holds for all of them.
  Cycles cyclesOf(llvm::ArrayRef<const pssa::Item *> Items,
                  const pssa::Predicate *Base = nullptr);
  Cycles cyclesOf(const pssa::ItemList &Items);
  /// Of a loop that goes round \p Count times.
  Iteration iterationOf(const pssa::Loop &L, double Count);

  /// The branches and loops that it has come across.
  unsigned Tests = 0;
  /// The instructions of what cyclesOf has priced.
  double Operations = 0;

protected:
  struct Expectation {
    Trips Run;
    /// How many times faster the loop will be made.
    Cycles Gain = 1;
  };
  virtual Expectation expect(const pssa::Loop &L) const = 0;
  /// A client whose items hold block operations has to lower them here.
  virtual Usage usageOf(const llvm::Instruction &I) const {
    return block::usageOf(I, Machine);
  }
  /// Whether a branch on \p Condition is a part of what is priced.
  virtual bool owns(const llvm::Value * /*Condition*/) const { return true; }

  const Target &Machine;

private:
  class List;
};

inline constexpr double ClearGain = 1.25;

/// The estimates are rough, so a plan has to win clearly on the whole, and must
/// not come close to losing on any family of CPU.
inline bool isClearGain(Cycles Gain) {
  return Gain.mean() >= ClearGain && Gain.least() >= 1.05;
}

} // namespace lanewise::block

#endif
