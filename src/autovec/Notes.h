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

/// Notes the \p Price in cycles of each loop that starts on \p Line.
void priceLoops(llvm::Function &F, llvm::FunctionAnalysisManager &AM,
                unsigned Line, llvm::function_ref<double(llvm::Loop &)> Price);

} // namespace lanewise::autovec

#endif
