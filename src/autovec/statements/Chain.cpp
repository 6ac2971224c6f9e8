#include "autovec/statements/Chain.h"

#include "analysis/Instructions.h"
#include "autovec/statements/Match.h"
#include "autovec/statements/Seeds.h"

using namespace llvm;

namespace lanewise::autovec::pack {

using pssa::Predicate;

constexpr unsigned MaxLinks = 4 * MaxLanes;

/// \p Phi as a link that passes on \p Rest.
static std::optional<Link> matchGuardedLink(PHINode &Phi, Value *Rest) {
  Link Result{.Reduction = Intrinsic::not_intrinsic, .Rest = Rest};
  for (Value *Incoming : Phi.incoming_values()) {
    auto *Op = Incoming == Rest ? nullptr : dyn_cast<Instruction>(Incoming);
    Result.Operations.push_back(Op);
    if (Incoming == Rest)
      continue;
    Intrinsic::ID Own = reductionOf(Incoming);
    if (!Own || (Result.Reduction && Result.Reduction != Own) ||
        !is_contained(Op->operand_values(), Rest))
      return std::nullopt;
    Result.Reduction = Own;
  }
  return Result.Reduction ? std::optional(Result) : std::nullopt;
}

std::optional<Link> matchLink(Value *V) {
  if (!isLaneType(V->getType()) || V->getType()->isIntegerTy(1))
    return std::nullopt;
  if (Intrinsic::ID Own = reductionOf(V))
    return Link{.Reduction = Own, .Operations = {cast<Instruction>(V)}};
  auto *Phi = dyn_cast<PHINode>(V);
  if (!Phi || Phi->getNumIncomingValues() < 2)
    return std::nullopt;
  Value *First = Phi->getIncomingValue(0);
  SmallVector<Value *, 3> Candidates = {First};
  if (reductionOf(First))
    append_range(Candidates,
                 make_range(cast<User>(First)->value_op_begin(),
                            cast<User>(First)->value_op_begin() + 2));
  for (Value *Rest : Candidates)
    if (std::optional<Link> Found = matchGuardedLink(*Phi, Rest))
      return Found;
  return std::nullopt;
}

static Instruction *findSource(Value *V,
                               function_ref<bool(const Instruction &)> Accepts,
                               unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Accepts(*I))
    return I;
  if (Depth == 0 || isa<PHINode>(I) || I->mayReadOrWriteMemory())
    return nullptr;
  for (Value *Operand : I->operand_values())
    if (Instruction *Found = findSource(Operand, Accepts, Depth - 1))
      return Found;
  return nullptr;
}

Instruction *findSource(Value *V,
                        function_ref<bool(const Instruction &)> Accepts) {
  return findSource(V, Accepts, 3);
}

std::optional<Reduction> flattenChain(Instruction &Total, const ListIndex &List,
                                      unsigned Start) {
  auto PlaceOf = [&](const Value *V) {
    const Place *At = List.find(V);
    return At && At->Position >= Start ? At : nullptr;
  };
  auto PositionOf = [&](const Value *V) {
    return PlaceOf(V) ? PlaceOf(V)->Position + 1 : 0;
  };
  auto LinkAt = [&](Value *V) {
    const Place *At = PlaceOf(V);
    return At && !isa<pssa::Loop>(At->Own) ? matchLink(V) : std::nullopt;
  };
  std::optional<Link> Last = LinkAt(&Total);
  if (!Last || List.isTested(&Total))
    return std::nullopt;
  auto Continues = [&](Value *V) {
    std::optional<Link> Step = LinkAt(V);
    return Step && Step->Reduction == Last->Reduction;
  };

  struct Term {
    Arms Choices;
    /// The phi or output that it comes from, if any.
    const Value *Source;
  };
  const Predicate *True = List.body().Predicates.getTrue();
  auto Plain = [&](Value *V) {
    return Term{.Choices = {{.Value = V, .Gate = True}},
                .Source = findSource(V, [&](const Instruction &I) {
                  return isa<PHINode>(I) && PlaceOf(&I);
                })};
  };
  Reduction Chain{.Total = &Total,
                  .At = firstOf(Last->Operations)->getDebugLoc(),
                  .Operator = {.Reduction = Last->Reduction},
                  .Ordered = false};
  SmallVector<Term> Terms;
  auto Packable = [&] {
    return count_if(Terms,
                    [&](const Term &T) { return Chain.Ordered || T.Source; });
  };
  Value *Rest = &Total;
  while (Continues(Rest) && Packable() < MaxLanes && Terms.size() < MaxLinks) {
    Link Step = *LinkAt(Rest);
    for (const Instruction *Op : Step.Operations)
      Chain.Ordered |=
          isa_and_present<FPMathOperator>(Op) && !Op->hasAllowReassoc();
    if (!Step.Rest) {
      Value *Term = Step.Operations.front()->getOperand(1);
      Rest = Step.Operations.front()->getOperand(0);
      // The chain goes on in a link, or else starts with the earlier operand.
      if (Continues(Term)
              ? !Continues(Rest) || PositionOf(Term) > PositionOf(Rest)
              : !Continues(Rest) && PositionOf(Term) < PositionOf(Rest))
        std::swap(Term, Rest);
      Terms.push_back(Plain(Term));
      continue;
    }
    Term &Guarded = Terms.emplace_back(Term{.Choices = {}, .Source = Rest});
    for (auto [Op, Gate] :
         zip(Step.Operations, cast<pssa::GatedPhi>(PlaceOf(Rest)->Own)->Gates))
      Guarded.Choices.push_back(
          {.Value = Op ? Op->getOperand(Op->getOperand(0) == Step.Rest)
                       : Chain.Operator.neutral(Total.getType()),
           .Gate = Gate});
    Rest = Step.Rest;
  }
  if (Term First = Plain(Rest); First.Source && Packable() < MaxLanes)
    Terms.push_back(First);
  else
    Chain.Scalars.push_back(Rest);

  std::ranges::reverse(Terms);
  if (!Chain.Ordered)
    sort(Terms, [&](const Term &A, const Term &B) {
      return PositionOf(A.Source) < PositionOf(B.Source);
    });
  for (const Term &T : Terms) {
    if (Chain.Ordered || T.Source)
      Chain.Terms.push_back(T.Choices);
    else
      Chain.Scalars.push_back(T.Choices.front().Value);
  }
  if (Chain.Terms.size() < 2 || Chain.Terms.size() > MaxLanes)
    return std::nullopt;
  return Chain;
}

} // namespace lanewise::autovec::pack
