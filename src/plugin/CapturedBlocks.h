/// \file
/// Lets a lambda or an OpenMP region use a block that was declared outside it.
///
/// Such code is compiled as a function of its own, perhaps to be called by a
/// library, and a `ripple_block_t` does not exist at run time to be passed in.

#ifndef LANEWISE_PLUGIN_CAPTUREDBLOCKS_H
#define LANEWISE_PLUGIN_CAPTUREDBLOCKS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace lanewise::plugin {

/// Replaces each read of a captured block variable that never changes by its
/// declaration. It must see a function before the code generator does.
std::unique_ptr<clang::ASTConsumer> createCapturedBlockInliner();

} // namespace lanewise::plugin

#endif
