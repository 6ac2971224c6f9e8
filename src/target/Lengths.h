/// \file
/// Versions of a function for several lengths of vector.
///
/// Our code is for registers of a known size. Where the flags leave the size
/// open, a function keeps its code for the shortest, and chooses on entry:
///
///     f:  if (length == 512) return f.bits512(...);
///         if (length == 256) return f.bits256(...);
///         the code for any length
///
/// An ifunc would not do, since a thread may change its length at any time.

#ifndef LANEWISE_TARGET_LENGTHS_H
#define LANEWISE_TARGET_LENGTHS_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace lanewise {

struct VectorLength {
  unsigned Bits;
  /// Whether the code is right at any greater length too.
  bool OrMore = false;

  bool operator==(const VectorLength &) const = default;
};

/// The assembly that holds a machine to the length that some flags promise.
struct LengthCheck {
  /// Calls `$1` unless the length is right, and may use the register `$0`.
  std::string Test;
  llvm::StringRef Constraints;
  /// The name, the body and the features of that callee, which never returns.
  std::string StopName, Stop;
  llvm::StringRef StopFeatures;
};

/// What an architecture knows of its lengths, if they vary.
class LengthRules {
public:
  virtual ~LengthRules() = default;

  /// Fails if \p F is right on every machine that has its instructions.
  virtual std::optional<LengthCheck>
  checkFor(const llvm::Function &F) const = 0;

  /// Those that are worth a version of \p F, the longest first.
  virtual llvm::SmallVector<VectorLength, 3>
  lengthsFor(const llvm::Function &F) const = 0;
  /// Has \p Version compiled for \p Length.
  virtual void assume(llvm::Function &Version, VectorLength Length) const = 0;
  /// Assembly that puts in `$0` the bytes of a register in the body of \p F.
  /// LLVM would take any other reading for a constant.
  virtual llvm::StringRef reader(const llvm::Function &F) const = 0;
  /// Whether the body of \p Callee is sure to have its caller's length.
  virtual bool isPassedOn(const llvm::Function & /*Caller*/,
                          const llvm::Function & /*Callee*/) const {
    return true;
  }
  /// Whether the length decides where a call of this type has its values.
  virtual bool changesCalls(const llvm::FunctionType & /*Signature*/) const {
    return false;
  }
  /// The attributes by which a function enters a mode for its own body.
  virtual llvm::ArrayRef<llvm::StringLiteral> modeAttributes() const {
    return {};
  }
};

struct LengthVersion {
  VectorLength Length;
  llvm::Function *Fn;
};

using LengthVersions = llvm::SmallVector<LengthVersion, 3>;

/// Copies of \p F that nothing calls yet. There are none if its length is
/// given, or if it has versions already or cannot be copied.
LengthVersions copyForLengths(llvm::Function &F);

/// Has \p F hand its calls on to \p Versions.
void chooseOnEntry(llvm::Function &F, const LengthVersions &Versions);

/// Notes that callers choose between \p F and its versions themselves.
void noteLengthIsChosen(llvm::Function &F);

/// Whether the thread might have another length after \p Call, if its callee's
/// body is unknown.
bool mayChangeLength(const llvm::CallBase &Call,
                     const llvm::TargetLibraryInfo &Library);

} // namespace lanewise

#endif
