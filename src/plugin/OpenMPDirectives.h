/// \file
/// Tells the pragma whether OpenMP has claimed the loop that it annotates. The
/// parser cannot: it may store a function's tokens, and read them much later.

#ifndef LANEWISE_PLUGIN_OPENMPDIRECTIVES_H
#define LANEWISE_PLUGIN_OPENMPDIRECTIVES_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace lanewise::plugin {

/// Starts to follow the tokens that \p PP gives to the parser.
void watchOpenMPDirectives(clang::Preprocessor &PP);

/// Whether the last of them ended a directive that applies to a loop.
bool followsOpenMPLoopDirective();

} // namespace lanewise::plugin

#endif
