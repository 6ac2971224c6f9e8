/// \file
/// What the automatic vectorizer tells the journal, from which loops get their
/// verdicts.

#ifndef LANEWISE_AUTOVEC_NOTES_H
#define LANEWISE_AUTOVEC_NOTES_H

#include "analysis/Refusal.h"

#include "llvm/IR/PassManager.h"

namespace lanewise::autovec {

/// What ends a remark on code that is to be \p Gain times as fast.
std::string describeGain(double Gain);

/// Tells the loop around \p Where, if any, that \p F has been packed there.
void notePacked(const llvm::Function &F, const llvm::DebugLoc &Where);

/// Likewise \p Why it has not. Unless \p Subject is empty, a remark says so
/// too.
void noteNotPacked(const llvm::Function &F, const llvm::DebugLoc &Where,
                   llvm::StringRef Subject, const Refusal &Why);

/// Says \p Why no loop of \p F is looked at.
void noteOffLimits(const llvm::Function &F, Reason Why);

/// The loops for which `lanewise-explain` wants an estimate.
struct PricedLoops {
  /// They start on this line. With 0, there are none.
  unsigned Line = 0;
  /// The iterations of each loop of the nest, in preorder. A remedy may change
  /// the branches of a function, and its profile then no longer applies.
  llvm::SmallVector<unsigned> Trips;
};

/// Notes the \p Price in cycles of each of \p Which, and its trips by a
/// profile.
void priceLoops(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                const PricedLoops &Which,
                llvm::function_ref<double(llvm::Loop &)> Price);

} // namespace lanewise::autovec

#endif
