#include "explain/Samples.h"

#include "explain/Image.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <set>

using namespace llvm;

namespace lanewise::explain {

namespace {

constexpr uint64_t PageBytes = 4096;

bool covers(const LoopRecord &Loop, const DILineInfo &Frame) {
  if (Frame.Column == 0)
    return Loop.First.first <= Frame.Line && Frame.Line <= Loop.Last.first;
  LoopRecord::Position At(Frame.Line, Frame.Column);
  return Loop.First <= At && At <= Loop.Last;
}

/// How many parts two paths share at their ends. A program may have been built
/// in another directory, or with its paths mapped.
size_t likeness(StringRef A, StringRef B) {
  auto From = sys::path::rbegin(A);
  return std::distance(From,
                       std::mismatch(From, sys::path::rend(A),
                                     sys::path::rbegin(B), sys::path::rend(B))
                           .first);
}

class Weigher {
public:
  explicit Weigher(ArrayRef<Compiled> Units);

  void add(const Sample &Where, double Weight);

  /// Call stacks are seldom recorded, so its own time is all that tells how
  /// often a loop has called that library.
  Weights withMathShared();

private:
  struct Definition {
    const Compiled *In;
    const FunctionRecord *Own;
    std::vector<const LoopRecord *> Loops;
  };

  const Image &imageOf(StringRef Path) {
    return Images.try_emplace(Path, Path).first->second;
  }
  StringRef fileFor(StringRef Path);
  const LoopRecord *loopAt(ArrayRef<const Definition *> Ours,
                           ArrayRef<DILineInfo> Frames);
  SmallVector<DILineInfo, 0>
  framesFromObjects(ArrayRef<const Definition *> Ours,
                    const Image::Function &Run, uint64_t Offset);
  SmallVector<const Definition *> definitionsOf(StringRef Symbol,
                                                const Image &Program,
                                                const Image::Function *Run);
  void shareByWork(ArrayRef<const Definition *> Ours, double Weight);

  StringMap<Image> Images;
  StringMap<std::vector<Definition>> Definitions;
  /// One copy of each loop, by its file. Any line may use a library's loop, so
  /// no copy of that can stand for another.
  StringMap<std::map<LoopRecord::Position, const LoopRecord *>> Written;
  /// The files with code, by the last parts of their names.
  StringMap<std::set<StringRef>> Files;
  StringMap<StringRef> KnownPaths;
  Weights Result;
  /// The time in the math library, and in the code outside loops that calls it.
  double InMath = 0, BesideMath = 0;
};

Weigher::Weigher(ArrayRef<Compiled> Units) {
  for (const Compiled &Unit : Units) {
    for (const FunctionRecord &Next : Unit.Found.Functions) {
      Definitions[Next.Symbol].push_back(
          {.In = &Unit, .Own = &Next, .Loops = {}});
      Files[sys::path::filename(Next.File)].insert(Next.File);
    }
    for (const LoopRecord &Next : Unit.Found.Loops) {
      Definitions[Next.Function].back().Loops.push_back(&Next);
      Files[sys::path::filename(Next.OwnFile)].insert(Next.OwnFile);
      if (!Next.IsInSystemHeader)
        Written[Next.OwnFile].emplace(Next.First, &Next);
    }
  }
}

/// The one file of the project that a line table means by \p Path, or empty.
StringRef Weigher::fileFor(StringRef Path) {
  auto [Known, IsNew] = KnownPaths.try_emplace(Path);
  if (!IsNew)
    return Known->second;
  std::string Real =
      sys::path::is_absolute(Path) ? Unit().resolve(Path) : Path.str();
  size_t Best = 0;
  for (StringRef File : Files[sys::path::filename(Real)])
    if (size_t Shared = likeness(File, Real); Shared >= Best)
      Known->second = Shared > std::exchange(Best, Shared) ? File : "";
  return Known->second;
}

/// The innermost, and of its copies the one that was inlined in the same way.
const LoopRecord *Weigher::loopAt(ArrayRef<const Definition *> Ours,
                                  ArrayRef<DILineInfo> Frames) {
  const LoopRecord *Best = nullptr;
  std::tuple<bool, size_t, LoopRecord::Position, bool> BestFit;
  for (auto [Depth, Frame] : enumerate(Frames)) {
    auto Calls =
        map_range(Frames.drop_front(Depth + 1), std::mem_fn(&DILineInfo::Line));
    auto Consider = [&](const LoopRecord *Loop, bool IsOwn) {
      std::tuple Fit(IsOwn && equal(Loop->Calls, Calls), Frames.size() - Depth,
                     Loop->First, IsOwn);
      if (covers(*Loop, Frame) && (!Best || Fit > BestFit))
        std::tie(Best, BestFit) = std::pair(Loop, Fit);
    };
    StringRef File = fileFor(Frame.FileName);
    for (const Definition *Own : Ours)
      for (const LoopRecord *Loop : Own->Loops)
        if (File.empty() ? likeness(Loop->OwnFile, Frame.FileName) != 0
                         : Loop->OwnFile == File)
          Consider(Loop, /*IsOwn=*/true);
    // Another compiler may have inlined it elsewhere.
    for (const LoopRecord *Loop : make_second_range(Written[File]))
      Consider(Loop, /*IsOwn=*/false);
  }
  return Best;
}

/// For a program without lines, from the same code as we have just compiled it.
SmallVector<DILineInfo, 0>
Weigher::framesFromObjects(ArrayRef<const Definition *> Ours,
                           const Image::Function &Run, uint64_t Offset) {
  for (const Definition *Own : Ours) {
    const Image &Object = imageOf(Own->In->Object);
    for (const Image::Function &Same : Object.named(Own->Own->Symbol))
      if (Same.Size == Run.Size)
        return Object.framesAt(Same, Offset);
  }
  return {};
}

/// Those of the project that may be the code of \p Symbol. \p Run is that code,
/// or null if it was not found in \p Program.
SmallVector<const Weigher::Definition *>
Weigher::definitionsOf(StringRef Symbol, const Image &Program,
                       const Image::Function *Run) {
  // Other compilers name a part or a copy of a function like `f.part.0`.
  if (Definitions[Symbol].empty())
    Symbol = originalSymbol(Symbol);
  SmallVector<const Definition *> All(make_pointer_range(Definitions[Symbol]));
  // A database may have several programs, and each of those has a `main`.
  auto Ours = filter_to_vector(All, [&](const Definition *Own) {
    StringRef Source = sys::path::filename(Own->In->Source);
    return Run && !Run->Source.empty() ? Run->Source == Source
                                       : Program.isMadeFrom(Source);
  });
  return Ours.empty() ? All : Ours;
}

/// Divides a sample that has no line among the loops of its function.
void Weigher::shareByWork(ArrayRef<const Definition *> Ours, double Weight) {
  Result.Guessed += Weight;
  const FunctionRecord &Own = *Ours.front()->Own;
  if (Own.Work != 0 && all_of(Ours, [&](const Definition *Other) {
        return Other->Own->File == Own.File;
      }))
    for (const LoopRecord *Some : Ours.front()->Loops)
      Result.OfLoops[Some] += Weight * Some->Work / Own.Work;
}

void Weigher::add(const Sample &Where, double Weight) {
  Result.Total += Weight;
  if (StringRef Name = sys::path::filename(Where.Program);
      Name.starts_with("libm.so") || Name.starts_with("libm-"))
    InMath += Weight;
  const Image &Program = imageOf(Where.Program);
  ArrayRef<Image::Function> Named = Program.named(Where.Symbol);
  const auto *Found = find_if(Named, [&](const Image::Function &Some) {
    return Some.Start.Address % PageBytes == Where.StartInPage;
  });
  const Image::Function *Run = Found == Named.end() ? nullptr : Found;
  SmallVector<const Definition *> Ours =
      definitionsOf(Where.Symbol, Program, Run);

  SmallVector<DILineInfo, 0> Frames;
  if (Run)
    Frames = Program.framesAt(*Run, Where.Offset);
  if (Run && Frames.empty())
    Frames = framesFromObjects(Ours, *Run, Where.Offset);
  const LoopRecord *Loop = loopAt(Ours, Frames);
  if (Loop || !Ours.empty())
    Result.InProject += Weight;
  if (Loop)
    Result.OfLoops[Loop] += Weight;
  else if (!Ours.empty() && Ours.front()->Own->CallsMath)
    BesideMath += Weight;
  if (Frames.empty() && !Ours.empty())
    shareByWork(Ours, Weight);
}

Weights Weigher::withMathShared() {
  double Callers = BesideMath;
  for (const auto &[Loop, Weight] : Result.OfLoops)
    Callers += Loop->CallsMath ? Weight : 0;
  for (auto &[Loop, Weight] : Result.OfLoops)
    if (Loop->CallsMath && Weight != 0) {
      double Part = InMath * Weight / Callers;
      Weight += Part;
      Result.InMath += Part;
      Result.InProject += Part;
    }
  return std::move(Result);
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
  return All.withMathShared();
}

} // namespace lanewise::explain
