add_executable(lanewise-cc ClangLine.cpp Command.cpp Driver.cpp Plan.cpp)
target_include_directories(lanewise-cc PRIVATE ..)
target_compile_definitions(lanewise-cc PRIVATE
  LANEWISE_CLANG="${LANEWISE_CLANG}"
  LANEWISE_OPT_PLUGIN="$<TARGET_FILE_NAME:lanewise-opt-plugin>"
  LANEWISE_PLUGIN="$<TARGET_FILE_NAME:lanewise-plugin>"
  LANEWISE_VERSION="${PROJECT_VERSION}")
# The archives, since loading all of LLVM would slow down every compilation.
set(archives clangDriver clangFrontend clangOptions clangLex clangBasic
  LLVMWindowsDriver LLVMOption LLVMFrontendOpenMP LLVMProfileData LLVMObject LLVMMC
  LLVMBinaryFormat LLVMTargetParser LLVMSupport LLVMDemangle)
list(TRANSFORM archives REPLACE .+ ${LLVM_LIBRARY_DIR}/lib\\0.a)
find_package(ZLIB REQUIRED)
target_link_libraries(lanewise-cc PRIVATE lanewise-options ${archives} ZLIB::ZLIB)
# Only the code that Clang's driver does not reach needs any other archive.
target_link_options(lanewise-cc PRIVATE LINKER:--gc-sections)
set_target_properties(lanewise-cc PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_BIN_DIR})
add_dependencies(lanewise lanewise-cc)

file(MAKE_DIRECTORY ${LANEWISE_BIN_DIR})
# CMake looks beside a compiler for a scanner whose name has the same prefix.
foreach(name lanewise-c++ lanewise-clang-scan-deps)
  file(CREATE_LINK lanewise-cc ${LANEWISE_BIN_DIR}/${name} SYMBOLIC)
  install(FILES ${LANEWISE_BIN_DIR}/${name} DESTINATION bin)
endforeach()
configure_file(fingerprint.h ${LANEWISE_LIB_DIR} COPYONLY)
install(FILES fingerprint.h DESTINATION lib/lanewise)
install(TARGETS lanewise-cc DESTINATION bin)
