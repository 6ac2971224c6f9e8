/// \file
/// The builder of templates, which Template.cpp and Control.cpp share.

#ifndef LANEWISE_AUTOVEC_STATEMENTS_REROLLER_H
#define LANEWISE_AUTOVEC_STATEMENTS_REROLLER_H

#include "autovec/statements/Match.h"

#include <deque>
#include <map>

namespace lanewise::autovec::pack {

using Predicates = PerLane<const pssa::Predicate *>;

/// Bounds the time and the depth of recursion.
inline constexpr unsigned MaxTuples = 600;

/// One list of the template, and the list of each lane that it stands for.
struct Scope {
  Scope *Parent = nullptr;
  /// All null at the top.
  PerLane<pssa::Loop *> Originals;
  pssa::Loop *Merged = nullptr;
  pssa::ItemList *Items = nullptr;
  std::vector<std::pair<Tuple, llvm::Value *>> Values;
  std::map<Predicates, const pssa::Predicate *> Predicated;
  /// Stores join the list last, so that all loads come before them.
  llvm::SmallVector<pssa::Item *> Stores;
};

/// Whether \p Whole agrees with \p Part in each lane that matters to that.
template <typename T>
bool covers(const PerLane<T> &Whole, const PerLane<T> &Part) {
  return llvm::equal(Whole, Part,
                     [](T Has, T Wants) { return !Wants || Has == Wants; });
}

class Reroller {
public:
  Reroller(const Group &Statements, const ListIndex &List,
           llvm::function_ref<bool(unsigned)> MayPack,
           llvm::BasicBlock &Scratch, Template &Result)
      : Statements(Statements), List(List), MayPack(MayPack), Scratch(Scratch),
        Result(Result), Body(List.body()), Pool(Body.Predicates),
        True(Pool.getTrue()), DL(List.dataLayout()),
        Int64(llvm::Type::getInt64Ty(Scratch.getContext())) {}

  std::optional<Refusal> run();

private:
  llvm::Value *unify(const Tuple &Values, Scope &From);
  llvm::Value *pack(const Tuple &Values, Scope &S);
  llvm::Value *packOperation(const Tuple &Values,
                             const PerLane<llvm::Instruction *> &Open,
                             Scope &S);
  llvm::Value *packAddress(const Tuple &Pointers, Scope &S);
  llvm::Value *packLoad(const PerLane<llvm::Instruction *> &Loads, Scope &S);
  void packStore(const PerLane<llvm::Instruction *> &Stores, Scope &S);
  llvm::Value *packArms(const PerLane<Arms> &Lanes, llvm::Type *Ty, Scope &S);
  llvm::Value *packMu(const Tuple &Values, Scope &S);
  llvm::Value *packOutput(const PerLane<llvm::Instruction *> &Outputs,
                          Scope &S);
  Scope &mergeLoops(const PerLane<pssa::Loop *> &Loops, Scope &S);
  void packRoot(const PerLane<pssa::Item *> &Root);

  const pssa::Predicate *unify(Predicates Lanes, Scope &S);
  const pssa::Predicate *packAlike(const Predicates &Lanes, Scope &S);
  const pssa::Predicate *whereRun(const PerLane<llvm::Instruction *> &Lanes,
                                  Scope &S);

  llvm::Instruction *open(llvm::Value *V, const Scope &S, unsigned Lane) const;
  Arms armsOf(llvm::Value *V, const Scope &S, unsigned Lane) const;
  llvm::Instruction *add(llvm::Instruction *I, const pssa::Predicate *Pred,
                         Scope &S);
  llvm::PHINode *createNode(llvm::ArrayRef<llvm::Value *> Values,
                            llvm::Type *Ty);
  llvm::Value *createLeaf(const Tuple &Values);
  void refuse(const Refusal &Why);
  void refuseAsTooLarge() { refuse(beyond(MaxTuples, Reason::LargeGroup)); }
  void schedule(Scope &S);
  void number(const pssa::ItemList &Items, const pssa::Loop *Within);

  const Group &Statements;
  const ListIndex &List;
  llvm::function_ref<bool(unsigned)> MayPack;
  llvm::BasicBlock &Scratch;
  Template &Result;
  pssa::Function &Body;
  pssa::PredicatePool &Pool;
  const pssa::Predicate *True;
  const llvm::DataLayout &DL;
  llvm::IntegerType *Int64;

  std::deque<Scope> Scopes;
  /// What each operation of the template stands for.
  llvm::DenseMap<const llvm::Instruction *, PerLane<llvm::Instruction *>>
      Originals;
  unsigned Tuples = 0;
  unsigned Numbered = 0;
  std::optional<Refusal> Failure;
};

/// One operand of each lane.
inline Tuple operandOf(const PerLane<llvm::Instruction *> &Lanes,
                       unsigned Index) {
  return mapLanes(Lanes,
                  [&](llvm::Instruction *I) { return I->getOperand(Index); });
}

} // namespace lanewise::autovec::pack

#endif
