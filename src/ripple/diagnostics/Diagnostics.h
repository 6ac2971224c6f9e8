/// \file
/// Errors and warnings about Ripple source.

#ifndef LANEWISE_RIPPLE_DIAGNOSTICS_DIAGNOSTICS_H
#define LANEWISE_RIPPLE_DIAGNOSTICS_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"
#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Instruction.h"

#include <functional>
#include <string>
#include <vector>

namespace lanewise::ripple {

struct Message {
  /// May be inlined from elsewhere, or empty.
  llvm::DebugLoc Where;
  std::string Text;
};

struct Diagnostic {
  enum class Severity : uint8_t { Error, Warning };

  Diagnostic &note(const llvm::DebugLoc &Where, const llvm::Twine &Text) {
    Notes.push_back({.Where = Where, .Text = Text.str()});
    return *this;
  }

  Severity Level;
  Message Main;
  std::vector<Message> Notes;
};

/// Shows a diagnostic to the user.
using DiagnosticSink = std::function<void(const Diagnostic &)>;

/// Holds diagnostics back until it is known that their code is kept.
class Diagnostics {
public:
  Diagnostic &error(const llvm::DebugLoc &Where, const llvm::Twine &Text);
  /// At \p At, or at the nearest thing to it that has a line.
  Diagnostic &error(const llvm::Instruction &At, const llvm::Twine &Text);
  Diagnostic &warning(const llvm::DebugLoc &Where, const llvm::Twine &Text);

  llvm::ArrayRef<Diagnostic> all() const { return All; }
  bool hasErrors() const;
  void append(const Diagnostics &Other);
  /// Reports each once, though the code may have been copied.
  void report(const DiagnosticSink &Sink) const;

private:
  std::vector<Diagnostic> All;
};

/// The location of \p I, or else of the nearest thing to it that has a line.
llvm::DebugLoc locate(const llvm::Instruction &I);

} // namespace lanewise::ripple

#endif
