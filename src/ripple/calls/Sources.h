/// \file
/// The functions of a module as the programmer wrote them, and what each calls.
///
/// A function is vectorized in place, so those that inline it read a copy.

#ifndef LANEWISE_RIPPLE_CALLS_SOURCES_H
#define LANEWISE_RIPPLE_CALLS_SOURCES_H

#include "ripple/diagnostics/Diagnostics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PassManager.h"

namespace lanewise::ripple {

class Candidates;

class Sources {
public:
  /// Mistakes in annotated loops go to \p Diags.
  Sources(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses,
          const Candidates &Vectors, Diagnostics &Diags);
  Sources(const Sources &) = delete;
  Sources &operator=(const Sources &) = delete;
  ~Sources();

  /// The functions that have a construct in them or in what they call, callees
  /// first. All others are plain.
  llvm::ArrayRef<llvm::Function *> rippleFunctions() const { return Order; }
  bool isRipple(const llvm::Function &F) const { return Ripple.contains(&F); }

  /// A copy of \p F with its annotated loops expanded, its locals in registers
  /// and a CallSiteMD on each call. Null if there was an error in it.
  llvm::Function *bodyOf(llvm::Function &F);

  /// Whether \p F can call itself.
  bool isRecursive(const llvm::Function &F) const {
    return Recursive.contains(&F);
  }
  /// Whether \p Call allocates memory, or calls a plain function that may.
  bool mayAllocate(const llvm::CallBase &Call) const;
  /// Whether it calls a plain function that can only throw, abort or spin.
  bool neverReturns(const llvm::CallBase &Call) const;
  /// Whether a vector candidate is named after its callee.
  bool hasCandidate(const llvm::CallBase &Call) const;

  llvm::FunctionAnalysisManager &analyses() const { return Analyses; }

private:
  bool canReturn(const llvm::Function &F) const;

  llvm::FunctionAnalysisManager &Analyses;
  const Candidates &Vectors;
  Diagnostics &Diags;
  std::vector<llvm::Function *> Order;
  llvm::SmallPtrSet<const llvm::Function *, 16> Ripple;
  llvm::SmallPtrSet<const llvm::Function *, 16> Recursive;
  llvm::SmallPtrSet<const llvm::Function *, 16> Allocating;
  llvm::SmallPtrSet<const llvm::Function *, 16> NotReturning;
  llvm::MapVector<llvm::Function *, llvm::Function *> Bodies;
};

/// The function that \p Call is sure to run, if its body is in the module.
llvm::Function *definedCallee(const llvm::CallBase &Call);

/// Leaves valid IR in place of a body that has an error.
void replaceByTrap(llvm::Function &F);

} // namespace lanewise::ripple

#endif
