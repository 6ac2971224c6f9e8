#include "ripple/calls/Lengths.h"

#include "ripple/Constructs.h"
#include "ripple/calls/Candidates.h"
#include "support/Callers.h"
#include "support/Remarks.h"
#include "target/Architecture.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

/// In instructions, before any optimizer has run.
constexpr unsigned MaxWrapperSize = 400;

bool setsLength(CallBase &Call) {
  constexpr uint64_t SetSVELength = 50;
  constexpr uint64_t SetSMELength = 63;
  if (Call.getCalledOperand()->getName() != "prctl" || Call.arg_empty())
    return false;
  std::optional<uint64_t> Option = constantAt(Call, 0);
  return !Option || Option == SetSVELength || Option == SetSMELength;
}

/// The functions from which direct calls lead to each kind of call.
struct Reach {
  Reach(Module &M, FunctionAnalysisManager &Analyses) {
    for (Function &F : M)
      for (Instruction &I : instructions(F))
        if (auto *Call = dyn_cast<CallBase>(&I))
          note(*Call, Analyses.getResult<TargetLibraryAnalysis>(F));
    for (auto *Found : {&Changing, &MayChange, &Ripple, &Readers})
      addCallers(*Found);
  }

  void note(CallBase &Call, const TargetLibraryInfo &Library) {
    Function *F = Call.getFunction();
    const Function *Callee = Call.getCalledFunction();
    if (setsLength(Call))
      Changing.insert(F);
    if ((!Callee || Callee->isDeclaration() || Callee->isInterposable()) &&
        mayChangeLength(Call, Library))
      MayChange.insert(F);
    std::optional<Construct> Used = constructOf(&Call);
    if (Used)
      Ripple.insert(F);
    if (Used == Construct::NativeBytes)
      Readers.insert(F);
  }

  SetVector<Function *> Changing, MayChange, Ripple, Readers;
};

/// Whether the code of \p F itself would differ with the length, given the
/// functions that reach `ripple_native_lanes`.
bool readsNativeLanes(Function &F, const SetVector<Function *> &Readers) {
  return Readers.contains(&F) && any_of(instructions(F), [](Instruction &I) {
           return constructOf(&I).has_value();
         });
}

/// The linker would take an inline function without versions for the same as
/// another file's that has them.
void keepFromLinker(Function &F) {
  if (!F.hasLinkOnceODRLinkage() || F.hasAddressTaken())
    return;
  F.setComdat(nullptr);
  F.setLinkage(GlobalValue::InternalLinkage);
}

} // namespace

CodeForLengths::CodeForLengths(Module &M, const Candidates &Vectors,
                               FunctionAnalysisManager &Analyses)
    : Analyses(Analyses) {
  const LengthRules *Rules = Architecture::of(M).lengthRules();
  if (!Rules)
    return;
  auto [Changing, MayChange, Ripple, Readers] = Reach(M, Analyses);
  Ripple.set_subtract(Changing);
  // A copy of a candidate would take the original for its own candidate.
  Ripple.set_subtract(Vectors.functions());
  for (Function *F : Ripple) {
    if (LengthVersions Made = copyForLengths(*F); !Made.empty())
      Copies[F] = std::move(Made);
    else if (readsNativeLanes(*F, Readers) && !Rules->lengthsFor(*F).empty())
      Uncopied = F;
  }

  for (const auto &[F, Own] : Copies)
    for (auto [Index, Version] : enumerate(Own))
      for (auto [Old, New] :
           zip_equal(instructions(F), instructions(Version.Fn))) {
        auto *Call = dyn_cast<CallBase>(&Old);
        const LengthVersions *Called =
            Call ? copiesCalledAt(Call->getCalledOperandUse()) : nullptr;
        if (!Called)
          continue;
        cast<CallBase>(New).setCalledOperand((*Called)[Index].Fn);
        if (!MayChange.contains(F) &&
            F->getInstructionCount() <= MaxWrapperSize)
          Wrappers.insert(F);
      }
}

const LengthVersions *CodeForLengths::copiesCalledAt(const Use &U) const {
  auto *Call = dyn_cast<CallBase>(U.getUser());
  if (!Call || !Call->isCallee(&U))
    return nullptr;
  const auto *Caller = Copies.find(Call->getFunction());
  const auto *Callee = Copies.find(Call->getCalledFunction());
  if (Caller == Copies.end() || Callee == Copies.end() ||
      Callee->first->isInterposable() ||
      !Architecture::of(*Caller->first)
           .lengthRules()
           ->isPassedOn(*Caller->first, *Callee->first) ||
      !std::ranges::equal(Caller->second, Callee->second, {},
                          &LengthVersion::Length, &LengthVersion::Length))
    return nullptr;
  return &Callee->second;
}

/// Code may count on the shortest registers, as by mixing native lanes with a
/// constant. The whole file then keeps to them, so that its functions agree.
bool CodeForLengths::areSound(
    const MapVector<Function *, Diagnostics> &Results) const {
  if (Uncopied) {
    Uncopied->getContext().diagnose(
        OptimizationRemarkMissed(RippleRemarks, "OneLength", Uncopied)
        << "this file has no versions for longer vectors, since this function "
           "uses 'ripple_native_lanes' and cannot be copied");
    return false;
  }
  for (const auto &[F, Own] : Copies)
    for (const LengthVersion &Version : Own) {
      Diagnostics Known = Results.lookup(F), Found = Results.lookup(Version.Fn);
      if (Known.hasErrors() ||
          (!Found.hasErrors() && Found.all().size() <= Known.all().size()))
        continue;
      auto IsNew = [&](const auto &Said) {
        return none_of(Known.all(), [&](const auto &Old) {
          return Old.Main.Text == Said.Main.Text;
        });
      };
      const auto *Cause = find_if(Found.all(), IsNew);
      const Message &Why =
          (Cause == Found.all().end() ? Found.all().front() : *Cause).Main;
      F->getContext().diagnose(
          OptimizationRemarkMissed(RippleRemarks, "OneLength", Why.Where,
                                   &F->front())
          << "this file has no versions for longer vectors, since at "
          << std::to_string(Version.Length.Bits) << " bits: " << Why.Text);
      return false;
    }
  return true;
}

void CodeForLengths::finish(MapVector<Function *, Diagnostics> &Results) {
  auto UsesCopies = [&](Function *F) {
    return Results.contains(F) || Wrappers.contains(F);
  };
  auto IsChosenByCaller = [&](const Use &U) {
    return copiesCalledAt(U) &&
           UsesCopies(cast<CallBase>(U.getUser())->getFunction());
  };
  SmallVector<Function *> Choosers;
  bool Sound = areSound(Results);
  for (Function *F : make_first_range(Copies)) {
    if (!Sound) {
      keepFromLinker(*F);
    } else if (UsesCopies(F)) {
      noteLengthIsChosen(*F);
      if (!F->hasLocalLinkage() || !all_of(F->uses(), IsChosenByCaller))
        Choosers.push_back(F);
    }
  }
  for (Function *F : Choosers) {
    chooseOnEntry(*F, Copies[F]);
    Analyses.clear(*F, F->getName());
  }
  // The originals have said all that there is to say.
  for (const LengthVersions &Own : make_second_range(Copies))
    for (const LengthVersion &Version : Own)
      Results[Version.Fn] = {};
}

} // namespace lanewise::ripple
