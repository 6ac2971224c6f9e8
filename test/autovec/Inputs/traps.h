/// \file
/// Calls a generated nest, and goes on if it traps.

#ifndef LANEWISE_TEST_TRAPS_H
#define LANEWISE_TEST_TRAPS_H

#include "check.h"

#include <stdbool.h>
#include <string.h>

#define NEST_PARAMETERS                                                        \
  int N, int M, int K, char *A, char *B, char *C, char *D, char *E, char *F,   \
      char *G, char *H, char *I, char *J, char *L, char *O
typedef void Nest(NEST_PARAMETERS);

#ifdef __wasm__

/// The program that runs this one has it.
__attribute__((import_module("host"), import_name("attempt"))) int
attemptInHost(Nest *Code, NEST_PARAMETERS);

/// A trap leaves the stack pointer behind, and a frame of its own restores it.
__attribute__((optnone)) static int attempt(Nest *Code, NEST_PARAMETERS) {
  return attemptInHost(Code, N, M, K, A, B, C, D, E, F, G, H, I, J, L, O);
}

static void abandon(void) { __builtin_trap(); }
static void catchTraps(void) {}
static const char *nameOfTrap(int Trap) { return "a trap"; }
static void protectPages(char *Start, size_t Bytes, bool MayWrite) {}
static void *reserve(size_t Bytes) { return GUARDED(char, Bytes); }

#else

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf Abandon;

/// Returns zero, or what stopped the code.
static int attempt(Nest *Code, NEST_PARAMETERS) {
  int Signal = sigsetjmp(Abandon, 1);
  if (Signal)
    return Signal;
  alarm(20);
  Code(N, M, K, A, B, C, D, E, F, G, H, I, J, L, O);
  return 0;
}

static void abandon(void) { siglongjmp(Abandon, 1); }
static void onSignal(int Signal) { siglongjmp(Abandon, Signal); }

static void catchTraps(void) {
  const int Signals[] = {SIGILL, SIGTRAP, SIGFPE, SIGSEGV, SIGBUS, SIGALRM};
  for (size_t I = 0; I < sizeof Signals / sizeof *Signals; ++I)
    signal(Signals[I], onSignal);
}

static const char *nameOfTrap(int Trap) { return strsignal(Trap); }

static void protectPages(char *Start, size_t Bytes, bool MayWrite) {
  uintptr_t Before = (uintptr_t)Start % sysconf(_SC_PAGESIZE);
  CHECK(Before + Bytes == 0 ||
        !mprotect(Start - Before, Before + Bytes,
                  PROT_READ | (MayWrite ? PROT_WRITE : 0)));
}

/// Zeros that take no memory until they are touched.
static void *reserve(size_t Bytes) {
  void *Start = mmap(NULL, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(Start != MAP_FAILED);
  return Start;
}

#endif

#endif
