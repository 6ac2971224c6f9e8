/// \file
/// Parses the name of a vector candidate and checks it against the signature.

#include "ripple/calls/CandidateName.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanewise::ripple {

using Kind = Tensor::Kind;

static bool parseElement(StringRef Text, Tensor &Into) {
  if (Text.consume_front("ptr")) {
    Into.Element = Kind::Pointer;
    Into.Bits = 64;
    return all_of(Text, isDigit);
  }
  if (!is_contained({"i1", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64",
                     "f16", "bf16", "f32", "f64"},
                    Text))
    return false;
  Into.Element = Text[0] == 'b'   ? Kind::BFloat
                 : Text[0] == 'f' ? Kind::Float
                                  : Kind::Integer;
  return to_integer(Text.drop_until(isDigit), Into.Bits, 10);
}

std::optional<Tensor> Tensor::parse(StringRef Text) {
  if (!Text.consume_front("t"))
    return std::nullopt;
  SmallVector<unsigned> Extents;
  do {
    unsigned &Extent = Extents.emplace_back();
    if (Text.consumeInteger(10, Extent) || Extent == 0 ||
        Extents.size() > block::MaxRank)
      return std::nullopt;
  } while (Text.consume_front("x"));
  Tensor Result = {.Element = {}, .Bits = 0, .Lanes = block::Shape(Extents)};
  return parseElement(Text, Result) ? std::optional(Result) : std::nullopt;
}

std::string Tensor::str() const {
  std::string Text = "t" + (Lanes.isScalar() ? "1" : Lanes.str());
  switch (Element) {
  case Kind::Integer:
    return Text + "i" + utostr(Bits);
  case Kind::Float:
    return Text + "f" + utostr(Bits);
  case Kind::BFloat:
    return Text + "bf16";
  case Kind::Pointer:
    return Text + "ptr";
  }
  llvm_unreachable("unknown element kind");
}

std::optional<Signature> Signature::parse(StringRef Text) {
  Signature Parsed;
  auto [First, Rest] = Text.split(',');
  if (First != "void" && !(Parsed.Result = Tensor::parse(First)))
    return std::nullopt;
  while (!Rest.empty()) {
    std::tie(First, Rest) = Rest.split(',');
    std::optional<Tensor> Param = Tensor::parse(First);
    if (!Param)
      return std::nullopt;
    Parsed.Params.push_back(*Param);
  }
  return Parsed;
}

std::string Signature::str() const {
  std::string Text = Result ? Result->str() : "void";
  for (const Tensor &Param : Params)
    Text += "," + Param.str();
  return Text;
}

static bool isVector(const Tensor &T) { return !T.Lanes.isScalar(); }

bool Signature::hasVector() const {
  return (Result && isVector(*Result)) || any_of(Params, isVector);
}

static bool looksLikeShape(StringRef Word) {
  return Word.size() > 1 && Word[0] == 't' && isDigit(Word[1]);
}

Expected<CandidateName> CandidateName::parse(StringRef Name) {
  if (!Name.consume_front(CandidatePrefix))
    return createStringError("its name does not start with '" +
                             CandidatePrefix + "'");
  CandidateName Parsed;
  for (;; Name = Name.split('_').second) {
    auto [Word, Rest] = Name.split('_');
    bool *Option = Word == "ew"     ? &Parsed.ElementWise
                   : Word == "pure" ? &Parsed.Pure
                   : Word == "mask" ? &Parsed.Masked
                                    : nullptr;
    if (!Option || *Option || Rest.empty())
      break;
    *Option = true;
  }

  // Whatever is not a shape, with or without a label, starts the scalar name.
  for (unsigned Next = 0;;) {
    auto [Label, Rest] = Name.split('_');
    StringRef Text = Label;
    if (!looksLikeShape(Label)) {
      StringRef Number = Label;
      bool IsLabel =
          Label == "uniform" || Label == "ret" ||
          (Number.consume_front("arg") && to_integer(Number, Next, 10));
      std::tie(Text, Rest) = Rest.split('_');
      if (!IsLabel || !looksLikeShape(Text))
        break;
    }
    if (Rest.empty())
      break;
    std::optional<Tensor> Stated = Tensor::parse(Text);
    if (!Stated)
      return createStringError("'" + Text +
                               "' is not a shape such as 't32x4f32'");
    bool IsNew = Label == "uniform" ? !std::exchange(Parsed.Uniform, Stated)
                 : Label == "ret"
                     ? !std::exchange(Parsed.Result, Stated)
                     : Parsed.Params.emplace(Next++, *Stated).second;
    if (!IsNew)
      return createStringError("its name gives one operand two shapes");
    Name = Rest;
  }
  if (Parsed.Uniform && (Parsed.Result || !Parsed.Params.empty()))
    return createStringError("its name has both 'uniform' and other shapes");
  if (Name.empty())
    return createStringError("its name does not end with that of a function");
  Parsed.Scalar = Name;
  return Parsed;
}

/// A name may view a vector as other elements of the same total size.
static Error restate(Tensor &Declared, const Tensor &Stated,
                     const Twine &What) {
  if (Stated.totalBits() != Declared.totalBits() ||
      isVector(Stated) != isVector(Declared))
    return createStringError("its name says that " + What + " is '" +
                             Stated.str() + "', but it is declared as '" +
                             Declared.str() + "'");
  Declared = Stated;
  return Error::success();
}

/// Checks that the lanes of \p Types line up, and gives the mask their shape.
static Error fitLanes(const CandidateName &Name, Signature &Types) {
  if (Name.Masked && (Types.Params.empty() || !isVector(Types.Params.back()) ||
                      Types.Params.back().Element != Kind::Integer))
    return createStringError(
        "the last parameter, which is the mask, is not a vector of integers");

  SmallVector<Tensor> Operands(drop_end(Types.Params, Name.Masked));
  if (Types.Result)
    Operands.push_back(*Types.Result);
  block::Shape All;
  for (const Tensor &Operand : make_filter_range(Operands, isVector)) {
    std::optional<block::Shape> Both = broadcast(All, Operand.Lanes);
    // Without a mask, several lanes of one may go with one lane of another.
    auto [Fewer, More] = std::minmax({All.size(), Operand.Lanes.size()});
    bool Correspond = Fewer == More || (!Name.Masked && More % Fewer == 0 &&
                                        has_single_bit(More / Fewer));
    if (Name.ElementWise ? !All.isScalar() && !Correspond
                         : Name.Masked && !Both)
      return createStringError("its operands have the shapes " + All.str() +
                               " and " + Operand.Lanes.str() +
                               ", whose lanes do not correspond");
    All = Name.ElementWise ? Operand.Lanes : Both.value_or(All);
  }
  if (!Name.Masked)
    return Error::success();
  block::Shape &Mask = Types.Params.back().Lanes;
  if (Mask.size() != All.size())
    return createStringError("its mask has " + Twine(Mask.size()) +
                             " lanes, but its operands have " +
                             Twine(All.size()));
  Mask = All;
  return Error::success();
}

Expected<Signature> CandidateName::applyTo(Signature Types) const {
  if (!Types.hasVector())
    return createStringError("it neither takes nor returns a vector");
  if (Result && !Types.Result)
    return createStringError("its name gives a shape to a 'void' result");
  if (!Params.empty() && Params.rbegin()->first >= Types.Params.size())
    return createStringError("its name gives a shape to parameter " +
                             Twine(Params.rbegin()->first) +
                             ", which does not exist");

  auto Apply = [&](Tensor &Declared, std::optional<Tensor> Stated,
                   const Twine &What) -> Error {
    if (Uniform && isVector(Declared)) {
      // The operands share the extents, but each may have its own elements.
      Stated =
          Declared.Lanes.size() == Uniform->Lanes.size() ? Declared : *Uniform;
      Stated->Lanes = Uniform->Lanes;
    }
    return Stated ? restate(Declared, *Stated, What) : Error::success();
  };
  if (Types.Result)
    if (Error Fault = Apply(*Types.Result, Result, "the result"))
      return Fault;
  for (auto [Position, Declared] : enumerate(Types.Params)) {
    auto Stated = Params.find(Position);
    if (Error Fault =
            Apply(Declared,
                  Stated == Params.end() ? std::nullopt
                                         : std::optional(Stated->second),
                  "parameter " + Twine(Position)))
      return Fault;
  }
  if (Error Fault = fitLanes(*this, Types))
    return Fault;
  return Types;
}

} // namespace lanewise::ripple
