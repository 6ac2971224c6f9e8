/// \file
/// Finds the code that cannot be converted, without changing any.

#include "pssa/Obstacles.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::pssa {

static bool isToken(const Value *V) { return V->getType()->isTokenTy(); }

/// Why \p I must stay in its block; empty if it need not.
static StringRef whyPinned(const Instruction &I) {
  if (isa<IndirectBrInst>(I))
    return "a computed goto";
  if (isa<CallBrInst>(I))
    return "an asm goto";
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (Call->hasFnAttr(Attribute::ReturnsTwice) ||
        Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp)
      return "a call that returns twice, such as setjmp";
  // No phi can carry a token.
  if (isToken(&I) || any_of(I.operand_values(), isToken))
    return I.getFunction()->isPresplitCoroutine()
               ? "a coroutine"
               : "an operation that is tied to its place by a token";
  return {};
}

std::optional<Obstacle> findObstacle(const BasicBlock &Block) {
  for (const Instruction &I : Block)
    if (StringRef Reason = whyPinned(I); !Reason.empty())
      return Obstacle{&I, Reason.str()};
  if (Block.hasAddressTaken())
    return Obstacle{&*Block.getFirstNonPHIIt(), "a label for a computed goto"};
  return std::nullopt;
}

/// The header of a nest of too many cycles, if there is one. Collapses cycles
/// from the inside out and stops at the limit, whereas LLVM's analyses take
/// quadratic time over the very nests that are to be refused.
static const BasicBlock *findDeepNest(const Function &F) {
  struct Node {
    const BasicBlock *Block;
    /// Its parent in the search, and the number after its last descendant.
    unsigned Parent, End;
    /// The cycles that it heads: how deep they nest, and the edges into them.
    unsigned Depth = 0;
    SmallVector<unsigned, 2> Sources = {};
  };
  std::vector<Node> Nodes;
  DenseMap<const BasicBlock *, unsigned> Number;
  for (auto It = df_begin(&F), End = df_end(&F); It != End; ++It) {
    unsigned Own = Number[*It] = Nodes.size();
    unsigned Parent = Own ? Number[It.getPath(It.getPathLength() - 2)] : 0;
    Nodes.push_back({*It, Parent, Own + 1});
  }
  for (auto [Own, N] : enumerate(Nodes))
    for (const BasicBlock *To : successors(N.Block))
      Nodes[Number[To]].Sources.push_back(Own);

  IntEqClasses Collapsed(Nodes.size());
  for (unsigned Own : reverse(seq<unsigned>(Nodes.size()))) {
    Node &Header = Nodes[Own];
    for (auto Pending = std::exchange(Header.Sources, {}); !Pending.empty();) {
      unsigned From = Collapsed.findLeader(Pending.pop_back_val());
      if (From < Own || From >= Header.End) {
        Header.Sources.push_back(From);
      } else if (From == Own) {
        Header.Depth = std::max(Header.Depth, 1U);
      } else {
        Header.Depth = std::max(Header.Depth, Nodes[From].Depth + 1);
        Collapsed.join(Own, From);
        Pending.append(Nodes[From].Sources);
      }
    }
    if (Header.Depth > MaxLoopDepth)
      return Header.Block;
    Nodes[Header.Parent].End = std::max(Nodes[Header.Parent].End, Header.End);
  }
  return nullptr;
}

std::optional<Obstacle> findFunctionWideObstacle(const Function &F) {
  const Instruction *Start = &F.front().front();
  if (F.hasFnAttribute(Attribute::Naked))
    return Obstacle{Start, "a naked function"};
  if (F.size() > MaxBlocks)
    return Obstacle{Start, formatv("more than {0} basic blocks", MaxBlocks)};
  for (const BasicBlock &Block : F)
    if (Block.isEHPad() && !Block.isLandingPad())
      return Obstacle{&*Block.getFirstNonPHIIt(), "funclet exception handling"};
  if (const BasicBlock *Deep = findDeepNest(F))
    return Obstacle{Deep->getTerminator(),
                    formatv("loops nested more than {0} deep", MaxLoopDepth)};
  return std::nullopt;
}

std::optional<Obstacle> findObstacle(const Function &F) {
  if (std::optional<Obstacle> Found = findFunctionWideObstacle(F))
    return Found;
  for (const BasicBlock &Block : F)
    if (std::optional<Obstacle> Found = findObstacle(Block))
      return Found;
  return std::nullopt;
}

} // namespace lanewise::pssa
