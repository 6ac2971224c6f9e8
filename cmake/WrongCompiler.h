/// \file
/// Included in the sources of a language whose compiler cannot load the plugin.

#error "Lanewise needs Clang 22: set CC=clang-22 and CXX=clang++-22 for CMake"
