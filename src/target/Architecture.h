/// \file
/// What a family of machines adds to the compiler, beyond the code for its
/// vector unit: its rules for calls, and its own passes.
///
/// This class is a family of which nothing is known.

#ifndef LANEWISE_TARGET_ARCHITECTURE_H
#define LANEWISE_TARGET_ARCHITECTURE_H

#include "target/Target.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace lanewise {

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

  // Passes.

  virtual void noteVectorCode(llvm::Function & /*F*/, Origin /*From*/) const {}
  /// For the first two places.
  virtual void addPasses(llvm::FunctionPassManager & /*Passes*/, Place /*At*/,
                         llvm::OptimizationLevel /*Level*/) const {}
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
