/// \file
/// What `target_clones`, `target_version` and `__builtin_cpu_supports` read,
/// and libgcc lacks before GCC 14. The symbols are weak, so a system's own win.

#include "host.h"

#include <stdint.h>

// Elsewhere, Clang always links its own.
#ifdef __ELF__

/// The bit of the kernel's second word of capabilities, counting from the
/// first.
#define SECOND(Bit) (64 + (Bit))

/// A bit of `__aarch64_cpu_features`, as Arm's ABI numbers them, and the bit by
/// which Linux reports the same feature.
static const struct {
  uint8_t Feature;
  uint8_t Capability;
} Features[] = {
    {0, SECOND(16)},  // rng
    {1, 27},          // flagm
    {2, SECOND(7)},   // flagm2
    {3, 23},          // fp16fml
    {4, 20},          // dotprod
    {5, 19},          // sm4
    {6, 12},          // rdm
    {7, 8},           // lse
    {8, 0},           // fp
    {9, 1},           // simd
    {10, 7},          // crc
    {11, SECOND(34)}, // cssc
    {12, 6},          // sha2
    {13, 17},         // sha3
    {15, 4},          // aes
    {16, 9},          // fp16
    {17, 24},         // dit
    {18, 16},         // dpb
    {19, SECOND(0)},  // dpb2
    {20, 13},         // jscvt
    {21, 14},         // fcma
    {22, 15},         // rcpc
    {23, 26},         // rcpc2
    {24, SECOND(8)},  // frintts
    {26, SECOND(13)}, // i8mm
    {27, SECOND(14)}, // bf16
    {30, 22},         // sve
    {34, SECOND(10)}, // f32mm
    {35, SECOND(11)}, // f64mm
    {36, SECOND(1)},  // sve2
    {38, SECOND(3)},  // sve2-aes
    {39, SECOND(4)},  // sve2-bitperm
    {40, SECOND(5)},  // sve2-sha3
    {41, SECOND(6)},  // sve2-sm4
    {42, SECOND(23)}, // sme
    {44, SECOND(18)}, // memtag
    {46, 29},         // sb
    {49, 28},         // ssbs
    {50, SECOND(17)}, // bti
    {54, SECOND(31)}, // wfxt
    {55, SECOND(25)}, // sme-f64f64
    {56, SECOND(24)}, // sme-i16i64
    {57, SECOND(37)}, // sme2
    {58, SECOND(46)}, // rcpc3
    {59, SECOND(43)}, // mops
};

__attribute__((weak)) uint64_t __aarch64_cpu_features;

static void setFeatures(uint64_t First, uint64_t Second) {
  // The top bit says that the rest are known.
  uint64_t Found = 1ULL << 63;
  for (unsigned I = 0; I < sizeof Features / sizeof *Features; ++I) {
    unsigned Bit = Features[I].Capability;
    Found |= ((Bit < 64 ? First : Second) >> Bit % 64 & 1)
             << Features[I].Feature;
  }
  __aarch64_cpu_features = Found;
}

/// A resolver calls this with the arguments that the loader gave it, before any
/// library may be called. Bit 62 of the first says that there is a second.
__attribute__((weak)) void __init_cpu_features_resolver(uint64_t First,
                                                        const uint64_t *More) {
  if (!__aarch64_cpu_features)
    setFeatures(First, First >> 62 & 1 ? More[2] : 0);
}

static void readFeatures(void) {
  if (!__aarch64_cpu_features)
    setFeatures(capabilities(0), capabilities(1));
}

AT_START(readFeatures)

#endif
