/// \file
/// Shows a project in the terminal.

#include "explain/Render.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::explain {

std::string percent(double Share) { return formatv("{0:p1}", Share); }

std::vector<std::string> describe(const Trial &Tried) {
  if (Tried.Needed.empty())
    return {"No remedy works. Tried: " + join(Tried.Tried, "; ") + "."};
  std::vector<std::string> Said{
      "Remedy: " +
      join(map_range(Tried.Needed, std::mem_fn(&Remedy::Action)), "; and ") +
      "."};
  if (Tried.Gain == 0)
    Said.emplace_back("The loop then has vector code.");
  else if (Tried.Trips == 0)
    Said.push_back(formatv("Predicted gain: {0:f1}x for this loop, less if its "
                           "runs are short or miss the cache.",
                           Tried.Gain));
  else
    Said.push_back(
        formatv("Predicted gain: {0:f1}x for this loop at a trip count of {1}, "
                "less if it misses the cache.",
                Tried.Gain, Tried.Trips));
  for (const Remedy &Next : Tried.Needed)
    if (!Next.Promise.empty())
      Said.push_back("You promise that " + Next.Promise + ".");
  return Said;
}

std::vector<std::string> summarize(const Project &Whole) {
  size_t Scalar = 0;
  double InScalar = 0, InVector = 0;
  for (const Row &Next : Whole.Rows) {
    Scalar += Next.Hottest->isScalar();
    (Next.Hottest->isScalar() ? InScalar : InVector) += Next.Share;
  }
  size_t Failed = count_if(Whole.Results, [](const Compiled &Unit) {
    return !Unit.Failure.empty();
  });
  std::vector<std::string> Said{formatv(
      "Files: {0} compiled, {1} failed. Loops: {2} vector, {3} scalar.",
      Whole.Units.size() - Failed, Failed, Whole.Rows.size() - Scalar, Scalar)};
  auto Rest = [](double Share) { return percent(std::max(0.0, Share)); };
  if (Whole.By == Project::Ranking::Guess) {
    Said.emplace_back("The order is a guess from how loops are nested. To rank "
                      "them by time, give --perf or --profile.");
    return Said;
  }
  bool IsSampled = Whole.By == Project::Ranking::Samples;
  Said.push_back(formatv(
      "{0}: {1} in scalar loops, {2} in vector loops, {3} outside loops{4}.",
      IsSampled ? "Time" : "Instructions, by the profile", percent(InScalar),
      percent(InVector), Rest(Whole.InProject - InScalar - InVector),
      IsSampled ? ", " + Rest(1 - Whole.InProject) + " in other code" : ""));
  constexpr double Noticeable = 0.01;
  if (Whole.InProject == 0)
    Said.emplace_back(IsSampled ? "No sample is in these files. Is the program "
                                  "stripped, or built from others?"
                                : "The profile has no counts for these files.");
  else if (Whole.Guessed > Noticeable)
    Said.push_back(formatv(
        "{0} was shared among the loops of each function by a guess, as the "
        "program has no lines and is not what these files compile to now. For "
        "exact shares, build it with -g and record it again.",
        percent(Whole.Guessed)));
  if (Whole.InMath > Noticeable)
    Said.push_back(
        formatv("{0} was in the math library, and is shared among the loops "
                "that call it, in proportion to their own time.",
                percent(Whole.InMath)));
  if (!Whole.Changed.empty())
    Said.push_back("'" + printable(shorten(Whole.Changed)) +
                   "' has changed since the samples were taken, so they may be "
                   "on the wrong lines.");
  return Said;
}

/// Breaks \p Text between words, so that it fits a terminal.
static void printIndented(raw_ostream &OS, StringRef Text) {
  constexpr size_t Indent = 8, Hanging = 10, Width = 100;
  size_t Column = Indent - 1;
  OS.indent(Column);
  std::string Shown = printable(Text);
  for (StringRef Word : split(Shown, ' ')) {
    if (Column > Hanging && Column + 1 + Word.size() > Width) {
      Column = Hanging - 1;
      (OS << '\n').indent(Column);
    }
    OS << ' ' << Word;
    Column += 1 + Word.size();
  }
  OS << '\n';
}

static void printRow(raw_ostream &OS, const Row &Own, bool HasShare) {
  constexpr size_t MostObstacles = 4;
  const LoopRecord &Loop = *Own.Hottest;
  OS.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << right_justify(HasShare ? percent(Own.Share) : "", 6) << "  "
      << printable(shorten(Loop.File)) << ':' << Loop.At.first;
  OS.resetColor() << "  in " << printable(Loop.place()) << '\n';
  std::vector<std::string> Said =
      Loop.inWords(/*WithHints=*/Own.Remedies->Tried.empty());
  for (StringRef Text : ArrayRef(Said).take_front(MostObstacles))
    printIndented(OS, Text);
  if (Said.size() > MostObstacles)
    printIndented(OS, formatv("and {0} more, which --html and --json list",
                              Said.size() - MostObstacles)
                          .str());
  if (Own.Remedies->Tried.empty())
    return;
  if (!Own.Remedies->Needed.empty())
    OS.changeColor(raw_ostream::GREEN);
  for (StringRef Text : describe(*Own.Remedies))
    printIndented(OS, Text);
  OS.resetColor();
}

void printTable(raw_ostream &OS, const Project &Whole, unsigned Top) {
  bool HasShares = Whole.By != Project::Ranking::Guess;
  std::vector<const Row *> Hot = Whole.hottest(Top);
  if (!Hot.empty())
    OS << (HasShares ? " share" : "      ") << "  scalar loop\n";
  for (const Row *Next : Hot)
    printRow(OS, *Next, HasShares);
  if (!Hot.empty())
    OS << '\n';
  for (StringRef Text : summarize(Whole))
    OS << Text << '\n';
}

} // namespace lanewise::explain
