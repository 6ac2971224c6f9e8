#include "ripple/loops/Collisions.h"

#include "ripple/Constructs.h"
#include "ripple/Tags.h"
#include "ripple/prepare/Origins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::ripple {

namespace {

using block::DimSet;

/// How far back an address is followed.
constexpr unsigned MaxDepth = 12;

/// Sets of the dimensions along which a term of an address varies.
struct Term {
  DimSet Varies = 0;
  /// No two lanes have the same value.
  DimSet Apart = 0;
  /// By a `ripple_id`, which is there to give each lane a place of its own.
  DimSet Private = 0;
  /// Neighbours may be as little as 1 apart.
  DimSet Dense = 0;
};

Term sumOf(const Term &A, const Term &B) {
  DimSet Spoiled = (A.Varies & ~A.Apart) | (B.Varies & ~B.Apart);
  DimSet Private = A.Private | B.Private;
  DimSet Apart = ((A.Apart | B.Apart) & ~Spoiled) | Private;
  DimSet Dense = A.Dense | B.Dense;
  // As in `x + y`, one can make up for the other.
  if (A.Dense != 0 && B.Dense != 0 &&
      (A.Dense != B.Dense || (Spoiled & Dense) != 0))
    Apart &= ~Dense;
  return {.Varies = A.Varies | B.Varies,
          .Apart = Apart,
          .Private = Private & Apart,
          .Dense = Dense};
}

Term scaled(Term Unscaled) {
  Unscaled.Dense = 0;
  return Unscaled;
}

class AddressReader {
public:
  AddressReader(const Instruction &Access, const Variance &Varying,
                const LoopInfo &Loops)
      : Access(Access), Varying(Varying), Loops(Loops) {}

  Term read(const Value *V, unsigned Depth = 0) const;

private:
  std::optional<Term> readOperation(const Instruction &I, unsigned Depth) const;
  Term readElement(const GetElementPtrInst &Element, unsigned Depth) const;
  std::optional<Term> readCounter(const PHINode &Phi, unsigned Depth) const;

  const Instruction &Access;
  const Variance &Varying;
  const LoopInfo &Loops;
};

Term AddressReader::readElement(const GetElementPtrInst &Element,
                                unsigned Depth) const {
  Term Base = scaled(read(Element.getPointerOperand(), Depth));
  Term Whole = sumOf(Base, scaled(read(Element.getOperand(1), Depth)));
  // The other indices stay within their arrays.
  for (const Value *Index : drop_begin(Element.indices())) {
    Term Inner = read(Index, Depth);
    Whole.Varies |= Inner.Varies;
    Whole.Apart |= Inner.Apart;
    Whole.Private |= Inner.Private;
  }
  return Whole;
}

/// Within an inner loop, a counter whose lanes step alike is like its start.
std::optional<Term> AddressReader::readCounter(const PHINode &Phi,
                                               unsigned Depth) const {
  const Loop *L = Loops.getLoopFor(Phi.getParent());
  if (!L || L->getHeader() != Phi.getParent() || !L->contains(&Access) ||
      !L->getLoopPredecessor() || !L->getLoopLatch())
    return std::nullopt;
  Value *Next = Phi.getIncomingValueForBlock(L->getLoopLatch());
  Value *Step = nullptr;
  if (!match(Next, m_c_Add(m_Specific(&Phi), m_Value(Step))) &&
      !match(Next, m_Sub(m_Specific(&Phi), m_Value(Step))) &&
      !match(Next, m_GEP(m_Specific(&Phi), m_Value(Step))))
    return std::nullopt;
  if (Varying.varies(Step))
    return std::nullopt;
  return read(Phi.getIncomingValueForBlock(L->getLoopPredecessor()), Depth);
}

std::optional<Term> AddressReader::readOperation(const Instruction &I,
                                                 unsigned Depth) const {
  auto Operand = [&](unsigned Index) {
    return read(I.getOperand(Index), Depth);
  };
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
    return sumOf(Operand(0), Operand(1));
  case Instruction::Mul:
  case Instruction::Shl: {
    bool IsFirst = Varying.varies(I.getOperand(0));
    if (Varying.varies(I.getOperand(1)) && (IsFirst || I.isShift()))
      return std::nullopt;
    Term Product = Operand(IsFirst ? 0 : 1);
    return match(&I, m_c_Mul(m_Value(), m_CombineOr(m_One(), m_AllOnes())))
               ? Product
               : scaled(Product);
  }
  case Instruction::Trunc: {
    Term Kept = Operand(0);
    if (I.getType()->getScalarSizeInBits() < 32) {
      Kept.Apart &= Kept.Dense;
      Kept.Private &= Kept.Dense;
    }
    return Kept;
  }
  case Instruction::SExt:
  case Instruction::ZExt:
    return Operand(0);
  case Instruction::GetElementPtr:
    return readElement(cast<GetElementPtrInst>(I), Depth);
  case Instruction::PHI:
    return readCounter(cast<PHINode>(I), Depth);
  default:
    return std::nullopt;
  }
}

Term AddressReader::read(const Value *V, unsigned Depth) const {
  DimSet Dims = Varying.dimsOf(V);
  const auto *I = dyn_cast<Instruction>(V);
  // A local that holds a block either has a copy for each lane, or one address.
  if (!I || Dims == 0 || isa<AllocaInst>(I))
    return {};
  std::optional<Construct> Kind = constructOf(I);
  if (Kind == Construct::Id || Kind == Construct::LoopId)
    return {.Varies = Dims,
            .Apart = Dims,
            .Private = Kind == Construct::Id ? Dims : 0,
            .Dense = Dims};
  std::optional<Term> Known =
      Depth < MaxDepth ? readOperation(*I, Depth + 1) : std::nullopt;
  return Known.value_or(Term{.Varies = Dims, .Dense = Dims});
}

} // namespace

DimSet collidingDims(const Instruction &Access, const Variance &Varying,
                     const LoopInfo &Loops) {
  const Value *Address = getLoadStorePointerOperand(&Access);
  if (any_of(localsAt(Address),
             [](const AllocaInst *Local) { return belongsToLane(*Local); }))
    return 0;
  AddressReader Reader(Access, Varying, Loops);
  Term Whole = Reader.read(Address);
  // The rows of `rows[y][x]` are taken to be different arrays.
  if (const auto *Row = dyn_cast<LoadInst>(getUnderlyingObject(Address))) {
    Term Table = Reader.read(Row->getPointerOperand());
    Whole.Apart |= Whole.Apart != 0 ? Table.Apart : Table.Private;
  }
  return Whole.Varies & ~Whole.Apart;
}

} // namespace lanewise::ripple
