// ripple_thd_start(0) stays within the quota of the caller's cgroup. The files
// and the 16 CPUs are made up.
// RUN: %cc -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all %s \
// RUN:   -Wl,--wrap=fopen,--wrap=sched_getaffinity -o %t && %t

#include "check.h"
#include <ripple/thread.h>
#include <string.h>

/// Names and contents in turn.
static const char *const *Files;

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
FILE *__wrap_fopen(const char *Name, const char *Mode) {
  for (const char *const *File = Files; *File; File += 2)
    if (strcmp(File[0], Name) == 0)
      return fmemopen((void *)File[1], strlen(File[1]), "r");
  return NULL;
}

int __wrap_sched_getaffinity(int Process, size_t Bytes, uint64_t *Mask) {
  *Mask = 0xffff;
  return 0;
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

static size_t threadsWith(const char *const *Given) {
  Files = Given;
  ripple_thd_runtime_t *Runtime = ripple_thd_start(0);
  size_t Count = ripple_thd_get_block_size(ripple_thd_init(0, Runtime), 0);
  ripple_thd_stop(Runtime);
  return Count;
}

#define CHECK_THREADS(Want, Mounts, Groups, ...)                               \
  CHECK_EQ(threadsWith((const char *[]){"/proc/self/mountinfo", Mounts,        \
                                        "/proc/self/cgroup", Groups,           \
                                        __VA_ARGS__, NULL}),                   \
           Want)

#define V2(Root) "3 2 0:9 " Root " /cg rw shared:4 - cgroup2 cgroup2 rw\n"
#define V1                                                                     \
  "4 2 0:7 / /set rw - cgroup cgroup rw,cpuset\n"                              \
  "5 2 0:8 / /cpu rw - cgroup cgroup rw,cpuacct,cpu\n"

int main(void) {
  CHECK_EQ(threadsWith((const char *[]){NULL}), 16);
  CHECK_THREADS(16, V2("/"), "0::/a\n", "/cg/a/cpu.max", "max 100000\n");
  CHECK_THREADS(16, V2("/"), "0::/a\n", "/cg/a/cpu.max", "99000 1000\n");
  CHECK_THREADS(16, V2("/"), "0::/a\n", "/cg/a/cpu.max", "1000\n");
  CHECK_THREADS(2, V2("/"), "0::/a\n", "/cg/a/cpu.max", "2000 1000\n");
  CHECK_THREADS(3, V2("/"), "0::/a\n", "/cg/a/cpu.max", "2001 1000\n");
  CHECK_THREADS(1, V2("/"), "0::/\n", "/cg/cpu.max", "1000 100000\n");

  // The least of the ancestors counts.
  CHECK_THREADS(4, V2("/"), "0::/a/b/c\n", "/cg/a/b/c/cpu.max", "8000 1000\n",
                "/cg/a/cpu.max", "4000 1000\n", "/cg/cpu.max", "6000 1000\n");

  // A container may see only a part of the hierarchy.
  CHECK_THREADS(5, V2("/my\\040pod"), "0::/my pod/a\n", "/cg/a/cpu.max",
                "5000 1000\n");
  CHECK_THREADS(16, V2("/pod"), "0::/pod2\n", "/cg/cpu.max", "5000 1000\n");

  // Version 1, beside a version 2 that does not control the CPUs.
  const char *Groups = "3:cpuset:/x\n2:cpuacct,cpu:/a/b\n0::/y\n";
  CHECK_THREADS(7, V2("/") V1, Groups, "/cpu/a/b/cpu.cfs_quota_us", "-1\n",
                "/cpu/a/b/cpu.cfs_period_us", "1000\n",
                "/cpu/a/cpu.cfs_quota_us", "7000\n", "/cpu/a/cpu.cfs_period_us",
                "1000\n", "/cpu/x/cpu.cfs_quota_us", "1000\n",
                "/cpu/x/cpu.cfs_period_us", "1000\n");

  // An overlay's line can be very long.
  static char Mounts[10000];
  memset(Mounts, 'x', 9000);
  strcat(Mounts, "\n" V2("/"));
  CHECK_THREADS(2, Mounts, "0::/\n", "/cg/cpu.max", "2000 1000\n");
}
