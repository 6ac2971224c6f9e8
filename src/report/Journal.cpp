#include "report/Journal.h"
#include "support/Marks.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::report {

namespace {

thread_local Journal *Open = nullptr;

/// Stands before the compiler's own handler, and owns the journal.
class Listener final : public DiagnosticHandler {
public:
  Listener(Module &M, SourceText Source)
      : Notes(M, std::move(Source)),
        Next(M.getContext().getDiagnosticHandler()) {}

  bool handleDiagnostics(const DiagnosticInfo &Said) override {
    const auto *Remark = dyn_cast<DiagnosticInfoIROptimization>(&Said);
    return (Remark && Said.getSeverity() == DS_Remark &&
            !Notes.overhear(*Remark)) ||
           Next->handleDiagnostics(Said);
  }
  bool isAnalysisRemarkEnabled(StringRef Pass) const override {
    return Next->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(StringRef Pass) const override {
    return Next->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override {
    return Next->isAnyRemarkEnabled();
  }

private:
  Journal Notes;
  std::unique_ptr<DiagnosticHandler> Next;
};

StringRef valueOf(const DiagnosticInfoIROptimization &Remark, StringRef Key) {
  const auto *Found = find_if(Remark.getArgs(),
                              [&](const auto &Arg) { return Arg.Key == Key; });
  return Found == Remark.getArgs().end() ? StringRef() : Found->Val;
}

bool hasLanes(const LoopCopy *Own) {
  return Own && (!Own->Source->Annotated.empty() || !Own->Ours.empty() ||
                 Own->IsPacked || hasLanes(Own->Parent));
}

} // namespace

Journal *Journal::of(const Function &F) {
  return Open && &Open->Context == &F.getContext() ? Open : nullptr;
}

Journal::Journal(Module &M, SourceText Source)
    : Source(std::move(Source)), Context(M.getContext()) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    LoopInfo Found{DominatorTree(F)};
    for (const Loop *L : Found.getLoopsInPreorder())
      Loops.add(*L);
  }
  Open = this;
}

Journal::~Journal() { Open = nullptr; }

LoopCopy *Journal::copyOf(const Function &F, const SourceLoop &Own,
                          const DILocation &Where) {
  // Copying a function makes new nodes for its calls.
  std::vector<SourceLoop::Position> Calls;
  for (const DILocation *Call = Where.getInlinedAt(); Call;
       Call = Call->getInlinedAt())
    Calls.emplace_back(Call->getLine(), Call->getColumn());
  LoopCopy *&Known = (*this)[F].ByCalls[{&Own, Calls}];
  if (!Known) {
    const SourceLoop *Outer = Loops.around(Where, &Own);
    LoopCopy *Parent =
        Outer ? copyOf(F, *Outer, Where) : loopAt(F, Where.getInlinedAt());
    Known = &(*this)[F].Loops.emplace_back(&Own, Where.getInlinedAt(), Parent);
  }
  return Known;
}

LoopCopy *Journal::loopAt(const Function &F, const DILocation *Where) {
  for (; Where; Where = Where->getInlinedAt())
    if (const SourceLoop *Own = Loops.around(*Where))
      return copyOf(F, *Own, *Where);
  return nullptr;
}

LoopCopy *Journal::entryFor(const Loop &L) {
  const Function &F = *L.getHeader()->getParent();
  LoopCopy *Own = loopAt(F, startOf(L));
  // The optimizer makes loops too, as of a recursion.
  if (!Own)
    Own = loopAt(F, Loops.add(L));
  if (Own)
    Own->WasSeen = true;
  return Own;
}

/// A remark has a line, but not the calls that were inlined on the way to it.
const DILocation *
Journal::locate(const DiagnosticInfoIROptimization &Remark) const {
  DiagnosticLocation Said = Remark.getLocation();
  auto Matches = [&](const DILocation *Where) {
    return Where && Said.isValid() && Where->getLine() == Said.getLine() &&
           Where->getColumn() == Said.getColumn();
  };
  auto Search = [&](const BasicBlock &Block) -> const DILocation * {
    for (const Instruction &I : reverse(Block)) {
      if (MDNode *ID = I.getMetadata(LLVMContext::MD_loop))
        for (const MDOperand &Part : ID->operands())
          if (const auto *Start = dyn_cast<DILocation>(Part); Matches(Start))
            return Start;
      if (Matches(I.getDebugLoc()))
        return I.getDebugLoc();
    }
    return nullptr;
  };
  if (const BasicBlock *Own = Remark.getCodeRegion()) {
    if (const DILocation *Found = Search(*Own))
      return Found;
    for (const BasicBlock *Before : predecessors(Own))
      if (const DILocation *Found = Search(*Before))
        return Found;
  }
  for (const BasicBlock &Block : Remark.getFunction())
    if (const DILocation *Found = Search(Block))
      return Found;
  return nullptr;
}

bool Journal::overhear(const DiagnosticInfoIROptimization &Remark) {
  StringRef Pass = Remark.getPassName();
  auto Own = [&] { return loopAt(Remark.getFunction(), locate(Remark)); };
  if (Pass == RippleRemarks && Remark.getRemarkName() == "Loop") {
    const DILocation *Where = locate(Remark);
    if (SourceLoop *Annotated = Where ? Loops.around(*Where) : nullptr;
        Annotated && Annotated->Annotated.empty())
      Annotated->Annotated = Remark.getMsg();
  } else if (Pass == "loop-delete") {
    const DILocation *Where = locate(Remark);
    if (SourceLoop *Gone = Where ? Loops.around(*Where) : nullptr)
      Gone->WasDeleted = true;
  } else if (Pass == "slp-vectorizer" && Remark.isPassed()) {
    if (LoopCopy *Around = Own())
      Around->IsPackedByLLVM = true;
  } else if (Pass == LLVMRemarks) {
    LoopCopy *Subject = Own();
    if (Subject && Remark.getRemarkName() == "Vectorized") {
      StringRef Lanes = valueOf(Remark, "VectorizationFactor");
      Subject->ByLLVM =
          formatv("vectorized loop, {0} iterations at a time", Lanes);
      if (StringRef Copies = valueOf(Remark, "InterleaveCount"); Copies != "1")
        Subject->ByLLVM += ", unrolled by " + Copies.str();
      Lanes.consume_front("vscale x ");
      Lanes.getAsDouble(Subject->Gain);
    }
    if (Remark.isPassed())
      return true;
    // The loops that we make may have no location.
    if (!Subject)
      return !isVectorized(Remark.getFunction());
    return !hasLanes(Subject) &&
           !(Subject->WasSeen &&
             Context.getDiagHandlerPtr()->isMissedOptRemarkEnabled(
                 AutomaticRemarks));
  }
  return true;
}

PreservedAnalyses OpenJournalPass::run(Module &M,
                                       ModuleAnalysisManager &) const {
  LLVMContext &Context = M.getContext();
  if (ReadSource &&
      any_of(std::array{AutomaticRemarks, RippleRemarks, LLVMRemarks},
             [&](const char *Pass) {
               return OptimizationRemarkEmitter::allowExtraAnalysis(Context,
                                                                    Pass);
             }))
    Context.setDiagnosticHandler(std::make_unique<Listener>(M, ReadSource()));
  return PreservedAnalyses::all();
}

} // namespace lanewise::report
