/// \file
/// How the parts of <ripple/thread.h> declare their functions, and fail.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_BASICS_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_BASICS_H

#include "declare.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// Starts a function of the runtime, whose counts wrap round by design.
#define __RIPPLE_THD_FUNCTION                                                  \
  static __inline__ __attribute__((                                            \
      __unused__, __no_sanitize__("unsigned-integer-overflow")))

enum { __ripple_thd_most_threads = 4096 };

__attribute__((__noreturn__, __cold__,
               __format__(__printf__, 1, 2))) __RIPPLE_THD_FUNCTION void
__ripple_thd_fail(const char *format, ...) {
  char text[256];
  va_list values;
  va_start(values, format);
  vsnprintf(text, sizeof text, format, values);
  va_end(values);
  fprintf(stderr, "ripple: error: %s\n", text);
  abort();
}

/// Fails if a function of POSIX threads has returned `error`.
__RIPPLE_THD_FUNCTION void __ripple_thd_require(int error, const char *action) {
  if (error)
    __ripple_thd_fail("cannot %s: %s", action, strerror(error));
}

__RIPPLE_THD_FUNCTION void *__ripple_thd_allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory)
    __ripple_thd_fail("out of memory for the thread runtime");
  return memory;
}

#endif
