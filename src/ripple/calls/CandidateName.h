/// \file
/// What the name and the signature of a vector candidate say about it.
///
///     ripple_ew_pure_arg0_t32x4f32_ret_t32f32_NAME
///            options shapes                   the scalar function

#ifndef LANEWISE_RIPPLE_CALLS_CANDIDATENAME_H
#define LANEWISE_RIPPLE_CALLS_CANDIDATENAME_H

#include "block/ir/Shape.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>

namespace lanewise::ripple {

inline constexpr llvm::StringLiteral CandidatePrefix = "ripple_";

/// An element type and a shape, spelled as in `t32x4f32`.
struct Tensor {
  enum class Kind : uint8_t { Integer, Float, BFloat, Pointer };

  static std::optional<Tensor> parse(llvm::StringRef Text);
  std::string str() const;
  uint64_t totalBits() const { return uint64_t{Bits} * Lanes.size(); }

  Kind Element;
  unsigned Bits;
  block::Shape Lanes;
};

/// The types of a candidate as its source declares them, which the ABI hides.
struct Signature {
  /// The inverse of str().
  static std::optional<Signature> parse(llvm::StringRef Text);
  std::string str() const;
  bool hasVector() const;

  std::optional<Tensor> Result;
  llvm::SmallVector<Tensor, 4> Params;
};

/// The front end makes each candidate reach the IR as the initializer of a
/// *keeper*: a variable named by this prefix, the signature, `@`, the C++
/// module of the scalar function if it has one, a space and any text that makes
/// the name unique.
inline constexpr llvm::StringLiteral KeeperPrefix = "lanewise.candidate ";

/// Holds the signature of a candidate that may become part of a library.
inline constexpr llvm::StringLiteral SignatureAttribute = "lanewise-candidate";

struct CandidateName {
  /// Fails, with a sentence saying why, if \p Name is malformed.
  static llvm::Expected<CandidateName> parse(llvm::StringRef Name);

  /// \p Declared with the shapes and element types that the name states. Fails,
  /// with a sentence saying why, if the two contradict each other.
  llvm::Expected<Signature> applyTo(Signature Declared) const;

  llvm::StringRef Scalar;
  bool ElementWise = false;
  bool Pure = false;
  bool Masked = false;
  std::optional<Tensor> Uniform;
  std::optional<Tensor> Result;
  std::map<unsigned, Tensor> Params;
};

} // namespace lanewise::ripple

#endif
