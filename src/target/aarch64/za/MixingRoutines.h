/// \file
/// What a thread knows of where its sums are, and the steps from which
/// MixingChecks.h builds its checks. The sums are *owned* while they go with
/// the present ZA, which they do not within a function from a file without the
/// header.

#ifndef LANEWISE_TARGET_AARCH64_ZA_MIXINGROUTINES_H
#define LANEWISE_TARGET_AARCH64_ZA_MIXINGROUTINES_H

#include "llvm/IR/Function.h"

namespace lanewise::aarch64 {

constexpr unsigned FewestBitsForZA = 512;

/// Notes, ahead of \p Before, that the library has written its sums in memory.
/// This needs no check, since whatever reads them next has one.
void noteStoredWrite(llvm::Instruction &Before);

/// Stops, ahead of \p Before, if those sums lack what an intrinsic has written.
void checkStoredRead(llvm::Instruction &Before);

class CheckBuilder;

/// A step that runs in a function of its own. In line, the optimizer would
/// hoist the search for a thread's variables, for which a shared library leaves
/// streaming mode.
class Routine {
public:
  /// Precede `svzero_za`, which clears the sums wherever they are, and any
  /// other intrinsic.
  static const Routine Clear, Access;
  /// Make the sums owned, make them not, and stop if they are not.
  static const Routine Own, Suspend, RequireOwned;
  /// Copy whether they are owned to and from the flag that is passed.
  static const Routine Save, Restore;
  /// Suspend the sums until the function that is passed answers, and answer.
  static const Routine HandOver, Answer;
  /// Restores after a handover. A callee that has not answered counts as an
  /// intrinsic.
  static const Routine TakeBack;

  /// Calls it ahead of \p Before, on a machine with fewer than 512 bits.
  void call(llvm::Instruction *Before,
            llvm::ArrayRef<llvm::Value *> Pointers = {}) const;

private:
  using Emitter = void (*)(CheckBuilder &, llvm::ArrayRef<llvm::Value *>);

  constexpr Routine(llvm::StringLiteral Name, Emitter Emit)
      : Name(Name), Emit(Emit) {}
  llvm::Function *define(llvm::Function &Caller, unsigned NumPointers) const;

  llvm::StringLiteral Name;
  Emitter Emit;
};

} // namespace lanewise::aarch64

#endif
