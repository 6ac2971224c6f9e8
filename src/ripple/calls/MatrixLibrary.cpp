#include "ripple/calls/MatrixLibrary.h"

#include "lower/matrix/Accumulator.h"
#include "lower/matrix/Owners.h"
#include "target/Architecture.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

enum class Operation : uint8_t { None, Clear, Add, Product, Row, Column };

Operation operationOf(const Candidate &Vector) {
  if (!isBuiltIn(*Vector.Fn))
    return Operation::None;
  return StringSwitch<Operation>(StringRef(Vector.ScalarName).split('_').first)
      .Case("zeroAccumulator", Operation::Clear)
      .Case("addHorizToAccumulator", Operation::Add)
      .Case("outerProductAccumulate", Operation::Product)
      .Case("getAccumHorizSlice", Operation::Row)
      .Case("getAccumVertSlice", Operation::Column)
      .Default(Operation::None);
}

} // namespace

void readAccumulatorMarks(Module &M) {
  GlobalVariable *Annotations = M.getGlobalVariable("llvm.global.annotations");
  if (!Annotations)
    return;
  for (unsigned Index : seq(Annotations->getInitializer()->getNumOperands())) {
    Constant *Entry = Annotations->getInitializer()->getAggregateElement(Index);
    auto *F = dyn_cast<Function>(Entry->getOperand(0));
    StringRef Text;
    if (!F || !getConstantStringInfo(Entry->getOperand(1), Text) ||
        Text != NewAccumulatorAttr)
      continue;
    F->addFnAttr(NewAccumulatorAttr);
    // The annotation would keep the function alive.
    Entry->handleOperandChange(F, Constant::getNullValue(F->getType()));
  }
}

void giveOwnAccumulators(Module &M) {
  SmallVector<Function *> Owners;
  for (Function &F : M)
    if (F.hasFnAttribute(NewAccumulatorAttr) && !F.isDeclaration()) {
      F.removeFnAttr(NewAccumulatorAttr);
      Owners.push_back(&F);
    }
  lower::giveOwnAccumulator(M, Owners);
}

bool isMatrixOperation(const Candidate &Vector) {
  return operationOf(Vector) != Operation::None;
}

block::Block emitMatrixOperation(block::Builder &B, const Candidate &Vector,
                                 ArrayRef<block::Block> Args) {
  using block::Opcode;
  Value *Sums =
      lower::StoredAccumulator::address(B, *B.body().source().getParent());
  SmallVector<Value *, 3> Operands{Sums};
  for (const block::Block &Arg : Args)
    Operands.push_back(Arg.value());
  auto Update = [&](Opcode Is) {
    block::Op{.Is = Is, .Whole = Args[0].shape()}.create(B, B.getVoidTy(),
                                                         Operands);
  };
  auto Read = [&](Opcode Is) {
    const Candidate::Operand &Line = Vector.Result.value();
    return block::Block(Line.Lanes,
                        block::Op{.Is = Is, .Whole = Line.Lanes}.create(
                            B, typeOf(Line.Lanes, Line.Element), Operands));
  };
  switch (operationOf(Vector)) {
  case Operation::Row:
    return Read(Opcode::ReadRow);
  case Operation::Column:
    return Read(Opcode::ReadColumn);
  case Operation::Clear:
    lower::StoredAccumulator::clear(B, Sums);
    break;
  case Operation::Add:
    Update(Opcode::AddToRows);
    break;
  case Operation::Product:
    Update(Opcode::AddOuterProduct);
    break;
  case Operation::None:
    llvm_unreachable("not a matrix operation");
  }
  return PoisonValue::get(B.getInt32Ty());
}

} // namespace lanewise::ripple
