/// \file
/// Breaks each rule of the verifier.

#include "pssa/Verify.h"
#include "Sample.h"
#include "pssa/Build.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Verify : public testing::Test {
protected:
  std::string complaint() {
    std::string Text;
    raw_string_ostream OS(Text);
    bool Broken = verify(*Body, &OS);
    EXPECT_EQ(Broken, !Text.empty());
    return StringRef(Text).split('\n').first.str();
  }
  void moveToFront(Item &I) {
    Body->Items.splice(Body->Items.begin(), Body->Items, I.getIterator());
  }
  Instruction *inst(StringRef Name) { return cast<Instruction>(S.value(Name)); }

  Sample S{R"(
    declare void @g()
    define i32 @f(i32 %n) personality ptr @g {
    entry:
      %any = icmp sgt i32 %n, 0
      br i1 %any, label %loop, label %done
    loop:
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %more, label %loop, label %done
    done:
      %count = phi i32 [0, %entry], [%next, %loop]
      %twice = shl i32 %count, 1
      invoke void @g() to label %returned unwind label %threw
    returned:
      ret i32 %twice
    threw:
      %exception = landingpad i32 cleanup
      resume i32 %exception
    })"};
  std::unique_ptr<Function> Body = build(S.F);
  Loop &L = cast<Loop>(itemAt(Body->Items, 1));
  GatedPhi &Count = cast<GatedPhi>(itemAt(Body->Items, 2));
  Operation &Twice = cast<Operation>(itemAt(Body->Items, 3));
  Operation &Invoke = cast<Operation>(itemAt(Body->Items, 4));
  Operation &Flag = cast<Operation>(itemAt(Body->Items, 5));
  const Predicate *True = Body->Predicates.getTrue();
};

TEST_F(Verify, AcceptsWhatWasBuilt) { EXPECT_EQ(complaint(), ""); }

TEST_F(Verify, TwoItemsForOneInstruction) {
  Body->Items.push_back(Body->create<Operation>(True, Twice.Inst));
  EXPECT_EQ(complaint(), "instruction is defined twice");
}

TEST_F(Verify, BranchAsOperation) {
  Body->Items.push_back(
      Body->create<Operation>(True, S.F.front().getTerminator()));
  EXPECT_EQ(complaint(), "operation is a phi or a branch");
}

TEST_F(Verify, UseBeforeDefinition) {
  moveToFront(Twice);
  EXPECT_EQ(complaint(), "value is used before it is defined");
}

TEST_F(Verify, UseOfDroppedItem) {
  Body->Items.remove(Twice);
  EXPECT_EQ(complaint(), "value is used before it is defined");
}

TEST_F(Verify, InitialValueFromInside) {
  L.Mus.front().Node->setIncomingValue(0, inst("next"));
  EXPECT_EQ(complaint(), "value is used before it is defined");
}

TEST_F(Verify, TestBeforeDefinition) {
  moveToFront(L);
  EXPECT_EQ(complaint(), "condition is tested before it is defined");
}

TEST_F(Verify, OperandSkipsOutput) {
  Twice.Inst->setOperand(0, inst("next"));
  EXPECT_EQ(complaint(), "value leaves its loop without an output");
}

TEST_F(Verify, ConditionSkipsOutput) {
  Twice.Pred = L.Continue;
  EXPECT_EQ(complaint(), "value leaves its loop without an output");
}

TEST_F(Verify, IntegerAsBoolean) {
  Twice.Pred = Body->Predicates.getAnd(True, {S.value("n")});
  EXPECT_EQ(complaint(), "condition has the wrong type");
}

TEST_F(Verify, CaseOfAnotherType) {
  ConstantInt *Case = ConstantInt::getTrue(S.Context);
  Twice.Pred = Body->Predicates.getAnd(True, {S.value("n"), false, Case});
  EXPECT_EQ(complaint(), "condition has the wrong type");
}

TEST_F(Verify, MissingGate) {
  Count.Gates.pop_back();
  EXPECT_EQ(complaint(), "phi needs one gate for each value");
}

TEST_F(Verify, MuWithOneValue) {
  L.Mus.front().Node->removeIncomingValue(1);
  EXPECT_EQ(complaint(), "mu needs two values");
}

TEST_F(Verify, OutputWithTwoValues) {
  L.Outputs.front().Node->addIncoming(inst("i"), &S.F.front());
  EXPECT_EQ(complaint(), "output needs one value");
}

TEST_F(Verify, MissingContinuePredicate) {
  L.Continue = nullptr;
  EXPECT_EQ(complaint(), "predicate is missing");
}

TEST_F(Verify, EqualGates) {
  Count.Gates[0] = Count.Gates[1];
  EXPECT_EQ(complaint(), "gates overlap");
}

TEST_F(Verify, SharedLandingPad) {
  Invoke.Inst->clone()->insertBefore(Invoke.Inst->getIterator());
  EXPECT_EQ(complaint(), "invoke shares its landing pad");
}

TEST_F(Verify, FlagBeforeInvoke) {
  moveToFront(Flag);
  EXPECT_EQ(complaint(), "invoke comes after its landing pad or flag");
}

} // namespace
} // namespace lanewise::pssa
