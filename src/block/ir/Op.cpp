#include "block/ir/Op.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace lanewise::block {

namespace {

constexpr StringLiteral NamePrefix = "block.";
/// What follows this only tells overloads apart.
constexpr StringLiteral OverloadMark = " : ";

struct Traits {
  StringLiteral Name;
  /// What it does to the memory of its pointers.
  ModRefInfo Effect = ModRefInfo::NoModRef;
  /// Whether any operands are harmless, poison included.
  bool Speculatable = false;
};

/// In the order of Opcode.
constexpr Traits AllTraits[] = {
    {.Name = "load", .Effect = ModRefInfo::Ref},
    {.Name = "store", .Effect = ModRefInfo::Mod},
    {.Name = "gather", .Effect = ModRefInfo::Ref},
    {.Name = "scatter", .Effect = ModRefInfo::Mod},
    {.Name = "load_packed", .Effect = ModRefInfo::Ref},
    {.Name = "store_packed", .Effect = ModRefInfo::Mod},
    {.Name = "prefix", .Speculatable = true},
    {.Name = "broadcast", .Speculatable = true},
    {.Name = "permute"},
    {.Name = "rotate"},
    {.Name = "compress"},
    {.Name = "expand"},
    {.Name = "reduce", .Speculatable = true},
    {.Name = "scan", .Speculatable = true},
    {.Name = "add_in_order", .Speculatable = true},
    {.Name = "has_lane"},
    {.Name = "first_lane"},
    {.Name = "contract", .Speculatable = true},
    {.Name = "nibbles", .Speculatable = true},
    {.Name = "multiply_high", .Speculatable = true},
    {.Name = "pack", .Speculatable = true},
    {.Name = "math"},
    {.Name = "add_to_rows", .Effect = ModRefInfo::ModRef},
    {.Name = "add_outer_product", .Effect = ModRefInfo::ModRef},
    {.Name = "read_row", .Effect = ModRefInfo::Ref},
    {.Name = "read_column", .Effect = ModRefInfo::Ref},
};
static_assert(std::size(AllTraits) ==
              static_cast<size_t>(Opcode::ReadColumn) + 1);

/// A part of a name such as `align=4`, which is left out if it is 0.
struct Setting {
  StringLiteral Key;
  unsigned Op::*Member;
  /// If so, its bits are written as in `along=0,2`.
  bool IsSet = false;
};

constexpr Setting Settings[] = {
    {.Key = "along", .Member = &Op::Along, .IsSet = true},
    {.Key = "masked", .Member = &Op::Masked, .IsSet = true},
    {.Key = "align", .Member = &Op::Alignment},
    {.Key = "scale", .Member = &Op::Scale},
    {.Key = "entries", .Member = &Op::Entries},
    {.Key = "fields", .Member = &Op::Fields, .IsSet = true},
    {.Key = "left", .Member = &Op::LeftBits},
    {.Key = "right", .Member = &Op::RightBits},
    {.Key = "signed", .Member = &Op::Signed, .IsSet = true},
    {.Key = "loose", .Member = &Op::Loose},
};

bool parseSetting(StringRef Key, StringRef Text, Op &Into) {
  const auto *Found =
      find_if(Settings, [&](const Setting &S) { return S.Key == Key; });
  if (Found == std::end(Settings))
    return false;
  unsigned &Member = Into.*Found->Member;
  if (!Found->IsSet)
    return to_integer(Text, Member, 10);
  return all_of(split(Text, ','), [&](StringRef Number) {
    unsigned Bit = 0;
    if (!to_integer(Number, Bit, 10) || Bit >= 32)
      return false;
    Member |= 1U << Bit;
    return true;
  });
}

void addAttributes(Function &Callee, Opcode Is) {
  const Traits &Own = AllTraits[static_cast<size_t>(Is)];
  // Alias analysis does not look into a vector of pointers.
  bool HasNoBase =
      (Is == Opcode::Gather || Is == Opcode::Scatter) &&
      Callee.getArg(Is == Opcode::Scatter)->getType()->isVectorTy();
  Callee.setMemoryEffects(HasNoBase ? MemoryEffects(Own.Effect)
                                    : MemoryEffects::argMemOnly(Own.Effect));
  for (Attribute::AttrKind Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoFree,
        Attribute::NoSync, Attribute::NoCallback})
    Callee.addFnAttr(Kind);
  if (Own.Speculatable)
    Callee.addFnAttr(Attribute::Speculatable);
  if (isNoModRef(Own.Effect))
    return;
  // Merging the accesses of two arms would make variables of their strides.
  Callee.addFnAttr(Attribute::NoMerge);
  for (Argument &Arg : Callee.args())
    if (Arg.getType()->isPointerTy())
      Arg.addAttr(Attribute::getWithCaptureInfo(Callee.getContext(),
                                                CaptureInfo::none()));
}

} // namespace

bool isOpName(const Function &F) {
  return F.getName().starts_with(NamePrefix) && F.getName().contains(' ');
}

std::optional<Op> Op::of(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const llvm::Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee ? parse(Callee->getName()) : std::nullopt;
}

std::optional<Op> Op::parse(StringRef Name) {
  if (!Name.consume_front(NamePrefix))
    return std::nullopt;
  SmallVector<StringRef, 8> Words;
  Name.split(OverloadMark).first.split(Words, ' ');
  const auto *Own =
      find_if(AllTraits, [&](const Traits &T) { return T.Name == Words[0]; });
  std::optional<Shape> Whole =
      Words.size() < 2 ? std::nullopt : Shape::parse(Words[1]);
  if (Own == std::end(AllTraits) || !Whole)
    return std::nullopt;
  Op Result{.Is = static_cast<Opcode>(Own - AllTraits), .Whole = *Whole};
  for (StringRef Word : drop_begin(Words, 2)) {
    auto [Key, Text] = Word.split('=');
    if (Text.empty() && Result.Function.empty())
      Result.Function = Word;
    else if (!parseSetting(Key, Text, Result))
      return std::nullopt;
  }
  return Result;
}

std::string Op::str() const {
  std::string Name;
  raw_string_ostream OS(Name);
  OS << NamePrefix << AllTraits[static_cast<size_t>(Is)].Name << ' '
     << Whole.str();
  if (!Function.empty())
    OS << ' ' << Function;
  for (const Setting &S : Settings) {
    unsigned Number = this->*S.Member;
    if (Number == 0)
      continue;
    OS << ' ' << S.Key << '=';
    if (S.IsSet)
      interleave(dimsIn(Number), OS, ",");
    else
      OS << Number;
  }
  return Name;
}

CallInst *Op::create(IRBuilderBase &B, Type *Result,
                     ArrayRef<Value *> Args) const {
  auto *Signature = FunctionType::get(
      Result, map_to_vector(Args, [](Value *Arg) { return Arg->getType(); }),
      /*isVarArg=*/false);
  Type *Data = Result;
  for (Value *Arg : Args)
    if (Data->isVoidTy() && Arg->getType()->isVectorTy())
      Data = Arg->getType();
  std::string Name = str();
  raw_string_ostream(Name) << OverloadMark << *Data->getScalarType();

  Module &M = *B.GetInsertBlock()->getModule();
  llvm::Function *Callee = M.getFunction(Name);
  for (; Callee && Callee->getFunctionType() != Signature;
       Callee = M.getFunction(Name))
    Name += '\'';
  if (!Callee) {
    Callee = llvm::Function::Create(Signature, GlobalValue::ExternalLinkage,
                                    Name, M);
    addAttributes(*Callee, Is);
  }
  return B.CreateCall(Callee, Args);
}

bool hasOps(const Function &F) {
  return any_of(instructions(F),
                [](const Instruction &I) { return Op::of(&I).has_value(); });
}

Type *typeOf(const Shape &Whole, Type *Element) {
  return Whole.isScalar() ? Element
                          : FixedVectorType::get(Element, Whole.size());
}

} // namespace lanewise::block
