/// \file
/// `#pragma ripple parallel`, which rewrites the header of the loop after it:
///
///     #pragma ripple parallel Block(b) Dims(0, 1)
///     for (init; test; step)
///  => for (init;
///          __ripple_loop(tag, b, remainder, 0),
///          __ripple_loop(tag, b, remainder, 1), __ripple_loop_test(tag, test);
///          __ripple_loop_step(tag), (void)(step))
///
/// Thread annotations put a `__ripple_thd_share` each first.
///
/// No statement is added, so the loop can still be the body of an unbraced `if`
/// or the target of another pragma. The result is plain source, and so survives
/// `-E`, templates and precompiled headers.

#include "plugin/ClangDiagnostics.h"
#include "plugin/OpenMPDirectives.h"
#include "ripple/Constructs.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;
using lanewise::ripple::Remainder;

namespace lanewise::plugin {
namespace {

using Tokens = SmallVector<Token, 0>;

struct Annotation {
  SourceLocation Loc;
  Tokens Block;
  SmallVector<Tokens> Dims;
  Remainder Leftover = Remainder::Masked;
  /// Whether the block is one of threads, which alone have the next two.
  bool ForThreads = false;
  Tokens Chunk;
  Tokens Schedule;
};

/// All the annotations of one loop.
struct Distribution {
  SmallVector<Annotation, 0> Threads;
  /// The others, merged. It has no dimensions if there are none.
  Annotation Lanes;
};

/// Builds a run of tokens for the preprocessor to hand on.
class TokenWriter {
public:
  explicit TokenWriter(Preprocessor &PP) : PP(PP) {}

  /// The tokens made from now on stand at \p Where.
  TokenWriter &at(SourceLocation Where) {
    Loc = Where;
    return *this;
  }
  TokenWriter &copy(ArrayRef<Token> Source) {
    llvm::append_range(Out, Source);
    return *this;
  }
  TokenWriter &word(StringRef Name) {
    IdentifierInfo *Info = PP.getIdentifierInfo(Name);
    Token &Word = start(Info->getTokenID());
    Word.setIdentifierInfo(Info);
    Word.setLocation(Loc);
    Word.setLength(Name.size());
    return *this;
  }
  TokenWriter &spell(tok::TokenKind Kind, StringRef Text) {
    PP.CreateString(Text, start(Kind), Loc, Loc);
    return *this;
  }
  TokenWriter &mark(tok::TokenKind Kind) {
    return spell(Kind, tok::getPunctuatorSpelling(Kind));
  }
  /// As a `uint64_t`, since a sanitizer would check a conversion with a branch.
  TokenWriter &number(unsigned Value) {
    return spell(tok::numeric_constant, std::to_string(Value) + "UL");
  }

  /// Makes these the next tokens that the preprocessor reads.
  void enter(bool ExpandMacros) {
    auto Owned = std::make_unique<Token[]>(Out.size());
    llvm::copy(Out, Owned.get());
    PP.EnterTokenStream(std::move(Owned), Out.size(), !ExpandMacros,
                        /*IsReinject=*/false);
  }

private:
  Token &start(tok::TokenKind Kind) {
    Token &New = Out.emplace_back();
    New.startToken();
    New.setKind(Kind);
    return New;
  }

  Preprocessor &PP;
  SourceLocation Loc;
  Tokens Out;
};

class RipplePragma : public PragmaHandler {
public:
  RipplePragma() : PragmaHandler("ripple") {}
  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                    Token &Name) override;

private:
  void annotateNextLoop(Preprocessor &PP);

  /// The annotations read since the search for a loop began.
  SmallVector<Annotation, 1> Pending;
  unsigned NextTag = 0;
};

} // namespace

/// The directive that resumes the handler once a pragma's own line is over.
static constexpr llvm::StringLiteral Resume = "__find_loop";

static void error(Preprocessor &PP, SourceLocation Loc, const Twine &Text) {
  PP.Diag(Loc,
          PP.getDiagnostics().getCustomDiagID(DiagnosticsEngine::Error, "%0"))
      << Text.str();
}

static bool isWord(const Token &Tok, StringRef Name) {
  return Tok.is(tok::identifier) && Tok.getIdentifierInfo()->getName() == Name;
}

static int nestingChange(const Token &Tok) {
  if (Tok.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
    return 1;
  return Tok.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) ? -1 : 0;
}

/// Reads on from the `(` in \p Tok to its `)`, appending each token to \p Read.
/// False if the text ends first, or \p Tok is something else.
static bool readParenthesized(Preprocessor &PP, Token &Tok, Tokens &Read) {
  Read.push_back(Tok);
  if (Tok.isNot(tok::l_paren))
    return false;
  for (int Depth = 1; Depth != 0; Depth += nestingChange(Tok)) {
    PP.Lex(Tok);
    Read.push_back(Tok);
    if (Tok.isOneOf(tok::eod, tok::eof))
      return false;
  }
  return Tok.is(tok::r_paren);
}

/// The parts of \p All between the \p Separator tokens that no bracket holds.
static SmallVector<ArrayRef<Token>> split(ArrayRef<Token> All,
                                          tok::TokenKind Separator) {
  SmallVector<ArrayRef<Token>> Parts;
  const Token *Start = All.begin();
  int Depth = 0;
  for (const Token &Tok : All) {
    Depth += nestingChange(Tok);
    if (Depth == 0 && Tok.is(Separator)) {
      Parts.emplace_back(Start, &Tok);
      Start = &Tok + 1;
    }
  }
  Parts.emplace_back(Start, All.end());
  return Parts;
}

static std::string spelling(Preprocessor &PP, ArrayRef<Token> All) {
  std::string Text;
  for (const Token &Tok : All)
    Text += PP.getSpelling(Tok);
  return Text;
}

/// Parses from the directive's name in \p Tok to the end of the pragma.
static std::optional<Annotation> parseAnnotation(Preprocessor &PP, Token &Tok,
                                                 SourceLocation Loc) {
  auto Ignore = [&](const Twine &Why) {
    PP.Diag(Tok, rippleWarningID(PP.getDiagnostics()))
        << (Why + "; '#pragma ripple' ignored").str();
    return std::nullopt;
  };
  if (!isWord(Tok, "parallel"))
    return Ignore("expected 'parallel'");

  Annotation Result;
  Result.Loc = Loc;
  for (PP.Lex(Tok); Tok.isNot(tok::eod); PP.Lex(Tok)) {
    std::string Clause = PP.getSpelling(Tok);
    if (Clause == "IgnoreNullStmts")
      continue;
    if (Clause == "NoRemainder" || Clause == "BlockIndependent") {
      // A promise that nothing is left over makes the other clause moot.
      if (Result.Leftover != Remainder::None)
        Result.Leftover =
            Clause == "NoRemainder" ? Remainder::None : Remainder::OneByOne;
      continue;
    }
    Result.ForThreads |=
        llvm::is_contained({"Thread", "ThreadChunk", "Schedule"}, Clause);
    if (Clause == "Thread")
      continue;
    Tokens *Single = llvm::StringSwitch<Tokens *>(Clause)
                         .Case("Block", &Result.Block)
                         .Case("ThreadChunk", &Result.Chunk)
                         .Case("Schedule", &Result.Schedule)
                         .Default(nullptr);
    if (!Single && Clause != "Dims")
      return Ignore("unknown clause '" + Clause + "'");
    if (Single ? !Single->empty() : !Result.Dims.empty())
      return Ignore("more than one '" + Clause + "' clause");

    Tokens List;
    PP.Lex(Tok);
    if (!readParenthesized(PP, Tok, List))
      return Ignore("expected arguments in parentheses after '" + Clause + "'");
    auto Args = split(ArrayRef(List).drop_front().drop_back(), tok::comma);
    if (llvm::any_of(Args, [](ArrayRef<Token> Arg) { return Arg.empty(); }))
      return Ignore("missing argument in '" + Clause + "'");
    if (!Single)
      Result.Dims = llvm::to_vector_of<Tokens>(Args);
    else if (Args.size() == 1 || Single == &Result.Chunk)
      // A chunk's commas may be those of a template.
      Single->assign(List.begin() + 1, List.end() - 1);
    else
      return Ignore("'" + Clause + "' takes one argument");
  }
  if (!llvm::is_contained({"", "static", "dynamic"},
                          spelling(PP, Result.Schedule)))
    return Ignore("'Schedule' takes 'static' or 'dynamic'");
  if (Result.ForThreads && Result.Leftover != Remainder::Masked) {
    error(PP, Loc, "thread and vector clauses need an annotation each");
    return std::nullopt;
  }
  if (Result.Block.empty())
    return Ignore("missing 'Block' clause");
  if (Result.Dims.empty())
    return Ignore("missing 'Dims' clause");
  return Result;
}

/// The vector annotations of \p Stack become one, the first dimension fastest.
static std::optional<Distribution> merge(Preprocessor &PP,
                                         ArrayRef<Annotation> Stack) {
  Distribution Result;
  while (!Stack.empty() && Stack.front().ForThreads)
    Result.Threads.push_back(Stack.consume_front());
  if (Stack.empty())
    return Result;
  Annotation &Merged = Result.Lanes = Stack.front();
  Merged.Dims.clear();
  llvm::StringSet<> Seen;
  for (const Annotation &Next : Stack) {
    if (Next.ForThreads) {
      error(PP, Next.Loc,
            "a loop's thread annotations must come before its vector ones");
      return std::nullopt;
    }
    if (spelling(PP, Next.Block) != spelling(PP, Merged.Block) ||
        Next.Leftover != Merged.Leftover) {
      error(PP, Next.Loc,
            "the annotations of one loop must agree in block and options");
      return std::nullopt;
    }
    for (const Tokens &Dim : Next.Dims) {
      if (!Seen.insert(spelling(PP, Dim)).second) {
        error(PP, Next.Loc,
              "dimension " + spelling(PP, Dim) + " is listed twice");
        return std::nullopt;
      }
      Merged.Dims.push_back(Dim);
    }
  }
  return Result;
}

/// What is wrong with the \p Parts of a `for` header, if anything.
static StringRef faultIn(ArrayRef<ArrayRef<Token>> Parts) {
  if (Parts.size() != 3)
    return "an annotated loop cannot be a range-based 'for'; use a counter";
  ArrayRef<Token> Test = Parts[1];
  if (Test.empty())
    return "an annotated loop needs a condition that tests its counter";
  bool Compares = llvm::any_of(Test, [](const Token &Tok) {
    return Tok.isOneOf(tok::less, tok::lessequal, tok::greater,
                       tok::greaterequal, tok::exclaimequal);
  });
  if (split(Test, tok::equal).size() > 1 ||
      (Test.back().is(tok::r_brace) && !Compares))
    return "the condition of an annotated loop cannot declare or assign a "
           "variable";
  if (Parts[2].empty())
    return "an annotated loop needs an increment that advances its counter";
  return {};
}

/// Writes the arguments of `__ripple_thd_share` that follow the tag.
static void writeShare(TokenWriter &Out, const Annotation &How) {
  Out.mark(tok::comma).copy(How.Block).mark(tok::comma).mark(tok::l_paren);
  (How.Chunk.empty() ? Out.number(0) : Out.copy(How.Chunk)).mark(tok::r_paren);
  Out.mark(tok::comma).word("ripple_thd_id").mark(tok::comma);
  Out.word("ripple_thd_get_block_size").mark(tok::comma);
  if (!How.Schedule.empty() && isWord(How.Schedule.front(), "dynamic"))
    Out.word("__ripple_thd_claim");
  else
    Out.number(0);
  for (const Tokens &Dim : How.Dims)
    Out.mark(tok::comma).copy(Dim);
}

/// Writes a call of `__ripple_loop`, and a comma, for each dimension.
static void writeDimensions(TokenWriter &Out, const Annotation &How,
                            unsigned Tag) {
  for (const Tokens &Dim : How.Dims) {
    Out.word("__ripple_loop").mark(tok::l_paren).number(Tag);
    Out.mark(tok::comma).copy(How.Block).mark(tok::comma);
    Out.number(static_cast<unsigned>(How.Leftover)).mark(tok::comma).copy(Dim);
    Out.mark(tok::r_paren).mark(tok::comma);
  }
}

/// Writes `if (__ripple_loop_step(tag), (__ripple_loop(...), 0)) {} else`, to
/// go before the body of a loop whose header OpenMP has to read.
static void writeBodyPrefix(TokenWriter &Out, const Annotation &How,
                            unsigned Tag) {
  Out.word("if").mark(tok::l_paren);
  Out.word("__ripple_loop_step").mark(tok::l_paren).number(Tag);
  Out.mark(tok::r_paren).mark(tok::comma).mark(tok::l_paren);
  writeDimensions(Out, How, Tag);
  Out.number(0).mark(tok::r_paren).mark(tok::r_paren);
  Out.mark(tok::l_brace).mark(tok::r_brace).word("else");
}

/// Writes the header whose \p Parts lie between its parentheses and semicolons.
static void writeHeader(TokenWriter &Out, ArrayRef<ArrayRef<Token>> Parts,
                        const Distribution &All, unsigned Tag) {
  auto Call = [&](StringRef Name) -> TokenWriter & {
    return Out.word(Name).mark(tok::l_paren).number(Tag);
  };
  ArrayRef<Token> Init = Parts[0], Test = Parts[1], Step = Parts[2];

  Out.copy({Init.begin() - 1, Test.begin()}).at(Test.front().getLocation());
  for (const Annotation &How : All.Threads) {
    Out.at(How.Loc);
    writeShare(Call("__ripple_thd_share"), How);
    Out.mark(tok::r_paren).mark(tok::comma).at(Test.front().getLocation());
  }
  const Annotation &How = All.Lanes;
  writeDimensions(Out, How, Tag);
  Call("__ripple_loop_test").mark(tok::comma).mark(tok::l_paren).copy(Test);
  Out.at(Test.end()->getLocation()).mark(tok::r_paren).mark(tok::r_paren);

  Out.copy(*Test.end()).at(Step.front().getLocation());
  Call(How.Dims.empty() ? "__ripple_thd_step" : "__ripple_loop_step");
  Out.mark(tok::r_paren).mark(tok::comma);
  Out.mark(tok::l_paren).word("void").mark(tok::r_paren);
  Out.mark(tok::l_paren).copy(Step);
  Out.at(Step.end()->getLocation()).mark(tok::r_paren).copy(*Step.end());
}

/// Under -E only the macros are known, and afterwards only the declarations.
static bool hasReadHeader(Preprocessor &PP) {
  const IdentifierInfo *Marker = PP.getIdentifierInfo("__ripple_loop");
  return PP.isMacroDefined("ripple_parallel") || Marker->getFETokenInfo() ||
         Marker->isFromAST();
}

void RipplePragma::annotateNextLoop(Preprocessor &PP) {
  // Other pragmas have become annotation tokens, which must stay before the
  // loop. Ours add themselves to Pending.
  TokenWriter Out(PP);
  Token Tok;
  bool SharedByOpenMP = followsOpenMPLoopDirective();
  for (PP.Lex(Tok); (Tok.is(tok::semi) || Tok.isAnnotation()) &&
                    Tok.isNot(tok::annot_pragma_openmp);
       PP.Lex(Tok))
    if (Tok.isAnnotation())
      Out.copy(Tok);
  Out.copy(Tok);
  SourceLocation Start = Pending.front().Loc;
  std::optional<Distribution> How = merge(PP, std::exchange(Pending, {}));

  if (Tok.isOneOf(tok::kw_while, tok::kw_do)) {
    error(PP, Tok.getLocation(), "an annotated loop must be a 'for' loop");
  } else if (Tok.is(tok::annot_pragma_openmp)) {
    error(PP, Start, "an OpenMP directive must come before Ripple annotations");
  } else if (Tok.isNot(tok::kw_for)) {
    error(PP, Start, "expected a 'for' loop after this Ripple annotation");
  } else if (!hasReadHeader(PP)) {
    error(PP, Start, "'#pragma ripple' needs '#include <ripple.h>'");
  } else if (How && SharedByOpenMP && !How->Threads.empty()) {
    error(PP, Start, "OpenMP already shares this loop among threads");
  } else if (How) {
    SourceLocation For = Tok.getLocation();
    Tokens Header;
    PP.Lex(Tok);
    // The parser has more to say about a header that does not close.
    if (readParenthesized(PP, Tok, Header)) {
      auto Parts = split(ArrayRef(Header).drop_front().drop_back(), tok::semi);
      if (StringRef Fault = faultIn(Parts); !Fault.empty()) {
        error(PP, For, Fault);
      } else if (SharedByOpenMP) {
        Out.copy(std::exchange(Header, {})).at(For);
        writeBodyPrefix(Out, How->Lanes, NextTag++);
      } else {
        writeHeader(Out, Parts, *How, NextTag++);
        Header.clear();
      }
    }
    Out.copy(Header);
  }
  Out.enter(/*ExpandMacros=*/false);
}

void RipplePragma::HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer,
                                Token &) {
  Token Tok;
  PP.Lex(Tok);
  if (isWord(Tok, Resume) && !Pending.empty()) {
    PP.DiscardUntilEndOfDirective();
    annotateNextLoop(PP);
    return;
  }

  std::optional<Annotation> Parsed = parseAnnotation(PP, Tok, Introducer.Loc);
  if (Tok.isNot(tok::eod))
    PP.DiscardUntilEndOfDirective();
  if (!Parsed)
    return;
  Pending.push_back(std::move(*Parsed));
  if (Pending.size() > 1)
    return;

  // Reading on from here could reach the end of the file, which would destroy
  // the lexer that is calling us. That of the main file can be told to stay.
  if (Introducer.Kind == PIK_HashPragma && PP.isInPrimaryFile()) {
    bool Stays = PP.isIncrementalProcessingEnabled();
    PP.enableIncrementalProcessing();
    annotateNextLoop(PP);
    PP.enableIncrementalProcessing(Stays);
    return;
  }
  // Elsewhere it is safe from a _Pragma, which preprocessed input would ignore.
  TokenWriter Out(PP);
  Out.at(Introducer.Loc).word("_Pragma").mark(tok::l_paren);
  Out.spell(tok::string_literal, ("\"ripple " + Resume + "\"").str());
  Out.mark(tok::r_paren).enter(/*ExpandMacros=*/true);
}

static const PragmaHandlerRegistry::Add<RipplePragma>
    Registration("ripple", "spreads a loop over lanes or threads");

} // namespace lanewise::plugin
