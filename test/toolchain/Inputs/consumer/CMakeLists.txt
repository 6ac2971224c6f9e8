cmake_minimum_required(VERSION 3.25)
project(Consumer C ASM)

# With neither, the compiler has to be lanewise-cc.
if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(Lanewise GIT_REPOSITORY ${FROM_GIT} GIT_TAG tested)
  # Lanewise would not build with these.
  add_compile_options(-Weverything -Werror -fno-rtti -fsanitize=address)
  FetchContent_MakeAvailable(Lanewise)
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
  link_libraries(Lanewise::Lanewise)
elseif(FIND)
  find_package(Lanewise 0.1 REQUIRED)
  link_libraries(Lanewise::Lanewise)
endif()

add_compile_options(-Wall -Werror)
add_library(kernel SHARED kernel.c)
target_precompile_headers(kernel PRIVATE <ripple.h>)
add_executable(consumer main.c count.S)
target_link_libraries(consumer PRIVATE kernel)

if(WITH_CXX)
  enable_language(CXX)
  add_executable(lanes lanes.cpp)
endif()

if(WITH_SME)
  add_executable(za za.c kernel.c)
  target_link_options(za PRIVATE -static)
  set_target_properties(za PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
endif()
