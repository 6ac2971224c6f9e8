/// \file
/// What is decided once for all the runs of an inner loop, the rows, ahead of
/// the loop around it.

#ifndef LANEWISE_AUTOVEC_NESTS_ROWS_H
#define LANEWISE_AUTOVEC_NESTS_ROWS_H

#include "autovec/nests/Facts.h"

namespace lanewise::autovec {

/// Made if \p L lacks one.
llvm::BasicBlock *preheaderOf(llvm::Loop &L, const Analyses &With);

/// Makes the unchanging \p Load of \p Row ahead of it; or ahead of all rows, if
/// they have been checked and it gives each the same.
llvm::Value *loadAhead(const Access &Load, const LoopFacts &Row,
                       bool RowsAreChecked, const Analyses &With);

/// Whether no row overlaps in blocks of \p Width. Null if each is to check
/// itself.
llvm::Value *checkAllRows(const LoopFacts &Row, unsigned Width,
                          const Analyses &With);

/// Two versions of the loop around a row: itself for short rows, and a copy for
/// all others.
class RowVersions {
public:
  /// Emits the test, for rows of a multiple of \p Fewest iterations up to \p
  /// Most. Requires: the count of \p Row is the same each time.
  RowVersions(const LoopFacts &Row, unsigned Fewest, unsigned Most,
              const Analyses &With);

  /// Whether that has the overlap checks of all rows in it.
  bool hasChecks() const { return HasChecks; }
  /// Leaves every analysis of the function out of date.
  /// Requires: the enclosing loop is in LCSSA form.
  void split();

private:
  llvm::Loop &Rows;
  llvm::BasicBlock *Preheader;
  llvm::Value *Test;
  bool HasChecks;
};

} // namespace lanewise::autovec

#endif
