/// \file
/// What one instruction asks of a processor.
///
/// LLVM tells how many machine operations an instruction becomes, and the
/// target's table how long each takes and which part of the core it keeps busy.
/// The parts work at the same time, so code is as slow as its busiest part.

#ifndef LANEWISE_BLOCK_COST_USAGE_H
#define LANEWISE_BLOCK_COST_USAGE_H

#include "target/Target.h"

namespace lanewise::block {

class Usage {
public:
  enum class Unit : uint8_t {
    FrontEnd,
    Integers,
    Branches,
    Vectors,
    Multipliers,
    Shufflers,
    Divider,
    Loads,
    Stores,
    /// Time in which nothing else gets done.
    Stalls,
  };

  void add(Unit Busy, Cycles For) { Units[static_cast<size_t>(Busy)] += For; }
  void add(const Usage &More, double Times = 1);

  /// The time that it takes, if no operation waits for another.
  Cycles cycles() const;

  double Operations = 0;

private:
  std::array<Cycles, static_cast<size_t>(Unit::Stalls) + 1> Units = {};
};

/// \p I is no block operation. Its vectors may be of any size.
Usage usageOf(const llvm::Instruction &I, const Target &Machine);

/// The cycles from when \p Operand of \p I is ready until its result is.
Cycles latencyOf(const llvm::Instruction &I, const llvm::Value &Operand,
                 const Target &Machine);

/// How many vector registers a value of type \p Ty takes.
unsigned registersFor(llvm::Type *Ty, const Target &Machine);

/// The `vscale` that the target is tuned for.
unsigned expectedScale(const Target &Machine);

} // namespace lanewise::block

#endif
