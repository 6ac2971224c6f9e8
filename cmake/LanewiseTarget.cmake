# Defines Lanewise::Lanewise, for find_package and FetchContent alike.
cmake_policy(VERSION 3.25)

# Sets `result` to the architecture that `language` is compiled for.
function(lanewise_get_architecture language result)
  separate_arguments(flags UNIX_COMMAND
    "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}")
  if(CMAKE_${language}_COMPILER_TARGET)
    list(PREPEND flags --target=${CMAKE_${language}_COMPILER_TARGET})
  endif()
  execute_process(COMMAND ${CMAKE_${language}_COMPILER} ${flags} -print-target-triple
    OUTPUT_VARIABLE triple ERROR_QUIET)
  string(REGEX MATCH "^[^-]+" architecture "${triple}")
  set(${result} ${architecture} PARENT_SCOPE)
endfunction()

# Sets `result` to a condition that holds for a target that is built with LTO.
function(lanewise_get_lto_condition language result)
  set(ipo INTERPROCEDURAL_OPTIMIZATION)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(REGEX MATCH -flto everywhere "${CMAKE_${language}_FLAGS}
    ${CMAKE_${language}_FLAGS_${type}} ${CMAKE_EXE_LINKER_FLAGS} ${CMAKE_SHARED_LINKER_FLAGS}")
  set(signs ${everywhere}
    $<TARGET_PROPERTY:${ipo}>
    $<TARGET_PROPERTY:${ipo}_$<UPPER_CASE:$<CONFIG>>>
    $<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,INCLUDE,^-flto>)
  list(JOIN signs ">,$<BOOL:" tests)
  set(${result} $<OR:$<BOOL:${tests}>> PARENT_SCOPE)
endfunction()

# `home` holds the plugin and the runtime. Sets `fault` to a message, and defines
# nothing, if neither C nor C++ is compiled by Clang 22.
function(lanewise_add_target home include fault)
  set(compilers)
  set(usable)
  foreach(language C CXX)
    set(compiler "${CMAKE_${language}_COMPILER_ID} ${CMAKE_${language}_COMPILER_VERSION}")
    if(compiler MATCHES "^Clang 22\\.")
      set(usable ${language})
    elseif(CMAKE_${language}_COMPILER_LOADED)
      string(APPEND compilers " The ${language} compiler is ${compiler}.")
    endif()
  endforeach()
  if(NOT usable)
    set(${fault} "Lanewise needs C or C++ compiled by Clang 22.${compilers} Configure a \
new directory with -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22." PARENT_SCOPE)
    return()
  endif()
  set(${fault} "" PARENT_SCOPE)
  if(TARGET Lanewise::Lanewise)
    return()
  endif()

  add_library(Lanewise::Lanewise INTERFACE IMPORTED GLOBAL)
  target_include_directories(Lanewise::Lanewise INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:${include}>)
  target_compile_definitions(Lanewise::Lanewise INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:__RIPPLE__=1>)

  # The entry in the dependency file rebuilds objects when the plugin changes.
  set(plugin ${home}/Lanewise-22.so)
  set(load -fplugin=${plugin} -Xclang=-fdepfile-entry=${plugin})
  set(refuse -include${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WrongCompiler.h)
  foreach(language C CXX)
    set(version $<${language}_COMPILER_VERSION>)
    set(right $<AND:$<${language}_COMPILER_ID:Clang>,$<VERSION_GREATER_EQUAL:${version},22>,$<VERSION_LESS:${version},23>>)
    target_compile_options(Lanewise::Lanewise INTERFACE
      "$<$<COMPILE_LANGUAGE:${language}>:$<${right}:${load}>$<$<NOT:${right}>:${refuse}>>")
  endforeach()

  # No other linker can load a pass plugin.
  lanewise_get_lto_condition(${usable} lto)
  target_link_options(Lanewise::Lanewise INTERFACE
    "$<$<AND:$<OR:$<LINK_LANG_AND_ID:C,Clang>,$<LINK_LANG_AND_ID:CXX,Clang>>,${lto}>:-fuse-ld=lld;--for-linker=--load-pass-plugin=${home}/LanewiseOpt-22.so>")

  lanewise_get_architecture(${usable} architecture)
  if(architecture STREQUAL "aarch64")
    # Clang has multiversioning only with compiler-rt. The link need not use that.
    target_compile_options(Lanewise::Lanewise INTERFACE
      "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:--rtlib=compiler-rt>")
    target_link_libraries(Lanewise::Lanewise INTERFACE ${home}/${architecture}/liblanewise-rt.a)
  endif()
endfunction()
