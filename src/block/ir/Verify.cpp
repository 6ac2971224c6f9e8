#include "block/ir/Verify.h"

#include "block/ir/Access.h"
#include "block/ir/Combiner.h"
#include "block/ir/Math.h"
#include "block/ir/Op.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace lanewise::block {

namespace {

/// Goes through the operands of one call, and keeps its first complaint.
class Checker {
public:
  Checker(const CallInst &Call, const Op &Own)
      : Call(Call), Own(Own), Rest(Call.arg_begin(), Call.arg_size()) {}

  /// Empty if all is well.
  StringRef run();

private:
  void require(bool Holds, StringRef Otherwise) {
    if (!Holds && Complaint.empty())
      Complaint = Otherwise;
  }
  /// Returns the element, which must be \p Element unless that is null.
  Type *expect(Type *Ty, const Shape &Whole, Type *Element);
  Type *operand(const Shape &Whole, Type *Element = nullptr);
  Type *result(const Shape &Whole, Type *Element = nullptr) {
    return expect(Call.getType(), Whole, Element);
  }
  static bool isIndex(const Type *Ty) {
    return Ty->isIntegerTy() && !Ty->isIntegerTy(1);
  }
  void pointer() { require(operand({})->isPointerTy(), "expected a pointer"); }
  Type *integer(unsigned Bits) const {
    return Type::getIntNTy(Call.getContext(), Bits);
  }
  void checkMoved(bool IsStore);
  void checkAccess();
  void checkIndexed();
  void checkFields();
  void checkOperands();

  const CallInst &Call;
  const Op &Own;
  const Shape &Whole = Own.Whole;
  Type *Void = Type::getVoidTy(Call.getContext());
  ArrayRef<Use> Rest;
  StringRef Complaint;
};

Type *Checker::expect(Type *Ty, const Shape &Of, Type *Element) {
  require(Ty == typeOf(Of, Ty->isVoidTy() ? integer(1) : Ty->getScalarType()) ||
              (Ty == Element && Of.isScalar()),
          "a value has the wrong number of lanes");
  require(!Element || Element == Ty->getScalarType(),
          "a value has the wrong element");
  return Ty->getScalarType();
}

Type *Checker::operand(const Shape &Of, Type *Element) {
  require(!Rest.empty(), "too few operands");
  return Rest.empty() ? integer(1)
                      : expect(Rest.consume_front()->getType(), Of, Element);
}

void Checker::checkIndexed() {
  bool HasBase = Rest.empty() || !Rest.front()->getType()->isVectorTy();
  require(operand(HasBase ? Shape() : Whole)->isPointerTy(),
          "expected a pointer");
  require(operand(HasBase ? Whole : Shape())->isIntegerTy(),
          "expected an index");
  if (Own.Entries != 0) {
    pointer();
    operand({}, integer(32));
  }
}

/// The block that an access loads or stores.
void Checker::checkMoved(bool IsStore) {
  require(has_single_bit(Own.Alignment), "expected an alignment");
  if (IsStore) {
    operand(Whole);
    result({}, Void);
  } else {
    result(Whole);
  }
}

void Checker::checkAccess() {
  checkMoved(Own.Is == Opcode::Store || Own.Is == Opcode::Scatter);
  bool IsStrided = Own.Is == Opcode::Load || Own.Is == Opcode::Store;
  require(IsStrided || Own.Scale != 0, "expected a scale");
  unsigned Last = Whole.rank() - 1;
  require(Own.Fields == 0 ||
              (contains(Own.Along, Last) && !contains(Own.Masked, Last) &&
               std::cmp_equal(popcount(Own.Fields), Whole[Last])),
          "the fields are not the last dimension");
  if (IsStrided) {
    for (unsigned Row = Whole.only(Own.Along).size(); Row != 0; --Row)
      pointer();
    for (int Dim = popcount(Whole.dims()); Dim != 0; --Dim)
      operand({}, integer(64));
    if (Own.Scale != 0)
      operand({}, integer(1));
  }
  if (Own.Scale != 0)
    checkIndexed();
  for (int Dim = popcount(Whole.dims()); Dim != 0; --Dim)
    operand({}, integer(64));
  operand(Whole.only(Own.Masked), integer(1));
}

void Checker::checkFields() {
  const DataLayout &DL = Call.getDataLayout();
  std::optional<Access> Where = Access::of(Call);
  require(Where &&
              Where->recordSize(DL).value_or(0) >=
                  bit_width(Own.Fields) * DL.getTypeAllocSize(Where->Element),
          "a field lies outside its record");
}

void Checker::checkOperands() {
  using enum Opcode;
  Type *Boolean = integer(1);
  switch (Own.Is) {
  case Load:
  case Store:
  case Gather:
  case Scatter:
    checkAccess();
    break;
  case LoadPacked:
  case StorePacked:
    checkMoved(/*IsStore=*/Own.Is == StorePacked);
    pointer();
    operand(Whole, Boolean);
    break;
  case Prefix:
    require(has_single_bit(Whole.dims()), "expected one dimension");
    operand({}, integer(64));
    result(Whole, Boolean);
    break;
  case Broadcast:
    result(Whole, operand(Whole.without(Own.Along)));
    break;
  case Permute:
    result(Whole, operand(Whole));
    require(isIndex(operand(Whole)), "expected an index");
    break;
  case Rotate:
    result(Whole, operand(Whole));
    operand({}, integer(64));
    break;
  case Compress:
  case Expand:
    result(Whole, operand(Whole));
    operand(Whole, Boolean);
    break;
  case Reduce:
  case Scan: {
    require(Combiner::named(Own.Function).has_value(), "unknown operator");
    Type *Element = result(Own.Is == Scan ? Whole : Whole.without(Own.Along),
                           operand(Whole));
    require(Own.Function.starts_with('f') ? Element->isFloatingPointTy()
                                          : Element->isIntegerTy(),
            "the operator does not suit the element");
    break;
  }
  case AddInOrder:
    require(operand(Whole, result({}, operand({})))->isFloatingPointTy(),
            "the operator does not suit the element");
    break;
  case HasLane:
  case FirstLane:
    operand(Whole, Boolean);
    result({}, integer(Own.Is == HasLane ? 1 : 64));
    break;
  case Contract: {
    bool OfReals = is_contained({"halves", "bfloats"}, Own.Function);
    require(OfReals || is_contained({"bytes", "byte_pairs", "byte_tiles",
                                     "shorts", "distances"},
                                    Own.Function),
            "unknown operator");
    Type *Packed = integer(Own.Function == "byte_pairs" ? 16 : 32);
    operand(Whole, result(Whole, OfReals ? Type::getFloatTy(Call.getContext())
                                         : Packed));
    operand(Whole, operand(Whole, Packed));
    break;
  }
  case Nibbles:
    operand(Shape(Whole.size() / 2), result(Whole, integer(8)));
    operand(Shape(16), integer(8));
    break;
  case MultiplyHigh:
    operand(Whole, operand(Whole, result(Whole, integer(16))));
    break;
  case Pack: {
    Type *Element = operand(Whole, operand(Whole, result(Whole)));
    require(Element == integer(16) || Element == integer(32),
            "a value has the wrong element");
    require(Whole.size() * Element->getScalarSizeInBits() % NarrowestRegister ==
                0,
            "a value has the wrong number of lanes");
    break;
  }
  case Math: {
    const MathFunction *Fn = MathFunction::named(Own.Function);
    require(Fn, "unknown function");
    result(Whole, operand(Whole));
    if (Fn && Fn->Arity == 2)
      operand(Whole);
    break;
  }
  case AddToRows:
    pointer();
    operand(Shape(AccumulatorSide), integer(32));
    break;
  case AddOuterProduct: {
    pointer();
    Type *Element = operand(Whole);
    operand(Whole, Element);
    require(Whole.size() * Element->getScalarSizeInBits() ==
                AccumulatorSide * 32,
            "a value has the wrong number of lanes");
    break;
  }
  case ReadRow:
  case ReadColumn:
    pointer();
    operand({}, integer(32));
    result(Shape(AccumulatorSide));
  }
}

StringRef Checker::run() {
  require(!Whole.isScalar(), "expected a block");
  require(((Own.Along | Own.Masked) & ~Whole.dims()) == 0,
          "it names a dimension that it lacks");
  if (!Complaint.empty())
    return Complaint;
  checkOperands();
  require(Rest.empty(), "too many operands");
  if (Complaint.empty() && Own.Fields != 0)
    checkFields();
  return Complaint;
}

StringRef complaintOf(const Instruction &I) {
  for (const Use &Operand : I.operands()) {
    const auto *Callee = dyn_cast<Function>(Operand);
    if (!Callee || !isOpName(*Callee))
      continue;
    const auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->isCallee(&Operand) || !Call->getCalledFunction())
      return "an operation may only be called, with its own type";
    std::optional<Op> Own = Op::of(Call);
    return Own ? Checker(*Call, *Own).run() : "its name cannot be parsed";
  }
  return {};
}

} // namespace

bool verify(const Function &F, raw_ostream &OS) {
  bool Broken = false;
  for (const Instruction &I : instructions(F))
    if (StringRef Complaint = complaintOf(I); !Complaint.empty()) {
      OS << Complaint << ":" << I << "\n";
      Broken = true;
    }
  return Broken;
}

} // namespace lanewise::block
