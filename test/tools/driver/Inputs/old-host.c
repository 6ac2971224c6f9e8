// Stands for Clang 21, which loads a plugin and has none of the symbols of 22.

#include <dlfcn.h>

void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch) {
  *Major = 21, *Minor = 1, *Patch = 0;
}

int main(int Argc, char **Argv) { dlopen(Argv[1], RTLD_LAZY); }
