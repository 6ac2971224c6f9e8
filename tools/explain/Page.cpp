/// \file
/// Shows a listing as a web page.

#include "explain/Render.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace lanewise::explain {

constexpr const char *Head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'{0}">
)";

constexpr StringLiteral Style = R"(<style>
:root { color-scheme: light dark; --dim: light-dark(#5b6470, #9aa4b1);
        --rule: light-dark(#d5dae1, #3a414b); }
body { margin: 0; font: 15px/1.5 system-ui, sans-serif; }
header { padding: 1em 1.25em; }
h1 { margin: 0; font-size: 1.3em; overflow-wrap: anywhere; }
header p { margin: .35em 0; }
code, table { font: 13px/1.55 ui-monospace, "DejaVu Sans Mono", monospace; }
label { cursor: pointer; display: inline-block; min-width: 11em; }
a { color: inherit; }
.vectorized { --ink: light-dark(#116329, #6fdd8b); }
.slow { --ink: light-dark(#8a4b00, #f2c14e); }
.scalar { --ink: light-dark(#b42318, #ff8f86); }
.detail, .margin { --ink: light-dark(#0b57b8, #86bdff); }
label, .margin, .note { color: var(--ink); }
table { border-collapse: collapse; width: 100%; }
th, td { padding: 0 1.5ch; text-align: left; vertical-align: top;
         white-space: pre; }
thead th { position: sticky; top: 0; padding-block: .3em; background: Canvas;
           box-shadow: 0 1px var(--rule); }
tr > :first-child { text-align: right; color: var(--dim); font-weight: normal; }
tr > :last-child { width: 100%; border-left: 1px solid var(--rule); }
tbody th a { text-decoration: none; }
tr { scroll-margin-top: 30vh; }
tr.lanes { background: light-dark(#f1f6fd, #18222f); }
tr:target { background: light-dark(#fff3bf, #3d3413); }
.note { width: fit-content; max-width: 100ch; margin-block: 2px;
        padding: 0 1ch; border-left: 2px solid; white-space: normal;
        background: color-mix(in srgb, var(--ink) 9%, Canvas); }
.note small { color: var(--dim); white-space: nowrap; }
body:has(#vectorized:not(:checked)) .note.vectorized,
body:has(#slow:not(:checked)) .note.slow,
body:has(#scalar:not(:checked)) .note.scalar,
body:has(#detail:not(:checked)) .note.detail { display: none; }
</style>
)";

void printHead(raw_ostream &OS, StringRef Script) {
  std::string Hash = encodeBase64(SHA256::hash(arrayRefFromStringRef(Script)));
  OS << formatv(Head,
                Script.empty() ? "" : "; script-src 'sha256-" + Hash + "'")
     << Style;
}

std::string escape(StringRef Text) {
  std::string Escaped;
  raw_string_ostream OS(Escaped);
  printHTMLEscaped(Text, OS);
  return Escaped;
}

/// A switch for each kind of note, with links to the lines that have one.
static void printHeader(raw_ostream &OS, const Listing &Source) {
  OS << formatv("<title>{0}</title>\n<header>\n<h1>{0}</h1>\n"
                "<p><code>{1}</code></p>\n",
                escape(Source.Name), escape(Source.Flags));
  for (Note::Kind Kind : {Note::Kind::Vectorized, Note::Kind::Slow,
                          Note::Kind::Scalar, Note::Kind::Detail}) {
    OS << formatv(R"(<p><label class="{0}"><input type="checkbox" id="{0}" )"
                  "checked> {0} ({1})</label>",
                  nameOf(Kind), Source.count(Kind));
    for (const Line &L : Source.Lines)
      if (L.has(Kind))
        OS << formatv(R"( <a href="#L{0}">{0}</a>)", L.Number);
    OS << "</p>\n";
  }
  if (Source.HasIndex)
    OS << R"(<p><a href="index.html">All the loops</a></p>)" << '\n';
  for (StringRef Other : Source.Elsewhere)
    OS << formatv("<p>More was vectorized in <code>--source={0}</code></p>\n",
                  escape(Other));
  OS << "</header>\n";
}

static void printLine(raw_ostream &OS, const Line &L) {
  OS << formatv(R"(<tr id="L{0}"{1}><th><a href="#L{0}">{0}</a>)", L.Number,
                L.Margin[0].empty() ? "" : R"( class="lanes")");
  for (StringRef Cell : L.Margin)
    OS << R"(<td class="margin">)" << escape(Cell);
  OS << "<td><code>" << escape(L.Text) << "</code>";
  for (const Note &N : L.Notes)
    OS << formatv(R"(<div class="note {0}" style="margin-left: {1}ch">)"
                  "{2} <small>{3}</small></div>",
                  nameOf(N.Is), N.Indent, escape(N.Text), escape(N.Pass));
  OS << "</tr>\n";
}

void printPage(raw_ostream &OS, const Listing &Source) {
  printHead(OS);
  printHeader(OS, Source);
  OS << "<table>\n<thead><tr><th>line";
  for (StringRef Title : MarginTitles)
    OS << "<th>" << Title;
  OS << "<th>source</tr></thead>\n<tbody>\n";
  unsigned Previous = 0;
  for (const Line &L : Source.Lines) {
    if (std::exchange(Previous, L.Number) + 1 != L.Number)
      OS << formatv("<tr><th>&vellip;<td colspan={0}><td></tr>\n",
                    MarginTitles.size());
    printLine(OS, L);
  }
  OS << "</tbody>\n</table>\n</html>\n";
}

} // namespace lanewise::explain
