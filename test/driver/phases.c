// No kind of run warns of a flag that the driver added.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{cc} =
// DEFINE: %{phases} = %{cc} -E %s -o a.i && %{cc} -S a.i -o a.s && \
// DEFINE:   %{cc} -c a.s -o a.o && %{cc} a.o -o a.out && \
// DEFINE:   %{cc} -x c-header %s -o a.h.pch && %{cc} -x c - -o b.out < %s && \
// DEFINE:   %{cc} -fsyntax-only %s && %{cc} -MD -c %s -o a.o
// REDEFINE: %{cc} = lanewise-cc -Werror -fpssa-roundtrip
// RUN: %{phases}
// REDEFINE: %{cc} = lanewise-cc -Werror %{neon}
// RUN: %{phases}

// The plugin needs no driver.
// RUN: clang -fplugin=%plugin -Werror -c %s -o a.o

// An installation works after a move, to any path.
// RUN: cmake --install %build --prefix first
// RUN: mv first "é, moved"
// RUN: "%t/é, moved/bin/lanewise-c++" -x c++ %s -o moved.out && ./moved.out
// RUN: "%t/é, moved/bin/lanewise-cc" %{sme} %s -o moved.out

#if !__RIPPLE__
#error "__RIPPLE__ is not defined"
#endif

int main(void) {}
