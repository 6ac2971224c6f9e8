/// \file
/// Refuses a program that is not the Clang or LLVM that we were built for.
///
/// There, the loader would give up on some missing C++ symbol before any
/// constructor ran. But it relocates the libraries that a plugin needs first,
/// and calls their resolvers to do so. So this library's resolver is the check.

#include <llvm/Config/llvm-config.h>
#include <stdio.h>
#include <unistd.h>

// Absent from GCC, and from LLVM before 16.
__attribute__((weak)) void LLVMGetVersion(unsigned *Major, unsigned *Minor,
                                          unsigned *Patch);

typedef void Function(void);

static Function *checkHost(void) {
  unsigned Major = 0, Minor = 0, Patch = 0;
  if (LLVMGetVersion)
    LLVMGetVersion(&Major, &Minor, &Patch);
  if (Major == LLVM_VERSION_MAJOR && Minor == LLVM_VERSION_MINOR)
    return NULL;

  fprintf(stderr, "error: the Lanewise plugin needs Clang %d.%d, ",
          LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR);
  if (Major != 0)
    fprintf(stderr, "not %u.%u, ", Major, Minor);
  fprintf(stderr, "so compile with lanewise-cc or clang-%d\n",
          LLVM_VERSION_MAJOR);
  _exit(1);
}

Function resolved __attribute__((ifunc("checkHost"), visibility("hidden")));
Function *const LanewiseHostCheck = resolved;
