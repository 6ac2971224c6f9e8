/// \file
/// The flags that make Clang into Lanewise.

#ifndef LANEWISE_DRIVER_CLANGLINE_H
#define LANEWISE_DRIVER_CLANGLINE_H

#include "driver/Command.h"

namespace lanewise::driver {

/// The command that has the program \p Clang do what \p User asks, with the
/// plugin, the headers and the runtime that are in \p Home. What cannot go on a
/// command line is put in this process's environment.
Arguments makeClangLine(const char *Clang, const Command &User,
                        const std::string &Home);

} // namespace lanewise::driver

#endif
