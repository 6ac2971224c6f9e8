# What a bare `cmake -B DIR` gets: Clang 22, optimizing, with assertions.
find_program(LANEWISE_DEFAULT_CLANG clang-22)
if(LANEWISE_DEFAULT_CLANG AND NOT DEFINED ENV{CC} AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22 CACHE STRING "C compiler")
  set(CMAKE_CXX_COMPILER clang++-22 CACHE STRING "C++ compiler")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT DEFINED ENV{CMAKE_BUILD_TYPE})
  set(CMAKE_CXX_FLAGS_INIT -O2)
endif()
