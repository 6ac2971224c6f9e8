cmake_minimum_required(VERSION 3.25)
project(Lanewise VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)

include(cmake/Layers.cmake)

add_subdirectory(src)
