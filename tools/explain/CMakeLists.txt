file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise-explain ${sources})
target_include_directories(lanewise-explain PRIVATE ..)
target_link_libraries(lanewise-explain PRIVATE lanewise-options LLVM)
set_target_properties(lanewise-explain PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_BIN_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(lanewise lanewise-explain)
install(TARGETS lanewise-explain DESTINATION bin)
