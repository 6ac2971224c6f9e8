# The part that needs only LLVM.
set(pipeline_sources
  Options.cpp Passes.cpp PassNames.cpp Pipeline.cpp StaleReads.cpp
  UnrolledDifferences.cpp)
add_library(lanewise-pipeline OBJECT ${pipeline_sources})
target_link_libraries(lanewise-pipeline
  PUBLIC lanewise-ripple lanewise-autovec lanewise-roundtrip)
target_precompile_headers(lanewise-pipeline REUSE_FROM lanewise-pch)
set_source_files_properties(PassNames.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

add_library(lanewise-host-check SHARED HostCheck.c)
target_link_libraries(lanewise-host-check PRIVATE lanewise-options)
# The check runs before the loader has filled in the procedure linkage table.
target_compile_options(lanewise-host-check PRIVATE -fno-plt -fno-builtin)
target_link_options(lanewise-host-check INTERFACE LINKER:--no-as-needed)
set_target_properties(lanewise-host-check PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${LANEWISE_LIB_DIR})
install(TARGETS lanewise-host-check DESTINATION lib/lanewise)

# A module takes the symbols of LLVM and Clang from the program that loads it.
function(add_module target name)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE lanewise-pipeline lanewise-host-check)
  target_precompile_headers(${target} REUSE_FROM lanewise-pch)
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH $ORIGIN
    PREFIX ""
    OUTPUT_NAME ${name}-${LLVM_VERSION_MAJOR}
    LIBRARY_OUTPUT_DIRECTORY ${LANEWISE_LIB_DIR})
  add_dependencies(lanewise ${target})
  install(TARGETS ${target} DESTINATION lib/lanewise)
endfunction()

file(GLOB clang_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM clang_sources ${pipeline_sources})
add_module(lanewise-plugin Lanewise ${clang_sources})

# opt and LLD cannot load that one: they have no Clang in them, and Clang's
# library defines some of the same command-line options as opt does.
add_module(lanewise-opt-plugin LanewiseOpt)
