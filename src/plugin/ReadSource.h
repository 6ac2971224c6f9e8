/// \file
/// Collects from the AST what remarks quote, and the edits that might mend a
/// loop.

#ifndef LANEWISE_PLUGIN_READSOURCE_H
#define LANEWISE_PLUGIN_READSOURCE_H

#include "report/SourceText.h"

#include "clang/Frontend/CompilerInstance.h"

namespace lanewise::plugin {

/// Requires: the whole file has been parsed.
report::SourceText readSource(clang::CompilerInstance &CI);

} // namespace lanewise::plugin

#endif
