/// \file
/// All that depends on the operating system, beyond POSIX threads. Part of
/// <ripple/thread.h>.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_HOST_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_HOST_H

#include "thread_basics.h"

/// Gives a declaration the symbol of a function of the C library.
#define __RIPPLE_THD_LIBC(name)                                                \
  __RIPPLE_THD_PREFIXED(__USER_LABEL_PREFIX__, name)
#define __RIPPLE_THD_PREFIXED(prefix, name) __RIPPLE_THD_LABEL(prefix, name)
#define __RIPPLE_THD_LABEL(prefix, name) __asm__(#prefix name)

// <unistd.h> would take names such as `read` and `pause` from the program.
int __ripple_thd_process(void) __RIPPLE_THD_LIBC("getpid");

// Strict C has no sigset_t, pthread_sigmask, SIG_BLOCK or SIG_SETMASK.
struct __ripple_thd_signals {
  uint64_t words[16];
};
int __ripple_thd_mask(int how, const struct __ripple_thd_signals *signals,
                      struct __ripple_thd_signals *old)
    __RIPPLE_THD_LIBC("pthread_sigmask");

#ifdef __APPLE__

enum { __ripple_thd_add_to_mask = 1, __ripple_thd_set_mask = 3 };

int __ripple_thd_ask(const char *name, void *value, size_t *bytes, void *change,
                     size_t change_bytes) __RIPPLE_THD_LIBC("sysctlbyname");

__RIPPLE_THD_FUNCTION unsigned __ripple_thd_cpus(void) {
  int count = 1;
  size_t bytes = sizeof count;
  __ripple_thd_ask("hw.activecpu", &count, &bytes, NULL, 0);
  return (unsigned)count;
}

__RIPPLE_THD_FUNCTION unsigned __ripple_thd_cpus_within_quota(void) {
  return __ripple_thd_cpus();
}

#else

enum { __ripple_thd_add_to_mask = 0, __ripple_thd_set_mask = 2 };
enum { __ripple_thd_line_size = 4096 };

// <sched.h> declares this only under _GNU_SOURCE.
int __ripple_thd_affinity(int process, size_t bytes, void *mask)
    __RIPPLE_THD_LIBC("sched_getaffinity");

/// How many CPUs the calling thread may run on.
__RIPPLE_THD_FUNCTION unsigned __ripple_thd_cpus(void) {
  uint64_t mask[__ripple_thd_most_threads / 64] = {0};
  int count = 0;
  __ripple_thd_affinity(0, sizeof mask, mask);
  for (size_t word = 0; word < sizeof mask / sizeof *mask; ++word)
    count += __builtin_popcountll(mask[word]);
  return count ? (unsigned)count : 1;
}

/// Reads a line without its end, and skips what does not fit.
__RIPPLE_THD_FUNCTION int __ripple_thd_read_line(FILE *file, char *line) {
  if (!fgets(line, __ripple_thd_line_size, file))
    return 0;
  char *end = strchr(line, '\n');
  if (end)
    *end = 0;
  for (int next = 0; !end && next != '\n' && next != EOF;)
    next = getc(file);
  return 1;
}

/// Takes the text before the next `separator` off the front of `*rest`.
__RIPPLE_THD_FUNCTION char *__ripple_thd_split(char **rest, char separator) {
  char *field = *rest, *end = strchr(field, separator);
  *rest = end ? end + 1 : field + strlen(field);
  if (end)
    *end = 0;
  return field;
}

/// Whether `cpu` is in a list with commas, which this uses up.
__RIPPLE_THD_FUNCTION int __ripple_thd_names_cpu(char *list) {
  while (*list)
    if (strcmp(__ripple_thd_split(&list, ','), "cpu") == 0)
      return 1;
  return 0;
}

/// Decodes a path of the mount table, in which a space is `\040`.
__RIPPLE_THD_FUNCTION char *__ripple_thd_unescape(char *path) {
  for (char *at = path; (at = strchr(at, '\\')) && strlen(at) > 3; ++at) {
    *at = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
    memmove(at + 1, at + 4, strlen(at + 4) + 1);
  }
  return path;
}

/// The caller's group in the hierarchy of that version of cgroups, within
/// `line`, or else null.
__RIPPLE_THD_FUNCTION char *__ripple_thd_own_group(int version, char *line) {
  FILE *groups = fopen("/proc/self/cgroup", "re");
  char *group = NULL;
  if (!groups)
    return NULL;
  while (!group && __ripple_thd_read_line(groups, line)) {
    char *rest = line;
    const char *hierarchy = __ripple_thd_split(&rest, ':');
    char *controllers = __ripple_thd_split(&rest, ':');
    if (version == 2 ? strcmp(hierarchy, "0") == 0
                     : __ripple_thd_names_cpu(controllers))
      group = rest;
  }
  fclose(groups);
  return group;
}

/// Word `index` of a file of `group` as a number, or 0 if it is none.
__RIPPLE_THD_FUNCTION long long __ripple_thd_setting(const char *mount,
                                                     const char *group,
                                                     const char *name,
                                                     int index) {
  char text[__ripple_thd_line_size], *rest = text;
  snprintf(text, sizeof text, "%s%s/%s", mount, group, name);
  FILE *file = fopen(text, "re");
  if (!file)
    return 0;
  int has_line = __ripple_thd_read_line(file, text);
  fclose(file);
  while (index--)
    __ripple_thd_split(&rest, ' ');
  return has_line ? strtoll(rest, NULL, 10) : 0;
}

/// Lowers `cpus` to the quotas of the caller's group and of its ancestors, in a
/// hierarchy whose group `root` is at `mount`.
__RIPPLE_THD_FUNCTION unsigned __ripple_thd_limit(unsigned cpus, int version,
                                                  const char *root,
                                                  const char *mount) {
  char line[__ripple_thd_line_size];
  char *group = __ripple_thd_own_group(version, line);
  size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
  if (!group || strncmp(group, root, hidden) != 0 ||
      (group[hidden] && group[hidden] != '/'))
    return cpus;
  for (group += hidden;; *strrchr(group, '/') = 0) {
    long long quota = __ripple_thd_setting(
        mount, group, version == 2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    long long period =
        version == 2
            ? __ripple_thd_setting(mount, group, "cpu.max", 1)
            : __ripple_thd_setting(mount, group, "cpu.cfs_period_us", 0);
    if (quota > 0 && period > 0 && (quota - 1) / period < cpus)
      cpus = (unsigned)((quota - 1) / period) + 1;
    if (!*group)
      return cpus;
  }
}

/// How many CPUs the caller may both run on and, rounding up, keep busy.
__RIPPLE_THD_FUNCTION unsigned __ripple_thd_cpus_within_quota(void) {
  unsigned cpus = __ripple_thd_cpus();
  FILE *mounts = fopen("/proc/self/mountinfo", "re");
  char line[__ripple_thd_line_size];
  if (!mounts)
    return cpus;
  // ID PARENT DEVICE ROOT MOUNT ... - TYPE SOURCE OPTIONS
  while (__ripple_thd_read_line(mounts, line)) {
    char *rest = line;
    for (int skipped = 0; skipped < 3; ++skipped)
      __ripple_thd_split(&rest, ' ');
    const char *root = __ripple_thd_unescape(__ripple_thd_split(&rest, ' '));
    const char *mount = __ripple_thd_unescape(__ripple_thd_split(&rest, ' '));
    if (strstr(rest, " - cgroup2 "))
      cpus = __ripple_thd_limit(cpus, 2, root, mount);
    else if (strstr(rest, " - cgroup ") &&
             __ripple_thd_names_cpu(strrchr(rest, ' ') + 1))
      cpus = __ripple_thd_limit(cpus, 1, root, mount);
  }
  fclose(mounts);
  return cpus;
}

#endif // __APPLE__

#endif
