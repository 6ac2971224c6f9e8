/// \file
/// The control-flow graph that lowering grows, and SSA form over it.
///
/// Blocks are made in topological order, and no value but a mu crosses a back
/// edge, so back edges are left out. The dominators of a block are therefore
/// known when it is made, and a phi can be placed as soon as a use needs it.

#ifndef LANEWISE_PSSA_FLOWGRAPH_H
#define LANEWISE_PSSA_FLOWGRAPH_H

#include "pssa/Tree.h"
#include "llvm/IR/Instructions.h"

#include <deque>
#include <map>

namespace lanewise::pssa {

/// A basic block, as a node of the dominator tree.
struct Block : TreeNode<Block> {
  Block(llvm::BasicBlock *Code, unsigned Order) : Code(Code), Order(Order) {}

  /// Moves \p Inst, with its debug records, to the end.
  void append(llvm::Instruction *Inst);

  llvm::BasicBlock *Code;
  /// The order of creation.
  unsigned Order;
  llvm::SmallVector<Block *, 2> Predecessors;
  /// The old branch that stood at this point, if one did. What is appended next
  /// inherits its debug information.
  llvm::Instruction *OldBranch = nullptr;
};

/// A value that is set in some blocks. All are set before the first is read.
struct Variable {
  void set(const Block &In, llvm::Value *V) { Definitions[In.Order] = V; }

  /// What it holds on a path that does not set it.
  llvm::Value *Default;
  /// What its phis are named after and take their flags from, or null.
  const llvm::Instruction *Model;
  /// By the order of their blocks.
  std::map<unsigned, llvm::Value *> Definitions = {};
};

class FlowGraph {
public:
  explicit FlowGraph(llvm::Function &F) : F(F) {}

  /// The caller makes \p Predecessors branch to the new block.
  Block &createBlock(llvm::StringRef Name,
                     llvm::ArrayRef<Block *> Predecessors);
  /// A block that all of \p Open, which is not empty, lead to.
  Block &join(llvm::ArrayRef<Block *> Open);
  std::deque<Block> &blocks() { return Blocks; }

  Variable &createVariable(llvm::Value *Default,
                           const llvm::Instruction *Model = nullptr);
  /// Makes \p Name stand for \p Var from now on.
  void bind(const llvm::Value *Name, Variable &Var) { Names[Name] = &Var; }
  bool isBound(const llvm::Value *Name) const { return Names.contains(Name); }
  /// What \p Name stands for: itself, unless it was bound.
  Variable &variable(llvm::Value *Name);

  /// The value of \p Var at the end of \p At, placing phis as needed.
  llvm::Value *read(const Variable &Var, const Block &At);
  llvm::Value *read(llvm::Value *Name, const Block &At) {
    return isBound(Name) ? read(variable(Name), At) : Name;
  }
  /// The same, or null if that would take a new phi.
  llvm::Value *peek(const Variable &Var, const Block &At) const {
    return search(Var, &At).first;
  }

private:
  std::pair<llvm::Value *, const Block *> search(const Variable &Var,
                                                 const Block *At) const;

  llvm::Function &F;
  std::deque<Block> Blocks;
  std::deque<Variable> Variables;
  llvm::DenseMap<const llvm::Value *, Variable *> Names;
  llvm::DenseMap<std::pair<const Variable *, const Block *>, llvm::Value *>
      Merged;
};

} // namespace lanewise::pssa

#endif
