/// \file
/// What a thread has for itself: a signal mask and floating-point controls.
/// Part of <ripple/thread.h>.

#ifndef LANEWISE_RIPPLE_INTERNAL_THREAD_SETTINGS_H
#define LANEWISE_RIPPLE_INTERNAL_THREAD_SETTINGS_H

#include "thread_host.h"

#include <signal.h>

/// Blocks the signals that are sent to a process, and stores the `old` mask.
/// Those that a thread brings on itself, and a profiler's, stay as they are.
__RIPPLE_THD_FUNCTION void
__ripple_thd_block_signals(struct __ripple_thd_signals *old) {
  const int kept[] = {SIGABRT, SIGBUS, SIGFPE,  SIGILL,    SIGPIPE, SIGPROF,
                      SIGSEGV, SIGSYS, SIGTRAP, SIGVTALRM, SIGXFSZ};
  struct __ripple_thd_signals blocked = {{UINT64_MAX}};
  for (size_t at = 0; at < sizeof kept / sizeof *kept; ++at)
    blocked.words[0] &= ~((uint64_t)1 << (kept[at] - 1));
  __ripple_thd_mask(__ripple_thd_add_to_mask, &blocked, old);
}

/// The rounding mode, the flushing of subnormals and the traps. <fenv.h> would
/// need -lm.
__RIPPLE_THD_FUNCTION uint64_t __ripple_thd_controls(void) {
#ifdef __x86_64__
  const uint32_t raised = 0x3f;
  uint32_t sse = 0;
  uint16_t x87 = 0;
  __asm__ __volatile__("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
  return (uint64_t)x87 << 32 | (sse & ~raised);
#elif defined(__riscv)
  uint64_t controls;
  __asm__ __volatile__("frrm %0" : "=r"(controls));
  return controls;
#else
  uint64_t controls;
  __asm__ __volatile__("mrs %0, fpcr" : "=r"(controls));
  return controls;
#endif
}

__RIPPLE_THD_FUNCTION void __ripple_thd_set_controls(uint64_t controls) {
  if (controls == __ripple_thd_controls())
    return;
#ifdef __x86_64__
  uint32_t sse = (uint32_t)controls;
  uint16_t x87 = (uint16_t)(controls >> 32);
  // The x87 would trap on an exception that was raised while it was masked.
  __asm__ __volatile__("ldmxcsr %0\n\tfnclex\n\tfldcw %1"
                       :
                       : "m"(sse), "m"(x87)
                       : "memory");
#elif defined(__riscv)
  __asm__ __volatile__("fsrm %0" : : "r"(controls) : "memory");
#else
  __asm__ __volatile__("msr fpcr, %0" : : "r"(controls) : "memory");
#endif
}

#endif
