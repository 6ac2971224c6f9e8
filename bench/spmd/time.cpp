/// \file
/// Checks the versions of one kernel, on the same data, and prints the seconds
/// that each takes.
///
///     time KERNEL WORKLOAD SCALAR VERSION...
///
/// All but the kernel's name are shared libraries, which keeps apart the inline
/// functions that versions for different CPUs have in common.

#include "timing.h"
#include "verify.h"

#include <dlfcn.h>

static void *find(const char *Library, const char *Name) {
  void *Handle = dlopen(Library, RTLD_NOW);
  if (void *Symbol = Handle ? dlsym(Handle, Name) : nullptr)
    return Symbol;
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(1);
}

int main(int Count, char **Arguments) {
  const char *Name = Arguments[1];
  Workload W(/*Emulated=*/false);
  reinterpret_cast<decltype(&prepare)>(find(Arguments[2], "prepare"))(W);
  W.Run(find(Arguments[3], Name));
  std::vector<double> Wanted = W.takeResults();

  std::vector<std::function<void()>> Runs;
  for (int I = 3; I < Count; ++I) {
    void *Kernel = find(Arguments[I], Name);
    W.Run(Kernel);
    verify(W, Wanted, Arguments[I]);
    Runs.emplace_back([&W, Kernel] { W.Run(Kernel); });
  }
  for (double Seconds : race(Runs))
    std::printf("%g\n", Seconds);
}
