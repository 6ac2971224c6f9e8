add_executable(lanewise-bisect Main.cpp)
target_link_libraries(lanewise-bisect PRIVATE lanewise-options LLVM)
set_target_properties(lanewise-bisect PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${LANEWISE_BIN_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(lanewise lanewise-bisect)
install(TARGETS lanewise-bisect DESTINATION bin)
