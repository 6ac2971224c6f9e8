#include "report/Pass.h"

#include "report/Verdict.h"
#include "support/CrashNote.h"
#include "support/Marks.h"
#include "support/Remarks.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::report {

using Argument = DiagnosticInfoOptimizationBase::Argument;
using Kind = VerdictKind;

namespace {

constexpr const char *RecordPass = "lanewise-loops";

void print(const Verdict &Own, const Function &F, Journal &Notes) {
  const LoopCopy &Loop = *Own.Loop;
  const DILocation &Start = *Loop.Source->Start;
  const DILocation &Line = userLineOf(Loop, F, Notes.Source);
  std::string Origin;
  if (&Line != &Start)
    Origin = formatv(" (at line {0} of {1})", Start.getLine(),
                     sys::path::filename(Start.getFilename()));
  auto Emit = [&](auto Remark, StringRef Text, ArrayRef<Obstacle> Why = {}) {
    Remark << versionLabel(F) << Text << Origin << (Why.empty() ? "" : ": ");
    addObstacles(Remark, Why);
    // One refusal speaks for all the loops of a library that a line uses.
    bool IsFolded = !Origin.empty() && !Remark.isPassed();
    if (Notes.Printed
            .emplace(IsFolded ? nullptr : Loop.Source,
                     SourceText::pointOf(Line),
                     IsFolded ? Remark.getRemarkName().str() : Remark.getMsg())
            .second)
      F.getContext().diagnose(Remark);
  };
  auto Detail = [&](StringRef Name) {
    return OptimizationRemarkAnalysis(AutomaticRemarks, Name, DebugLoc(&Line),
                                      &F.front());
  };
  StringRef Pass = Own.Pass;
  if (Own.Is == Kind::Vectorized && Pass == AutomaticRemarks) {
    for (StringRef Text : Loop.Ours)
      Emit(OptimizationRemark(AutomaticRemarks, "LoopVectorized",
                              DebugLoc(&Line), &F.front()),
           Text);
  } else if (Pass == RippleRemarks || Own.IsQuiet || Notes[F].OffLimits ||
             Notes.Source.isInSystemHeader(Line) ||
             (isLengthVersion(F) && Loop.Ours.empty())) {
    return;
  } else if (Own.Is == Kind::Vectorized) {
    Emit(Detail("Verdict"), "LLVM's vectorizer took this loop, which we left",
         ArrayRef(Loop.Obstacles).take_front());
  } else if (Own.Is != Kind::Scalar) {
    Emit(Detail(Own.Is == Kind::Outer ? "InnerLoopVectorized" : "Verdict"),
         Own.Text, Own.Obstacles);
  } else if (!Own.Obstacles.empty()) {
    Emit(OptimizationRemarkMissed(AutomaticRemarks, "LoopNotVectorized",
                                  DebugLoc(&Line), &F.front()),
         Own.Text, Own.Obstacles);
  }
}

/// Leaves out those whose line has got vector code in some other way.
void printUnpacked(const Function &F, Journal &Notes) {
  if (Notes[F].Statements.empty())
    return;
  DenseSet<std::pair<const DIFile *, unsigned>> InVectors;
  for (const Instruction &I : instructions(F))
    if (I.getDebugLoc() && usesVectors(I))
      InVectors.insert({I.getDebugLoc()->getFile(), I.getDebugLoc().getLine()});
  for (const auto &[Where, Subject, Why] : Notes[F].Statements) {
    OptimizationRemarkMissed Remark(AutomaticRemarks, "NotPacked",
                                    DebugLoc(Where), &F.front());
    addObstacles(Remark << Subject, Why);
    if (!InVectors.contains({Where->getFile(), Where->getLine()}) &&
        !Notes.Source.isInSystemHeader(*Where) &&
        Notes.Printed.emplace(nullptr, SourceText::pointOf(*Where), Subject)
            .second)
      F.getContext().diagnose(Remark);
  }
}

/// How often \p Block runs by the profile, or else in one call by a guess.
double runsOf(const BasicBlock *Block, const BlockFrequencyInfo &Frequencies) {
  if (std::optional<uint64_t> Count = Frequencies.getBlockProfileCount(Block))
    return static_cast<double>(*Count);
  return static_cast<double>(Frequencies.getBlockFreq(Block).getFrequency()) /
         static_cast<double>(Frequencies.getEntryFreq().getFrequency());
}

Argument figure(StringRef Key, double Value) {
  return Argument(Key, formatv("{0:e6}", Value).str());
}

/// tools/explain/Loops.cpp reads this.
void record(const Verdict &Own, const Function &F, const SourceText &Source) {
  const SourceLoop &Written = *Own.Loop->Source;
  const DILocation &Line = userLineOf(*Own.Loop, F, Source);
  OptimizationRemarkAnalysis Remark(RecordPass, "Loop", DebugLoc(&Line),
                                    &F.front());
  Remark << Argument("Verdict", static_cast<unsigned>(Own.Is))
         << Argument("Pass", Own.Pass) << Argument("Text", Own.Text)
         << Argument("Bits", lengthOfVersion(F))
         << Argument("File", Written.Start->getFilename())
         << Argument("FirstLine", Written.First.first)
         << Argument("FirstColumn", Written.First.second)
         << Argument("LastLine", Written.Last.first)
         << Argument("LastColumn", Written.Last.second)
         << Argument("InSystemHeader", Source.isInSystemHeader(*Written.Start))
         << Argument("WrittenIn",
                     Written.Start->getScope()->getSubprogram()->getName())
         << Argument("IsQuiet", Own.IsQuiet)
         << Argument("CallsMath", Own.CallsMath) << figure("Work", Own.Work)
         << figure("Cycles", Own.Loop->Cycles)
         << Argument("Trips", Own.Loop->Trips);
  for (const DILocation *Call = Own.Loop->InlinedAt; Call;
       Call = Call->getInlinedAt())
    Remark << Argument("Call", Call->getLine());
  for (const Obstacle &Next : Own.Obstacles)
    Remark << Argument("Reason", wordingOf(Next.Why).Name)
           << Argument("Obstacle", Next.Text)
           << Argument("Remedy", Next.Remedy);
  auto Edits = Source.Edits.find(SourceText::pointOf(*Written.Start));
  if (!Own.Obstacles.empty() && Edits != Source.Edits.end())
    for (const Edit &Next : Edits->second) {
      Remark << Argument("Edit", static_cast<unsigned>(Next.Is))
             << Argument("Subject", Next.Subject)
             << Argument("EditFile", Next.File)
             << Argument("EditLine", Next.Line)
             << Argument("Offset", Next.Offset)
             << Argument("Inserted", Next.Text)
             << Argument("HasOuterCounter", Next.HasOuterCounter);
    }
  F.getContext().diagnose(Remark);
}

void recordFunction(const Function &F, double Work, Journal &Notes) {
  bool CallsMath = any_of(instructions(F), [&](const Instruction &I) {
    return callsMathLibrary(I) && !Notes.loopAt(F, I.getDebugLoc());
  });
  F.getContext().diagnose(OptimizationRemarkAnalysis(RecordPass, "Function", &F)
                          << figure("Work", Work)
                          << Argument("CallsMath", CallsMath)
                          << Argument("IsLocal", F.hasLocalLinkage())
                          << Argument("HasProfile", F.hasProfileData()));
}

} // namespace

PreservedAnalyses CountWorkPass::run(Function &F, FunctionAnalysisManager &AM) {
  Journal *Notes = Journal::of(F);
  if (!Notes || isLengthVersion(F))
    return PreservedAnalyses::all();
  const auto &Frequencies = AM.getResult<BlockFrequencyAnalysis>(F);
  for (const Instruction &I : make_filter_range(instructions(F), isCode)) {
    LoopCopy *Around = Notes->loopAt(F, I.getDebugLoc());
    (Around ? Around->Work : (*Notes)[F].WorkOutside) +=
        runsOf(I.getParent(), Frequencies);
  }
  return PreservedAnalyses::all();
}

PreservedAnalyses GiveVerdictsPass::run(Function &F,
                                        FunctionAnalysisManager &AM) const {
  Journal *Notes = Journal::of(F);
  if (!Notes)
    return PreservedAnalyses::all();
  CrashNote Note(F, CrashNote::In::Remarks);
  double Work = (*Notes)[F].WorkOutside;
  for (const Verdict &Own :
       judgeLoops(F, AM.getResult<LoopAnalysis>(F), *Notes)) {
    Work += Own.Work;
    if (BeforeLink && !Own.Obstacles.empty() &&
        Own.Obstacles.front().Why == Reason::LeftByLLVM)
      continue;
    print(Own, F, *Notes);
    if (Records)
      record(Own, F, Notes->Source);
  }
  printUnpacked(F, *Notes);
  if (Records)
    recordFunction(F, Work, *Notes);
  Notes->close(F);
  return PreservedAnalyses::all();
}

PreservedAnalyses FocusPass::run(Module &M, ModuleAnalysisManager &) const {
  auto IsFromLine = [&](const Instruction &I) {
    for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
      if (At->getLine() == Line)
        return true;
    return false;
  };
  // An alias needs a body behind it.
  for (Function &F : M)
    if (!F.isDeclaration() && none_of(instructions(F), IsFromLine) &&
        none_of(F.users(), IsaPred<GlobalValue>)) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
  return PreservedAnalyses::none();
}

} // namespace lanewise::report
