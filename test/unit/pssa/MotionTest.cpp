/// \file
/// The moves that the dependence query must allow, and those it must refuse.

#include "roundtrip/Motion.h"
#include "Sample.h"
#include "pssa/Build.h"
#include "pssa/Lower.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

using enum Dependence;

std::string wrap(StringRef Code) {
  return (R"(
    declare void @unknown()
    declare void @may_exit() memory(none)
    declare i32 @pure() memory(read) nounwind willreturn
    define void @f(ptr %p, ptr %q, ptr noalias %r, i64 %i, i1 %c, i1 %d) {
    entry:
    )" + Code +
          R"(
      ret void
    }
    !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
    !1 = !{!"root"}
    !2 = !{!"int", !1}
    !3 = !{!"float", !1}
    !4 = !{!2, !2, i64 0}
    !5 = !{!3, !3, i64 0})")
      .str();
}

/// How the last item of \p Code depends on the one before it.
Dependence lastTwo(StringRef Code) {
  Sample S(wrap(Code));
  std::unique_ptr<Function> Body = build(S.F);
  auto Last = std::prev(Body->Items.end(), 2);
  return S.Query.between(Footprint(*std::prev(Last)), Footprint(*Last));
}

TEST(Dependences, OnValues) {
  EXPECT_EQ(lastTwo("%x = add i64 %i, 1  %y = add i64 %x, 1"), Operand);
  EXPECT_EQ(lastTwo("%x = add i64 %i, 1  %y = add i64 %i, 2"), None);
  EXPECT_EQ(lastTwo("%x = xor i1 %c, %d  br i1 %x, label %a, label %b "
                    "a: %y = add i64 %i, 2  br label %b b:"),
            Condition);
}

TEST(Dependences, OnMemory) {
  EXPECT_EQ(lastTwo("store i32 0, ptr %p  load i32, ptr %q"), Memory);
  EXPECT_EQ(lastTwo("load i32, ptr %p  store i32 0, ptr %q"), Memory);
  EXPECT_EQ(lastTwo("load i32, ptr %p  load i32, ptr %q"), None);
  EXPECT_EQ(lastTwo("load i32, ptr %p  call i32 @pure()"), None);
  EXPECT_EQ(lastTwo("store i32 0, ptr %p  call i32 @pure()"), Memory);
  EXPECT_EQ(lastTwo("store i32 0, ptr %p  load i32, ptr %r"), None);
  EXPECT_EQ(lastTwo("store i32 0, ptr %p, !tbaa !4 "
                    "load float, ptr %q, !tbaa !5"),
            None);
  EXPECT_EQ(lastTwo("store i32 0, ptr %p, !tbaa !4 "
                    "load float, ptr %p, !tbaa !5"),
            Memory);
}

TEST(Dependences, OnNeighbouringElements) {
  std::string Pair = "%j = add i64 %i, 1 "
                     "%a = getelementptr i32, ptr %p, i64 %i "
                     "%b = getelementptr i32, ptr %p, i64 %j ";
  EXPECT_EQ(lastTwo(Pair + "store i32 0, ptr %a  store i64 0, ptr %b"), None);
  EXPECT_EQ(lastTwo(Pair + "store i64 0, ptr %a  store i32 0, ptr %b"), Memory);
  EXPECT_EQ(lastTwo(Pair + "store i32 0, ptr %p  store i32 0, ptr %b"), Memory);
}

TEST(Dependences, OnOrder) {
  EXPECT_EQ(lastTwo("load volatile i32, ptr %p  load volatile i32, ptr %r"),
            Memory);
  EXPECT_EQ(lastTwo("load atomic i32, ptr %p acquire, align 4 "
                    "load i32, ptr %q"),
            Memory);
  EXPECT_EQ(lastTwo("call ptr @llvm.stacksave()  alloca i8, i64 %i"), Memory);
  EXPECT_EQ(lastTwo("%a = alloca i8  load i8, ptr %a "
                    "call void @llvm.lifetime.end(ptr %a)"),
            Memory);
}

TEST(Dependences, OnProgress) {
  EXPECT_EQ(lastTwo("call void @may_exit()  udiv i64 1, %i"), Progress);
  EXPECT_EQ(lastTwo("call void @may_exit()  load i32, ptr %p"), Progress);
  EXPECT_EQ(lastTwo("store i32 0, ptr %p  call void @may_exit()"), Progress);
  EXPECT_EQ(lastTwo("call void @may_exit()  add i64 1, %i"), None);
  EXPECT_EQ(lastTwo("udiv i64 1, %i  call void @may_exit()"), None);
  // %c may be poison if the call exits.
  EXPECT_EQ(lastTwo("call void @may_exit()  br i1 %c, label %a, label %b "
                    "a: add i64 1, %i  br label %b b:"),
            Progress);
}

TEST(Dependences, NotBetweenExclusiveItems) {
  EXPECT_EQ(lastTwo("br i1 %c, label %a, label %b "
                    "a: call void @unknown()  br label %z "
                    "b: call void @unknown()  br label %z z:"),
            None);
}

TEST(Dependences, OnLoops) {
  std::string Loop = "br label %a a: store i32 0, ptr %p "
                     "br i1 %c, label %a, label %b";
  EXPECT_EQ(lastTwo(Loop + ", !llvm.loop !0 b: store i32 0, ptr %r"), None);
  EXPECT_EQ(lastTwo(Loop + ", !llvm.loop !0 b: store i32 0, ptr %q"), Memory);
  EXPECT_EQ(lastTwo(Loop + " b: store i32 0, ptr %r"), Progress);
}

TEST(Motion, CrossesControlFlowOrSaysWhyNot) {
  Sample S(wrap(R"(
      store i32 1, ptr %r
      br i1 %c, label %then, label %join
    then:
      store i32 2, ptr %p
      br label %join
    join:
      store i32 3, ptr %q)"));
  std::unique_ptr<Function> Body = build(S.F);
  ItemList &Items = Body->Items;
  Item &R = itemAt(Items, 0), &P = itemAt(Items, 1), &Q = itemAt(Items, 2);

  Conflict Refused = hoist(Items, Q, R, S.Query).value_or(Conflict{});
  EXPECT_EQ(Refused.With, &P);
  EXPECT_EQ(Refused.Why, Memory);
  EXPECT_EQ(&itemAt(Items, 2), &Q);

  EXPECT_FALSE(sink(Items, R, Q, S.Query));
  Instruction *First = cast<Operation>(Q).Inst;
  Instruction *Second = cast<Operation>(R).Inst;
  lower(std::move(Body));
  EXPECT_FALSE(verifyFunction(S.F, &errs()));
  EXPECT_EQ(First->getNextNode(), Second);
}

} // namespace
} // namespace lanewise::pssa
