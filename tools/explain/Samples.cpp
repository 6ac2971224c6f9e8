#include "explain/Samples.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace lanewise::explain {

namespace {

constexpr uint64_t PageBytes = 4096;

/// The functions of a program or an object file, with their lines.
class Image {
public:
  struct Function {
    object::SectionedAddress Start;
    uint64_t Size;
  };

  /// It has no functions if it cannot be read.
  explicit Image(StringRef Path);

  ArrayRef<Function> named(StringRef Symbol) const {
    auto Found = Functions.find(Symbol);
    return Found == Functions.end() ? ArrayRef<Function>() : Found->second;
  }
  /// From the innermost. Empty if they are not known.
  SmallVector<DILineInfo, 0> framesAt(const Function &In,
                                      uint64_t Offset) const;

private:
  object::OwningBinary<object::ObjectFile> File;
  std::unique_ptr<DWARFContext> Lines;
  StringMap<SmallVector<Function, 1>> Functions;
};

Image::Image(StringRef Path) {
  if (errorToBool(object::ObjectFile::createObjectFile(Path).moveInto(File)))
    return;
  const auto *ELF = dyn_cast<object::ELFObjectFileBase>(File.getBinary());
  if (!ELF)
    return;
  Lines =
      DWARFContext::create(*ELF, DWARFContext::ProcessDebugRelocations::Process,
                           nullptr, "", consumeError, consumeError);
  for (object::ELFSymbolRef Symbol : ELF->symbols().empty()
                                         ? ELF->getDynamicSymbolIterators()
                                         : ELF->symbols()) {
    std::optional Name = expectedToOptional(Symbol.getName());
    std::optional Address = expectedToOptional(Symbol.getAddress());
    std::optional Section = expectedToOptional(Symbol.getSection());
    if (Symbol.getELFType() == ELF::STT_FUNC && Name && Address && Section &&
        *Section != ELF->section_end())
      Functions[*Name].push_back({.Start = {*Address, (*Section)->getIndex()},
                                  .Size = Symbol.getSize()});
  }
}

SmallVector<DILineInfo, 0> Image::framesAt(const Function &In,
                                           uint64_t Offset) const {
  // Code that was merged from several lines has none, but lies among them.
  constexpr uint64_t Nearby = 64;
  for (uint64_t Back = 0; Back <= std::min(Offset, Nearby); ++Back) {
    DIInliningInfo Found = Lines->getInliningInfoForAddress(
        {In.Start.Address + Offset - Back, In.Start.SectionIndex},
        {DILineInfoSpecifier::FileLineInfoKind::RawValue,
         DILineInfoSpecifier::FunctionNameKind::None});
    SmallVector<DILineInfo, 0> Frames;
    for (unsigned Index : seq(Found.getNumberOfFrames()))
      Frames.push_back(Found.getFrame(Index));
    if (Frames.empty() || all_of(Frames, std::mem_fn(&DILineInfo::Line)))
      return Frames;
  }
  return {};
}

bool covers(const LoopRecord &Loop, const DILineInfo &Frame) {
  if (Frame.Column == 0)
    return Loop.First.first <= Frame.Line && Frame.Line <= Loop.Last.first;
  LoopRecord::Position At(Frame.Line, Frame.Column);
  return Loop.First <= At && At <= Loop.Last;
}

class Weigher {
public:
  explicit Weigher(ArrayRef<Compiled> Units);

  void add(const Sample &Where, double Weight);

  Weights Result;

private:
  struct Definition {
    const Compiled *In;
    double Work;
  };

  const Image &imageOf(StringRef Path) {
    return Images.try_emplace(Path, Path).first->second;
  }
  const LoopRecord *loopAt(StringRef Symbol, ArrayRef<DILineInfo> Frames) const;
  void shareOut(const Definition &Own, StringRef Symbol, double Weight);

  StringMap<Image> Images;
  StringMap<SmallVector<Definition, 1>> Definitions;
  /// By the last part of the name of the file that they are written in.
  StringMap<std::vector<const LoopRecord *>> Loops;
};

Weigher::Weigher(ArrayRef<Compiled> Units) {
  for (const Compiled &Unit : Units) {
    for (const FunctionRecord &Next : Unit.Found.Functions)
      Definitions[Next.Symbol].push_back({.In = &Unit, .Work = Next.Work});
    for (const LoopRecord &Next : Unit.Found.Loops)
      Loops[sys::path::filename(Next.OwnFile)].push_back(&Next);
  }
}

/// The innermost, and of its copies the one that was inlined in the same way.
const LoopRecord *Weigher::loopAt(StringRef Symbol,
                                  ArrayRef<DILineInfo> Frames) const {
  const LoopRecord *Best = nullptr;
  std::tuple<bool, size_t, LoopRecord::Position, bool> BestFit;
  for (auto [Depth, Frame] : enumerate(Frames)) {
    auto InFile = Loops.find(sys::path::filename(Frame.FileName));
    if (InFile == Loops.end())
      continue;
    auto Calls =
        map_range(Frames.drop_front(Depth + 1), std::mem_fn(&DILineInfo::Line));
    for (const LoopRecord *Loop : InFile->second) {
      bool IsOwn = Loop->Function == Symbol;
      std::tuple Fit(IsOwn && equal(Loop->Calls, Calls), Frames.size() - Depth,
                     Loop->First, IsOwn);
      // Any line may use a library's loop, and so that of another will not do.
      if (covers(*Loop, Frame) && (IsOwn || !Loop->IsInSystemHeader) &&
          (!Best || Fit > BestFit))
        std::tie(Best, BestFit) = std::pair(Loop, Fit);
    }
  }
  return Best;
}

void Weigher::shareOut(const Definition &Own, StringRef Symbol, double Weight) {
  Result.Guessed += Weight;
  for (const LoopRecord &Loop : Own.In->Found.Loops)
    if (Loop.Function == Symbol && Own.Work != 0)
      Result.OfLoops[&Loop] += Weight * Loop.Work / Own.Work;
}

void Weigher::add(const Sample &Where, double Weight) {
  Result.Total += Weight;
  // Other compilers name a part or a copy of a function like `f.part.0`.
  StringRef Symbol = Where.Symbol;
  if (!Definitions.contains(Symbol))
    Symbol = originalSymbol(Symbol);
  auto Defined = Definitions.find(Symbol);
  ArrayRef<Definition> Ours;
  if (Defined != Definitions.end())
    Ours = Defined->second;

  const Image &Program = imageOf(Where.Program);
  SmallVector<DILineInfo, 0> Frames;
  for (const Image::Function &Run : Program.named(Where.Symbol)) {
    if (Run.Start.Address % PageBytes != Where.StartInPage)
      continue;
    Frames = Program.framesAt(Run, Where.Offset);
    for (const Definition &Own : Ours)
      if (Frames.empty())
        for (const Image::Function &Same :
             imageOf(Own.In->Object).named(Symbol))
          if (Same.Size == Run.Size)
            Frames = imageOf(Own.In->Object).framesAt(Same, Where.Offset);
  }
  const LoopRecord *Loop = loopAt(Symbol, Frames);
  if (Loop || !Ours.empty())
    Result.InProject += Weight;
  if (Loop)
    Result.OfLoops[Loop] += Weight;
  else if (Frames.empty() && !Ours.empty())
    shareOut(Ours.front(), Symbol, Weight);
}

} // namespace

Expected<Samples> readSamples(StringRef PerfData, const Compiler &Scratch) {
  ErrorOr<std::string> Perf = sys::findProgramByName("perf");
  if (!Perf)
    return createStringError(
        "--perf needs the program 'perf' (Debian's linux-perf)");
  std::string Listed = Scratch.newPath(), Printed = Scratch.newPath();
  int Status = sys::ExecuteAndWait(
      *Perf,
      {"perf", "script", "--force", "--input", PerfData, "--no-demangle",
       "--hide-call-graph", "--fields=period,ip,sym,symoff,dso"},
      std::nullopt, {"", Listed, Printed});
  auto Text = MemoryBuffer::getFile(Status == 0 ? Listed : Printed);
  if (Status != 0 || !Text)
    return createStringError("'perf script' cannot read '" + PerfData +
                             "': " + (Text ? (*Text)->getBuffer().trim() : ""));

  // As in `250000  55d0c1a2f1b4 main+0x34 (/usr/bin/app)`.
  Samples Taken;
  for (StringRef Line : split((*Text)->getBuffer(), '\n')) {
    uint64_t Period = 0, Address = 0, Offset = 0;
    Line = Line.ltrim();
    if (Line.consumeInteger(10, Period))
      continue;
    Line = Line.ltrim();
    if (Line.consumeInteger(16, Address))
      continue;
    auto [Place, Program] = Line.trim().split(" (");
    auto [Symbol, Digits] = Place.rsplit("+0x");
    Digits.getAsInteger(16, Offset);
    Program.consume_back(")");
    Taken[{.Program = Program.str(),
           .Symbol = Symbol.str(),
           .Offset = Offset,
           .StartInPage = (Address - Offset) % PageBytes}] += Period;
  }
  if (Taken.empty())
    return createStringError("'" + PerfData + "' has no samples");
  return Taken;
}

Weights weighBySamples(const Samples &Taken, ArrayRef<Compiled> Units) {
  Weigher All(Units);
  for (const auto &[Where, Weight] : Taken)
    All.add(Where, Weight);
  return std::move(All.Result);
}

} // namespace lanewise::explain
