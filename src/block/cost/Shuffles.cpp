#include "block/cost/Shuffles.h"

#include "block/ir/Math.h"
#include "support/Vectors.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// What one register of the result takes from where.
struct Draw {
  SmallSetVector<unsigned, 4> Sources;
  /// Each lane stays where it is, or at least in its 128 bits.
  bool InPlace = true, InPart = true;
  /// The even lanes come from one source and the odd from another, in order.
  bool Zips = true;
};

/// The sources have \p Width lanes each, and \p PerRegister to a register.
Draw drawOf(ArrayRef<int> Mask, unsigned Width, unsigned PerRegister,
            unsigned PerPart) {
  Draw Result;
  for (auto [Lane, Index] : enumerate(Mask)) {
    if (Index < 0)
      continue;
    unsigned From = Index % Width % PerRegister;
    Result.Sources.insert(Index - From);
    Result.InPlace &= From == Lane;
    Result.InPart &= From / PerPart == Lane / PerPart;
    unsigned Half =
        std::max<size_t>(1, std::min<size_t>(PerPart, Mask.size()) / 2);
    Result.Zips &= From % Half == Lane / 2 % Half &&
                   (Lane % PerPart < 2 || Mask[Lane - 2] < 0 ||
                    Mask[Lane - 2] + 1 == Index);
  }
  return Result;
}

} // namespace

ShuffleSteps stepsOf(const ShuffleVectorInst &Shuffle, unsigned Bits,
                     const Target &Machine) {
  constexpr unsigned Word = 32, WidestLane = 64;
  unsigned Width = widthOf(Shuffle.getOperand(0));
  SmallVector<int> Mask(Shuffle.getShuffleMask());
  // Neighbours that move together are one wider lane.
  for (SmallVector<int> Wider;
       Bits < WidestLane && Width % 2 == 0 && Mask.size() % 2 == 0 &&
       widenShuffleMaskElts(Mask, Wider);
       Bits *= 2, Width /= 2)
    Mask = Wider;
  unsigned PerRegister = std::max(1U, Machine.registerBits() / Bits);
  unsigned PerPart = std::max(1U, NarrowestRegister / Bits);
  unsigned Reach = Machine.permutedRegisters(Bits);

  ShuffleSteps Steps;
  for (ArrayRef<int> Rest = Mask; !Rest.empty();) {
    ArrayRef<int> Part = Rest.take_front(PerRegister);
    Rest = Rest.drop_front(Part.size());
    Draw Own = drawOf(Part, Width, PerRegister, PerPart);
    double Sources = Own.Sources.size();
    if (Own.Sources.empty())
      continue;
    if (Own.InPlace) {
      Steps.Blends += Sources - 1;
    } else if (Reach == 2 || (Own.InPart && Sources == 2 && Own.Zips) ||
               Width <= PerPart / 2) {
      Steps.Moves += std::max(1.0, Sources - 1);
    } else if (Own.InPart && Bits >= Word) {
      Steps.Moves += std::max(1.0, 1.5 * (Sources - 1));
    } else {
      // Narrow lanes are moved in both halves, one of which is exchanged first.
      bool Crosses = !Own.InPart && Reach == 0;
      bool JoinsParts = Width <= PerPart && Crosses;
      Steps.Moves += Sources * (Crosses && !JoinsParts ? 2.5 : 1) + JoinsParts;
      Steps.Blends += Sources - 1;
    }
  }
  return Steps;
}

} // namespace lanewise::block
