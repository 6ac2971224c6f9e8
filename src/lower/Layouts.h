/// \file
/// Chooses how the blocks of a function lie in registers.
///
/// A block is flat, so any choice is right. Values that meet in arithmetic
/// share a layout, which takes its shape from an operation that one of them
/// touches. All the values that are connected have equally many lanes to a
/// register, unless only a reinterpretation connects them.

#ifndef LANEWISE_LOWER_LAYOUTS_H
#define LANEWISE_LOWER_LAYOUTS_H

#include "block/ir/Layout.h"
#include "block/ir/Values.h"
#include "target/Target.h"
#include "llvm/ADT/MapVector.h"

namespace lanewise::lower {

/// Which vectors are blocks.
enum class Scope : uint8_t {
  /// Those that are connected to a block operation.
  Connected,
  /// Also those that no register fits. Once LLVM has simplified Ripple code,
  /// some of it may have no operation left.
  All,
};

struct Placement {
  /// The most lanes to a register.
  unsigned Width;
  /// Of its result; or of what it stores.
  block::Shape Whole;
};

/// The instructions to lower, each after its operands unless it is a phi.
llvm::MapVector<llvm::Instruction *, Placement>
chooseLayouts(llvm::Function &F, const Target &Machine, Scope Which);

} // namespace lanewise::lower

#endif
