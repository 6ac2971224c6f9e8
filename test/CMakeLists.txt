# A user who only builds and installs needs none of this.
find_package(GTest)
if(NOT GTest_FOUND)
  return()
endif()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(lanewise-unit ${unit_sources})
target_include_directories(lanewise-unit PRIVATE support)
target_link_libraries(lanewise-unit PRIVATE lanewise-ripple lanewise-roundtrip LLVM
  GTest::gtest_main)
# The precompiled header is for -fPIC, where CMake would choose -fPIE.
target_compile_options(lanewise-unit PRIVATE -fPIC)
# libc++abi puts its cxxabi.h among LLVM's headers, where it hides that of libstdc++.
target_compile_definitions(lanewise-unit PRIVATE GTEST_HAS_CXXABI_H_=0)
target_precompile_headers(lanewise-unit REUSE_FROM lanewise-pch)
set_target_properties(lanewise-unit PROPERTIES
  EXCLUDE_FROM_ALL ON
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/unit)
