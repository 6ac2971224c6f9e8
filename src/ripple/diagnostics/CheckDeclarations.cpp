/// \file
/// The checks that need no shapes.

#include "ripple/diagnostics/Check.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Blocks.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

using block::MaxLanes;
using block::MaxRank;

namespace {

/// Refuses the uses of a `ripple_block_t` that would need it at run time.
void checkHandleUses(const Value &Handle, SmallPtrSetImpl<const Value *> &Seen,
                     Diagnostics &Diags) {
  for (const User *U : Handle.users()) {
    if (isa<PHINode, SelectInst>(U) || constructOf(U) == Construct::Pick) {
      if (Seen.insert(U).second)
        checkHandleUses(*U, Seen, Diags);
    } else if (!isa<CallBase>(U)) {
      Diags.error(
          *cast<Instruction>(U),
          "a 'ripple_block_t' exists at compile time only: it can be kept "
          "in a local and passed to a function, but not stored, compared or "
          "returned");
    }
  }
}

void checkBlock(const CallBase &Call, Diagnostics &Diags) {
  std::optional<DeclaredBlock> Block = declaredBlock(&Call);
  if (!Block) {
    Diags.error(Call, "the size of a block must be a constant");
    return;
  }
  if (constantAt(Call, 0) == UnreadBlock)
    return;
  if (constantAt(Call, 0) != 0)
    Diags.error(Call, "the first argument of 'ripple_set_block_shape' must be "
                      "the constant 0, for the vector lanes");
  if (Block->Lanes.size() > MaxLanes)
    Diags.error(Call, "this block is too large: the limit is " +
                          Twine(MaxLanes) + " lanes");
  SmallPtrSet<const Value *, 4> Seen;
  checkHandleUses(Call, Seen, Diags);
}

void checkConstruct(const CallBase &Call, Construct Kind, unsigned Rank,
                    Diagnostics &Diags) {
  const Use *Block = blockArgument(Call);
  if (Block && !declaredBlock(*Block)) {
    if (constructOf(Block->get()) != Construct::Block)
      Diags.error(Call, "the block given to " + spellingOf(Call) +
                            " must trace back to one 'ripple_set_block_shape' "
                            "at compile time");
    return;
  }
  // In a function with no block, every value is a scalar that passes through.
  if (!Block && Rank == 0)
    return;
  if (Kind == Construct::Shuffle || Kind == Construct::ShufflePair)
    return;
  if (!all_of(constantArguments(Call), IsaPred<ConstantInt>)) {
    StringRef What = "dimensions";
    if (Kind == Construct::Slice)
      What = "indices";
    else if (Kind == Construct::Align)
      What = "alignment and indices";
    Diags.error(Call, "the " + What + " given to " + spellingOf(Call) +
                          " must be constant");
    return;
  }

  auto At = [&](unsigned Index) { return constantAt(Call, Index).value_or(0); };
  switch (Kind) {
  case Construct::Id:
  case Construct::Size:
  case Construct::LoopId:
    if (At(1) >= MaxRank)
      Diags.error(Call, "dimension " + Twine(static_cast<int64_t>(At(1))) +
                            " is out of range: a block has dimensions 0 to " +
                            Twine(MaxRank - 1));
    else if (Kind == Construct::LoopId && At(1) >= declaredBlock(*Block)->Rank)
      Diags.warning(locate(Call),
                    "the block has no dimension " + Twine(At(1)) +
                        " to spread this loop over; dimensions are numbered "
                        "from 0");
    break;
  case Construct::Reduce:
  case Construct::Scan:
    if (At(0) == 0)
      Diags.warning(locate(Call),
                    "this combines no lanes: its dimensions are a bit mask, in "
                    "which 1 selects dimension 0");
    // Beside a dimension that there is, spare bits are a way to say "all".
    else if (std::cmp_greater_equal(countr_zero(At(0)), Rank))
      Diags.error(Call, spellingOf(Call) + " selects dimension " +
                            Twine(countr_zero(At(0))) +
                            ", but the blocks of this function have at most " +
                            Twine(Rank) +
                            (Rank == 1 ? " dimension" : " dimensions"));
    break;
  case Construct::Align:
    if (!has_single_bit(At(1)) || At(1) > Value::MaximumAlignment)
      Diags.error(Call, "an alignment must be a power of two, up to 2^32");
    break;
  default:
    break;
  }
}

} // namespace

void checkDeclarations(Function &F, Diagnostics &Diags) {
  unsigned Rank = highestRank(F);
  for (const Instruction &I : instructions(F)) {
    std::optional<Construct> Kind = constructOf(&I);
    if (Kind == Construct::Block)
      checkBlock(cast<CallBase>(I), Diags);
    else if (Kind)
      checkConstruct(cast<CallBase>(I), *Kind, Rank, Diags);
  }
}

} // namespace lanewise::ripple
