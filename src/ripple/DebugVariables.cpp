#include "ripple/DebugVariables.h"

#include "ripple/prepare/Blocks.h"
#include "ripple/prepare/Origins.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::ripple {

using Records = SmallVector<DbgVariableRecord *, 2>;

/// The records that give values, with the fragments of a variable together.
static MapVector<DebugVariable, Records> valueRecords(Function &F) {
  MapVector<DebugVariable, Records> Result;
  for (Instruction &I : instructions(F))
    for (DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (Record.isDbgValue())
        Result[DebugVariableAggregate(&Record)].push_back(&Record);
  return Result;
}

/// The value that \p Record gives as it is, if it gives one.
static Value *plainValue(const DbgVariableRecord &Record) {
  return Record.isKillLocation() || Record.hasArgList() ||
                 Record.getExpression()->isComplex()
             ? nullptr
             : Record.getValue();
}

/// Whether storing \p V leaves the meaning of the program alone.
static bool mayBeStored(const Value *V) {
  const Type *Ty = V->getType();
  if (Ty->isPointerTy())
    return !declaredBlock(V) && none_of(originsOf(V), IsaPred<AllocaInst>);
  return Ty->isSingleValueType() && !Ty->isScalableTy();
}

static void storeAtHome(DbgVariableRecord &Record, AllocaInst &Home) {
  const DataLayout &DL = Home.getDataLayout();
  uint64_t Offset = Record.getFragmentOrEntireVariable().OffsetInBits;
  if (Offset % 8 != 0 ||
      Offset + DL.getTypeStoreSizeInBits(Record.getValue()->getType()) >
          Home.getAllocationSizeInBits(DL))
    return;
  Instruction *Next = Record.getMarker()->MarkedInstr;
  IRBuilder<> B(Next);
  // The store ends the statement that has just run.
  Instruction *Last = Next->getPrevNode();
  B.SetCurrentDebugLocation(Last && !isa<PHINode>(Last) ? Last->getDebugLoc()
                                                        : DebugLoc());
  B.CreateAlignedStore(
      Record.getValue(),
      Offset == 0 ? &Home : B.CreatePtrAdd(&Home, B.getInt64(Offset / 8)),
      Align(1));
}

bool giveVariablesHomes(Function &F) {
  DominatorTree Dominators(F);
  bool Any = false;
  for (auto &[Name, All] : valueRecords(F)) {
    auto Usable = filter_to_vector(All, [&](const DbgVariableRecord *Record) {
      const Instruction *At = Record->getInstruction();
      return plainValue(*Record) && !At->isEHPad() &&
             Dominators.isReachableFromEntry(At->getParent()) &&
             Dominators.dominates(Record->getValue(), At);
    });
    uint64_t Bits = Name.getVariable()->getSizeInBits().value_or(0);
    if (Bits == 0 || Usable.empty() ||
        !all_of(Usable, [](const DbgVariableRecord *Record) {
          return mayBeStored(Record->getValue());
        }))
      continue;

    IRBuilder<> B(&F.front(), F.front().begin());
    // As an array, it takes the shape of its values and not of their masks.
    AllocaInst *Home = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Bits / 8));
    Home->setDebugLoc({});
    for (DbgVariableRecord *Record : Usable)
      storeAtHome(*Record, *Home);
    F.front().insertDbgRecordAfter(DbgVariableRecord::createDVRDeclare(
                                       Home, All.front()->getVariable(),
                                       DIExpression::get(F.getContext(), {}),
                                       All.front()->getDebugLoc()),
                                   Home);
    for (DbgVariableRecord *Record : All)
      Record->eraseFromParent();
    Any = true;
  }
  return Any;
}

static DILocalVariable *arrayOf(const DILocalVariable &Scalar, uint64_t Bits,
                                const block::Shape &Whole, Module &M) {
  DIBuilder Builder(M);
  SmallVector<Metadata *> Extents;
  for (unsigned Dim : reverse(seq(Whole.rank())))
    Extents.push_back(Builder.getOrCreateSubrange(0, Whole[Dim]));
  return Builder.createAutoVariable(
      Scalar.getScope(), Scalar.getName(), Scalar.getFile(), Scalar.getLine(),
      Builder.createArrayType(Bits * Whole.size(), 0, Scalar.getType(),
                              Builder.getOrCreateArray(Extents)));
}

void describeCopies(Function &F, const block::Shapes &Lanes) {
  for (Instruction &I : instructions(F)) {
    auto *Local = dyn_cast<AllocaInst>(&I);
    if (!Local || Lanes[Local].isScalar())
      continue;
    std::optional<TypeSize> Size = Local->getAllocationSize(F.getDataLayout());
    uint64_t Stride = Lanes.Interleaved.lookup(Local);
    if (Stride == 0 && Size && Size->isFixed())
      Stride = alignTo(Size->getFixedValue(), Local->getAlign());
    for (DbgVariableRecord *Record : findDVRDeclares(Local)) {
      const DILocalVariable &Scalar = *Record->getVariable();
      // Copies that are interleaved or padded are no array.
      if (Record->getExpression()->getNumElements() == 0 &&
          Scalar.getSizeInBits() == 8 * Stride)
        Record->setVariable(
            arrayOf(Scalar, 8 * Stride, Lanes[Local], *F.getParent()));
      else
        Record->eraseFromParent();
    }
  }
}

RegisterVariables::RegisterVariables(Function &F) : F(F) {
  for (auto &[Name, All] : valueRecords(F)) {
    DbgVariableRecord &First = *All.front();
    if (All.size() == 1 &&
        isa_and_present<Argument, Instruction>(plainValue(First)) &&
        !isa<PHINode>(First.getValue())) {
      SetAside.push_back({.Value = First.getValue(),
                          .Variable = First.getVariable(),
                          .Expression = First.getExpression(),
                          .Where = First.getDebugLoc()});
      First.eraseFromParent();
    } else {
      Counts[Name] = All.size();
    }
  }
}

void RegisterVariables::restore() {
  // With one record lost, the one before it would outlive its truth.
  for (auto &[Name, All] : valueRecords(F))
    if (All.size() < Counts.lookup(Name))
      for (DbgVariableRecord *Record : All)
        Record->eraseFromParent();

  // A value that was widened is gone by now.
  for (const Steady &Kept : SetAside) {
    std::optional<BasicBlock::iterator> At;
    if (isa_and_present<Argument>(Kept.Value))
      At = F.front().begin();
    else if (auto *Definition = dyn_cast_if_present<Instruction>(Kept.Value))
      At = Definition->getInsertionPointAfterDef();
    if (At)
      (*At)->getParent()->insertDbgRecordBefore(
          DbgVariableRecord::createDbgVariableRecord(
              Kept.Value, Kept.Variable, Kept.Expression, Kept.Where),
          *At);
  }
}

} // namespace lanewise::ripple
