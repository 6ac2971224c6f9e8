/// \file
/// Random control-flow graphs behave the same before, in and after Predicated
/// SSA. LANEWISE_SEEDS in the environment sets how many are tried.

#include "Interpreter.h"
#include "Sample.h"
#include "pssa/Build.h"
#include "pssa/Lower.h"
#include "pssa/Regions.h"
#include "pssa/Verify.h"
#include "roundtrip/Motion.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "gtest/gtest.h"

#include <random>

using namespace llvm;

namespace lanewise::pssa {
namespace {

/// Writes a function whose blocks compute on a few variables and jump anywhere,
/// which gives many exits, many latches and irreducible cycles. A block that
/// jumps back makes a call, so that the interpreter ends every run.
class Generator {
public:
  Generator(unsigned Seed, bool WithObstacles)
      : Random(Seed), WithObstacles(WithObstacles), Blocks(3 + below(22)) {}

  std::string run() {
    Text = R"(
      @a = global [8 x i32] zeroinitializer
      @b = global [8 x i32] zeroinitializer
      declare i32 @observe(i32)
      declare i32 @setjmp(i32) returns_twice
      define i32 @f(i32 %x0, i32 %x1, i32 %x2) personality ptr @observe {
    )";
    for (unsigned I : seq(Variables))
      line("%v{0} = alloca i32\nstore i32 %x{1}, ptr %v{0}", I, I % 3);
    line("br label %b0");
    for (Current = 0; Current < Blocks; ++Current) {
      line("b{0}:", Current);
      for (unsigned Count = below(4); Count; --Count)
        statement();
      terminator();
    }
    line("b{0}:", Blocks);
    line("ret i32 {0}", variable());
    for (unsigned Pad : seq(2U)) {
      line("pad{0}:", Pad);
      assign(value("landingpad i32 cleanup"));
      line("br label %b{0}", below(Blocks));
    }
    return Text + "}";
  }

private:
  static constexpr unsigned Variables = 5;

  unsigned below(unsigned Limit) { return Random() % Limit; }
  template <typename... Ts> void line(const char *Format, const Ts &...Parts) {
    Text += formatv(Format, Parts...).str() + "\n";
  }
  template <typename... Ts>
  std::string value(const char *Format, const Ts &...Parts) {
    std::string Name = "%t" + utostr(Temporaries++);
    Text += Name + " = ";
    line(Format, Parts...);
    return Name;
  }
  std::string variable() {
    return value("load i32, ptr %v{0}", below(Variables));
  }
  void assign(const std::string &V) {
    line("store i32 {0}, ptr %v{1}", V, below(Variables));
  }
  /// Some are arguments, so that the same value is tested again.
  std::string selector() {
    return below(4) ? value("urem i32 {0}, 5", variable()) : "%x2";
  }
  std::string condition() {
    std::string Tested = selector();
    return value("icmp ult i32 {0}, {1}", Tested, 1 + below(3));
  }
  std::string address() {
    std::string Index = value("zext i32 {0} to i64", selector());
    Index = value("add i64 {0}, {1}", below(2) ? Index : "0", below(3));
    return value("getelementptr i32, ptr @{0}, i64 {1}", "ab"[below(2)], Index);
  }

  void statement() {
    std::string A = variable(), B = variable();
    switch (below(WithObstacles ? 11 : 10)) {
    case 0:
      return assign(value("call i32 @observe(i32 {0})", A));
    case 1:
      return assign(value("load i32, ptr {0}", address()));
    case 2:
    case 3:
      return line("store i32 {0}, ptr {1}", A, address());
    case 4:
      return assign(utostr(below(5)));
    case 5: // May trap.
      return assign(value("udiv i32 {0}, {1}", A, value("xor i32 {0}, 9", B)));
    case 6: // May be poison.
      return assign(value("shl i32 {0}, {1}", A, value("urem i32 {0}, 35", B)));
    case 10:
      return assign(value("call i32 @setjmp(i32 {0})", A));
    default:
      return assign(value("add i32 {0}, {1}", value("mul i32 {0}, 7", A), B));
    }
  }

  unsigned target() {
    if (below(5))
      return std::min(Blocks, Current + 1 + below(4));
    value("call i32 @observe(i32 {0})", variable());
    return Current - below(std::min(Current + 1, 7U));
  }

  void terminator() {
    unsigned A = target(), B = target(), C = target();
    switch (below(WithObstacles ? 17 : 16)) {
    case 0:
      return line("{0} i32 {1}", below(2) ? "ret" : "resume", variable());
    case 1:
    case 2:
      return line("br label %b{0}", A);
    case 3:
    case 4:
    case 5:
      return line("switch i32 {0}, label %b{1} [i32 0, label %b{2} i32 1, "
                  "label %b{3} i32 {4}, label %b{2}]",
                  selector(), A, B, C, 2 + below(2));
    case 6:
    case 7: {
      std::string Argument = variable();
      std::string Result = value("invoke i32 @observe(i32 {0}) to label "
                                 "%back{1} unwind label %pad{2}",
                                 Argument, Current, below(2));
      line("back{0}:", Current);
      if (below(2))
        assign(Result);
      return line("br label %b{0}", A);
    }
    case 16:
      return line("indirectbr ptr {0}, [label %b{1}, label %b{2}]",
                  value("select i1 {0}, ptr blockaddress(@f, %b{1}), "
                        "ptr blockaddress(@f, %b{2})",
                        condition(), A, B),
                  A, B);
    default:
      return line("br i1 {0}, label %b{1}, label %b{2}", condition(), A, B);
    }
  }

  std::mt19937 Random;
  bool WithObstacles;
  unsigned Blocks;
  unsigned Current = 0;
  unsigned Temporaries = 0;
  std::string Text;
};

/// Adds calls and gated phis under predicates that no graph would give: `or`s
/// that overlap, case sets that overlap, and returns to old predicates.
class Rewriter {
public:
  Rewriter(Function &Body, unsigned Seed)
      : Body(Body), Random(Seed),
        Builder(BasicBlock::Create(Body.source().getContext(), "scratch",
                                   &Body.source())) {}

  void run(ItemList &Items) {
    SmallVector<const Predicate *> Seen = {Body.Predicates.getTrue()};
    for (Item &I : Items) {
      Seen.push_back(I.Pred);
      if (auto *L = dyn_cast<Loop>(&I))
        run(L->Items);
      if (Random() % 6 == 0)
        insertBefore(I, Items, Seen);
    }
  }

private:
  Literal anyTest() {
    Cases = {Builder.getInt32(Random() % 5), Builder.getInt32(Random() % 5)};
    return {Body.source().getArg(2), Random() % 2 == 0, Cases};
  }

  void insertBefore(Item &I, ItemList &Items,
                    SmallVectorImpl<const Predicate *> &Seen) {
    PredicatePool &Pool = Body.Predicates;
    auto Any = [&] { return Seen[Random() % Seen.size()]; };
    const Predicate *Narrowed = Any();
    Seen.push_back(Pool.getAnd(Narrowed, anyTest()));
    Seen.push_back(Pool.getOr({Any(), Any(), Any()}));

    const Predicate *Where = Any();
    auto &Phi = Body.create<GatedPhi>(
        Where, Builder.CreatePHI(Builder.getInt32Ty(), 2));
    for (const Predicate *Gate :
         Pool.getOutcomes(Pool.getAnd(Where, anyTest()))) {
      Phi.Gates.push_back(Gate);
      Phi.Node->addIncoming(Builder.getInt32(Random()),
                            Builder.GetInsertBlock());
    }
    Instruction *Call = Builder.CreateCall(
        Body.source().getParent()->getFunction("observe"), Phi.Node);
    Items.insert(I.getIterator(), Phi);
    Items.insert(I.getIterator(), Body.create<Operation>(Where, Call));
  }

  Function &Body;
  std::mt19937 Random;
  IRBuilder<> Builder;
  SmallVector<ConstantInt *> Cases;
};

class RandomGraph : public testing::Test {
protected:
  /// Calls \p Check on each graph, and makes sure that enough was compared.
  void forEachGraph(bool WithObstacles,
                    function_ref<void(Sample &, unsigned Seed)> Check) {
    const char *Given = std::getenv("LANEWISE_SEEDS");
    unsigned Seeds = 300;
    ASSERT_TRUE(!Given || to_integer(Given, Seeds));
    for (unsigned Seed = 0; Seed < Seeds && !HasFailure(); ++Seed) {
      SCOPED_TRACE("seed " + utostr(Seed));
      Sample S(Generator(Seed, WithObstacles).run());
      SmallVector<AllocaInst *> Slots;
      for (Instruction &Inst : S.F.front())
        if (auto *Slot = dyn_cast<AllocaInst>(&Inst))
          Slots.push_back(Slot);
      DominatorTree Dominators(S.F);
      PromoteMemToReg(Slots, Dominators);
      Check(S, Seed);
    }
    EXPECT_GT(Compared, Seeds * Runs / 2);
  }

  template <typename Program> static std::vector<Trace> run(Program &P) {
    std::vector<Trace> Traces;
    for (unsigned I : seq(Runs))
      Traces.push_back(interpret(P, {I * 7919 + 1, I * I + 2, I % 5}));
    return Traces;
  }

  void expectSame(ArrayRef<Trace> Wanted, const Function &Body) {
    ASSERT_FALSE(verify(Body, &errs()));
    compare(Wanted, run(Body));
  }
  void expectSame(ArrayRef<Trace> Wanted, llvm::Function &F) {
    ASSERT_FALSE(verifyFunction(F, &errs()));
    compare(Wanted, run(F));
  }

private:
  static constexpr unsigned Runs = 8;

  void compare(ArrayRef<Trace> Wanted, ArrayRef<Trace> Got) {
    for (auto [Before, After] : zip_equal(Wanted, Got)) {
      if (!Before)
        continue;
      ++Compared;
      ASSERT_EQ(Before, After);
    }
  }

  unsigned Compared = 0;
};

size_t countTests(const llvm::Function &F) {
  return count_if(F, [](const BasicBlock &Block) {
    return Block.getTerminator()->getNumSuccessors() > 1;
  });
}

TEST_F(RandomGraph, KeepsItsBehaviour) {
  forEachGraph(false, [&](Sample &S, unsigned) {
    std::vector<Trace> Wanted = run(S.F);
    std::unique_ptr<Function> Body = build(S.F);
    expectSame(Wanted, *Body);
    size_t Tests = countTests(S.F);
    lower(std::move(Body));
    expectSame(Wanted, S.F);
    EXPECT_LE(countTests(S.F), Tests) << "a condition is tested again";
  });
}

TEST_F(RandomGraph, SurvivesLegalMoves) {
  unsigned Moves = 0, Items = 0;
  forEachGraph(false, [&](Sample &S, unsigned Seed) {
    std::vector<Trace> Wanted = run(S.F);
    Items += S.F.getInstructionCount();
    std::unique_ptr<Function> Body = build(S.F);
    for (unsigned Round : seq(2U))
      Moves += shuffle(Body->Items, S.Query, 2 * Seed + Round);
    expectSame(Wanted, *Body);
    lower(std::move(Body));
    expectSame(Wanted, S.F);
  });
  EXPECT_GT(Moves, Items);
}

TEST_F(RandomGraph, LowersAnyPredicates) {
  forEachGraph(false, [&](Sample &S, unsigned Seed) {
    std::unique_ptr<Function> Body = build(S.F);
    Rewriter(*Body, Seed).run(Body->Items);
    ASSERT_FALSE(verify(*Body, &errs()));
    std::vector<Trace> Wanted = run(*Body);
    shuffle(Body->Items, S.Query, Seed);
    lower(std::move(Body));
    expectSame(Wanted, S.F);
  });
}

TEST_F(RandomGraph, IsConvertedAroundObstacles) {
  forEachGraph(true, [&](Sample &S, unsigned Seed) {
    std::vector<Trace> Wanted = run(S.F);
    transformRegions(S.F, [&](Function &Body) {
      shuffle(Body.Items, S.Query, Seed);
      EXPECT_FALSE(verify(Body, &errs()));
    });
    expectSame(Wanted, S.F);
  });
}

} // namespace
} // namespace lanewise::pssa
