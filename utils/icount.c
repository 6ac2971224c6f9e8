/// \file
/// A QEMU plugin that counts the instructions which a single-threaded
/// program executes between the two markers of bench/count.h. At each closing
/// marker it prints
///
///     icount: INSTRUCTIONS OUTER-PRODUCTS STACK-ACCESSES
///
/// The last two mean something only on AArch64.

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Distributions do not ship QEMU's header.
typedef uint64_t PluginID;
struct Block;
struct Instruction;
void qemu_plugin_register_vcpu_tb_trans_cb(PluginID,
                                           void (*)(PluginID, struct Block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct Instruction *,
                                            void (*)(unsigned, void *),
                                            int Flags, void *Data);
size_t qemu_plugin_tb_n_insns(const struct Block *);
struct Instruction *qemu_plugin_tb_get_insn(const struct Block *, size_t);
size_t qemu_plugin_insn_size(const struct Instruction *);
void *qemu_plugin_insn_haddr(const struct Instruction *);

int qemu_plugin_version = QEMU_PLUGIN_API;

// `hint #126` and `hint #127`, which do nothing.
static const uint32_t StartMarker = 0xd5032fdf, StopMarker = 0xd5032fff;
// Likewise `slti zero, zero, 126` and 127 on RISC-V.
static const uint32_t RISCVStart = 0x07e02013, RISCVStop = 0x07f02013;

static bool Counting;
static unsigned long Instructions, OuterProducts, StackAccesses;

static bool isOuterProduct(uint32_t Word) {
  return (Word & 0xde800000) == 0x80800000;
}

/// A load or store whose base is the stack pointer or the frame pointer.
static bool isStackAccess(uint32_t Word) {
  bool Scalar = (Word & 0x0a000000) == 0x08000000;
  bool SVE = (Word & 0x9e000000) == 0x84000000;
  bool SME = (Word & 0xfe000000) == 0xe0000000;
  unsigned Base = (Word >> 5) & 31;
  return (Scalar || SVE || SME) && (Base == 31 || Base == 29);
}

static void executed(unsigned CPU, void *Encoding) {
  (void)CPU;
  uint32_t Word = (uint32_t)(uintptr_t)Encoding;
  if (Word == StartMarker || Word == RISCVStart) {
    Counting = true;
    Instructions = OuterProducts = StackAccesses = 0;
  } else if (Word == StopMarker || Word == RISCVStop) {
    Counting = false;
    printf("icount: %lu %lu %lu\n", Instructions, OuterProducts, StackAccesses);
    fflush(stdout);
  } else if (Counting) {
    ++Instructions;
    OuterProducts += isOuterProduct(Word);
    StackAccesses += isStackAccess(Word);
  }
}

static void translated(PluginID ID, struct Block *Code) {
  (void)ID;
  for (size_t I = 0; I != qemu_plugin_tb_n_insns(Code); ++I) {
    struct Instruction *Next = qemu_plugin_tb_get_insn(Code, I);
    uint32_t Word = 0;
    memcpy(&Word, qemu_plugin_insn_haddr(Next), qemu_plugin_insn_size(Next));
    qemu_plugin_register_vcpu_insn_exec_cb(Next, executed, 0,
                                           (void *)(uintptr_t)Word);
  }
}

int qemu_plugin_install(PluginID ID, const void *Info, int Argc, char **Argv) {
  (void)Info, (void)Argc, (void)Argv;
  qemu_plugin_register_vcpu_tb_trans_cb(ID, translated);
  return 0;
}
