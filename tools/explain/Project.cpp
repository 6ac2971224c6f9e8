#include "explain/Project.h"
#include "support/Sort.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"

#include <filesystem>
#include <mutex>

using namespace llvm;

namespace lanewise::explain {

namespace {

/// Runs \p Job for each index below \p Count, with a bar on a terminal.
void inParallel(StringRef Title, size_t Count, unsigned Jobs,
                function_ref<void(size_t)> Job) {
  constexpr size_t Width = 30;
  std::mutex Lock;
  size_t Done = 0;
  auto Draw = [&] {
    size_t Filled = Width * Done / std::max<size_t>(Count, 1);
    if (errs().is_displayed())
      errs() << formatv("\r{0} [{1}{2}] {3}/{4}", Title,
                        std::string(Filled, '#'),
                        std::string(Width - Filled, '.'), Done, Count);
  };
  Draw();
  DefaultThreadPool Pool(hardware_concurrency(Jobs));
  for (size_t Index = 0; Index < Count; ++Index)
    Pool.async([&, Index] {
      Job(Index);
      std::scoped_lock Held(Lock);
      ++Done;
      Draw();
    });
  Pool.wait();
  if (errs().is_displayed())
    errs() << "\r\x1b[K";
}

/// By the instructions that the compiler expects each loop to execute.
Weights weighByWork(ArrayRef<Compiled> Units, bool NeedsProfile) {
  Weights Result;
  // Each file that uses an inline function has it, with all its counts.
  StringSet<> Shared;
  for (const Compiled &Unit : Units) {
    StringSet<> Counted;
    for (const FunctionRecord &Next : Unit.Found.Functions)
      if ((Next.HasProfile || !NeedsProfile) &&
          (Next.IsLocal || Shared.insert(Next.Symbol).second)) {
        Counted.insert(Next.Symbol);
        Result.Total += Next.Work;
      }
    for (const LoopRecord &Next : Unit.Found.Loops)
      if (Counted.contains(Next.Function))
        Result.OfLoops[&Next] = Next.Work;
  }
  Result.InProject = Result.Total;
  return Result;
}

std::vector<Row> rank(ArrayRef<Compiled> Units, const Weights &Time,
                      bool IsGuess) {
  std::map<std::tuple<StringRef, LoopRecord::Position, VerdictKind>, Row>
      ByPlace;
  for (auto [Index, Unit] : enumerate(Units))
    for (const LoopRecord &Next : Unit.Found.Loops) {
      double Weight = Time.OfLoops.lookup(&Next);
      // Its original speaks for a version that has not run.
      if ((Next.Bits != 0 || Next.IsQuiet) && (Weight == 0 || IsGuess))
        continue;
      LoopRecord::Position At(Next.At.first,
                              Next.IsInSystemHeader ? 0 : Next.At.second);
      Row &Own = ByPlace
                     .try_emplace({Next.File, At, Next.Verdict},
                                  Row{.Hottest = &Next, .Unit = Index})
                     .first->second;
      if (Weight > Time.OfLoops.lookup(Own.Hottest))
        std::tie(Own.Hottest, Own.Unit) = std::pair(&Next, Index);
      Own.Share += Weight == 0 ? 0 : Weight / Time.Total;
    }
  std::vector<Row> Rows;
  append_range(Rows, make_second_range(ByPlace));
  sortBy(Rows, [](const Row &Own) { return -Own.Share; });
  return Rows;
}

sys::TimePoint<> changedAt(StringRef Path) {
  sys::fs::file_status Status;
  std::ignore = sys::fs::status(Path, Status);
  return Status.getLastModificationTime();
}

/// A sampled source or program that is newer than \p PerfData, or nothing.
std::string findChanged(ArrayRef<Row> Rows, const Samples &Taken,
                        StringRef PerfData) {
  SetVector<StringRef> Sampled;
  for (const Row &Next : Rows)
    if (Next.Share != 0)
      Sampled.insert(Next.Hottest->OwnFile);
  for (const Sample &Where : make_first_range(Taken))
    Sampled.insert(Where.Program);
  sys::TimePoint<> Recorded = changedAt(PerfData);
  for (StringRef Path : Sampled)
    if (changedAt(Path) > Recorded)
      return Path.str();
  return "";
}

} // namespace

Expected<Project> Project::study(const Request &Asked, std::vector<Unit> Units,
                                 const Compiler &With) {
  Samples Taken;
  if (!Asked.Perf.empty())
    if (Error Broken = readSamples(Asked.Perf, With).moveInto(Taken))
      return Broken;
  std::vector<std::string> Flags;
  if (!Asked.Profile.empty())
    Flags.push_back("-fprofile-use=" + Unit().resolve(Asked.Profile));

  Project Whole;
  Whole.Units = std::move(Units);
  Whole.Results.resize(Whole.Units.size());
  inParallel("Compiling", Whole.Units.size(), Asked.Jobs, [&](size_t Index) {
    Whole.Results[Index] = With.compile(
        Whole.Units[Index], Flags,
        Taken.empty() ? Compiler::Goal::RecordsOnly : Compiler::Goal::Object);
  });

  // The build's own flags may name a profile.
  bool HasProfile = any_of(Whole.Results, [](const Compiled &Unit) {
    return any_of(Unit.Found.Functions,
                  std::mem_fn(&FunctionRecord::HasProfile));
  });
  if (!Taken.empty())
    Whole.By = Ranking::Samples;
  else if (HasProfile || !Asked.Profile.empty())
    Whole.By = Ranking::Profile;
  Weights Time = Taken.empty()
                     ? weighByWork(Whole.Results, Whole.By == Ranking::Profile)
                     : weighBySamples(Taken, Whole.Results);
  Whole.Rows = rank(Whole.Results, Time, Whole.By == Ranking::Guess);
  if (Time.Total != 0) {
    Whole.InProject = Time.InProject / Time.Total;
    Whole.Guessed = Time.Guessed / Time.Total;
    Whole.InMath = Time.InMath / Time.Total;
  }
  if (!Taken.empty())
    Whole.Changed = findChanged(Whole.Rows, Taken, Asked.Perf);

  std::vector<const Row *> Hot = Whole.hottest(Asked.Top);
  inParallel("Trying remedies", Hot.size(), Asked.Jobs, [&](size_t Index) {
    Row &Own = Whole.Rows[Hot[Index] - Whole.Rows.data()];
    Own.Remedies = tryRemedies(*Own.Hottest, Whole.Units[Own.Unit], Flags, With,
                               HasProfile);
  });
  return Whole;
}

std::vector<const Row *> Project::hottest(unsigned Most) const {
  std::vector<const Row *> Hot;
  for (const Row &Next : Rows)
    if (Hot.size() < Most && Next.Hottest->isScalar() && Next.Share != 0 &&
        (By != Ranking::Guess || Next.Hottest->Verdict != VerdictKind::Outer))
      Hot.push_back(&Next);
  return Hot;
}

std::string shorten(StringRef Path) {
  static const std::string Here = Unit().resolve(".");
  std::string Relative =
      std::filesystem::path(Path.str()).lexically_relative(Here);
  return Relative.empty() || Relative.size() > Path.size() ? Path.str()
                                                           : Relative;
}

} // namespace lanewise::explain
