cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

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
add_subdirectory(runtime)

option(LANEWISE_TESTS "Build what the tests and benchmarks need" ${PROJECT_IS_TOP_LEVEL})
if(LANEWISE_TESTS)
  add_subdirectory(test)
  add_subdirectory(utils)
endif()
