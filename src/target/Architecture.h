/// \file
/// What a family of machines adds to the compiler, beyond the code for its
/// vector unit: its rules for calls, and its own passes.
///
/// This class is a family of which nothing is known.

#ifndef LANEWISE_TARGET_ARCHITECTURE_H
#define LANEWISE_TARGET_ARCHITECTURE_H

#include "target/Target.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace lanewise {

class LengthRules;

/// Where in LLVM's pipeline an architecture may add passes.
enum class Place : uint8_t {
  /// A function has been simplified, and may yet be inlined.
  Simplified,
  /// Loops have been simplified, and a clean-up is still to come.
  BeforeVectorizers,
  /// Bitcode is written, for a linker that may not load the plugin.
  BeforeLink,
  /// IR is written, which may yet be linked and optimized again.
  BeforeOutput,
  BeforeBackEnd,
};

/// How a function came by its vector code.
enum class Origin : uint8_t {
  /// It has just been widened as Ripple code.
  Ripple,
  /// Ripple code has just been lowered in it, which may have been inlined.
  Lowered,
  Automatic,
};

/// How the variants that `omp declare simd` makes for one instruction set take
/// their vectors.
struct VariantRules {
  /// What they need, as in LLVM's `target-features`.
  llvm::StringRef Feature;
  /// A vector that is longer than a register is passed as several.
  unsigned IntegerBits = 128, RealBits = 128;
  /// A shorter one than this is passed as an integer, or else is padded.
  unsigned FewestBits = 64;
  bool PadsShortVectors = false;
  /// The most registers that hold a result.
  unsigned ResultRegisters = 1;
  enum class Mask : uint8_t {
    /// Lanes of the result's type, or else of the first vector's.
    LikeData,
    /// A bit for each of those.
    Bits,
    /// Integers as wide as the narrowest data.
    LikeNarrowest,
    Booleans,
  } Masks = Mask::LikeData;
  llvm::CallingConv::ID Convention = llvm::CallingConv::C;
};

class Architecture {
public:
  static const Architecture &of(const llvm::Module &M);
  static const Architecture &of(const llvm::Function &F) {
    return of(*F.getParent());
  }

  virtual ~Architecture() = default;

  virtual std::unique_ptr<Target>
  targetFor(const llvm::Function &F,
            const llvm::TargetTransformInfo &TTI) const {
    return std::make_unique<Target>(F, TTI);
  }

  /// Null if the flags always give the size of a register.
  virtual const LengthRules *lengthRules() const { return nullptr; }

  // Calls. Clang checks those in the source, but not the ones that we make.

  /// Why a call would go wrong, as what follows "\p Callee" in a sentence;
  /// empty if it would not.
  virtual std::string whyNotCallable(const llvm::Function &Caller,
                                     const llvm::Function &Callee) const;
  /// Whether the body of \p Callee would mean the same in \p Caller.
  virtual bool canInline(const llvm::Function &Caller,
                         const llvm::Function &Callee) const;
  /// Whether a call in \p F would pass its vectors in other registers if \p F
  /// had more target features.
  virtual bool hasTargetDependentCalls(const llvm::Function & /*F*/) const {
    return false;
  }
  /// Adjusts the attributes of both, so that the call works.
  virtual void prepareCall(llvm::Function & /*Caller*/,
                           llvm::Function & /*Callee*/) const {}
  /// Whether \p Attr of a function is part of how it is called.
  virtual bool isRepeatedOnCalls(llvm::Attribute /*Attr*/) const {
    return false;
  }
  /// Whether the two run with vectors of one length, if that can vary.
  virtual bool shareVectorLength(const llvm::Function & /*Caller*/,
                                 const llvm::Function & /*Callee*/) const {
    return true;
  }

  /// Fails unless \p Set is of this architecture.
  virtual std::optional<VariantRules>
  variantRulesFor(llvm::VFISAKind /*Set*/) const {
    return std::nullopt;
  }
  /// The variants that other compilers make of the declaration for which Clang
  /// has named \p Own. \p Narrowest is the bits of its narrowest data, and
  /// \p IsReal tells the kind of its result, or else of its first vector.
  virtual llvm::SmallVector<std::string, 4>
  variantsBeside(const llvm::VFInfo & /*Own*/, unsigned /*Narrowest*/,
                 bool /*IsReal*/) const {
    return {};
  }

  // The matrix library, where the machine has a unit for it.

  virtual bool includesMatrixLibrary(const llvm::Module & /*M*/) const {
    return false;
  }
  /// If so, follows Ripple's pass, which has dropped the parts that are unused.
  virtual void finishMatrixLibrary(llvm::Module & /*M*/) const {}

  // Passes.

  virtual void noteVectorCode(llvm::Function &F, Origin From) const;
  /// For the first two places.
  virtual void addPasses(llvm::FunctionPassManager &Passes, Place At,
                         llvm::OptimizationLevel Level) const;
  /// For the others. Right results may depend on these.
  virtual void addFinalPasses(llvm::ModulePassManager &Passes, Place At,
                              llvm::OptimizationLevel Level) const;
};

/// Runs the passes that the module's architecture has for one place.
struct ArchitecturePasses : llvm::PassInfoMixin<ArchitecturePasses> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &AM) const;
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  Place At;
  llvm::OptimizationLevel Level;
};

/// Whether \p F is never called, since we emit its code in place.
bool isBuiltIn(const llvm::Function &F);

/// Asks the architecture, unless \p Callee is built in.
std::string whyNotCallable(const llvm::Function &Caller,
                           const llvm::Function &Callee);

/// A target feature that \p User has and \p F lacks; empty if there is none.
llvm::StringRef missingFeature(const llvm::Function &F,
                               const llvm::Function &User);

} // namespace lanewise

#endif
