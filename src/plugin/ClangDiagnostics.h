/// \file
/// Shows diagnostics about IR as Clang shows its own.

#ifndef LANEWISE_PLUGIN_CLANGDIAGNOSTICS_H
#define LANEWISE_PLUGIN_CLANGDIAGNOSTICS_H

#include "ripple/diagnostics/Diagnostics.h"
#include "clang/Basic/Diagnostic.h"

namespace lanewise::plugin {

/// Says how Ripple's warnings are shown in this compilation.
void setRippleWarningLevel(clang::DiagnosticsEngine::Level Level);

/// The diagnostic that -Wripple controls. Its one argument is the text.
unsigned rippleWarningID(clang::DiagnosticsEngine &Engine);

/// Reports at the innermost frame of a location that is not in a system header,
/// with a note for each call that it was inlined through.
ripple::DiagnosticSink sinkInto(clang::DiagnosticsEngine &Engine);

} // namespace lanewise::plugin

#endif
