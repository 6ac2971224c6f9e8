#include "block/shapes/Survey.h"

#include "block/ir/Layout.h"
#include "support/Marks.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// The most that any instruction of one line of source asks for.
struct LineSummary {
  enum class Masking : uint8_t { None, Tail, Written };

  /// The types in memory come first: C promotes the others, and the optimizer
  /// narrows them again.
  auto rank() const {
    return std::tuple(Whole.size(), InMemory,
                      Element ? Element->getScalarSizeInBits() : 0);
  }

  const DILocation *Where = nullptr;
  Shape Whole;
  /// Null if the line only computes positions and addresses, which seldom
  /// reach a register.
  Type *Element = nullptr;
  bool InMemory = false;
  Masking Mask = Masking::None;
};

/// Sums up a body by source line and by loop.
class Survey {
public:
  Survey(const Propagated &Facts, const pssa::Predicate *True)
      : Facts(Facts), True(True) {}

  /// Returns whether \p Items hold a block value.
  bool visit(const pssa::ItemList &Items);

  MapVector<std::pair<const DIFile *, unsigned>, LineSummary> Lines;
  /// For each loop with a block value in it, whether lanes leave it apart.
  MapVector<const DILocation *, bool> Loops;

private:
  bool visit(const pssa::Loop &L);
  bool visit(const Instruction &I);
  Type *noteData(const Instruction &I);

  const Propagated &Facts;
  const pssa::Predicate *True;
  /// The block values that are more than arithmetic on the lanes' positions.
  SmallPtrSet<const Value *, 32> Data;
};

} // namespace

/// Returns the type of the data that \p I works on, if it does.
Type *Survey::noteData(const Instruction &I) {
  Type *Element =
      isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType() : I.getType();
  if (!isa<LoadInst, StoreInst>(I) && !Element->isFloatingPointTy() &&
      none_of(I.operand_values(),
              [&](const Value *V) { return Data.contains(V); }))
    return nullptr;
  Data.insert(&I);
  bool IsNumber = Element->isFloatingPointTy() ||
                  (Element->isIntegerTy() && !Element->isIntegerTy(1));
  return IsNumber ? Element : nullptr;
}

bool Survey::visit(const Instruction &I) {
  Shape Whole = Facts.Lanes[&I];
  for (const Value *Operand : I.operand_values())
    if (Facts.Lanes[Operand].size() > Whole.size())
      Whole = Facts.Lanes[Operand];
  if (Whole.isScalar())
    return false;

  using Masking = LineSummary::Masking;
  Masking Mask = Masking::None;
  if (auto Found = Facts.Masks.find(&I); Found != Facts.Masks.end())
    Mask = Found->second.Written.isScalar() ? Masking::Tail : Masking::Written;
  LineSummary Own{.Whole = Whole,
                  .Element = noteData(I),
                  .InMemory = isa<LoadInst, StoreInst>(I)};
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt()) {
    if (At->getLine() == 0)
      continue;
    LineSummary &Line = Lines[{At->getFile(), At->getLine()}];
    Own.Where = At;
    // The line of a call is not masked by the conditions in its callee.
    Line.Mask = Own.Mask = std::max(Line.Mask, std::exchange(Mask, {}));
    if (Own.rank() >= Line.rank())
      Line = Own;
  }
  return true;
}

bool Survey::visit(const pssa::Loop &L) {
  for (pssa::Mu Carried : L.Mus)
    noteData(*Carried.Node);
  bool HasBlocks = visit(L.Items);
  for (pssa::Output Out : L.Outputs)
    noteData(*Out.Node);
  if (!HasBlocks || !L.Metadata)
    return HasBlocks;

  const auto *Start = find_if(L.Metadata->operands(), [](const Metadata *Part) {
    return isa_and_present<DILocation>(Part);
  });
  if (Start != L.Metadata->op_end()) {
    bool &Diverges = Loops[cast<DILocation>(*Start)];
    forEachCondition(L.Continue, True, [&](Value *Condition) {
      Diverges |= !Facts.Lanes[Condition].isScalar();
    });
  }
  return true;
}

bool Survey::visit(const pssa::ItemList &Items) {
  bool HasBlocks = false;
  for (const pssa::Item &Next : Items) {
    if (const auto *Op = dyn_cast<pssa::Operation>(&Next))
      HasBlocks |= visit(*Op->Inst);
    else if (const auto *Phi = dyn_cast<pssa::GatedPhi>(&Next))
      noteData(*Phi->Node);
    else
      HasBlocks |= visit(cast<pssa::Loop>(Next));
  }
  return HasBlocks;
}

void remarkOnShapes(const Reporter &Remarks, const pssa::Function &Body,
                    const Propagated &Facts, const Target &Machine) {
  const Function *Subject = Remarks.subject();
  if (!Subject || isLengthVersion(*Subject))
    return;
  Survey Found(Facts, Body.Predicates.getTrue());
  Found.visit(Body.Items);
  auto Start = [&](StringRef Name, const DILocation *Where) {
    return OptimizationRemarkAnalysis(Remarks.pass(), Name, DebugLoc(Where),
                                      &Subject->front());
  };
  for (const LineSummary &Line : make_second_range(Found.Lines)) {
    auto Remark = Start("Shape", Line.Where);
    Remark << "shape " << ore::NV("Shape", Line.Whole.str());
    if (Line.Element) {
      Layout Grid(Line.Whole, Machine.lanesOf(Line.Element));
      Remark << " in " << ore::NV("Registers", Grid.registers())
             << (Grid.registers() == 1 ? " register of " : " registers of ")
             << ore::NV("Width", Grid.width()) << " x "
             << ore::NV("Element", Line.Element);
    }
    if (Line.Mask == LineSummary::Masking::Written)
      Remark << ", under a " << ore::NV("Mask", "mask");
    else if (Line.Mask == LineSummary::Masking::Tail)
      Remark << ", masked in the loop's " << ore::NV("Mask", "tail");
    Subject->getContext().diagnose(Remark);
  }
  for (auto [Where, Diverges] : Found.Loops)
    Subject->getContext().diagnose(
        Diverges ? Start("DivergentLoop", Where)
                       << "lanes leave this loop at different times, and it "
                          "runs until the last has left"
                 : Start("UniformLoop", Where)
                       << "all lanes go through this loop together");
}

} // namespace lanewise::block
