/// \file
/// The loops as the programmer wrote them. The optimizer copies, splits and
/// unrolls them, but an instruction's location still tells which of them it
/// came from.

#ifndef LANEWISE_REPORT_SOURCELOOPS_H
#define LANEWISE_REPORT_SOURCELOOPS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <deque>
#include <map>

namespace lanewise::report {

struct SourceLoop {
  /// A line and a column.
  using Position = std::pair<unsigned, unsigned>;

  bool contains(Position At) const { return First <= At && At <= Last; }

  const llvm::DILocation *Start;
  Position First, Last;
  /// What Ripple has said of it, if it is annotated.
  std::string Annotated = {};
  /// Whether LLVM has found that it need not run, as for a `memset` or a sum
  /// with a formula.
  bool WasDeleted = false;
};

/// The loops of a macro all have one location, and so count as one.
class SourceLoops {
public:
  /// Returns where \p L starts, or null if it has no location.
  const llvm::DILocation *add(const llvm::Loop &L);

  /// The innermost loop of its own function that \p Where is in, other than
  /// \p Inside and those within that; or null.
  SourceLoop *around(const llvm::DILocation &Where,
                     const SourceLoop *Inside = nullptr);

private:
  /// The copies of a function have subprograms of their own.
  using Owner = std::tuple<const llvm::DIFile *, unsigned, llvm::StringRef>;
  static Owner ownerOf(const llvm::DILocation &Where);

  std::deque<SourceLoop> All;
  std::map<Owner, std::map<SourceLoop::Position, SourceLoop *>> ByStart;
};

/// Null if nothing in \p L has a line.
const llvm::DILocation *startOf(const llvm::Loop &L);

} // namespace lanewise::report

#endif
