/// \file
/// Finds the loop in which each sample of `perf record` fell.
///
/// The lines come from the program's debug information. If it has none, they
/// come from our own object file, whose code is the same. Where even that
/// differs, as if another compiler built the program, a function's samples are
/// shared out among its loops by the compiler's guess.

#ifndef LANEWISE_EXPLAIN_SAMPLES_H
#define LANEWISE_EXPLAIN_SAMPLES_H

#include "explain/Compiler.h"

#include "llvm/ADT/DenseMap.h"
#include <map>

namespace lanewise::explain {

/// In any one unit.
struct Weights {
  llvm::DenseMap<const LoopRecord *, double> OfLoops;
  /// All the time, and the parts that are in the project's functions, and that
  /// have been shared out by a guess.
  double Total = 0, InProject = 0, Guessed = 0;
  /// The part in the math library that has gone to the loops which call it.
  double InMath = 0;
};

struct Sample {
  auto operator<=>(const Sample &) const = default;

  std::string Program, Symbol;
  uint64_t Offset;
  /// Where the symbol starts in its page, which tells namesakes apart.
  uint64_t StartInPage;
};
using Samples = std::map<Sample, double>;

llvm::Expected<Samples> readSamples(llvm::StringRef PerfData,
                                    const Compiler &Scratch);

Weights weighBySamples(const Samples &Taken, llvm::ArrayRef<Compiled> Units);

} // namespace lanewise::explain

#endif
