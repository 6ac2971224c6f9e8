// Upstream Ripple's flags are accepted, and ours reach the plugin.
// RUN: %cc -Werror -c %s -o %t.o -fenable-ripple -Wripple -fdisable-ripple-lib \
// RUN:   -mllvm -ripple-pad-to-target-simd -mllvm -ripple-vectorize-analyze
// RUN: %cc -### -c %s -fripple-lib=a.bc -fripple-lib "b c.bc" -fpssa-roundtrip \
// RUN:   -mllvm -ripple-disable-link -mllvm -other 2>&1 | FileCheck %s

// Likewise in nested response files, as Windows editors save them.
// RUN: %python -c "import sys; open(sys.argv[1], 'wb').write( \
// RUN:   b'\xef\xbb\xbf-fripple-lib=a.bc\r\n-fripple-lib \'b c.bc\'\r\n')" %t.inner
// RUN: echo "@%t.inner -fpssa-roundtrip -mllvm -ripple-disable-link -mllvm -other" > %t.outer
// RUN: %cc -### -c %s @%t.outer 2>&1 | FileCheck %s

// CHECK: "ripple-lib=a.bc"
// CHECK-SAME: "ripple-lib=b c.bc"
// CHECK-SAME: "pssa-roundtrip"
// CHECK-SAME: "ripple-disable-link"
// CHECK-SAME: "-mllvm" "-other"

// The two spellings of our flags keep their order, so that the later wins.
// RUN: %cc -### -c %s -fplugin-arg-lanewise-no-supervectorize -fsupervectorize 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ORDER
// ORDER: "no-supervectorize" {{.*}}"supervectorize"

// A response file may be longer than a command line.
// RUN: %python -c "print(('-DUNUSED=' + 'x' * 999 + ' ') * 9000, '-fenable-ripple')" > %t.long
// RUN: echo TEXT | %cc -E - @%t.long '-DTEXT="a \\ $b"' | grep -F '"a \\ $b"'

// RUN: not %cc -c %s @%t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: no such file or directory: '@

// RUN: not %cc -c %s -o %t.o -fplugin-arg-lanewise-bogus 2>&1 | FileCheck %s --check-prefix=BOGUS
// BOGUS: error: unknown Lanewise plugin argument 'bogus'

// RUN: %cc --version | FileCheck %s --check-prefix=VERSION
// Build systems take the first number for Clang's version.
// VERSION: {{^Lanewise on [^0-9]*}}clang version 22
// VERSION: {{^Lanewise [0-9.]+$}}

// RUN: %cxx --help | FileCheck %s --check-prefix=HELP
// HELP: Lanewise compiles
// HELP: -fno-supervectorize
// HELP: OVERVIEW: clang

// The value of a flag is not taken for a flag.
// RUN: %cc -Xlinker --version | FileCheck %s --check-prefix=LINKER --implicit-check-not=Lanewise
// LINKER: GNU ld

int main(void) {}
