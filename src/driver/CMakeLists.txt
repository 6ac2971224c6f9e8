add_executable(lanewise-cc Command.cpp Driver.cpp)
target_compile_definitions(lanewise-cc PRIVATE
  LANEWISE_CLANG="${LANEWISE_CLANG}"
  LANEWISE_HOST_TRIPLE="${LLVM_HOST_TRIPLE}"
  LANEWISE_OPT_PLUGIN="$<TARGET_FILE_NAME:lanewise-opt-plugin>"
  LANEWISE_PLUGIN="$<TARGET_FILE_NAME:lanewise-plugin>"
  LANEWISE_VERSION="${PROJECT_VERSION}")
# The archives, since loading all of LLVM would slow down every compilation.
target_link_libraries(lanewise-cc PRIVATE lanewise-options
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
set_target_properties(lanewise-cc PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_BIN_DIR})
add_dependencies(lanewise lanewise-cc)

file(MAKE_DIRECTORY ${LANEWISE_BIN_DIR})
file(CREATE_LINK lanewise-cc ${LANEWISE_BIN_DIR}/lanewise-c++ SYMBOLIC)
configure_file(fingerprint.h ${LANEWISE_LIB_DIR} COPYONLY)
install(FILES fingerprint.h DESTINATION lib/lanewise)
install(TARGETS lanewise-cc DESTINATION bin)
install(FILES ${LANEWISE_BIN_DIR}/lanewise-c++ DESTINATION bin)
