/// \file
/// Where Lanewise's passes run.

#ifndef LANEWISE_PLUGIN_PIPELINE_H
#define LANEWISE_PLUGIN_PIPELINE_H

#include "plugin/Options.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanewise::plugin {

/// Set once the front end has taken on calling extendPipelines. Until then,
/// loading the library as a pass plugin does so, with the options that the
/// driver has left in the environment.
extern bool FrontEndExtendsPipelines;

/// Adds our passes to the standard pipelines that \p Builder makes.
void extendPipelines(llvm::PassBuilder &Builder, const Options &Opts);

} // namespace lanewise::plugin

#endif
