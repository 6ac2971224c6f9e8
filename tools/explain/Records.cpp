#include "explain/Records.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Remarks/RemarkParser.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace lanewise::explain {

using Kind = Note::Kind;
using remarks::Remark;

namespace {

class Reader {
public:
  void read(const Remark &R);
  Records finish();

private:
  void readOurs(const Remark &R);
  void readOther(const Remark &R);
  void add(const Remark &R, Kind Is, std::string Text,
           decltype(Finding::Margin) Margin = {});
  void addVerdict(const LoopRecord &Own);

  Records Found;
};

void Reader::add(const Remark &R, Kind Is, std::string Text,
                 decltype(Finding::Margin) Margin) {
  if (R.Loc && R.Loc->SourceLine != 0)
    Found.Findings.push_back({.File = R.Loc->SourceFilePath.str(),
                              .Line = R.Loc->SourceLine,
                              .Column = R.Loc->SourceColumn,
                              .Function = R.FunctionName.str(),
                              .Pass = R.PassName.str(),
                              .Is = Is,
                              .Text = std::move(Text),
                              .Margin = std::move(Margin)});
}

void Reader::readOurs(const Remark &R) {
  // The record of the loop has these.
  if (is_contained({"Cost", "Loop", "LoopVectorized", "LoopNotVectorized",
                    "InnerLoopVectorized", "Verdict", "UniformLoop"},
                   R.RemarkName))
    return;
  std::string Text = R.getArgsAsMsg();
  // The name of a reason ends a record, and is not a part of its message.
  Text.resize(Text.size() - valueOf(R, "Reason").size());
  if (R.RemarkName == "Shape") {
    std::string Registers;
    if (StringRef Count = valueOf(R, "Registers"); !Count.empty())
      Registers = formatv("{0} of {1} x {2}", Count, valueOf(R, "Width"),
                          valueOf(R, "Element"));
    add(R, Kind::Detail, Text,
        {valueOf(R, "Shape").str(), Registers, valueOf(R, "Mask").str()});
  } else if (R.RemarkName == "NotPacked") {
    add(R, Kind::Scalar, Text);
  } else if (R.RemarkType == remarks::Type::Missed) {
    add(R, Kind::Slow, Text);
  } else {
    add(R,
        R.RemarkType == remarks::Type::Passed && R.RemarkName != "Safeguard"
            ? Kind::Vectorized
            : Kind::Detail,
        Text);
  }
}

void Reader::readOther(const Remark &R) {
  if (R.RemarkType != remarks::Type::Passed)
    return;
  if (R.RemarkName == "Vectorized")
    add(R, Kind::Detail, "", {valueOf(R, "VectorizationFactor").str()});
  else if (R.PassName == "slp-vectorizer")
    add(R, Kind::Vectorized, "packed like statements");
  else if (R.RemarkName == "FullyUnrolled")
    add(R, Kind::Detail, R.getArgsAsMsg());
  else if (R.PassName == "loop-delete")
    add(R, Kind::Detail, "this loop was optimized away");
  else if (StringRef Callee = valueOf(R, "NewFunction");
           Callee.consume_front("llvm."))
    add(R, Kind::Detail,
        formatv("on some or all paths, this became one {0}",
                Callee.split('.').first));
}

void Reader::read(const Remark &R) {
  if (R.PassName == "lanewise-loops" && R.RemarkName == "Loop")
    Found.Loops.push_back(LoopRecord::read(R));
  else if (R.PassName == "lanewise-loops")
    Found.Functions.push_back(FunctionRecord::read(R));
  else if (R.PassName == "ripple" || R.PassName == "supervectorize")
    readOurs(R);
  else
    readOther(R);
}

void Reader::addVerdict(const LoopRecord &Own) {
  Kind Is = Kind::Detail;
  if (Own.Verdict == VerdictKind::Vectorized ||
      Own.Verdict == VerdictKind::Packed)
    Is = Kind::Vectorized;
  else if (Own.Verdict == VerdictKind::Scalar ||
           Own.Verdict == VerdictKind::Unrolled)
    Is = Kind::Scalar;
  for (auto [Text, Bare] :
       zip_equal(Own.inWords(), Own.inWords(/*WithHints=*/false)))
    Found.Findings.push_back({.File = Own.File,
                              .Line = Own.At.first,
                              .Column = Own.At.second,
                              .Function = Own.Function,
                              .Pass = Own.Pass,
                              .Is = Is,
                              .Text = Text,
                              .HintSize = Text.size() - Bare.size()});
}

Records Reader::finish() {
  using Place = std::pair<StringRef, unsigned>;
  std::set<Place> Judged;
  std::set<std::pair<std::string, unsigned>> InLanes;
  for (const LoopRecord &Own : Found.Loops)
    Judged.emplace(Own.OwnFile, Own.First.first);
  for (const Finding &F : Found.Findings)
    if (F.Pass == "ripple" || !F.Margin[0].empty())
      InLanes.emplace(F.File, F.Line);
  erase_if(Found.Findings, [&](const Finding &F) {
    // What is packed in vector code are the compiler's own statements, and what
    // is unrolled after a verdict is only a part of the loop.
    if (F.Pass == "slp-vectorizer")
      return InLanes.contains({F.File, F.Line});
    return (F.Pass == "loop-unroll" || F.Pass == "loop-delete") &&
           (Judged.contains({F.File, F.Line}) ||
            InLanes.contains({F.File, F.Line}));
  });

  // One refusal speaks for all the loops of a library that a line uses.
  std::set<std::tuple<StringRef, unsigned, VerdictKind>> Folded;
  for (const LoopRecord &Own : Found.Loops)
    if (!Own.IsQuiet &&
        (Own.Bits == 0 || Own.Verdict == VerdictKind::Vectorized) &&
        (!Own.IsInSystemHeader ||
         Folded.emplace(Own.File, Own.At.first, Own.Verdict).second))
      addVerdict(Own);
  return std::move(Found);
}

} // namespace

Expected<Records> readRecords(StringRef Saved) {
  Reader All;
  if (Saved.empty())
    return All.finish();
  auto Parser = remarks::createRemarkParser(remarks::Format::Bitstream, Saved);
  if (!Parser)
    return Parser.takeError();
  Expected<std::unique_ptr<Remark>> Next = (*Parser)->next();
  for (; Next; Next = (*Parser)->next())
    All.read(**Next);
  if (Error Broken = handleErrors(Next.takeError(),
                                  [](const remarks::EndOfFileError &) {}))
    return Broken;
  return All.finish();
}

} // namespace lanewise::explain
