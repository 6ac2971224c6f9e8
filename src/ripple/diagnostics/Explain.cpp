#include "ripple/diagnostics/Explain.h"

#include "ripple/Constructs.h"
#include "ripple/prepare/Origins.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

constexpr unsigned MaxNotes = 4;

/// A store to \p Local of a value that varies along \p Dim, if there is one.
const Instruction *storeTo(const AllocaInst &Local, unsigned Dim,
                           const Inferred &Facts) {
  for (const Instruction &I : instructions(Local.getFunction()))
    if (const Value *Address = storedAddress(I);
        Address && is_contained(localsAt(Address), &Local) &&
        isa<StoreInst>(I) && Facts.Lanes[I.getOperand(0)][Dim] != 1)
      return &I;
  return nullptr;
}

/// Adds one note, and returns the value to explain next, if there is one.
const Value *explainStep(Diagnostic &Error, const Value *V, unsigned Dim,
                         const Inferred &Facts) {
  auto HasDim = [&](const Value *Other) {
    return Facts.Lanes[Other][Dim] == Facts.Lanes[V][Dim];
  };
  SetVector<const Value *> Inputs;
  Inputs.insert(V);
  for (unsigned Index = 0; Index < Inputs.size(); ++Index) {
    const auto *I = cast<Instruction>(Inputs[Index]);
    std::string Shape = Facts.Lanes[I].str();
    if (const auto *Local = dyn_cast<AllocaInst>(I)) {
      const Instruction *Store = storeTo(*Local, Dim, Facts);
      Error.note(locate(Store ? *Store : *cast<Instruction>(V)),
                 "each lane of shape " + Shape +
                     " has its own copy of this local");
      return nullptr;
    }
    if (isa<CallBase>(I) && none_of(I->operand_values(), HasDim)) {
      Error.note(
          locate(*I),
          "shape " + Shape + " comes from " +
              (constructOf(I) ? spellingOf(*cast<CallBase>(I)) : "this call"));
      return nullptr;
    }
    Inputs.insert_range(make_filter_range(I->operand_values(), HasDim));
  }

  for (const Value *Merge : Inputs)
    for (const Value *Condition : Facts.Deciders.lookup(Merge))
      if (HasDim(Condition) && constructOf(Condition) != Construct::Implicit &&
          !Inputs.contains(Condition)) {
        Error.note(locate(*cast<Instruction>(Condition)),
                   "a local that is assigned under this condition takes on its "
                   "shape, " +
                       Facts.Lanes[Condition].str());
        return Condition;
      }
  return nullptr;
}

} // namespace

void explainShape(Diagnostic &Error, const Value *V, block::DimSet Dims,
                  const Inferred &Facts) {
  Dims &= Facts.Lanes[V].dims();
  for (unsigned Notes = 0; V && Dims != 0 && Notes < MaxNotes; ++Notes)
    V = explainStep(Error, V, countr_zero(Dims), Facts);
}

} // namespace lanewise::ripple
