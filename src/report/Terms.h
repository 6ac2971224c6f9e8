/// \file
/// The terms in which the compiler tells `lanewise-explain` of a loop.

#ifndef LANEWISE_REPORT_TERMS_H
#define LANEWISE_REPORT_TERMS_H

#include "llvm/ADT/StringRef.h"

#include <array>

namespace lanewise::report {

enum class VerdictKind : uint8_t {
  /// Its iterations are lanes.
  Vectorized,
  /// Those of a loop around it are.
  InLanes,
  /// It takes one iteration at a time, and its body is vector code.
  Packed,
  /// It is scalar, around a loop with vector code.
  Outer,
  Scalar,
  /// It has been written out as scalar code, and is in no other loop.
  Unrolled,
};

/// As the manual and the JSON have it.
inline llvm::StringRef wordFor(VerdictKind Is) {
  constexpr std::array Words{"vectorized", "in-lanes", "packed",
                             "outer",      "scalar",   "unrolled"};
  return Words[static_cast<size_t>(Is)];
}

/// Some text that could be added to a file, as a remedy.
struct Edit {
  enum class Kind : uint8_t {
    Simd,
    SimdReduction,
    RestrictWritten,
    RestrictRead
  };

  Kind Is;
  /// The pragma, or the name of the parameter.
  std::string Subject = {};
  std::string File = {};
  unsigned Line = 0;
  /// In bytes.
  unsigned Offset = 0;
  std::string Text = {};
  /// For a pragma: whether the loop's counter outlives the loop.
  bool HasOuterCounter = false;
};

} // namespace lanewise::report

#endif
