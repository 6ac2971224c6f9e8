#include "explain/Compiler.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace lanewise::explain {

static void resolvePaths(Records &Found, const Unit &Own) {
  StringMap<std::string> Known;
  auto Resolve = [&](std::string &Path) {
    auto [Entry, IsNew] = Known.try_emplace(Path);
    if (IsNew)
      Entry->second = Own.resolve(Path);
    Path = Entry->second;
  };
  for (Finding &Next : Found.Findings)
    Resolve(Next.File);
  for (FunctionRecord &Next : Found.Functions)
    Resolve(Next.File);
  for (LoopRecord &Next : Found.Loops) {
    Resolve(Next.File);
    Resolve(Next.OwnFile);
    for (Edit &Some : Next.Edits)
      Resolve(Some.File);
  }
}

std::string Compiler::newPath() const {
  return Scratch + "/" + std::to_string(Paths++);
}

Compiled Compiler::compile(const Unit &Own, ArrayRef<std::string> MoreFlags,
                           Goal Wanted) const {
  Compiled Result;
  Result.Source = Own.File;
  std::string Saved = newPath(), Printed = newPath();
  std::vector<std::string> Line{"env", "-C", Own.Directory, Driver};
  append_range(Line, Own.Flags);
  append_range(Line, MoreFlags);
  if (Wanted == Goal::Object) {
    Result.Object = newPath();
    Line.insert(Line.end(), {"-c", "-gline-tables-only", "-gno-split-dwarf",
                             "-o", Result.Object});
  } else {
    Line.insert(Line.end(), {"-g0", "-c", "-emit-llvm", "-o", "/dev/null"});
  }
  // The records must name files as they can be opened from that directory.
  Line.insert(Line.end(),
              {"-fdebug-compilation-dir=.", "-gcolumn-info",
               "-Qunused-arguments", "-fno-lto", "-fno-color-diagnostics",
               "-fno-crash-diagnostics", "-fplugin-arg-lanewise-record-loops",
               "-fsave-optimization-record=bitstream",
               "-foptimization-record-file=" + Saved,
               ("-foptimization-record-passes=" + RecordedPasses).str(),
               Own.File});
  int Status =
      sys::ExecuteAndWait("/usr/bin/env", to_vector_of<StringRef>(Line),
                          std::nullopt, {"", Printed, Printed});
  if (auto Text = MemoryBuffer::getFile(Printed))
    Result.Output = (*Text)->getBuffer();
  auto Buffer = MemoryBuffer::getFile(Saved);
  if (Status != 0) {
    Result.Failure = "'" + Own.File + "' does not compile";
  } else if (!Buffer) {
    Result.Failure = "compiling '" + Own.File +
                     "' so makes no code; for a header, name a file that uses "
                     "it and add --source=HEADER";
  } else if (Error Broken =
                 readRecords((*Buffer)->getBuffer()).moveInto(Result.Found)) {
    Result.Failure = toString(std::move(Broken));
  }
  std::ignore = sys::fs::remove(Saved);
  resolvePaths(Result.Found, Own);
  return Result;
}

} // namespace lanewise::explain
