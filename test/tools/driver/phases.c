// No kind of run warns of a flag that the driver added.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} =
// DEFINE: %{phases} = %{cc} -E %s -o a.i && %{cc} -S a.i -o a.s && \
// DEFINE:   %{cc} -c a.s -o a.o && %{cc} a.o -o a.out && \
// DEFINE:   %{cc} -x c-header %s -o a.h.pch && %{cc} -x c - -o b.out < %s && \
// DEFINE:   %{cc} -fsyntax-only %s && %{cc} -MD -c %s -o a.o && \
// DEFINE:   %{cc} -M %s && %{cc} -c -x assembler-with-cpp /dev/null -o a.o && \
// DEFINE:   %{cc} -shared -fPIC %s -o a.so && %{cc} -r a.o -o b.o
// REDEFINE: %{cc} = lanewise-cc -Werror -fpssa-roundtrip
// RUN: %{phases}
// REDEFINE: %{cc} = lanewise-cc -Werror %{neon}
// RUN: %{phases}

// Nor one under LTO, where the driver chooses the linker.
// RUN: lanewise-cc -Werror -flto -c %s -o a.o && lanewise-cc -Werror -flto a.o
// RUN: lanewise-cc -Werror -flto -x c-header %s -o a.h.pch
// RUN: lanewise-cc %{neon} -v

// The plugin needs no driver.
// RUN: clang -fplugin=%plugin -Werror -c %s -o a.o

// A library of candidates is an input, and so is a dependency.
// RUN: %cc -c -emit-llvm %s -o library.bc
// RUN: %cc -MD -fripple-lib=library.bc -c %s -o a.o && grep library.bc a.d

#if !__RIPPLE__
#error "__RIPPLE__ is not defined"
#endif

int main(void) {}
