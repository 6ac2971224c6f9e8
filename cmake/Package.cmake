# What lets other builds find Lanewise, and the Debian package. Every path in an
# installation is relative, so that it can be moved.
include(CMakePackageConfigHelpers)

set(for_cmake ${PROJECT_BINARY_DIR}/lib/cmake/Lanewise)
foreach(file LanewiseConfig.cmake LanewiseTarget.cmake WrongCompiler.h)
  configure_file(cmake/${file} ${for_cmake}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${for_cmake}/LanewiseConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
foreach(file lanewise.pc lanewise-aarch64.pc lanewise-lto.pc lanewise-sme.pc)
  configure_file(cmake/${file}.in lib/pkgconfig/${file} @ONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig
  DESTINATION lib)

# Meson takes any flag that ends in .so for a library, and adds linker flags.
file(CREATE_LINK Lanewise-22.so ${LANEWISE_LIB_DIR}/Lanewise-22.plugin SYMBOLIC)
install(FILES ${LANEWISE_LIB_DIR}/Lanewise-22.plugin DESTINATION lib/lanewise)

# The headers have a directory to themselves, since -isystem /usr/include would
# reorder the search. The links are for editors, which look in the usual places.
install(DIRECTORY include DESTINATION lib/lanewise)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} include/*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(header ${headers})
  file(CREATE_LINK ../lib/lanewise/${header} ${PROJECT_BINARY_DIR}/${header} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/include DESTINATION .)

install(FILES README.md CHANGELOG.md cmake/copyright DESTINATION share/doc/lanewise)
install(DIRECTORY docs examples DESTINATION share/doc/lanewise
  PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_CONTACT "Lanewise maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Lanewise compiles scalar-looking C and C++ into vector and matrix code for x86
and Arm, automatically or as directed in the Ripple language.")
set(packages clang-22 lld-22
  # The plugin takes its symbols from these without naming them.
  libclang-cpp22 libllvm22
  # The resource directory for AArch64 has links into these.
  libclang-common-22-dev libclang-rt-22-dev)
list(TRANSFORM packages APPEND " (>= 1:22.1)")
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
# For llvm-ar, which CMake wants under LTO.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS llvm-22)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${LANEWISE_LIB_DIR})
include(CPack)
