/// \file
/// Vector candidates: functions over native vectors that stand in for a scalar
/// function.

#ifndef LANEWISE_RIPPLE_CALLS_CANDIDATES_H
#define LANEWISE_RIPPLE_CALLS_CANDIDATES_H

#include "block/ir/Shape.h"
#include "ripple/diagnostics/Diagnostics.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace lanewise::ripple {

struct Signature;

struct Candidate {
  /// A parameter or the result as the source declares it, whatever the ABI
  /// makes of it.
  struct Operand {
    llvm::Type *Element;
    block::Shape Lanes;
    bool IsVector;
  };

  /// The most lanes of any operand.
  unsigned width() const;
  /// How many of those go with one lane of \p Own.
  unsigned ratioOf(const Operand &Own) const {
    return width() / Own.Lanes.size();
  }
  /// Whether it is element-wise, with operands of unequal numbers of lanes.
  bool resizes() const;
  /// If it is element-wise, the shape of the widest lanes for such arguments.
  std::optional<block::Shape> runFor(llvm::ArrayRef<block::Shape> Args) const;
  /// The shape that \p Own has in such a \p Run.
  block::Shape shapeIn(block::Shape Run, const Operand &Own) const {
    Run[0] /= ratioOf(Own);
    return Run;
  }

  llvm::Function *Fn;
  /// Of the scalar function, with its namespace.
  std::string ScalarName;
  /// If not empty, namesakes outside this C++ module are other functions.
  std::string ScalarModule;
  bool ElementWise;
  /// By name or by inference.
  bool Pure;
  /// Without the mask.
  llvm::SmallVector<Operand, 4> Params;
  std::optional<Operand> Mask;
  std::optional<Operand> Result;
};

/// A call, or an operation that goes by a function's name, as matching sees it.
struct CandidateQuery {
  const llvm::Instruction &Call;
  /// The arguments or operands, without a leading block.
  llvm::ArrayRef<llvm::Value *> Args;
  llvm::ArrayRef<block::Shape> ArgShapes;
  /// The shape of a leading block argument.
  std::optional<block::Shape> Block;
  /// The highest rank among the blocks of the calling function.
  unsigned Rank;
  /// The function whose body holds the call.
  const llvm::Function &Caller;
  bool Masked;
};

class Candidates {
public:
  /// Finds the candidates of \p M and of the bitcode files \p Libraries.
  Candidates(llvm::Module &M, llvm::ArrayRef<std::string> Libraries,
             Diagnostics &Diags);

  /// The function of each candidate.
  llvm::SmallVector<llvm::Function *> functions() const;
  /// Makes \p Copy, which is for another target, the next choice after \p Fn.
  void addCopy(const llvm::Function &Fn, llvm::Function &Copy);

  /// Whether some candidate has the name of what \p Call calls.
  bool anyNamedFor(const llvm::Instruction &Call) const;

  /// The best candidate, or null. Under a mask, one that is neither masked nor
  /// pure is returned only if nothing else fits, for the caller to refuse.
  /// So is one for another target, but never in a multiversioned file.
  const Candidate *match(const CandidateQuery &Query) const;

  /// Links in the library candidates that are now called, if \p LinkBodies,
  /// and removes what was in the module only to be found here. Every module
  /// needs this, with or without constructs.
  void finish(bool LinkBodies);

private:
  void readLibrary(const std::string &Path);
  /// \p Body is \p Fn, or its definition in a library.
  void add(llvm::Function &Fn, const llvm::Function &Body,
           const Signature &Declared, llvm::StringRef ScalarModule = "");
  void linkCalledLibraries();
  void link(std::unique_ptr<llvm::Module> Library);

  llvm::Module &M;
  Diagnostics &Diags;
  /// By the name of the scalar function, in the order of declaration.
  llvm::StringMap<std::vector<Candidate>> ByName;
  /// Until finish(), these keep each candidate from looking dead.
  llvm::SmallVector<llvm::GlobalVariable *> Keepers;
  std::vector<std::unique_ptr<llvm::Module>> LibraryModules;
};

} // namespace lanewise::ripple

#endif
