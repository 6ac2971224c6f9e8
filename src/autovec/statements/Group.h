/// \file
/// One try at one group: reroll it, widen it, weigh it, and put it in its list.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_GROUP_H
#define LANEWISE_AUTOVEC_STATEMENTS_GROUP_H

#include "autovec/statements/Template.h"
#include "target/Target.h"

namespace lanewise::autovec::pack {

/// What all the groups of a function share.
struct Context {
  const Target &Machine;
  pssa::Dependences &Query;
  /// Holds the instructions of templates.
  llvm::BasicBlock &Scratch;
  bool IgnoreCosts;
};

struct Verdict {
  bool Packed = false;
  /// How it was packed.
  std::string Summary = {};
  std::optional<Refusal> Refused = {};
  /// Whether the try took in loops that are not roots.
  bool MergedLoops = false;
};

/// Ensures: unless the group is packed, the list is as it was.
Verdict packGroup(const Group &Statements, ListIndex &List, const Context &Ctx,
                  bool MergeLoops);

} // namespace lanewise::autovec::pack

#endif
