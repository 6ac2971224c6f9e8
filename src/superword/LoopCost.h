/// \file
/// Estimates, in cycles, what a loop nest costs as scalar code and in lanes.
///
/// An iteration takes as long as the slower of its throughput and the latency
/// of what it carries to the next. Both are per loop, which is what lets an
/// outer loop win: its lanes fill the idle time of a serial inner loop.

#ifndef LANEWISE_SUPERWORD_LOOPCOST_H
#define LANEWISE_SUPERWORD_LOOPCOST_H

#include "superword/LoopStage.h"

namespace lanewise::superword {

/// The best known cost of running some loops once, from entry to exit.
using LoopCosts = llvm::DenseMap<const llvm::Loop *, double>;

class CostModel {
public:
  /// \p Trial is scheduled, and tells what varies and what is masked.
  CostModel(const Stage &Trial, const Analyses &With,
            const simd::Target &Machine);

  /// One iteration, with its inner loops at their best.
  double scalarIteration(const LoopCosts &Inner) const;
  /// One block of \p Width iterations, which in a \p Tail are all masked.
  double block(unsigned Width, bool Tail = false) const;
  /// What entering and leaving the vector code adds.
  double overhead() const;
  /// A guess, if it is not a constant.
  double iterationsOf(const llvm::Loop &Some) const;

  /// The lanes of the widest data that a register holds, and of the narrowest.
  std::pair<unsigned, unsigned> lanesPerRegister() const {
    return LanesPerRegister;
  }
  /// Whether a last, partial block can be masked without a branch per lane.
  bool masksCheaply() const;

private:
  struct Role {
    bool Varies = false;
    bool Masked = false;
  };
  struct Mode {
    unsigned Width;
    bool Tail;
    const LoopCosts *Inner;
  };

  std::pair<unsigned, unsigned> findLanesPerRegister() const;
  double iteration(const llvm::Loop &Some, const Mode &In) const;
  double frequency(const llvm::BasicBlock &Block) const;
  double latency(const llvm::Loop &Some) const;
  double spills(const llvm::Loop &Some, unsigned Width) const;
  double scalarCost(const llvm::Instruction &I) const;
  double vectorCost(const llvm::Instruction &I, const Mode &In) const;
  double accessCost(const Access &A, unsigned Width, bool Masked) const;
  double recurrenceCost(const Recurrence &R, unsigned Width) const;
  double registers(llvm::Type *Element, unsigned Width) const;
  bool diverges(const llvm::Loop &Inner) const;

  const LoopFacts &Facts;
  const Analyses &With;
  const simd::Target &Machine;
  /// The instructions that do more than compute addresses.
  llvm::DenseMap<const llvm::Instruction *, Role> Roles;
  std::pair<unsigned, unsigned> LanesPerRegister;
};

} // namespace lanewise::superword

#endif
