# Lanewise inside another project, as under FetchContent. The plugin runs in the
# compiler, so it is a build of its own: the other project's languages, flags,
# sanitizers, build type and target machine have no bearing on it.
include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/LanewiseTarget.cmake)

set(build ${CMAKE_CURRENT_BINARY_DIR}/build)
set(home ${build}/lib/lanewise)
lanewise_add_target(${home} ${CMAKE_CURRENT_SOURCE_DIR}/include fault)
if(fault)
  message(FATAL_ERROR "${fault}")
endif()
get_target_property(runtime Lanewise::Lanewise INTERFACE_LINK_LIBRARIES)
if(NOT runtime)
  set(runtime)
endif()

foreach(name LLVM_DIR CMAKE_MAKE_PROGRAM CMAKE_CXX_COMPILER_LAUNCHER
             CMAKE_DISABLE_PRECOMPILE_HEADERS)
  if(${name})
    list(JOIN ${name} "|" value)
    list(APPEND inherited -D${name}=${value})
  endif()
endforeach()

string(REPLACE " Multi-Config" "" generator ${CMAKE_GENERATOR})
set(clean_cmake ${CMAKE_COMMAND} -E env
  --unset=CC --unset=CXX --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
  --unset=CMAKE_BUILD_TYPE --unset=CMAKE_TOOLCHAIN_FILE ${CMAKE_COMMAND})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)

ExternalProject_Add(lanewise
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}
  BINARY_DIR ${build}
  LIST_SEPARATOR |
  CONFIGURE_COMMAND ${clean_cmake} -S <SOURCE_DIR> -B <BINARY_DIR> -G ${generator}
                    --no-warn-unused-cli ${inherited}
  BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR> --parallel ${cores}
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${home}/Lanewise-22.so ${runtime}
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND "")
add_dependencies(Lanewise::Lanewise lanewise)
