project('consumer', 'c', 'cpp',
        default_options: ['c_std=c17', 'cpp_std=c++20', 'werror=true'])

cc = meson.get_compiler('c')
assert(cc.get_id() == 'clang' and cc.version().startswith('22.'))

# If this is not found, the compiler has to be lanewise-cc.
lanewise = dependency('lanewise', method: 'pkg-config', required: false)
kernel = shared_library('kernel', 'kernel.c', dependencies: lanewise)
executable('consumer', 'main.c', 'count.S', link_with: kernel, dependencies: lanewise)
executable('lanes', 'lanes.cpp', dependencies: lanewise)
