/// \file
/// What each vectorizer has said of each loop, until Verdicts.h sums it up.
///
/// No one of them can speak for a loop. A later one may take what an earlier
/// has refused, or refuse the remainder of what it took, and the optimizer may
/// find that vector code can never run.

#ifndef LANEWISE_REPORT_JOURNAL_H
#define LANEWISE_REPORT_JOURNAL_H

#include "report/Obstacle.h"
#include "report/SourceLoops.h"
#include "report/SourceText.h"
#include "support/Remarks.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PassManager.h"

#include <set>

namespace lanewise::report {

/// A loop of the source, in one place to which it has been inlined.
struct LoopCopy {
  const SourceLoop *Source;
  /// The call that it was inlined at, or null.
  const llvm::DILocation *InlinedAt;
  /// The loop around it, or null. It comes earlier in the function's list.
  LoopCopy *Parent;

  /// Whether it was still a loop when a vectorizer looked.
  bool WasSeen = false;
  /// What we made of it, and what LLVM did.
  llvm::SmallVector<std::string, 1> Ours = {};
  std::string ByLLVM = {};
  /// Whether statements in it have been packed, by us and by LLVM.
  bool IsPacked = false, IsPackedByLLVM = false;
  llvm::SmallVector<Obstacle, 0> Obstacles = {};
  std::optional<Obstacle> NotPacked = {};
  /// The scalar instructions that it executes itself, by the profile or else in
  /// one call by a guess, and how many times faster vectors make it.
  double Work = 0, Gain = 1;
  /// The estimate for one run of it, if that was asked for.
  double Cycles = 0;
  /// The iterations of each loop of its nest by the profile, as in "200,8".
  std::string Trips = {};
};

/// Statements that we have not packed, though a later pass may.
struct Unpacked {
  const llvm::DILocation *Where;
  std::string Subject;
  Obstacle Why;
};

/// The part of the journal for one function.
struct FunctionJournal {
  std::deque<LoopCopy> Loops;
  std::map<std::pair<const SourceLoop *, std::vector<SourceLoop::Position>>,
           LoopCopy *>
      ByCalls;
  std::vector<Unpacked> Statements;
  /// Likewise for what is in no loop.
  double WorkOutside = 0;
  /// Why we have not looked at it, if we have not.
  std::optional<Obstacle> OffLimits;
};

class Journal {
public:
  /// Null unless remarks are wanted, and the pipeline will give verdicts.
  static Journal *of(const llvm::Function &F);

  Journal(llvm::Module &M, SourceText Source);
  Journal(const Journal &) = delete;
  Journal &operator=(const Journal &) = delete;
  ~Journal();

  FunctionJournal &operator[](const llvm::Function &F) {
    return Functions[F.getName()];
  }
  /// The entry for \p L, which has now been seen. Null if it has no location.
  LoopCopy *entryFor(const llvm::Loop &L);
  /// The innermost loop that \p Where in \p F is in, or null.
  LoopCopy *loopAt(const llvm::Function &F, const llvm::DILocation *Where);
  /// Drops all that is known of \p F.
  void close(const llvm::Function &F) { Functions.erase(F.getName()); }

  /// Takes note of a remark. Returns false if a verdict will replace it.
  bool overhear(const llvm::DiagnosticInfoIROptimization &Remark);

  const SourceText Source;
  /// Each verdict that has been printed, so that copies do not repeat it.
  std::set<std::tuple<const SourceLoop *, SourceText::Point, std::string>>
      Printed;

private:
  LoopCopy *copyOf(const llvm::Function &F, const SourceLoop &Own,
                   const llvm::DILocation &Where);
  const llvm::DILocation *
  locate(const llvm::DiagnosticInfoIROptimization &Remark) const;

  const llvm::LLVMContext &Context;
  SourceLoops Loops;
  llvm::StringMap<FunctionJournal> Functions;
};

/// Starts a journal if remarks are wanted. It must come before any optimizer.
struct OpenJournalPass : llvm::PassInfoMixin<OpenJournalPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  /// Empty if there is no front end.
  std::function<SourceText()> ReadSource;
};

} // namespace lanewise::report

#endif
