/// \file
/// The test at run time that lets flat code be taken as a function of the
/// memory that it starts with. It has one check for each pair of objects,
/// however many accesses they have, and one for the stride of each object that
/// is written.
///
/// Vector code keeps each load ahead of the stores that followed it. So a pair
/// needs no check unless one is read after the other is written, or they are
/// written in turns. And work in place passes, if it reads nothing that it
/// wrote.

#ifndef LANEWISE_AUTOVEC_STRAIGHT_CHECKS_H
#define LANEWISE_AUTOVEC_STRAIGHT_CHECKS_H

#include "autovec/straight/Effects.h"

namespace lanewise::autovec::straight {

/// What runs ahead of both the vector code and the region.
struct Prologue {
  llvm::BasicBlock *Block = nullptr;
  /// Where the offsets of each row count from.
  std::vector<llvm::Value *> Rows = {};
  /// That vector code may run. Null if it always may.
  llvm::Value *Passes = nullptr;
  unsigned Checks = 0;
};

/// Appends to the block of \p Result, which has no terminator. Checks that can
/// be made once for the loop around \p Source go ahead of that.
std::optional<Refusal> emitPrologue(const Region &Source, const FlatCode &Code,
                                    const Places &Where, const Analyses &With,
                                    Prologue &Result);

} // namespace lanewise::autovec::straight

#endif
