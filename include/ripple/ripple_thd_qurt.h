/// \file
/// The names by which programs written for Hexagon start their threads.

#ifndef LANEWISE_RIPPLE_RIPPLE_THD_QURT_H
#define LANEWISE_RIPPLE_RIPPLE_THD_QURT_H

#include "thread.h"

/// Another name for ripple_thd_runtime_t.
typedef ripple_thd_runtime_t qthd_runtime_t;

/// Another name for ripple_thd_start.
__RIPPLE_THD_FUNCTION qthd_runtime_t *qthd_runtime_init(unsigned threads) {
  return ripple_thd_start(threads);
}

/// Another name for ripple_thd_stop.
__RIPPLE_THD_FUNCTION void qthd_runtime_exit(qthd_runtime_t *runtime) {
  ripple_thd_stop(runtime);
}

#endif
