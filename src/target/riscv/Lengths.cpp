#include "target/riscv/Lengths.h"

#include "target/riscv/RISCV.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanewise::riscv {

namespace {

/// Writes {0} and the length to stderr in one system call, and traps.
constexpr const char *ReportAndTrap = R"(
  csrr t0, vlenb
  slli t0, t0, 3
  mv t2, sp
  addi sp, sp, -64
  mv t1, t2
  li t3, 10
1:
  remu t4, t0, t3
  divu t0, t0, t3
  addi t4, t4, 48
  addi t1, t1, -1
  sb t4, 0(t1)
  bnez t0, 1b
  sub t2, t2, t1
  lla t3, 2f
  lla t4, 3f
  sub t5, t4, t3
  li t6, 6
  sd t3, 0(sp)
  sd t5, 8(sp)
  sd t1, 16(sp)
  sd t2, 24(sp)
  sd t4, 32(sp)
  sd t6, 40(sp)
  li a0, 2
  mv a1, sp
  li a2, 3
  li a7, 66 # writev
  ecall
  addi sp, sp, 64
  ebreak
.pushsection .rodata
2: .ascii "{0}"
3: .ascii " bits\n"
.popsection)";

std::optional<VectorLength> promisedLength(const Function &F) {
  if (!hasFeature(F, "+v"))
    return std::nullopt;
  Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
  VectorLength Length{.Bits = leastLength(F),
                      .OrMore =
                          !Range.isValid() || Range.getVScaleRangeMax() !=
                                                  Range.getVScaleRangeMin()};
  if (Length.OrMore && Length.Bits == ShortestBits)
    return std::nullopt;
  return Length;
}

bool holdsVector(const Type *Ty) {
  return isa<FixedVectorType>(Ty) || any_of(Ty->subtypes(), holdsVector);
}

class RISCVLengths final : public LengthRules {
  std::optional<LengthCheck> checkFor(const Function &F) const override {
    std::optional<VectorLength> Length = promisedLength(F);
    if (!Length)
      return std::nullopt;
    auto [Bits, OrMore] = *Length;
    std::string Message =
        formatv("lanewise: this code needs RISC-V vectors of {0} bits{1}, but "
                "this machine's have ",
                Bits,
                OrMore ? formatv(" or more (zvl{0}b)", Bits).str()
                       : " (-mrvv-vector-bits)");
    const Triple &System = F.getParent()->getTargetTriple();
    return LengthCheck{
        .Test = formatv(
            "csrr $0, vlenb\n\tsrli $0, $0, {0}\n\t{1} $0, 1f\n\tcall $1\n1:",
            Log2_32(Bits / 8), OrMore ? "bnez" : "addi $0, $0, -1\n\tbeqz"),
        .Constraints = "=r,s",
        .StopName = formatv("__lanewise_needs_rvv_{0}{1}", Bits,
                            OrMore ? "_or_more" : ""),
        .Stop = System.isOSLinux() && System.isRISCV64()
                    ? formatv(ReportAndTrap, Message).str()
                    : "ebreak",
        .StopFeatures = F.getFnAttribute("target-features").getValueAsString()};
  }

  SmallVector<VectorLength, 3> lengthsFor(const Function &F) const override {
    StringRef CPU = F.getFnAttribute("target-cpu").getValueAsString();
    if (!hasFeature(F, "+v") || promisedLength(F) ||
        !CPU.starts_with("generic"))
      return {};
    return {{.Bits = 2 * ShortestBits, .OrMore = true}};
  }

  void assume(Function &Version, VectorLength Length) const override {
    constexpr unsigned LongestBits = 65536;
    Version.addFnAttr(Attribute::getWithVScaleRangeArgs(
        Version.getContext(), Length.Bits / BlockBits,
        LongestBits / BlockBits));
    // LLVM turns pointer arguments into vectors only where the features agree.
    Version.addFnAttr(
        "target-features",
        formatv("{0},+zvl{1}b",
                Version.getFnAttribute("target-features").getValueAsString(),
                Length.Bits)
            .str());
  }

  /// A vector is passed in as many registers as it takes at the least length.
  bool changesCalls(const FunctionType &Signature) const override {
    return holdsVector(&Signature);
  }

  StringRef reader(const Function &) const override { return "csrr $0, vlenb"; }
};

} // namespace

const LengthRules &lengthRules() {
  static const RISCVLengths Only;
  return Only;
}

} // namespace lanewise::riscv
