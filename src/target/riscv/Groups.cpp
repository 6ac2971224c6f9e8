#include "target/riscv/Groups.h"

#include "block/ir/Access.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

/// Whether \p I keeps each value in its lane, and needs few others on the way.
bool suitsAnyGroup(const Instruction &I) {
  using block::Opcode;
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    return Shuffle->isZeroEltSplat() || getSplatValue(Shuffle);
  if (std::optional<block::Access> Where = block::Access::of(I))
    return Where->Fields == 0 && has_single_bit(Where->Whole.dims()) &&
           !(Where->Scattered && Where->Scattered->Table);
  std::optional<block::Op> Own = block::Op::of(&I);
  return !Own ||
         (has_single_bit(Own->Whole.dims()) &&
          is_contained({Opcode::Prefix, Opcode::Broadcast, Opcode::Reduce,
                        Opcode::AddInOrder, Opcode::HasLane, Opcode::FirstLane,
                        Opcode::MultiplyHigh},
                       Own->Is));
}

/// An instruction takes a repeated scalar as it is.
unsigned registersOf(const Value &V, unsigned Length, const DataLayout &DL) {
  auto *Ty = dyn_cast<FixedVectorType>(V.getType());
  if (!Ty || Ty->isIntOrIntVectorTy(1) ||
      isa<Constant, InsertElementInst, ShuffleVectorInst>(V) ||
      block::isBroadcast(&V))
    return 0;
  return divideCeil(DL.getTypeSizeInBits(Ty).getFixedValue(), Length);
}

/// The most registers that are live at once in \p Code.
unsigned peakOf(const BasicBlock &Code, unsigned Length) {
  DenseSet<const Value *> Live;
  unsigned Now = 0;
  auto Keep = [&](const Value *V) {
    if (Live.insert(V).second)
      Now += registersOf(*V, Length, Code.getDataLayout());
  };
  for (const Instruction &I : Code)
    if (I.isUsedOutsideOfBlock(&Code) || any_of(I.users(), IsaPred<PHINode>))
      Keep(&I);
  unsigned Peak = Now;
  for (const Instruction &I : reverse(Code)) {
    if (isa<PHINode>(I))
      break;
    if (Live.erase(&I))
      Now -= registersOf(I, Length, Code.getDataLayout());
    for_each(I.operand_values(), Keep);
    Peak = std::max(Peak, Now);
  }
  return Peak;
}

} // namespace

unsigned largestGroupFor(Function &F, unsigned Length) {
  if (!all_of(instructions(F), suitsAnyGroup))
    return 1;
  unsigned Peak = 0;
  for (const BasicBlock &Code : F)
    Peak = std::max(Peak, peakOf(Code, Length));
  // A mask puts a whole group out of use.
  unsigned Size = LargestGroup;
  while (Size > 1 && Peak > Registers - Size)
    Size /= 2;
  return Size;
}

} // namespace lanewise::riscv
