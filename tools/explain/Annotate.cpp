#include "explain/Annotate.h"
#include "explain/Project.h"
#include "support/Sort.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace lanewise::explain {

using Functions = SmallSetVector<StringRef, 2>;

/// As Clang counts them: a line ends with LF, CR or both.
static std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    Lines.push_back(Text.take_front(Text.find_first_of("\r\n")));
    Text = Text.drop_front(Lines.back().size());
    Text.consume_front("\r");
    Text.consume_front("\n");
  }
  return Lines;
}

/// Clang's columns count the bytes of a byte-order mark, so it goes last.
static std::string show(StringRef Bytes) {
  Bytes.consume_front("\xEF\xBB\xBF");
  return printable(Bytes);
}

static unsigned indentAt(StringRef Bytes, unsigned Column) {
  if (Column != 0)
    return sys::unicode::columnWidthUTF8(show(Bytes.take_front(Column - 1)));
  std::string Text = show(Bytes);
  return Text.size() - StringRef(Text).ltrim().size();
}

static std::string describe(const Functions &Callers) {
  std::string Text = formatv(" (in '{0}'", functionName(Callers.front()));
  if (Callers.size() > 1)
    Text += formatv(" and {0} more", Callers.size() - 1);
  return Text + ")";
}

/// Inlining and templates make copies of a line. What holds for all of them is
/// said once, and the rest names its function.
static void annotateLine(Line &Shown, StringRef Bytes,
                         ArrayRef<const Finding *> Found) {
  struct Said {
    const Finding *First;
    Functions In;
  };
  MapVector<std::tuple<unsigned, StringRef, StringRef>, Said> Notes;
  Functions All;
  for (const Finding *F : Found) {
    bool HasMargin = !F->Margin[0].empty();
    if (HasMargin && Shown.Margin[0].empty())
      Shown.Margin = F->Margin;
    // The versions for other lengths say so themselves.
    StringRef Function = originalSymbol(F->Function);
    if (!Function.empty() && F->Pass != "ripple")
      All.insert(Function);
    if (!F->Text.empty() && (!HasMargin || F->Margin != Shown.Margin))
      Notes.try_emplace({F->Column, F->Pass, F->Text}, F)
          .first->second.In.insert(Function);
  }
  for (const auto &[F, In] : make_second_range(Notes))
    Shown.Notes.push_back(
        {.Is = F->Is,
         .Indent = indentAt(Bytes, F->Column),
         .Text = printable(F->Text + (In.size() < All.size() &&
                                              F->Pass != "ripple" &&
                                              !F->Function.empty()
                                          ? describe(In)
                                          : "")),
         .Pass = F->Pass});
  sortBy(Shown.Notes,
         [](const Note &Own) { return std::pair(Own.Indent, Own.Is); });
}

Listing annotate(MemoryBufferRef Source, ArrayRef<Finding> Found) {
  std::vector<StringRef> Lines = linesOf(Source.getBuffer());
  std::vector<SmallVector<const Finding *, 0>> ByLine(Lines.size());
  DenseMap<StringRef, bool> IsSource;
  SetVector<StringRef> Elsewhere;
  for (const Finding &F : Found) {
    auto [Known, IsNew] = IsSource.try_emplace(F.File);
    if (IsNew)
      Known->second = sys::fs::equivalent(F.File, Source.getBufferIdentifier());
    // A #line directive can name any line.
    if (Known->second && F.Line <= Lines.size())
      ByLine[F.Line - 1].push_back(&F);
    if (!Known->second && F.Is == Note::Kind::Vectorized)
      Elsewhere.insert(F.File);
  }

  Listing Result;
  Result.Name = printable(Source.getBufferIdentifier());
  append_range(Result.Elsewhere, map_range(Elsewhere, [](StringRef Path) {
                 return printable(shorten(Path));
               }));
  for (auto [Index, Bytes] : enumerate(Lines))
    annotateLine(Result.Lines.emplace_back(Index + 1, show(Bytes)), Bytes,
                 ByLine[Index]);
  return Result;
}

} // namespace lanewise::explain
