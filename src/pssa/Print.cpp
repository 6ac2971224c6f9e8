/// \file
/// The text form:
///
///     pssa i32 @twice_if_odd(i32 %x) {
///             %odd = trunc i32 %x to i1
///             p1 := %odd
///       p1:   %twice = shl i32 %x, 1
///             p2 := not %odd
///             %r = phi i32 [p1: %twice], [p2: %x]
///             ret i32 %r
///     }

#include "pssa/Print.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanewise::pssa {
namespace {

class Printer {
public:
  Printer(const llvm::Function &F, raw_ostream &OS)
      : OS(OS), Slots(F.getParent(), /*ShouldInitializeAllMetadata=*/false) {
    Slots.incorporateFunction(F);
  }

  void printFunction(const Function &Body);

private:
  void printList(const ItemList &Items);
  void printOperation(const Operation &Op);
  void printPhi(const GatedPhi &Phi);
  void printLoop(const Loop &L);
  void spellOut(const Predicate *Root);
  void printLiteral(const Literal &Test);

  raw_ostream &startLine(const Predicate *Pred = nullptr);
  raw_ostream &startDefinition(const PHINode *Node, StringRef Kind,
                               const Predicate *Pred = nullptr);
  std::string name(const Predicate *P);
  std::string name(const Value *V, bool WithType = false);

  raw_ostream &OS;
  ModuleSlotTracker Slots;
  unsigned Depth = 0;
  unsigned SourceLine = 0;
  DenseMap<const Predicate *, unsigned> Numbers;
  SmallPtrSet<const Predicate *, 8> SpelledOut;
  /// The invoke that sets each flag.
  DenseMap<const Instruction *, const InvokeInst *> Flags;
};

} // namespace

std::string Printer::name(const Predicate *P) {
  if (P->isTrue() || P->isFalse())
    return P->isTrue() ? "true" : "false";
  return "p" + utostr(Numbers.try_emplace(P, Numbers.size() + 1).first->second);
}

std::string Printer::name(const Value *V, bool WithType) {
  std::string Text;
  raw_string_ostream Stream(Text);
  V->printAsOperand(Stream, WithType, Slots);
  return Text;
}

raw_ostream &Printer::startLine(const Predicate *Pred) {
  std::string Margin = Pred && !Pred->isTrue() ? name(Pred) + ":" : "";
  return (OS << formatv("  {0,-5} ", Margin)).indent(2 * Depth);
}

raw_ostream &Printer::startDefinition(const PHINode *Node, StringRef Kind,
                                      const Predicate *Pred) {
  return startLine(Pred) << name(Node) << " = " << Kind << ' '
                         << *Node->getType() << ' ';
}

void Printer::printLiteral(const Literal &Test) {
  if (Test.Cases.empty()) {
    OS << (Test.Negated ? "not " : "") << name(Test.Condition);
    return;
  }
  OS << name(Test.Condition) << (Test.Negated ? " not in {" : " in {");
  interleaveComma(Test.Cases, OS, [&](const Value *V) { OS << name(V); });
  OS << '}';
}

void Printer::spellOut(const Predicate *Root) {
  visitParts(Root, SpelledOut, [&](const Predicate *P) {
    if (P->isTrue() || P->isFalse())
      return;
    startLine() << name(P) << " := ";
    if (P->kind() == Predicate::Kind::Or) {
      interleave(
          P->terms(), OS, [&](const Predicate *Term) { OS << name(Term); },
          " or ");
    } else {
      if (!P->parent()->isTrue())
        OS << name(P->parent()) << " and ";
      printLiteral(P->literal());
    }
    OS << '\n';
  });
}

void Printer::printOperation(const Operation &Op) {
  const Instruction *Inst = Op.Inst;
  if (const DebugLoc &Loc = Inst->getDebugLoc();
      Loc && Loc.getLine() && Loc.getLine() != SourceLine) {
    SourceLine = Loc.getLine();
    startLine() << "; line " << SourceLine << '\n';
  }
  if (Flags.contains(Inst)) {
    startLine(Op.Pred) << name(Inst) << " = unwound "
                       << name(Flags[Inst]->getCalledOperand()) << '\n';
    return;
  }

  std::string Text;
  raw_string_ostream Stream(Text);
  Inst->print(Stream, Slots);
  // The listing has no table of metadata for these numbers to refer to.
  static const Regex Attachments("(, ![^ ]+ ![0-9]+)+$");
  Text = Attachments.sub("", Text);
  SmallVector<StringRef> Lines;
  StringRef(Text).split(Lines, '\n');
  if (const auto *Call = dyn_cast<InvokeInst>(Inst)) {
    Flags[unwoundFlag(*Call)] = Call;
    Lines.pop_back(); // The labels.
  }
  startLine(Op.Pred);
  interleave(Lines, OS, [&](StringRef Line) { OS << Line.trim(); }, " ");
  OS << '\n';
}

void Printer::printPhi(const GatedPhi &Phi) {
  for (const Predicate *Gate : Phi.Gates)
    spellOut(Gate);
  startDefinition(Phi.Node, "phi", Phi.Pred);
  ListSeparator Comma;
  for (auto [Gate, V] : zip(Phi.Gates, Phi.Node->incoming_values()))
    OS << Comma << '[' << name(Gate) << ": " << name(V) << ']';
  OS << '\n';
}

void Printer::printLoop(const Loop &L) {
  startLine(L.Pred) << "loop {\n";
  auto Outer = std::exchange(SpelledOut, {});
  ++Depth;
  for (const Mu &M : L.Mus)
    startDefinition(M.Node, "mu")
        << name(M.initial()) << ", " << name(M.next()) << '\n';
  printList(L.Items);
  spellOut(L.Continue);
  for (const Output &Out : L.Outputs)
    startDefinition(Out.Node, "output") << name(Out.inner()) << '\n';
  --Depth;
  SpelledOut = std::move(Outer);
  startLine() << "} while " << name(L.Continue) << '\n';
}

void Printer::printList(const ItemList &Items) {
  for (const Item &I : Items) {
    spellOut(I.Pred);
    if (const auto *Op = dyn_cast<Operation>(&I))
      printOperation(*Op);
    else if (const auto *Phi = dyn_cast<GatedPhi>(&I))
      printPhi(*Phi);
    else
      printLoop(cast<Loop>(I));
  }
}

void Printer::printFunction(const Function &Body) {
  const llvm::Function &F = Body.source();
  OS << "pssa " << *F.getReturnType() << ' ' << name(&F) << '(';
  interleaveComma(F.args(), OS,
                  [&](const Argument &A) { OS << name(&A, true); });
  OS << ')';
  if (!Body.Region.empty())
    OS << " region " << name(Body.Region.front());
  OS << " {\n";
  printList(Body.Items);
  OS << "}\n";
}

void print(const Function &Body, raw_ostream &OS) {
  Printer(Body.source(), OS).printFunction(Body);
}

} // namespace lanewise::pssa
