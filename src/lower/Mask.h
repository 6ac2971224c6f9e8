/// \file
/// Which lanes of an access are active, register by register.

#ifndef LANEWISE_LOWER_MASK_H
#define LANEWISE_LOWER_MASK_H

#include "block/ir/Access.h"
#include "lower/Emitter.h"

namespace lanewise::lower {

using block::Prefix;

/// A mask as one register sees it. Null parts hold everywhere.
struct RegisterMask {
  /// A scalar: if it is false, no lane is active.
  llvm::Value *Guard = nullptr;
  /// A vector, which is false in the padding.
  llvm::Value *Active = nullptr;
  /// If that holds in its first lanes only, how many they are, as an i64.
  llvm::Value *Length = nullptr;
};

/// The conjunction of some prefixes and some Booleans. It is never poison
/// outside the padding.
struct Mask {
  bool isAll() const { return Prefixes.empty() && !Bits; }
  Mask transpose(Emitter &E, unsigned First, unsigned Second) const;
  Grid toGrid(Emitter &E) const;
  /// The mask of each register of an access that is laid out as \p Lanes.
  llvm::SmallVector<RegisterMask> split(Emitter &E, const Layout &Lanes) const;

  /// Calls \p Emit for each such register under its guard, and has it set
  /// \p Each results. Returns them all, register by register.
  llvm::SmallVector<llvm::Value *, 4>
  forEachRegister(Emitter &E, const Layout &Lanes, unsigned Each,
                  llvm::function_ref<void(unsigned, const RegisterMask &,
                                          llvm::MutableArrayRef<llvm::Value *>)>
                      Emit) const;

  llvm::SmallVector<Prefix, 1> Prefixes = {};
  std::optional<Grid> Bits = {};
};

Grid toGrid(Emitter &E, const Prefix &First);

/// Those of the \p Width lanes from \p Start that come before \p End, an
/// unsigned i64.
RegisterMask lanesBefore(Emitter &E, unsigned Start, unsigned Width,
                         llvm::Value *End);

} // namespace lanewise::lower

#endif
