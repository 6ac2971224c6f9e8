#include "plugin/OpenMPDirectives.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace lanewise::plugin {

/// Clang makes a pragma's handler by itself, so it cannot be handed this.
static thread_local bool AfterLoopDirective = false;

void watchOpenMPDirectives(Preprocessor &PP) {
  if (!PP.getLangOpts().OpenMP)
    return;
  // A directive's name is the words before its first parenthesis.
  PP.setTokenWatcher([InName = false,
                      NamesLoop = false](const Token &Tok) mutable {
    AfterLoopDirective = NamesLoop && Tok.is(tok::annot_pragma_openmp_end);
    if (Tok.isAnnotation() || !Tok.getIdentifierInfo()) {
      InName = Tok.is(tok::annot_pragma_openmp);
      NamesLoop &= !InName;
    } else if (InName) {
      NamesLoop |=
          llvm::is_contained({"distribute", "for", "loop", "simd", "taskloop"},
                             Tok.getIdentifierInfo()->getName());
    }
  });
}

bool followsOpenMPLoopDirective() { return AfterLoopDirective; }

} // namespace lanewise::plugin
