/// \file
/// What has no place in Predicated SSA, and how much is too much.

#ifndef LANEWISE_PSSA_OBSTACLES_H
#define LANEWISE_PSSA_OBSTACLES_H

#include "llvm/IR/Function.h"

#include <optional>
#include <string>

namespace lanewise::pssa {

constexpr unsigned MaxBlocks = 100'000;
constexpr unsigned MaxLoopDepth = 200;

/// Why some code has no Predicated SSA form.
struct Obstacle {
  const llvm::Instruction *At;
  std::string Reason;
};

/// The first thing in \p F that keeps it from being converted whole, if any.
std::optional<Obstacle> findObstacle(const llvm::Function &F);

/// The first thing that keeps \p Block out of every region, if any.
std::optional<Obstacle> findObstacle(const llvm::BasicBlock &Block);

/// What keeps every part of \p F from being converted, if anything does.
std::optional<Obstacle> findFunctionWideObstacle(const llvm::Function &F);

} // namespace lanewise::pssa

#endif
