# QEMU 9 raised the oldest plugin interface that it accepts from 1 to 2.
add_custom_target(lanewise-icount)
foreach(api 1 2)
  add_library(icount-${api} MODULE EXCLUDE_FROM_ALL icount.c)
  target_compile_definitions(icount-${api} PRIVATE QEMU_PLUGIN_API=${api})
  target_compile_options(icount-${api} PRIVATE -O2 -Wall -Wextra)
  add_dependencies(lanewise-icount icount-${api})
endforeach()
