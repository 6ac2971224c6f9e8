#include "explain/Records.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Remarks/Remark.h"
#include "llvm/Remarks/RemarkParser.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;
using remarks::Remark;

namespace lanewise::explain {

using Kind = Note::Kind;
using Role = Finding::Role;

namespace {

class Reader {
public:
  void read(const Remark &R);

  std::vector<Finding> Found;

private:
  void readOurs(const Remark &R);
  void readLoopVectorizer(const Remark &R);
  void readOther(const Remark &R);
  void add(const Remark &R, Role Plays, Kind Is, std::string Text,
           decltype(Finding::Margin) Margin = {});

  /// LLVM gives its reasons, at instructions, ahead of its verdict on their
  /// loop. This is the first; the rest tend to follow from it.
  std::string Reason;
  std::optional<remarks::RemarkLocation> Cause;
};

} // namespace

static StringRef valueOf(const Remark &R, StringRef Key) {
  const auto *Arg =
      find_if(R.Args, [&](const remarks::Argument &A) { return A.Key == Key; });
  return Arg == R.Args.end() ? "" : Arg->Val;
}

void Reader::add(const Remark &R, Role Plays, Kind Is, std::string Text,
                 decltype(Finding::Margin) Margin) {
  if (R.Loc && R.Loc->SourceLine != 0)
    Found.push_back({.File = R.Loc->SourceFilePath.str(),
                     .Line = R.Loc->SourceLine,
                     .Column = R.Loc->SourceColumn,
                     .Function = R.FunctionName.str(),
                     .Pass = R.PassName.str(),
                     .Plays = Plays,
                     .Is = Is,
                     .Text = std::move(Text),
                     .Margin = std::move(Margin)});
}

void Reader::readOurs(const Remark &R) {
  // The verdict on the loop is enough.
  if (R.RemarkName == "Cost" || R.RemarkName == "RewriteCost")
    return;
  std::string Text = R.getArgsAsMsg();
  // The name of a reason ends a record, and is not a part of its message.
  Text.resize(Text.size() - valueOf(R, "Reason").size());
  if (R.RemarkName == "Shape") {
    std::string Registers;
    if (StringRef Count = valueOf(R, "Registers"); !Count.empty())
      Registers = formatv("{0} of {1} x {2}", Count, valueOf(R, "Width"),
                          valueOf(R, "Element"));
    add(R, Role::Lanes, Kind::Detail, Text,
        {valueOf(R, "Shape").str(), Registers, valueOf(R, "Mask").str()});
  } else if (R.RemarkName == "UniformLoop") {
    add(R, Role::Lanes, Kind::Detail, "");
  } else if (R.RemarkName == "InnerLoopVectorized") {
    add(R, Role::Refusal, Kind::Detail, "a loop inside this one has the lanes");
  } else if (is_contained({"LoopNotVectorized", "NotPacked"}, R.RemarkName)) {
    add(R, Role::Refusal, Kind::Scalar, Text);
  } else if (R.RemarkType == remarks::Type::Missed) {
    add(R, Role::Lanes, Kind::Slow, Text);
  } else {
    add(R, Role::Lanes,
        R.RemarkType == remarks::Type::Passed ? Kind::Vectorized : Kind::Detail,
        Text);
  }
}

void Reader::readLoopVectorizer(const Remark &R) {
  constexpr StringLiteral Refused = "loop not vectorized: ";
  if (R.RemarkName == "Vectorized") {
    StringRef Width = valueOf(R, "VectorizationFactor");
    add(R, Role::Lanes, Kind::Vectorized,
        formatv("vectorized loop, {0} iterations at a time, unrolled by {1}",
                Width, valueOf(R, "InterleaveCount")));
    add(R, Role::Lanes, Kind::Detail, "", {Width.str()});
    Reason.clear();
    return;
  }
  if (R.RemarkName.starts_with("Interleaving"))
    return;
  if (Reason.empty() && R.RemarkName != "MissedDetails") {
    std::string Message = R.getArgsAsMsg();
    StringRef Text = Message;
    Text.consume_front(Refused);
    Reason = Text.split('\n').first;
    Cause = R.Loc;
  }
  // No verdict follows on a loop that a pragma or a vectorizer has settled.
  if (R.RemarkName != "AllDisabled" &&
      !is_contained({remarks::Type::Passed, remarks::Type::Missed},
                    R.RemarkType))
    return;
  if (!Reason.empty() && R.Loc) {
    if (Cause && Cause->SourceFilePath != R.Loc->SourceFilePath)
      Reason = formatv("line {0} of {1}: {2}", Cause->SourceLine,
                       sys::path::filename(Cause->SourceFilePath), Reason);
    else if (Cause && !is_contained({0U, R.Loc->SourceLine}, Cause->SourceLine))
      Reason = formatv("line {0}: {1}", Cause->SourceLine, Reason);
    add(R, Role::Refusal, Kind::Scalar, (Refused + Reason).str());
  }
  Reason.clear();
}

void Reader::readOther(const Remark &R) {
  // The SLP vectorizer refuses nearly every pair of like instructions.
  if (R.RemarkType != remarks::Type::Passed)
    return;
  if (R.PassName == "slp-vectorizer") {
    add(R, Role::Lanes, Kind::Vectorized, "packed like statements");
  } else if (R.RemarkName == "FullyUnrolled") {
    add(R, Role::Removal, Kind::Detail, R.getArgsAsMsg());
  } else if (R.PassName == "loop-delete") {
    add(R, Role::Removal, Kind::Detail, "this loop was optimized away");
  } else if (StringRef Callee = valueOf(R, "NewFunction");
             Callee.consume_front("llvm.")) {
    add(R, Role::Removal, Kind::Detail,
        formatv("this became one {0}", Callee.split('.').first));
  }
}

void Reader::read(const Remark &R) {
  if (R.PassName == "ripple" || R.PassName == "supervectorize")
    readOurs(R);
  else if (R.PassName == "loop-vectorize" || R.PassName.empty())
    readLoopVectorizer(R);
  else
    readOther(R);
}

static void dropContradictions(std::vector<Finding> &Found) {
  using Place = std::tuple<std::string, unsigned, std::string>;
  // Ripple runs before inlining, so what it says holds in every function.
  auto Anywhere = [](const Finding &F) { return Place(F.File, F.Line, ""); };
  auto Here = [](const Finding &F) {
    return Place(F.File, F.Line, F.Function);
  };
  std::map<Place, Role> First;
  for (const Finding &F : Found) {
    // Packing some statements of a loop leaves its iterations scalar.
    if (F.Pass == "slp-vectorizer")
      continue;
    Role &Known =
        First.try_emplace(F.Pass == "ripple" ? Anywhere(F) : Here(F), F.Plays)
            .first->second;
    Known = std::min(Known, F.Plays);
  }
  erase_if(Found, [&](const Finding &F) {
    // What is packed in Ripple code are the compiler's own statements.
    if (F.Pass == "slp-vectorizer")
      return First.contains(Anywhere(F));
    return F.Plays != Role::Lanes &&
           (First.contains(Anywhere(F)) || First.at(Here(F)) < F.Plays);
  });
}

Expected<std::vector<Finding>> readFindings(StringRef Records) {
  Reader All;
  if (Records.empty())
    return All.Found;
  auto Parser =
      remarks::createRemarkParser(remarks::Format::Bitstream, Records);
  if (!Parser)
    return Parser.takeError();
  Expected<std::unique_ptr<Remark>> Next = (*Parser)->next();
  for (; Next; Next = (*Parser)->next())
    All.read(**Next);
  if (Error Broken = handleErrors(Next.takeError(),
                                  [](const remarks::EndOfFileError &) {}))
    return Broken;
  dropContradictions(All.Found);
  return std::move(All.Found);
}

} // namespace lanewise::explain
