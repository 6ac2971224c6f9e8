cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

include(cmake/Defaults.cmake)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Vectorizing C and C++ compiler, as a plugin for Clang 22")
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "Lanewise is built with Clang 22 (Debian's clang-22). Configure a new "
    "directory with -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(LLVM 22.1 CONFIG QUIET HINTS /usr/lib/llvm-22)
if(NOT EXISTS "${LLVM_INCLUDE_DIR}/clang/AST/AST.h")
  message(FATAL_ERROR "Lanewise needs the headers of LLVM 22 and Clang 22 (Debian's "
    "llvm-22-dev and libclang-22-dev). If they are elsewhere, set LLVM_DIR.")
endif()

set(LANEWISE_CLANG ${LLVM_TOOLS_BINARY_DIR}/clang)

# The build tree has the layout of an installation: the drivers find the rest
# from where they are.
set(LANEWISE_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(LANEWISE_LIB_DIR ${PROJECT_BINARY_DIR}/lib/lanewise)
file(MAKE_DIRECTORY ${LANEWISE_LIB_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${LANEWISE_LIB_DIR}/include SYMBOLIC)

# Everything that compiling a program needs.
add_custom_target(lanewise ALL)

include(cmake/Layers.cmake)

add_subdirectory(src)
add_subdirectory(tools)
add_subdirectory(runtime)
add_subdirectory(test)
add_subdirectory(utils)

include(cmake/Package.cmake)
