# The runtime is built by the Clang that Lanewise drives, for the machines that
# programs run on. It includes no header of the C library, so needs no sysroot.
set(directory ${LANEWISE_LIB_DIR}/aarch64)
set(archive ${directory}/liblanewise-rt.a)

# A program keeps BTI, PAC or GCS only if every object in it is marked for them.
foreach(source cpu_features.c sme_abi.S sme_features.c sme_memory.c)
  add_custom_command(OUTPUT ${source}.o
    COMMAND ${LANEWISE_CLANG} --target=aarch64-linux-gnu -O2 -fPIC -ffreestanding
            -mgeneral-regs-only -mbranch-protection=standard -fvisibility=hidden
            -Wall -Wextra -Werror
            -c ${CMAKE_CURRENT_SOURCE_DIR}/aarch64/${source} -o ${source}.o
    DEPENDS aarch64/${source} aarch64/host.h
    VERBATIM)
  list(APPEND objects ${source}.o)
endforeach()

add_custom_command(OUTPUT ${archive}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar rcs ${archive} ${objects}
  DEPENDS ${objects}
  VERBATIM)
configure_file(aarch64/runtime.cfg ${directory}/runtime.cfg COPYONLY)

# Clang has multiversioning on AArch64 only with --rtlib=compiler-rt. A command
# that also links takes this resource directory, where that library is libgcc.
execute_process(COMMAND ${LANEWISE_CLANG} -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
configure_file(aarch64/builtins.ld
  ${directory}/clang/lib/aarch64-unknown-linux-gnu/libclang_rt.builtins.a COPYONLY)
foreach(part include lib/linux share)
  file(CREATE_LINK ${resources}/${part} ${directory}/clang/${part} SYMBOLIC)
endforeach()

add_custom_target(lanewise-runtime DEPENDS ${archive})
add_dependencies(lanewise lanewise-runtime)
install(DIRECTORY ${directory} DESTINATION lib/lanewise)
