/// \file
/// Shows a project as web pages.

#include "explain/Annotate.h"
#include "explain/Render.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace lanewise::explain {

namespace {

constexpr StringLiteral Style = R"(<style>
#loops { font: 14px/1.45 system-ui, sans-serif; }
#loops td { padding-block: .45em; border-top: 1px solid var(--rule); }
#loops td.text { white-space: normal; overflow-wrap: anywhere; min-width: 20ch; }
#loops tr > :last-child { width: 50%; border-left: none; }
#loops td.verdict { color: var(--ink); }
#loops p { margin: 0 0 .25em; }
#loops p.vectorized { color: var(--ink); }
th button { all: unset; cursor: pointer; font-weight: bold; color: CanvasText; }
th button:focus-visible { outline: 2px solid; }
th[aria-sort=ascending] button::after { content: " \25B2"; }
th[aria-sort=descending] button::after { content: " \25BC"; }
</style>
)";

constexpr StringLiteral Script = R"(
const body = document.querySelector("#loops tbody");
const headings = [...document.querySelectorAll("#loops th")];
const order = new Intl.Collator("en", {numeric: true});
headings.forEach((heading, column) => heading.onclick = () => {
  const key = row => row.cells[column].dataset.key ?? row.cells[column].textContent;
  const falls = heading.ariaSort ? heading.ariaSort == "ascending"
                                 : "largestFirst" in heading.dataset;
  headings.forEach(other => other.ariaSort = null);
  heading.ariaSort = falls ? "descending" : "ascending";
  const rows = [...body.rows].map(row => [key(row), row]);
  rows.sort((a, b) => (falls ? -1 : 1) * order.compare(a[0], b[0]));
  for (const [, row] of rows)
    body.append(row);
});
)";

/// It has nothing that a URL would have to escape.
std::string pageOf(StringRef File) {
  constexpr size_t Longest = 40;
  std::string Name = sys::path::filename(File).take_back(Longest).str();
  std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '_');
  return formatv("{0}-{1:x-16}.html", Name, xxh3_64bits(File));
}

std::string shown(StringRef Text) { return escape(printable(Text)); }

void printRow(raw_ostream &OS, const Row &Own, bool HasShare) {
  const LoopRecord &Loop = *Own.Hottest;
  double Gain = Own.Remedies ? Own.Remedies->Gain : 0;
  // The collator knows no fractions.
  auto Key = [](double Figure) { return std::llround(1e9 * Figure); };
  OS << formatv(R"(<tr><td data-key="{0}">{1})", Key(Own.Share),
                HasShare ? percent(Own.Share) : "")
     << formatv(R"(<td class="text"><a href="{0}#L{1}">{2}:{1}</a>)",
                pageOf(Loop.File), Loop.At.first, shown(shorten(Loop.File)))
     << R"(<td class="text">)" << shown(Loop.place())
     << formatv(R"(<td class="verdict {0}">{1})",
                Loop.isScalar() ? "scalar" : "vectorized",
                wordFor(Loop.Verdict))
     << formatv(R"(<td data-key="{0}">{1})", Key(Gain),
                Gain == 0 ? "" : formatv("{0:f1}x", Gain).str())
     << R"(<td class="text">)";
  bool IsTried = Own.Remedies && !Own.Remedies->Tried.empty();
  for (StringRef Text : Loop.inWords(/*WithHints=*/!IsTried))
    OS << "<p>" << shown(Text);
  if (IsTried)
    OS << (Own.Remedies->Needed.empty() ? "<p>" : R"(<p class="vectorized">)")
       << shown(join(describe(*Own.Remedies), " "));
  OS << "</tr>\n";
}

void printIndex(raw_ostream &OS, const Project &Whole) {
  printHead(OS, Script);
  OS << Style << "<title>Loops</title>\n<header>\n<h1>Loops</h1>\n";
  for (StringRef Text : summarize(Whole))
    OS << "<p>" << escape(Text) << "</p>\n";
  for (const Compiled &Unit : Whole.Results)
    if (!Unit.Failure.empty()) {
      OS << "<details><summary>" << shown(Unit.Failure) << "</summary><pre>";
      for (StringRef Line : split(Unit.Output, '\n'))
        OS << shown(Line) << '\n';
      OS << "</pre></details>\n";
    }
  OS << R"(</header>
<table id="loops">
<thead><tr><th aria-sort="descending" data-largest-first><button>share</button>
<th><button>loop</button><th><button>function</button>
<th><button>verdict</button><th data-largest-first><button>gain</button>
<th><button>why, and what would mend it</button></tr></thead>
<tbody>
)";
  for (const Row &Next : Whole.Rows)
    printRow(OS, Next, Whole.By != Project::Ranking::Guess);
  OS << "</tbody>\n</table>\n<script>" << Script << "</script>\n</html>\n";
}

/// Beside a loop's verdict: its share of the time, and its remedy.
void addNotes(const Row &Own, bool HasShare, std::vector<Finding> &Notes) {
  const LoopRecord &Loop = *Own.Hottest;
  auto Add = [&](std::string Text) {
    Notes.push_back({.File = Loop.File,
                     .Line = Loop.At.first,
                     .Column = Loop.At.second,
                     .Function = "",
                     .Pass = "lanewise-explain",
                     .Is = Note::Kind::Detail,
                     .Text = std::move(Text)});
  };
  if (HasShare && Own.Share != 0)
    Add(formatv("{0} of the run is spent here, as {1} code", percent(Own.Share),
                Loop.isScalar() ? "scalar" : "vector"));
  if (Own.Remedies && !Own.Remedies->Tried.empty())
    Add(join(describe(*Own.Remedies), " "));
}

} // namespace

Error writePages(StringRef Directory, const Project &Whole) {
  if (std::error_code Code = sys::fs::create_directories(Directory))
    return createFileError(Directory, Code);
  auto Write = [&](StringRef Name, function_ref<void(raw_ostream &)> Print) {
    return writeToOutput((Directory + "/" + Name).str(), [&](raw_ostream &OS) {
      Print(OS);
      return Error::success();
    });
  };
  std::map<StringRef, std::vector<Finding>> ByFile;
  std::set<std::pair<StringRef, unsigned>> Tried;
  for (const Row &Next : Whole.Rows) {
    addNotes(Next, Whole.By != Project::Ranking::Guess,
             ByFile[Next.Hottest->File]);
    if (Next.Remedies && !Next.Remedies->Tried.empty())
      Tried.emplace(Next.Hottest->File, Next.Hottest->At.first);
  }
  for (const Compiled &Unit : Whole.Results)
    for (const Finding &Next : Unit.Found.Findings)
      if (auto Page = ByFile.find(Next.File); Page != ByFile.end()) {
        Finding &Own = Page->second.emplace_back(Next);
        if (Tried.contains({Own.File, Own.Line}))
          Own.Text.resize(Own.Text.size() - Own.HintSize);
      }
  for (const auto &[File, Found] : ByFile) {
    // A #line directive can name a file that is not there.
    auto Source = MemoryBuffer::getFile(File);
    Listing Page;
    if (Source)
      Page = annotate(**Source, Found);
    Page.Name = printable(shorten(File));
    Page.HasIndex = true;
    if (Error Failure =
            Write(pageOf(File), [&](raw_ostream &OS) { printPage(OS, Page); }))
      return Failure;
  }
  return Write("index.html", [&](raw_ostream &OS) { printIndex(OS, Whole); });
}

} // namespace lanewise::explain
