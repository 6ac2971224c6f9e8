/// \file
/// Shows a listing in the terminal.

#include "explain/Render.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace lanewise::explain {

static raw_ostream::Colors colorOf(Note::Kind Kind) {
  constexpr std::array Colors{raw_ostream::GREEN, raw_ostream::YELLOW,
                              raw_ostream::RED, raw_ostream::CYAN};
  return Colors[static_cast<size_t>(Kind)];
}

static void printSummary(raw_ostream &OS, const Listing &Source) {
  OS << "\nLines with a verdict: ";
  interleaveComma(Note::Verdicts, OS, [&](Note::Kind Kind) {
    OS << Source.count(Kind) << ' ' << nameOf(Kind);
  });
  OS << '\n';
  for (StringRef Other : Source.Elsewhere)
    OS << "More was vectorized in --source=" << Other << '\n';
}

void printText(raw_ostream &OS, const Listing &Source) {
  // A column that no line fills takes no room.
  std::array<size_t, MarginTitles.size()> Widths{};
  size_t NumberWidth = StringRef("line").size();
  for (const Line &L : Source.Lines) {
    NumberWidth = std::max(NumberWidth, std::to_string(L.Number).size());
    for (auto [Width, Cell, Title] : zip(Widths, L.Margin, MarginTitles))
      if (!Cell.empty())
        Width = std::max({Width, Cell.size(), Title.size()});
  }
  auto PrintMargin = [&](StringRef Number, const auto &Cells) {
    OS << right_justify(Number, NumberWidth);
    OS.changeColor(raw_ostream::BLUE, /*Bold=*/true);
    for (auto [Width, Cell] : zip(Widths, Cells))
      if (Width != 0)
        OS << "  " << left_justify(Cell, Width);
    OS.resetColor() << " |";
  };
  const decltype(Line::Margin) Blank;

  PrintMargin("line", MarginTitles);
  OS << ' ' << Source.Name << ' ' << Source.Flags << '\n';
  unsigned Previous = 0;
  for (const Line &L : Source.Lines) {
    if (std::exchange(Previous, L.Number) + 1 != L.Number) {
      PrintMargin("...", Blank);
      OS << '\n';
    }
    PrintMargin(std::to_string(L.Number), L.Margin);
    OS << (L.Text.empty() ? "" : " ") << L.Text << '\n';
    for (const Note &N : L.Notes) {
      PrintMargin("", Blank);
      OS.indent(N.Indent + 1).changeColor(colorOf(N.Is))
          << (N.Is == Note::Kind::Slow ? "^ slow: " : "^ ") << N.Text;
      OS.resetColor() << " [" << N.Pass << "]\n";
    }
  }
  printSummary(OS, Source);
}

} // namespace lanewise::explain
