#include "block/transforms/narrow/PairProducts.h"

#include "block/transforms/narrow/Neighbours.h"
#include "support/Vectors.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace lanewise::block {

using namespace PatternMatch;

namespace {

/// Pairing takes quadratic time.
constexpr unsigned MaxTerms = 64;

struct Candidate : Product {
  bool isPlain() const { return !Weight && std::abs(Times) == 1; }

  /// Of its values.
  ConstantRange Range;
  bool IsTaken = false;
};

class Pairer {
public:
  Pairer(Instruction &Sum, const Ranges &Known, ScalarEvolution &SE)
      : Sum(Sum), Known(Known), SE(SE), Bits(elementBits(&Sum) / 2) {}

  PairedSum run();

private:
  std::optional<Candidate> candidate(Term Own, Value *Data,
                                     Value *Weight) const;
  std::optional<Candidate> candidate(Term Own) const;
  bool isPromisedPair(Value *V) const;
  Instruction *recordsOf(const Product &Low, const Product &High) const {
    Value *First = Low.Data->getOperand(0);
    return elementBits(First) == Bits
               ? block::recordsOf(First, High.Data->getOperand(0))
               : nullptr;
  }
  bool areNeighbours(const Product &Low, const Product &High) const {
    return recordsOf(Low, High) ||
           (Low.Data->getOpcode() == High.Data->getOpcode() &&
            isOneLaneOn(Low.Data->getOperand(0), High.Data->getOperand(0), SE));
  }
  void add(Product Low, Product High);
  bool tryPair(Candidate &Low, Candidate &High);
  void pairNeighbours();

  Instruction &Sum;
  const Ranges &Known;
  ScalarEvolution &SE;
  unsigned Bits;
  SmallVector<Candidate, 8> Open;
  PairedSum Result;
};

std::optional<Candidate> Pairer::candidate(Term Own, Value *Data,
                                           Value *Weight) const {
  constexpr unsigned Exact = 64;
  bool Varies = Weight && Known.sourceOf(Weight) != 0;
  if (!extendsFrom(Data, Bits) || Known.sourceOf(Data) == 0 ||
      (Varies && (Own.Times != 1 || !extendsFrom(Weight, Bits))))
    return std::nullopt;
  ConstantRange Factor(APInt(Exact, Own.Times, /*isSigned=*/true));
  if (Weight)
    Factor = Factor.multiply(Known[Weight].signExtend(Exact));
  bool IsLowered = Bits > 8 && Known[Data].getMinSignedBits() > Bits;
  if (Factor.getMinSignedBits() > Bits || (IsLowered && Varies) ||
      ((Bits == 8 || IsLowered) && !isa<ZExtInst>(Data)))
    return std::nullopt;
  return Candidate{{.Whole = Own,
                    .Data = cast<Instruction>(Data),
                    .Weight = Weight,
                    .Times = Own.Times,
                    .WeightIsData = Varies,
                    .IsLowered = IsLowered},
                   Factor.multiply(Known[Data].signExtend(Exact))};
}

std::optional<Candidate> Pairer::candidate(Term Own) const {
  Value *X = nullptr;
  Value *Y = nullptr;
  if (!match(Own.Of, m_Mul(m_Value(X), m_Value(Y))) ||
      (Own.Of != &Sum && !Own.Of->hasOneUse()))
    return candidate(Own, Own.Of, nullptr);
  std::optional<Candidate> Found = candidate(Own, X, Y);
  return Found ? Found : candidate(Own, Y, X);
}

/// Whether \p V adds two products of bytes, and says that they do not overflow.
bool Pairer::isPromisedPair(Value *V) const {
  return Bits == 8 && match(V, m_NSWAdd(m_Value(), m_Value())) &&
         all_of(cast<User>(V)->operand_values(), [&](Value *Part) {
           std::optional<Candidate> Own = candidate({.Of = Part, .Times = 1});
           return Own && Own->Weight;
         });
}

void Pairer::add(Product Low, Product High) {
  if (areNeighbours(High, Low))
    std::swap(Low, High);
  Instruction *Records = recordsOf(Low, High);
  Result.Pairs.push_back({.Low = Low,
                          .High = High,
                          .AreNeighbours = !Records && areNeighbours(Low, High),
                          .Records = Records});
}

bool Pairer::tryPair(Candidate &Low, Candidate &High) {
  if (&Low == &High || Low.IsTaken || High.IsTaken ||
      (Bits == 8 && Low.Range.add(High.Range).getMinSignedBits() > 2 * Bits))
    return false;
  add(Low, High);
  return Low.IsTaken = High.IsTaken = true;
}

/// Each row of them is paired from its start.
void Pairer::pairNeighbours() {
  SmallVector<Candidate *> Next(Open.size());
  SmallPtrSet<const Candidate *, 8> Followers;
  for (auto [Own, After] : zip_equal(Open, Next))
    for (Candidate &Other : Open)
      if (!After && areNeighbours(Own, Other))
        Followers.insert(After = &Other);
  for (Candidate &First : Open)
    if (!Followers.contains(&First))
      for (Candidate *Own = &First; Candidate *After = Next[Own - Open.data()];
           Own = After)
        tryPair(*Own, *After);
}

PairedSum Pairer::run() {
  auto Terms = termsOf(Sum, [&](Value *V) { return isPromisedPair(V); });
  if (Terms.size() > MaxTerms)
    return {};
  for (Term Next : Terms) {
    auto Part = [&](unsigned Index) {
      return candidate(
                 {.Of = cast<User>(Next.Of)->getOperand(Index), .Times = 1})
          .value();
    };
    if (Next.Times == 1 && (Next.Of == &Sum || Next.Of->hasOneUse()) &&
        isPromisedPair(Next.Of))
      add(Part(0), Part(1));
    else if (std::optional<Candidate> Own = candidate(Next))
      Open.push_back(*Own);
    else
      Result.Rest.push_back(Next);
  }
  // A plain sum of neighbours can share their halves instead, and the mean of
  // two has an instruction of its own.
  if (!all_of(Open, std::mem_fn(&Candidate::isPlain)))
    pairNeighbours();
  else if (Open.size() > 2)
    for (Candidate &Low : Open)
      for (Candidate &High : Open)
        if (recordsOf(Low, High))
          tryPair(Low, High);
  for (Candidate &Own : Open)
    for (bool WithPlain : {false, true})
      for (Candidate &Other : Open)
        if (Other.isPlain() == WithPlain &&
            (!Own.isPlain() ||
             (isa<SExtInst>(Own.Data) && isa<SExtInst>(Other.Data))))
          tryPair(Own, Other);
  for (Candidate &Own : Open) {
    if (Own.IsTaken)
      continue;
    if (Bits > 8 && !Result.Odd && !Own.isPlain())
      Result.Odd = Own;
    else
      Result.Rest.push_back(Own.Whole);
  }
  return Result;
}

} // namespace

bool extendsFrom(const Value *V, unsigned Bits) {
  if (!isa<ZExtInst, SExtInst>(V) || elementBits(V) <= Bits)
    return false;
  unsigned From = elementBits(cast<CastInst>(V)->getOperand(0));
  return From == 8 || From == Bits;
}

bool isHighProduct(const Instruction &I, const Ranges &Known) {
  constexpr unsigned Short = 16;
  Value *X = nullptr;
  Value *Y = nullptr;
  uint64_t Shift = 0;
  auto Whole = m_Mul(m_Value(X), m_Value(Y));
  return match(&I, m_Shr(m_CombineOr(Whole, m_Add(Whole, m_Power2())),
                         m_ConstantInt(Shift))) &&
         Shift >= Short - 1 &&
         Fit(Known[X].unionWith(Known[Y], ConstantRange::Signed)).Bits <= Short;
}

PairedSum pairProducts(Instruction &Sum, const Ranges &Known,
                       ScalarEvolution &SE) {
  return Pairer(Sum, Known, SE).run();
}

} // namespace lanewise::block
