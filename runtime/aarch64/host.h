/// \file
/// All that the runtime asks of the operating system.

#ifndef LANEWISE_RUNTIME_HOST_H
#define LANEWISE_RUNTIME_HOST_H

#ifdef __APPLE__

int sysctlbyname(const char *Name, void *Value, unsigned long *Bytes,
                 void *Change, unsigned long ChangeBytes);

static inline unsigned long hasFeature(const char *Name) {
  int Answer = 0;
  unsigned long Bytes = sizeof Answer;
  sysctlbyname(Name, &Answer, &Bytes, 0, 0);
  return Answer != 0;
}

/// Only the bits that the routines for SME read.
static inline unsigned long capabilities(int Word) {
  return Word == 0 ? 0
                   : hasFeature("hw.optional.arm.FEAT_SME") << 23 |
                         hasFeature("hw.optional.arm.FEAT_SME2") << 37;
}

#define AT_START(Function)                                                     \
  __attribute__((constructor)) static void start(void) { Function(); }

#else

unsigned long getauxval(unsigned long Type);

/// Word 0 or 1 of what the CPU has, as Linux numbers the bits.
static inline unsigned long capabilities(int Word) {
  enum { AtHwcap = 16, AtHwcap2 = 26 };
  return getauxval(Word == 0 ? AtHwcap : AtHwcap2);
}

/// Runs before any constructor of the program, whose priorities start at 101.
#define AT_START(Function)                                                     \
  __attribute__((                                                              \
      used, section(".init_array.00090"))) static void (*const Hook)(void) =   \
      Function;

#endif

#endif
