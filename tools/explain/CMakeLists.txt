file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise-explain ${sources} ../driver/Command.cpp)
target_include_directories(lanewise-explain PRIVATE ..)
target_link_libraries(lanewise-explain PRIVATE lanewise-options LLVM
  ${LLVM_LIBRARY_DIR}/libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
set_target_properties(lanewise-explain PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_BIN_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(lanewise lanewise-explain)
install(TARGETS lanewise-explain DESTINATION bin)
