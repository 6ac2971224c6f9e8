/// \file
/// A local that starts as a scalar, and that an annotated loop assigns a block,
/// is one variable for each lane. That suits a sum. It does not suit what the
/// next iteration reads:
///
///     if (a[i]) out[k++] = a[i];          total += a[i]; out[i] = total;

#include "ripple/mistakes/Mistakes.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Origins.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// How a value depends on what the lane had in the block before.
enum class Reliance : uint8_t {
  None,
  /// Unless one condition has held, as after `if (c) last = x`.
  Held,
  Always,
};

class CarriedLocal : LoopChecker {
public:
  CarriedLocal(pssa::Mu Local, const AnnotatedLoop &Loop, const Nesting &Code)
      : LoopChecker{.Loop = Loop, .Code = Code}, Local(Local) {}

  void check(Diagnostics &Diags);

private:
  bool startsAsScalar() const;
  bool advances() const;
  Reliance ofChoice(ArrayRef<const Value *> Conditions,
                    ArrayRef<const Value *> Arms) const;
  Reliance compute(const Instruction &I) const;
  void spread(const pssa::ItemList &Items);
  bool decides(const Instruction &I) const;
  bool shows(const Value *V, const Instruction &At) const;
  bool feedsOtherLocal(const Instruction &I) const;
  void checkExitPaths(Diagnostics &Diags) const;
  StringRef mistakeAt(const Instruction &I) const;

  pssa::Mu Local;
  DenseMap<const Value *, Reliance> Relies;
};

bool CarriedLocal::startsAsScalar() const {
  const Value *Start = Local.Node;
  while (Code.isMu(Start) && varies(Start))
    Start = cast<PHINode>(Start)->getIncomingValue(0);
  return !varies(Start) && !isa<UndefValue>(Start);
}

/// Whether the loop adds to it.
bool CarriedLocal::advances() const {
  return Code.comesFrom(Local.next(), Loop.Dims, [&](const Value *V) {
    const auto *Step = dyn_cast<Instruction>(V);
    return Step &&
           is_contained<unsigned>({Instruction::Add, Instruction::Sub,
                                   Instruction::FAdd, Instruction::FSub,
                                   Instruction::GetElementPtr},
                                  Step->getOpcode()) &&
           is_contained(Step->operand_values(), Local.Node);
  });
}

Reliance CarriedLocal::ofChoice(ArrayRef<const Value *> Conditions,
                                ArrayRef<const Value *> Arms) const {
  auto IsAlways = [&](const Value *V) {
    return Relies.lookup(V) == Reliance::Always;
  };
  if (any_of(Conditions, IsAlways) || all_of(Arms, IsAlways))
    return Reliance::Always;
  // Several conditions, or the cases of a switch, may well cover every case
  // between them.
  return Conditions.size() == 1 && varies(Conditions.front()) &&
                 Conditions.front()->getType()->isIntegerTy(1) &&
                 any_of(Arms, IsAlways)
             ? Reliance::Held
             : Reliance::None;
}

Reliance CarriedLocal::compute(const Instruction &I) const {
  // What moves or combines lanes was written with lanes in mind.
  if (constructOf(&I) || !varies(&I))
    return Reliance::None;
  SmallVector<const Value *> Operands(I.operand_values());
  if (isa<SelectInst>(I))
    return ofChoice(Operands.front(), ArrayRef(Operands).drop_front());
  if (isa<PHINode>(I))
    return ofChoice(to_vector_of<const Value *>(Code.Facts.Deciders.lookup(&I)),
                    Operands);
  Reliance Most = Reliance::None;
  for (const Value *Operand : Operands)
    Most = std::max(Most, Relies.lookup(Operand));
  // A factor may be 0 wherever a value is only held.
  if (Most == Reliance::Held &&
      (isa<IntrinsicInst>(I) ||
       is_contained<unsigned>(
           {Instruction::Mul, Instruction::FMul, Instruction::And},
           I.getOpcode())))
    return Reliance::None;
  return Most;
}

void CarriedLocal::spread(const pssa::ItemList &Items) {
  auto Visit = [&](const Instruction *I) {
    if (Reliance Own = compute(*I); Own != Reliance::None)
      Relies[I] = Own;
    else
      Relies.erase(I);
  };
  for (const pssa::Item &Next : Items) {
    if (const auto *Op = dyn_cast<pssa::Operation>(&Next)) {
      Visit(Op->Inst);
    } else if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next)) {
      Visit(Phi->Node);
    } else {
      const auto &Inner = cast<pssa::Loop>(Next);
      for (pssa::Mu Carried : Inner.Mus)
        Relies[Carried.Node] = Relies.lookup(Carried.initial());
      spread(Inner.Items);
      // What the inner loop may assign afresh is its own affair.
      bool Renews = false;
      for (pssa::Mu Carried : Inner.Mus)
        if (Relies.lookup(Carried.next()) < Relies.lookup(Carried.Node)) {
          Relies.erase(Carried.Node);
          Renews = true;
        }
      if (Renews)
        spread(Inner.Items);
      for (pssa::Output Out : Inner.Outputs)
        Relies[Out.Node] = Relies.lookup(Out.inner());
    }
  }
}

/// Whether the local decides if \p I runs.
bool CarriedLocal::decides(const Instruction &I) const {
  return any_of(
      Code.conditionsOf(Code.itemOf(&I), Loop.Blocks),
      [&](const Value *V) { return Relies.lookup(V) == Reliance::Always; });
}

/// A held value may be used under the very condition that assigns it.
bool CarriedLocal::shows(const Value *V, const Instruction &At) const {
  return Relies.lookup(V) >= (isMasked(At) ? Reliance::Always : Reliance::Held);
}

/// Whether \p I adds to another local what this one held in the iteration
/// before, as in `rises += a[i] > last; last = a[i];`.
bool CarriedLocal::feedsOtherLocal(const Instruction &I) const {
  return isa<BinaryOperator>(I) && Relies.lookup(&I) == Reliance::Always &&
         Relies.lookup(Local.next()) == Reliance::None &&
         !Code.comesFrom(Local.next(), Loop.Dims,
                         [&](const Value *V) { return V == Local.Node; }) &&
         any_of(Loop.Blocks->Mus, [&](pssa::Mu Other) {
           return Other.next() == &I &&
                  is_contained(I.operand_values(), Other.Node);
         });
}

StringRef CarriedLocal::mistakeAt(const Instruction &I) const {
  constexpr StringRef Earlier =
      "this depends on what an earlier iteration left in a local, but each "
      "lane has a copy of its own; keep the local scalar, as in 'total + "
      "ripple_scanadd(1, x)' and then 'total += ripple_reduceadd(1, x)', or "
      "start it with 'ripple_broadcast' if a copy for each lane is meant";
  if (constructOf(&I) == Construct::Leave)
    return decides(I) && advances() ? Earlier : StringRef();
  if (feedsOtherLocal(I))
    return Earlier;
  const Value *Address = isa<LoadInst>(I) ? I.getOperand(0) : storedAddress(I);
  if (!Address || !varies(Address) ||
      (!decides(I) && none_of(I.operand_values(),
                              [&](const Value *V) { return shows(V, I); })) ||
      Code.isIndexedByLane(Address, Loop.Dims) ||
      Code.isIterationsOwn(Address, Loop.Dims))
    return {};
  if (!shows(Address, I) || !advances())
    return isa<LoadInst>(I) ? StringRef() : Earlier;
  return isa<LoadInst>(I)
             ? "each lane advances this index for itself, so lanes read the "
               "same elements; use 'ripple_expand' and 'ripple_count' in place "
               "of the condition, or start the index with 'ripple_broadcast' "
               "if one for each lane is meant"
             : "each lane advances this index for itself, so lanes overwrite "
               "each other; use 'ripple_compress' and 'ripple_count' in place "
               "of the condition, or start the index with 'ripple_broadcast' "
               "if one for each lane is meant";
}

/// An exit path gets the copy of the lane that leaves, which is not the total.
void CarriedLocal::checkExitPaths(Diagnostics &Diags) const {
  for (const CallInst *Pick : Code.picks())
    if (any_of(Pick->users(),
               [](const User *U) {
                 return constructOf(U) != Construct::Reduce;
               }) &&
        Code.comesFrom(Pick->getArgOperand(2), Loop.Dims,
                       [&](const Value *V) { return V == Local.Node; }))
      Diags.error(locate(*Pick),
                  "on the way out of this loop, a local that has a copy for "
                  "each lane holds only that of the lane that leaves; use "
                  "'break', and reduce it after the loop");
}

void CarriedLocal::check(Diagnostics &Diags) {
  if (!varies(Local.Node) || !startsAsScalar())
    return;
  Relies[Local.Node] = Reliance::Always;
  spread(Loop.Blocks->Items);
  for (const Instruction *I : Loop.Operations)
    if (StringRef Text = mistakeAt(*I); !Text.empty()) {
      Diags.error(*I, Text);
      return;
    }
  if (advances() || Relies.lookup(Local.next()) == Reliance::Always)
    checkExitPaths(Diags);
}

} // namespace

void checkCarriedLocals(const AnnotatedLoop &Loop, const Nesting &Code,
                        Diagnostics &Diags) {
  for (pssa::Mu Local : Loop.Blocks->Mus)
    CarriedLocal(Local, Loop, Code).check(Diags);
}

} // namespace lanewise::ripple
