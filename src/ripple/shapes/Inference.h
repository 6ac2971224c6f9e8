/// \file
/// Infers the shape of every value, as the least solution of the language's
/// rules.
///
/// It reports nothing. Where extents conflict it takes the larger, and leaves
/// the mistake for checkShapes to find.

#ifndef LANEWISE_RIPPLE_SHAPES_INFERENCE_H
#define LANEWISE_RIPPLE_SHAPES_INFERENCE_H

#include "block/shapes/Propagate.h"
#include "ripple/calls/Candidates.h"
#include "ripple/calls/Sources.h"

namespace lanewise::ripple {

using block::MaskShape;

/// What a Ripple function is specialised for.
struct CallShapes {
  bool operator==(const CallShapes &) const = default;

  /// A `ripple_block_t` has the shape of its block here.
  llvm::SmallVector<block::Shape, 4> Args;
  /// For each argument that is a `ripple_block_t`, its rank; otherwise -1.
  llvm::SmallVector<int, 4> BlockRanks;
  block::Shape Mask;
};

/// A copy of a function for some CallShapes. It takes each block argument by
/// the address of its lanes, then that of the mask's bytes, and then the
/// address at which to store its result.
struct Specialisation {
  llvm::Function *Fn = nullptr;
  block::Shape Result;
};

/// How a call is made, if not once per lane.
struct CallPlan {
  const Candidate *Vector = nullptr;
  llvm::Function *Specialised = nullptr;
  /// For a candidate, without a leading block.
  llvm::SmallVector<llvm::Value *, 4> Args;
  /// The lanes that the call covers, and those of its result.
  block::Shape Run;
  block::Shape Result;
};

struct Inferred : block::Propagated {
  llvm::DenseMap<const llvm::Instruction *, CallPlan> Calls;
  /// The source lanes of each shuffle. Filled by checkShapes.
  llvm::DenseMap<const llvm::Instruction *, std::vector<uint64_t>> Shuffles;
};

struct InferenceContext {
  Sources &Functions;
  const Candidates &Vectors;
  /// The function as the programmer wrote it, which its copies answer to.
  const llvm::Function &Written;
  llvm::function_ref<Specialisation(llvm::CallBase &, const CallShapes &)>
      Specialise;
};

Inferred inferShapes(pssa::Function &Body, const InferenceContext &Context);

} // namespace lanewise::ripple

#endif
