#include "autovec/straight/Logic.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/IR/PatternMatch.h"
#include <bitset>

using namespace llvm;

namespace lanewise::autovec::straight {

using namespace PatternMatch;

namespace {

constexpr unsigned MaxUnknowns = 10;
constexpr unsigned MaxDepth = 40;

/// Bit u of an index is the value of unknown u.
using Table = std::bitset<size_t{1} << MaxUnknowns>;

class Tables {
public:
  Table of(Value *Condition, unsigned Depth = 0);

  /// If so, the tables mean nothing.
  bool hasTooMany() const { return Unknowns > MaxUnknowns; }

private:
  Table unknown();

  SmallDenseMap<Value *, Table, 8> Known;
  unsigned Unknowns = 0;
};

Table Tables::unknown() {
  static const auto Columns = [] {
    std::array<Table, MaxUnknowns> All;
    for (auto [Unknown, Column] : enumerate(All))
      for (size_t Row : seq(Column.size()))
        Column[Row] = (Row >> Unknown) & 1;
    return All;
  }();
  return Columns[Unknowns++ % MaxUnknowns];
}

Table Tables::of(Value *Condition, unsigned Depth) {
  if (const auto *Fixed = dyn_cast<ConstantInt>(Condition))
    return Fixed->isOne() ? ~Table() : Table();
  if (hasTooMany() || Known.contains(Condition))
    return Known.lookup(Condition);
  Value *X = nullptr;
  Value *Y = nullptr;
  if (Depth == MaxDepth ||
      !match(Condition, m_BitwiseLogic(m_Value(X), m_Value(Y))))
    return Known[Condition] = unknown();
  Table Left = of(X, Depth + 1);
  Table Right = of(Y, Depth + 1);
  unsigned Opcode = Operator::getOpcode(Condition);
  return Known[Condition] = Opcode == Instruction::And  ? Left & Right
                            : Opcode == Instruction::Or ? Left | Right
                                                        : Left ^ Right;
}

} // namespace

bool anyHolds(ArrayRef<Value *> Conditions, Value *Given) {
  if (any_of(Conditions,
             [&](Value *Own) { return Own == Given || match(Own, m_One()); }))
    return true;
  Tables Truth;
  Table Holds = Given ? ~Truth.of(Given) : Table();
  for (Value *Own : Conditions)
    Holds |= Truth.of(Own);
  return Holds.all() && !Truth.hasTooMany();
}

bool areExclusive(Value *First, Value *Second) {
  Tables Truth;
  Table Left = Truth.of(First);
  return (Left & Truth.of(Second)).none() && !Truth.hasTooMany();
}

} // namespace lanewise::autovec::straight
