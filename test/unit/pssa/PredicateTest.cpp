/// \file
/// The algebra of predicates.

#include "Sample.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Predicates : public testing::Test {
protected:
  const Predicate *when(const Predicate *P, StringRef Name) {
    bool Negated = Name.consume_front("!");
    return Pool.getAnd(P, {S.value(Name), Negated});
  }
  const Predicate *among(ArrayRef<unsigned> Numbers, bool Negated = false) {
    auto Cases = map_to_vector(Numbers, [&](unsigned N) {
      return ConstantInt::get(Type::getInt32Ty(S.Context), N);
    });
    return Pool.getAnd(True, {S.value("n"), Negated, Cases});
  }

  Sample S{"define void @f(i1 %a, i1 %b, i32 %n) { ret void }"};
  PredicatePool Pool;
  const Predicate *True = Pool.getTrue();
  const Predicate *A = when(True, "a");
  const Predicate *NotA = when(True, "!a");
};

TEST_F(Predicates, AreUniqued) {
  EXPECT_EQ(when(True, "a"), A);
  EXPECT_EQ(among({1, 2}), among({2, 1, 2}));
  EXPECT_EQ(Pool.getOr({A, among({1})}), Pool.getOr({among({1}), A, A}));
}

TEST_F(Predicates, OrMergesCoveringTerms) {
  EXPECT_EQ(Pool.getOr({when(A, "b"), NotA, when(A, "!b")}), True);
  EXPECT_EQ(Pool.getOr({among({1}), among({2, 3}), among({1, 2}, true)}), True);
  EXPECT_NE(Pool.getOr({among({1}), among({1, 2}, true)}), True);
  EXPECT_EQ(Pool.getOr({when(A, "b"), A}), A);
  EXPECT_EQ(Pool.getOr({Pool.getOr({}), A}), A);
  EXPECT_TRUE(Pool.getOr({})->isFalse());
}

TEST_F(Predicates, FindAncestorsAtAnyDepth) {
  SmallVector<const Predicate *> Chain = {True};
  while (Chain.size() < 200)
    Chain.push_back(when(Chain.back(), "a"));
  for (const Predicate *Fork : Chain)
    EXPECT_EQ(commonAncestor(when(when(Fork, "b"), "a"), Chain.back()), Fork);
}

TEST_F(Predicates, OutcomesPartitionTheParent) {
  const Predicate *One = among({1});
  among({1, 2});
  among({3, 9});
  const Predicate *Rest = among({1, 2, 3}, true);
  SmallVector<const Predicate *, 2> Outcomes = Pool.getOutcomes(Rest);
  EXPECT_EQ(ArrayRef(Outcomes), ArrayRef({One, among({2, 3}), Rest}));
}

TEST_F(Predicates, Exclusion) {
  EXPECT_TRUE(areExclusive(when(A, "b"), NotA));
  EXPECT_FALSE(areExclusive(when(A, "b"), A));
  EXPECT_FALSE(areExclusive(A, when(True, "b")));
  EXPECT_TRUE(areExclusive(among({1, 2}), among({3})));
  EXPECT_FALSE(areExclusive(among({1, 2}), among({2, 3})));
  EXPECT_TRUE(areExclusive(among({1, 2}, true), among({2})));
  EXPECT_FALSE(areExclusive(among({1}, true), among({2}, true)));

  const Predicate *Either = Pool.getOr({A, when(NotA, "b")});
  EXPECT_TRUE(areExclusive(Either, when(NotA, "!b")));
  EXPECT_FALSE(areExclusive(Either, NotA));
}

} // namespace
} // namespace lanewise::pssa
