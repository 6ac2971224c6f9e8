/// \file
/// Marks the variables declared in the body of an annotated loop, which the IR
/// cannot tell from those declared before it.

#ifndef LANEWISE_PLUGIN_BODYLOCALS_H
#define LANEWISE_PLUGIN_BODYLOCALS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace lanewise::plugin {

/// Gives each such variable `annotate(ripple::BodyLocalTag)`. It must see a
/// declaration before the code generator does.
std::unique_ptr<clang::ASTConsumer> createBodyLocalTagger();

} // namespace lanewise::plugin

#endif
