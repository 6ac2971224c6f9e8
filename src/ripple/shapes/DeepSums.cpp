#include "ripple/shapes/DeepSums.h"

#include "ripple/Constructs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::ripple {

using namespace block;

namespace {

/// Each operation, with the list that it is in.
using Places =
    MapVector<Value *, std::pair<pssa::Operation *, pssa::ItemList *>>;

void findPlaces(pssa::ItemList &Items, Places &Found) {
  for (pssa::Item &Next : Items)
    if (auto *Op = dyn_cast<pssa::Operation>(&Next))
      Found[Op->Inst] = {Op, &Items};
    else if (auto *Inner = dyn_cast<pssa::Loop>(&Next))
      findPlaces(Inner->Items, Found);
}

/// The dimensions along which some lanes may be inactive.
DimSet testedDims(const Shapes &Lanes) {
  DimSet Dims = 0;
  for (const auto &[V, Whole] : Lanes.Of)
    if (V->getType()->isIntegerTy(1) || any_of(V->users(), IsaPred<SwitchInst>))
      Dims |= Whole.dims();
  return Dims;
}

/// The phis and additions that lead to \p Total and nowhere else, if they start
/// from 0 and add only products. Otherwise nothing.
SetVector<Instruction *> partialSumsOf(CallInst &Total, const Shapes &Lanes) {
  SetVector<Instruction *> Sums;
  Shape Whole = Lanes[Total.getArgOperand(1)];
  if (auto *Last = dyn_cast<PHINode>(Total.getArgOperand(1)))
    Sums.insert(Last);
  for (size_t Next = 0; Next < Sums.size(); ++Next)
    for (Value *Part : Sums[Next]->operand_values()) {
      if (match(Part, m_CombineOr(m_Zero(), m_Undef())))
        continue;
      if (Lanes[Part] != Whole)
        return {};
      if (isa<PHINode, AddOperator>(Part))
        Sums.insert(cast<Instruction>(Part));
      else if (!isa<MulOperator>(Part) || isa<PHINode>(Sums[Next]))
        return {};
    }
  for (Instruction *Sum : Sums)
    for (User *Reader : Sum->users())
      if (Reader != &Total && !Sums.contains(cast<Instruction>(Reader)))
        return {};
  return Sums;
}

} // namespace

void offerDeepSums(pssa::Function &Body, Shapes &Lanes, MatrixUnit &Unit) {
  Places All;
  findPlaces(Body.Items, All);
  DimSet Tested = testedDims(Lanes);
  for (Value *V : make_first_range(All)) {
    // This matters only under a condition along the dimensions that it names.
    if (constructOf(V) == Construct::Reduced &&
        !(dimsAt(*cast<CallInst>(V), 0) & Tested)) {
      Use &Update = cast<CallInst>(V)->getArgOperandUse(1);
      V->replaceAllUsesWith(Update);
      Update = PoisonValue::get(V->getType());
    }
    if (constructOf(V) != Construct::Reduce || !V->getType()->isIntegerTy(32))
      continue;
    auto &Total = *cast<CallInst>(V);
    Value *Terms = Total.getArgOperand(1);
    Shape Tile = Lanes[&Total];
    DimSet Depth = Lanes[Terms].dims() & ~Tile.dims();
    if (operatorOf(Total) != Intrinsic::vector_reduce_add ||
        popcount(Tile.dims()) != 2 || popcount(Depth) != 1 || (Depth & Tested))
      continue;
    SetVector<Instruction *> Sums = partialSumsOf(Total, Lanes);
    if (Sums.empty()) {
      Unit.noteTotal(Total, *Terms);
      continue;
    }
    for (Instruction *Sum : Sums) {
      Lanes.Of[Sum] = Tile;
      Sum->dropPoisonGeneratingFlags();
      for (Use &Part :
           make_filter_range(Sum->operands(), IsaPred<MulOperator>)) {
        auto [Op, Items] = All.lookup(Sum);
        Instruction *Own = Total.clone();
        Own->insertBefore(Sum->getIterator());
        Own->setOperand(1, Part);
        Unit.noteTotal(*Own, *Part);
        Part.set(Own);
        Lanes.Of[Own] = Tile;
        Items->insert(Op->getIterator(),
                      Body.create<pssa::Operation>(Op->Pred, Own));
      }
    }
    Total.replaceAllUsesWith(Terms);
  }
}

} // namespace lanewise::ripple
