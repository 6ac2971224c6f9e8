/// \file
/// Runs the compiler for its records. All that it writes is in a scratch
/// directory.

#ifndef LANEWISE_EXPLAIN_COMPILER_H
#define LANEWISE_EXPLAIN_COMPILER_H

#include "explain/Records.h"
#include "explain/Units.h"

#include <atomic>

namespace lanewise::explain {

struct Compiled {
  std::string Source;
  /// The paths in these are real ones.
  Records Found;
  /// The path of its object file, if one was asked for.
  std::string Object;
  /// What the compiler printed.
  std::string Output;
  /// Empty if it compiled.
  std::string Failure;
};

class Compiler {
public:
  Compiler(std::string Driver, std::string Scratch)
      : Driver(std::move(Driver)), Scratch(std::move(Scratch)) {}

  enum class Goal : uint8_t { RecordsOnly, Object };
  /// Several threads may call this and the next at once.
  Compiled compile(const Unit &Own, llvm::ArrayRef<std::string> MoreFlags = {},
                   Goal Wanted = Goal::RecordsOnly) const;
  /// A path in the scratch directory that nothing has yet.
  std::string newPath() const;

private:
  std::string Driver, Scratch;
  mutable std::atomic<unsigned> Paths = 0;
};

} // namespace lanewise::explain

#endif
