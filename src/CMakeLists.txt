add_subdirectory(pssa)
add_subdirectory(simd)
add_subdirectory(ripple)
