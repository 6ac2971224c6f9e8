#include "explain/Remedies.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include <map>

using namespace llvm;

namespace lanewise::explain {

namespace {

/// The estimates cannot tell less than this from nothing.
constexpr double LeastGain = 1.25;

bool meets(const LoopRecord &Loop, function_ref<bool(Reason)> Test) {
  return any_of(Loop.Obstacles,
                [&](const Obstacle &Some) { return Test(Some.Why); });
}

bool meets(const LoopRecord &Loop, std::initializer_list<Reason> Reasons) {
  return meets(Loop, [&](Reason Why) { return is_contained(Reasons, Why); });
}

/// Whether it is compiled for x86-64 with nothing beyond SSE2.
bool isForOldestX86(const Unit &Own) {
  return Triple(sys::getDefaultTargetTriple()).getArch() == Triple::x86_64 &&
         none_of(Own.Flags, [](StringRef Flag) {
           return (Flag.starts_with("-march=") && Flag != "-march=x86-64") ||
                  Flag.starts_with("-mavx") || Flag == "-m32" ||
                  (Flag.contains("-target") && !Flag.contains("x86_64"));
         });
}

Remedy restrictOn(std::vector<Edit> Edits) {
  std::string Names = join(
      map_range(Edits, [](const Edit &Own) { return "'" + Own.Subject + "'"; }),
      ", ");
  return {.Action = formatv("declare {0} 'restrict', on line {1} of {2}", Names,
                            Edits.front().Line,
                            sys::path::filename(Edits.front().File)),
          .Promise = formatv(
              "during a call, nothing else reaches the same memory as {0}, by "
              "a pointer or by name, unless nothing writes to it",
              Names),
          .Label = "restrict on " + Names,
          .Edits = std::move(Edits)};
}

/// One for each parameter that is written through, and one for all the others.
std::vector<Remedy> restrictsFor(const LoopRecord &Loop) {
  std::vector<Remedy> All;
  std::vector<Edit> Read;
  for (const Edit &Next : Loop.Edits)
    if (Next.Is == Edit::Kind::RestrictWritten)
      All.push_back(restrictOn({Next}));
    else if (Next.Is == Edit::Kind::RestrictRead)
      Read.push_back(Next);
  if (!Read.empty())
    All.push_back(restrictOn(Read));
  return All;
}

constexpr StringLiteral PragmasHold =
    "the 'omp simd' pragmas that the file has already are true";

/// The pragmas of OpenMP that a build ignores.
struct IdlePragmas {
  IdlePragmas(const LoopRecord &Loop, const Unit &Own);

  bool AreInFile = false;
  /// The line of the one on the loop, or 0.
  unsigned OwnLine = 0;
};

IdlePragmas::IdlePragmas(const LoopRecord &Loop, const Unit &Own) {
  auto Source = MemoryBuffer::getFile(Loop.OwnFile);
  if (!Source || any_of(Own.Flags, [](StringRef Flag) {
        return Flag.starts_with("-fopenmp");
      }))
    return;
  AreInFile = (*Source)->getBuffer().contains("pragma omp");
  auto Lines = to_vector(split((*Source)->getBuffer(), '\n'));
  size_t Line = std::min<size_t>(Loop.First.first - 1, Lines.size());
  while (Line > 1 && Lines[Line - 2].rtrim().ends_with("\\"))
    --Line;
  if (Line != 0 && Lines[Line - 1].contains("pragma omp"))
    OwnLine = Line;
}

Remedy simdPragma(const Edit &Own, bool WakesOthers) {
  SmallVector<StringRef> Promises{"no iteration touches what another writes"};
  if (Own.Is == Edit::Kind::SimdReduction)
    Promises.push_back("the terms of a reduction may be combined in any order, "
                       "which rounds differently");
  if (Own.HasOuterCounter)
    Promises.push_back(
        "nothing reads the counter after a run of no iterations");
  if (WakesOthers)
    Promises.push_back(PragmasHold);
  return {.Action = formatv("put '#pragma {0}' before the loop, and compile "
                            "with -fopenmp-simd",
                            Own.Subject),
          .Promise = join(Promises, ", and "),
          .Label = "omp simd",
          .Flags = {"-fopenmp-simd"},
          .Edits = {Own},
          .IsPragma = true};
}

/// Those that could bear on \p Loop, from the one that asks least.
std::vector<Remedy> candidatesFor(const LoopRecord &Loop, const Unit &Own,
                                  IdlePragmas Idle) {
  using enum Reason;
  std::vector<Remedy> All;
  if (meets(Loop,
            {Call, Volatile, Endless, Irreducible, LabelAddress, SeveralEntries,
             ManyInstructions, ManyAccesses, ManyCarried, JumpFromInnerLoop,
             DeepNest, Pragma, Machine, Sanitizer, StrictReals, Unused}) ||
      Loop.Verdict == VerdictKind::Outer)
    return All;
  auto AddFlag = [&](StringRef Flag, StringRef Promise) {
    if (!is_contained(Own.Flags, Flag))
      All.push_back({.Action = ("compile with " + Flag).str(),
                     .Promise = Promise.str(),
                     .Label = Flag.str(),
                     .Flags = {Flag.str()}});
  };
  // Nothing is known of a loop that has not been looked at.
  bool IsOff = meets(Loop, {Off, ForSize});
  if (IsOff && !is_contained(Own.Flags, "-O3"))
    AddFlag("-O2", "");
  if (IsOff && any_of(Own.Flags, [](StringRef Flag) {
        return Flag == "-fno-vectorize" || Flag == "-fno-tree-vectorize";
      }))
    AddFlag("-fvectorize", "");
  if (IsOff &&
      is_contained(Own.Flags, "-fplugin-arg-lanewise-no-supervectorize"))
    AddFlag("-fsupervectorize", "");
  if (IsOff || meets(Loop, {MathCall, Errno}))
    AddFlag("-fno-math-errno", "nothing reads 'errno' after a math function");
  // No promise is suggested that the compiler can see to be false.
  if (!meets(Loop, sharesMemory))
    append_range(All, restrictsFor(Loop));
  if (meets(Loop, {MathCall, CallPerLane}))
    AddFlag("-fapprox-func", "math functions may differ in their last bits");
  if (meets(Loop, {OrderedNaN}))
    AddFlag("-ffinite-math-only", "no value is a NaN or infinite");
  if (Idle.OwnLine != 0)
    AddFlag("-fopenmp-simd", PragmasHold);
  else if (!meets(Loop, needsOrder))
    for (const Edit &Next : Loop.Edits)
      if (Next.Is == Edit::Kind::SimdReduction ||
          (Next.Is == Edit::Kind::Simd && !meets(Loop, {OrderedReals})))
        All.push_back(simdPragma(Next, Idle.AreInFile));
  if (isForOldestX86(Own))
    AddFlag("-march=x86-64-v3",
            "the program runs only on CPUs with AVX2, and a multiplication and "
            "an addition may be fused, which rounds differently");
  if (IsOff || meets(Loop, {OrderedReals}))
    AddFlag("-ffast-math",
            "all floating-point code in the file may be reordered or "
            "approximated, no value is a NaN or infinite, and nothing relies "
            "on 'errno', subnormals or the sign of a zero");
  return All;
}

class Trier {
public:
  Trier(const LoopRecord &Loop, const Unit &Own, ArrayRef<std::string> Flags,
        const Compiler &With)
      : Loop(Loop), Own(Own), Flags(Flags), With(With), Idle(Loop, Own) {}

  Trial run(bool HasProfile);

private:
  struct Outcome {
    bool Compiles = false, HasVectors = false;
    double Cycles = 0;
    std::string Trips = {};
  };
  Outcome compileWith(ArrayRef<Remedy> Some) const;
  std::vector<std::string> flagsFor(ArrayRef<Remedy> Some) const;
  /// A loop starts at its pragma, once that is heeded.
  LoopRecord::Position startWith(ArrayRef<Remedy> Some) const {
    bool Heeds = any_of(Some, [](const Remedy &Next) {
      return is_contained(Next.Flags, "-fopenmp-simd");
    });
    return Heeds && Idle.OwnLine != 0 ? LoopRecord::Position(Idle.OwnLine, 0)
                                      : Loop.First;
  }
  /// Fails unless the loop gets vectors, and they pay.
  std::optional<double> gainOf(const Outcome &After);

  const LoopRecord &Loop;
  const Unit &Own;
  ArrayRef<std::string> Flags;
  const Compiler &With;
  IdlePragmas Idle;
  std::optional<Outcome> Before;
};

std::vector<std::string> Trier::flagsFor(ArrayRef<Remedy> Some) const {
  std::vector<std::string> Line = Flags;
  Line.push_back(
      formatv("-fplugin-arg-lanewise-focus={0}", startWith(Some).first));
  if (Before)
    Line.push_back("-fplugin-arg-lanewise-focus-trips=" + Before->Trips);
  MapVector<StringRef, std::map<unsigned, StringRef>> Insertions;
  for (const Remedy &Next : Some) {
    append_range(Line, Next.Flags);
    for (const Edit &Change : Next.Edits)
      Insertions[Change.File][Change.Offset] = Change.Text;
  }
  for (const auto &[File, ByOffset] : Insertions) {
    auto Original = MemoryBuffer::getFile(File);
    std::string Text = Original ? (*Original)->getBuffer().str() : "";
    for (auto [Offset, Inserted] : reverse(ByOffset))
      Text.insert(std::min<size_t>(Offset, Text.size()), Inserted);
    std::string Copy = With.newPath();
    // If that fails, so does the compiler.
    consumeError(writeToOutput(Copy, [&](raw_ostream &OS) {
      OS << Text;
      return Error::success();
    }));
    Line.insert(Line.end(), {"-Xclang", "-remap-file", "-Xclang",
                             (File + ";" + Copy).str()});
  }
  return Line;
}

Trier::Outcome Trier::compileWith(ArrayRef<Remedy> Some) const {
  Compiled Result = With.compile(Own, flagsFor(Some));
  Outcome Found{.Compiles = Result.Failure.empty()};
  // A remedy may change what is inlined, or move the loop along its line.
  LoopRecord::Position Start = startWith(Some);
  std::tuple<bool, bool, bool, bool> Best;
  for (const LoopRecord &Next : Result.Found.Loops) {
    std::tuple Likeness(true, Next.Function == Loop.Function,
                        Next.Calls == Loop.Calls, Next.First == Start);
    if (Next.OwnFile != Loop.OwnFile || Next.First.first != Start.first ||
        Next.First < Start || Likeness <= Best)
      continue;
    Best = Likeness;
    Found.HasVectors = !Next.isScalar() || Next.Verdict == VerdictKind::Outer;
    // The estimate knows nothing of what we pack, nor of the loops around.
    bool IsUnpriced =
        Next.Verdict == VerdictKind::InLanes ||
        (Next.Verdict == VerdictKind::Packed && Next.Pass == "supervectorize");
    Found.Cycles = IsUnpriced ? 0 : Next.Cycles;
    Found.Trips = Next.Trips;
  }
  return Found;
}

std::optional<double> Trier::gainOf(const Outcome &After) {
  if (!After.HasVectors)
    return std::nullopt;
  if (!Before)
    Before = compileWith({});
  if (Before->Cycles == 0 || After.Cycles == 0)
    return 0;
  double Gain = Before->Cycles / After.Cycles;
  return Gain >= LeastGain ? std::optional(Gain) : std::nullopt;
}

/// Most hot scalar loops have no remedy, and one trial of all tells that.
Trial Trier::run(bool HasProfile) {
  Trial Result;
  std::vector<Remedy> Kept = candidatesFor(Loop, Own, Idle);
  if (Kept.empty())
    return Result;
  if (HasProfile) {
    Before = compileWith({});
    StringRef(Before->Trips).consumeInteger(10, Result.Trips);
  }
  Outcome All = compileWith(Kept);
  // Not every `for` has the form that OpenMP needs.
  if (!All.Compiles) {
    erase_if(Kept, std::mem_fn(&Remedy::IsPragma));
    All = compileWith(Kept);
  }
  if (All.Compiles)
    for (const Remedy &Next : Kept)
      Result.Tried.push_back(Next.Label);
  std::optional<double> Gain = gainOf(All);
  if (!Gain)
    return Result;
  for (size_t Index = Kept.size(); Index-- != 0 && Kept.size() > 1;) {
    std::vector<Remedy> Fewer = Kept;
    Fewer.erase(Fewer.begin() + Index);
    if (std::optional<double> Still = gainOf(compileWith(Fewer))) {
      Kept = std::move(Fewer);
      Gain = Still;
    }
  }
  Result.Needed = std::move(Kept);
  Result.Gain = *Gain;
  return Result;
}

} // namespace

Trial tryRemedies(const LoopRecord &Loop, const Unit &Own,
                  ArrayRef<std::string> Flags, const Compiler &With,
                  bool HasProfile) {
  return Trier(Loop, Own, Flags, With).run(HasProfile);
}

} // namespace lanewise::explain
