#include "ripple/diagnostics/SourceName.h"

#include "ripple/calls/Versions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Intrinsics.h"

using namespace llvm;

namespace lanewise::ripple {

SourceName sourceNameOf(const Function &F) {
  // The versions of a function, and its copies, differ after a dot.
  StringRef Full = GlobalValue::dropLLVMManglingEscape(F.getName());
  std::string Symbol = Full.split('.').first.str();
  ItaniumPartialDemangler Demangler;
  if (!Symbol.starts_with("_Z") || Demangler.partialDemangle(Symbol.c_str()) ||
      !Demangler.isFunction())
    return {.Scope = "", .Base = Symbol, .Module = ""};
  auto Own = [](char *Text) {
    std::string Copy = Text ? Text : "";
    std::free(Text);
    return Copy;
  };
  SourceName Name;
  Name.Base = Own(Demangler.getFunctionBaseName(nullptr, nullptr));
  std::string Whole = Own(Demangler.getFunctionName(nullptr, nullptr));
  Name.Module =
      StringRef(Whole).split(Name.Base + "@").second.take_until([](char C) {
        return C == '<' || C == '[';
      });
  std::string Context =
      Own(Demangler.getFunctionDeclContextName(nullptr, nullptr));
  for (StringRef Part : split(Context, "::"))
    if (!Part.empty() && Part != "(anonymous namespace)")
      Name.Scope += Part.str() + "::";
  return Name;
}

/// What libm adds to a name for arguments of type \p T.
static std::optional<StringRef> libmSuffix(const Type &T) {
  switch (T.getTypeID()) {
  case Type::HalfTyID:
    return "f16";
  case Type::BFloatTyID:
    return "bf16";
  case Type::FloatTyID:
    return "f";
  case Type::DoubleTyID:
    return "";
  default:
    return std::nullopt;
  }
}

std::string scalarNameOf(const Instruction &I) {
  const Type &T = *I.getType();
  std::optional<StringRef> Suffix = libmSuffix(T);
  if (I.getOpcode() == Instruction::FDiv)
    return Suffix ? "div" + Suffix->str() : "";
  if (I.getOpcode() == Instruction::SDiv || I.getOpcode() == Instruction::UDiv)
    return std::string(I.getOpcode() == Instruction::SDiv ? "divi" : "divu") +
           (T.isIntegerTy(16) ? "16" : "");

  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? versionFor(*Call) : nullptr;
  if (!Callee)
    return "";
  if (Intrinsic::ID ID = Callee->getIntrinsicID()) {
    StringRef Base = ID == Intrinsic::minnum ? "fmin"
                     : ID == Intrinsic::maxnum
                         ? "fmax"
                         : Intrinsic::getBaseName(ID).split('.').second;
    return Suffix ? (Base + *Suffix).str() : "";
  }
  SourceName Name = sourceNameOf(*Callee);
  return Name.Scope + Name.Base;
}

std::string calleeModuleOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? versionFor(*Call) : nullptr;
  return Callee ? sourceNameOf(*Callee).Module : "";
}

} // namespace lanewise::ripple
