#include "ripple/MatrixLibrary.h"

#include "simd/Calls.h"
#include "simd/matrix/Owners.h"
#include "simd/matrix/SoftwareZA.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace lanewise::ripple {

namespace {

enum class Operation : uint8_t { None, Clear, Add, Product, Row, Column };

Operation operationOf(const Candidate &Vector) {
  if (!simd::isBuiltIn(*Vector.Fn))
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
  simd::giveOwnZA(M, Owners);
}

bool isMatrixOperation(const Candidate &Vector) {
  return operationOf(Vector) != Operation::None;
}

simd::Block emitMatrixOperation(simd::Emitter &E, const Candidate &Vector,
                                ArrayRef<simd::Block> Args) {
  simd::SoftwareZA Sums(E);
  Type *Element = Vector.Result ? Vector.Result->Element : E.getInt32Ty();
  switch (operationOf(Vector)) {
  case Operation::Row:
    return Sums.row(Args[0].scalar(), Element);
  case Operation::Column:
    return Sums.column(Args[0].scalar(), Element);
  case Operation::Clear:
    Sums.clear();
    break;
  case Operation::Add:
    Sums.addToRows(Args[0]);
    break;
  case Operation::Product:
    Sums.addOuterProduct(Args[0], Args[1]);
    break;
  case Operation::None:
    llvm_unreachable("not a matrix operation");
  }
  return Constant::getNullValue(Element);
}

} // namespace lanewise::ripple
