/// \file
/// Maps debug locations back to Clang's source locations.

#include "plugin/ClangDiagnostics.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace clang;
using llvm::DILocation;

namespace lanewise::plugin {
namespace {

/// One level of an inlined location.
struct Frame {
  const DILocation *Debug = nullptr;
  /// Invalid if the text is not at hand.
  SourceLocation Source;
};

} // namespace

static SmallString<128> pathIn(const DILocation &At, StringRef Name) {
  SmallString<128> Path(Name);
  llvm::sys::path::make_absolute(At.getDirectory(), Path);
  llvm::sys::path::remove_dots(Path);
  return Path;
}

/// Finds the line that a `#line` or a line marker has given \p At's name.
static SourceLocation findRenamed(const SourceManager &SM,
                                  const DILocation &At) {
  for (unsigned I = 0; I != SM.local_sloc_entry_size(); ++I) {
    const SrcMgr::SLocEntry &Entry = SM.getLocalSLocEntry(I);
    if (!Entry.isFile() || !Entry.getFile().hasLineDirectives())
      continue;
    FileID File =
        SM.getFileID(SourceLocation::getFromRawEncoding(Entry.getOffset()));
    unsigned Lines = SM.getLineNumber(File, SM.getFileIDSize(File));
    for (unsigned Line = 1; Line <= Lines; ++Line) {
      SourceLocation Loc =
          SM.translateLineCol(File, Line, std::max(At.getColumn(), 1U));
      PresumedLoc Named = SM.getPresumedLoc(Loc);
      if (Named.isValid() && Named.getLine() == At.getLine() &&
          *SM.getCharacterData(SM.translateLineCol(File, Line, 1)) != '#' &&
          pathIn(At, Named.getFilename()) == pathIn(At, At.getFilename()))
        return Loc;
    }
  }
  return {};
}

static SourceLocation findSource(const SourceManager &SM,
                                 const DILocation &At) {
  if (OptionalFileEntryRef File = SM.getFileManager().getOptionalFileRef(
          pathIn(At, At.getFilename()))) {
    SourceLocation Loc = SM.translateFileLineCol(*File, At.getLine(),
                                                 std::max(At.getColumn(), 1U));
    if (Loc.isValid() && SM.getPresumedLineNumber(Loc) == At.getLine())
      return Loc;
  }
  return findRenamed(SM, At);
}

/// The frames worth showing, innermost first. There is always one.
static SmallVector<Frame> framesOf(const SourceManager &SM,
                                   const llvm::DebugLoc &Where) {
  SmallVector<Frame> Frames;
  Frame Outermost;
  for (const DILocation *At = Where.get(); At; At = At->getInlinedAt()) {
    if (At->getLine() == 0)
      continue;
    Outermost = {.Debug = At, .Source = findSource(SM, *At)};
    if (!SM.isInSystemHeader(Outermost.Source))
      Frames.push_back(Outermost);
  }
  if (Frames.empty())
    Frames.push_back(Outermost);
  return Frames;
}

static void show(DiagnosticsEngine &Engine, unsigned ID, const Frame &At,
                 std::string Text) {
  if (At.Debug && At.Source.isInvalid())
    Text = llvm::formatv("{0}:{1}:{2}: {3}", At.Debug->getFilename(),
                         At.Debug->getLine(), At.Debug->getColumn(), Text);
  Engine.Report(At.Source, ID) << Text;
}

/// This is not left to the engine, which would write the warning's ID into each
/// BMI. Clang crashes if it reads that before the plugin has made the ID again.
static thread_local auto WarningLevel = DiagnosticsEngine::Warning;

void setRippleWarningLevel(DiagnosticsEngine::Level Level) {
  WarningLevel = Level;
}

unsigned rippleWarningID(DiagnosticsEngine &Engine) {
  // Clang's table of warning groups is closed, so the text names ours.
  return Engine.getCustomDiagID(WarningLevel, "%0 [-Wripple]");
}

ripple::DiagnosticSink sinkInto(DiagnosticsEngine &Engine) {
  return [&Engine](const ripple::Diagnostic &D) {
    unsigned NoteID = Engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
    auto Show = [&](unsigned ID, const ripple::Message &M) {
      SmallVector<Frame> Frames = framesOf(Engine.getSourceManager(), M.Where);
      show(Engine, ID, Frames.front(), M.Text);
      for (const Frame &Caller : llvm::drop_begin(Frames))
        show(Engine, NoteID, Caller, "in call from here");
    };
    Show(D.Level == ripple::Diagnostic::Severity::Error
             ? Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0")
             : rippleWarningID(Engine),
         D.Main);
    for (const ripple::Message &Note : D.Notes)
      Show(NoteID, Note);
  };
}

} // namespace lanewise::plugin
