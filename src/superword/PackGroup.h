/// \file
/// One try at one group: reroll it, widen it, weigh it, and put it in its list.

#ifndef LANEWISE_SUPERWORD_PACKGROUP_H
#define LANEWISE_SUPERWORD_PACKGROUP_H

#include "superword/PackTemplate.h"

namespace lanewise::superword::pack {

/// What all the groups of a function share.
struct Context {
  const simd::Target &Machine;
  pssa::Dependences &Query;
  /// Holds the instructions of templates.
  llvm::BasicBlock &Scratch;
  bool IgnoreCosts;
};

struct Verdict {
  bool Packed = false;
  /// How it was packed, or why not.
  std::string Text;
  /// Whether the try took in loops that are not roots.
  bool MergedLoops = false;
};

/// Ensures: unless the group is packed, the list is as it was.
Verdict packGroup(const Group &Statements, ListIndex &List, const Context &Ctx,
                  bool MergeLoops);

} // namespace lanewise::superword::pack

#endif
