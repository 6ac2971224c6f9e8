#include "explain/Listing.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace lanewise::explain {

StringRef nameOf(Note::Kind Kind) {
  constexpr std::array Names{"vectorized", "slow", "scalar", "detail"};
  return Names[static_cast<size_t>(Kind)];
}

bool Line::has(Note::Kind Kind) const {
  return any_of(Notes, [&](const Note &N) { return N.Is == Kind; });
}

size_t Listing::count(Note::Kind Kind) const {
  return count_if(Lines, [&](const Line &L) { return L.has(Kind); });
}

void Listing::abridge() {
  constexpr unsigned Context = 2;
  BitVector Kept(Lines.size() + Context + 1);
  for (const Line &L : Lines)
    if (L.isAnnotated())
      Kept.set(L.Number - std::min(L.Number, Context), L.Number + Context + 1);
  erase_if(Lines, [&](const Line &L) { return !Kept[L.Number]; });
}

std::string printable(StringRef Bytes) {
  constexpr size_t TabStop = 8;
  std::string Text;
  size_t Width = 0;
  for (const UTF8 *Next = Bytes.bytes_begin(); Next != Bytes.bytes_end();) {
    const UTF8 *Start = Next;
    UTF32 Code = 0;
    std::string Shown;
    if (convertUTF8Sequence(&Next, Bytes.bytes_end(), &Code,
                            strictConversion) != conversionOK) {
      Shown = formatv("<{0:X-2}>", unsigned{*Start});
      Next = Start + 1;
    } else if (Code == '\t') {
      Shown.assign(TabStop - (Width % TabStop), ' ');
    } else if (sys::unicode::isPrintable(static_cast<int>(Code))) {
      Shown.assign(Start, Next);
    } else {
      Shown = formatv("<U+{0:X-4}>", Code);
    }
    Width += sys::unicode::columnWidthUTF8(Shown);
    Text += Shown;
  }
  return Text;
}

} // namespace lanewise::explain
