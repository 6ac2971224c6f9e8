/// \file
/// The stages of Predicated SSA as LLVM passes.

#ifndef LANEWISE_ROUNDTRIP_PASSES_H
#define LANEWISE_ROUNDTRIP_PASSES_H

#include "llvm/IR/PassManager.h"

namespace lanewise::pssa {

/// Takes each function to Predicated SSA and back. Leaves one remark for each,
/// under the name "pssa": that it was converted whole, or why not.
struct RoundTripPass : llvm::PassInfoMixin<RoundTripPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &AM) const;
  static bool isRequired() { return true; }

  /// Whether to run the verifiers, and stop the compiler if one fails.
  bool Verify = false;
  /// If set, the seed from which to move items at random on the way.
  std::optional<unsigned> ShuffleSeed;
  /// If set, opens the stream on which to print what was built.
  std::function<std::unique_ptr<llvm::raw_ostream>()> OpenListing;
};

/// Adds the pass that `opt` calls \p Name, if that is one of ours.
bool addPassByName(llvm::StringRef Name, llvm::ModulePassManager &Passes);

} // namespace lanewise::pssa

#endif
