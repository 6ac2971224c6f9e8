#include "explain/Loops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::explain {

StringRef valueOf(const remarks::Remark &Saved, StringRef Key) {
  const auto *Found = find_if(
      Saved.Args, [&](const remarks::Argument &A) { return A.Key == Key; });
  return Found == Saved.Args.end() ? "" : Found->Val;
}

static unsigned toNumber(StringRef Text) {
  unsigned Number = 0;
  Text.getAsInteger(10, Number);
  return Number;
}

static double toFigure(StringRef Text) {
  double Figure = 0;
  Text.getAsDouble(Figure);
  return Figure;
}

/// The arguments that may be repeated, each of which starts an item or adds to
/// the last.
static void readItem(LoopRecord &Own, StringRef Key, StringRef Value) {
  if (Key == "Call")
    Own.Calls.push_back(toNumber(Value));
  else if (Key == "Reason")
    Own.Obstacles.push_back({.Why = reasonNamed(Value)});
  else if (Key == "Obstacle")
    Own.Obstacles.back().Text = Value;
  else if (Key == "Remedy")
    Own.Obstacles.back().Hint = Value;
  else if (Key == "Edit")
    Own.Edits.push_back({.Is = static_cast<Edit::Kind>(toNumber(Value))});
  else if (Key == "Subject")
    Own.Edits.back().Subject = Value;
  else if (Key == "EditFile")
    Own.Edits.back().File = Value;
  else if (Key == "EditLine")
    Own.Edits.back().Line = toNumber(Value);
  else if (Key == "Offset")
    Own.Edits.back().Offset = toNumber(Value);
  else if (Key == "Inserted")
    Own.Edits.back().Text = Value;
  else if (Key == "HasOuterCounter")
    Own.Edits.back().HasOuterCounter = Value == "true";
}

LoopRecord LoopRecord::read(const remarks::Remark &Saved) {
  auto Number = [&](StringRef Key) { return toNumber(valueOf(Saved, Key)); };
  LoopRecord Own;
  remarks::RemarkLocation Where = Saved.Loc.value_or(remarks::RemarkLocation());
  Own.File = Where.SourceFilePath;
  Own.At = {Where.SourceLine, Where.SourceColumn};
  Own.OwnFile = valueOf(Saved, "File");
  Own.First = {Number("FirstLine"), Number("FirstColumn")};
  Own.Last = {Number("LastLine"), Number("LastColumn")};
  Own.IsInSystemHeader = valueOf(Saved, "InSystemHeader") == "true";
  Own.IsQuiet = valueOf(Saved, "IsQuiet") == "true";
  Own.CallsMath = valueOf(Saved, "CallsMath") == "true";
  Own.WrittenIn = valueOf(Saved, "WrittenIn");
  Own.Function = Saved.FunctionName;
  Own.Bits = Number("Bits");
  Own.Verdict = static_cast<VerdictKind>(Number("Verdict"));
  Own.Pass = valueOf(Saved, "Pass");
  Own.Text = valueOf(Saved, "Text");
  Own.Work = toFigure(valueOf(Saved, "Work"));
  Own.Cycles = toFigure(valueOf(Saved, "Cycles"));
  Own.Trips = valueOf(Saved, "Trips");
  for (const remarks::Argument &Next : Saved.Args)
    readItem(Own, Next.Key, Next.Val);
  return Own;
}

std::string LoopRecord::place() const {
  std::string Holder = functionName(Function);
  return Calls.empty() ? Holder
                       : functionName(WrittenIn) + ", inlined into " + Holder;
}

bool LoopRecord::isScalar() const {
  using enum VerdictKind;
  return is_contained({Scalar, Unrolled, Outer}, Verdict);
}

std::vector<std::string> LoopRecord::inWords(bool WithHints) const {
  std::string Lead = Bits ? formatv("at {0} bits, {1}", Bits, Text) : Text;
  if (IsInSystemHeader)
    Lead += formatv(" (at line {0} of {1})", First.first,
                    sys::path::filename(OwnFile));
  std::vector<std::string> Said;
  Said.reserve(Obstacles.size());
  StringSet<> Hints;
  for (const Obstacle &Next : Obstacles)
    Said.push_back(
        (Said.empty() ? Lead + ": " : "also, ") + Next.Text +
        (!WithHints || Next.Hint.empty() || !Hints.insert(Next.Hint).second
             ? ""
             : "; " + Next.Hint));
  return Said.empty() || Verdict == VerdictKind::Outer ? std::vector{Lead}
                                                       : Said;
}

FunctionRecord FunctionRecord::read(const remarks::Remark &Saved) {
  return {.Symbol = Saved.FunctionName.str(),
          .File = Saved.Loc ? Saved.Loc->SourceFilePath.str() : "",
          .Work = toFigure(valueOf(Saved, "Work")),
          .IsLocal = valueOf(Saved, "IsLocal") == "true",
          .HasProfile = valueOf(Saved, "HasProfile") == "true",
          .CallsMath = valueOf(Saved, "CallsMath") == "true"};
}

} // namespace lanewise::explain
