/// \file
/// The memory routines that Clang calls from streaming code, where those of the
/// C library would trap. They use only general registers, so work in any mode.

#include <stddef.h>
#include <stdint.h>

/// What a pair of registers moves, at any alignment.
typedef struct __attribute__((packed, may_alias)) {
  uint64_t Low, High;
} Chunk;

static void copyUpwards(char *To, const char *From, size_t Size) {
  size_t At = 0;
  for (; Size - At >= sizeof(Chunk); At += sizeof(Chunk)) {
    Chunk Moved = *(const Chunk *)(From + At);
    *(Chunk *)(To + At) = Moved;
  }
  for (; At != Size; ++At)
    To[At] = From[At];
}

static void copyDownwards(char *To, const char *From, size_t Size) {
  while (Size >= sizeof(Chunk)) {
    Size -= sizeof(Chunk);
    Chunk Moved = *(const Chunk *)(From + Size);
    *(Chunk *)(To + Size) = Moved;
  }
  while (Size--)
    To[Size] = From[Size];
}

__attribute__((weak)) void *__arm_sc_memcpy(void *To, const void *From,
                                            size_t Size) {
  copyUpwards(To, From, Size);
  return To;
}

__attribute__((weak)) void *__arm_sc_memmove(void *To, const void *From,
                                             size_t Size) {
  if ((uintptr_t)To - (uintptr_t)From >= Size)
    copyUpwards(To, From, Size);
  else
    copyDownwards(To, From, Size);
  return To;
}

__attribute__((weak)) void *__arm_sc_memset(void *To, int Byte, size_t Size) {
  uint64_t Pattern = (unsigned char)Byte * UINT64_C(0x0101010101010101);
  char *Next = To;
  for (; Size >= sizeof(Chunk); Size -= sizeof(Chunk), Next += sizeof(Chunk))
    *(Chunk *)Next = (Chunk){Pattern, Pattern};
  while (Size--)
    *Next++ = (char)Byte;
  return To;
}

__attribute__((weak)) void *__arm_sc_memchr(const void *In, int Byte,
                                            size_t Size) {
  for (const unsigned char *Next = In; Size--; ++Next)
    if (*Next == (unsigned char)Byte)
      return (void *)Next;
  return NULL;
}
