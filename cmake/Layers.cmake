# What every C++ target of the compiler shares.
add_library(lanewise-options INTERFACE)
target_include_directories(lanewise-options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(lanewise-options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(lanewise-options INTERFACE -fno-exceptions -Wall -Wextra)

# Parsing LLVM's headers is most of the cost of a source file.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch.cpp CONTENT "")
add_library(lanewise-pch OBJECT ${PROJECT_BINARY_DIR}/pch.cpp)
target_link_libraries(lanewise-pch PRIVATE lanewise-options)
target_precompile_headers(lanewise-pch PRIVATE
  <llvm/ADT/SetVector.h>
  <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/TargetTransformInfo.h>
  <llvm/Analysis/ValueTracking.h>
  <llvm/IR/Dominators.h>
  <llvm/IR/IRBuilder.h>
  <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h>
  <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h>)

# Makes the current directory the library lanewise-<name>, which may use the
# layers listed after the name.
function(lanewise_add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(lanewise-${name} STATIC ${sources})
  list(TRANSFORM ARGN PREPEND lanewise-)
  target_link_libraries(lanewise-${name} PUBLIC lanewise-options ${ARGN})
  target_precompile_headers(lanewise-${name} REUSE_FROM lanewise-pch)
endfunction()
