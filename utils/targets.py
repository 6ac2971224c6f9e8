"""The targets that Lanewise is tested on, and how to build and run for each.

Tests, fuzzers, the demo and the benchmarks all use this one table.
"""

import functools
import os
import platform
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("LANEWISE_BUILD", ROOT / "build")).resolve()
SUPPORT = ROOT / "test" / "support"
BACKPORTS = BUILD / "backports"
IN_CI = os.environ.get("CI") == "true"

# Older ones compute 8-bit outer products wrongly or have no SME2.
RECENT_QEMU = (10, 1)

Argument = str | Path

NODE: list[Argument] = ["node", "--no-warnings", "--no-liftoff",
                        "--experimental-wasm-relaxed-simd",
                        ROOT / "utils/run_wasm.mjs"]


@dataclass(frozen=True, order=True)
class Qemu:
    version: tuple[int, int]
    path: str


@functools.cache
def find_qemu(architecture: str = "aarch64",
              for_plugins: bool = False) -> Qemu | None:
    """The newest emulator on the PATH or in the build tree."""
    names = [f"qemu-{architecture}", f"qemu-execve-{architecture}",
             f"{BUILD}/qemu/bin/qemu-execve-{architecture}"]
    # A backport is linked statically, and so loads none.
    if not for_plugins:
        names.append(f"{BACKPORTS}/qemu-{architecture}")
    found = []
    for path in filter(None, [shutil.which(name) for name in names]):
        banner = subprocess.check_output([path, "--version"], text=True)
        major, minor = re.findall(r"version (\d+)\.(\d+)", banner)[0]
        found.append(Qemu((int(major), int(minor)), path))
    return max(found, default=None)


def has_recent_qemu() -> bool:
    qemu = find_qemu()
    return qemu is not None and qemu.version >= RECENT_QEMU


@functools.cache
def host_features() -> frozenset[str]:
    return frozenset(Path("/proc/cpuinfo").read_text().split())


def host_vector_bits(extension: str) -> int:
    """The length that Linux gives a program for `sve` or `sme`."""
    setting = Path(f"/proc/sys/abi/{extension}_default_vector_length")
    return 8 * int(setting.read_text())


@dataclass(frozen=True)
class Target:
    name: str
    flags: tuple[str, ...]
    # What the host's CPU needs to run it natively.
    features: tuple[str, ...] = ()
    # QEMU's models, for one that is emulated. A program runs on each.
    cpus: tuple[str, ...] = ()
    architecture: str = "x86_64"

    @property
    def emulated(self) -> bool:
        return bool(self.cpus)

    @property
    def is_wasm(self) -> bool:
        return self.architecture == "wasm32"

    @property
    def has_halves(self) -> bool:
        """Debian 12's libgcc cannot convert them on RISC-V."""
        return (self.architecture in ("x86_64", "aarch64")
                or "zfh" in self.flags[-1])

    def emulator(self, for_plugins: bool = False) -> Qemu | None:
        return find_qemu(self.architecture, for_plugins)

    def on_each_cpu(self) -> list["Target"]:
        """One for each model, named by the bits of its vectors."""
        return [replace(self, cpus=(cpu,), name=self.name + "-" + bits)
                for cpu in self.cpus
                for bits in re.findall(r"vlen=(\d+)", cpu)]

    def on_hardware(self) -> "Target | None":
        """An Arm target with no emulator, if this machine is of its kind."""
        if ({platform.machine(), self.architecture} != {"aarch64"}
                or not host_features().issuperset(self.features)):
            return None
        flags = " ".join(self.flags)
        for streaming, bits in re.findall(r"(streaming-)?vector-bits=(\d+)",
                                          flags):
            if host_vector_bits("sme" if streaming else "sve") != int(bits):
                return None
        if "sve2" not in host_features():
            flags = flags.replace("+sve2", "+nosve")
        return replace(self, flags=tuple(flags.split()), cpus=())

    def why_not_runnable(self) -> str | None:
        if self.is_wasm:
            return None if shutil.which("node") else "no Node.js is installed"
        if self.emulated:
            if "sme2" in self.features and not has_recent_qemu():
                return "no QEMU with SME2 is installed"
            return (None if self.emulator()
                    else f"no qemu-{self.architecture} is installed")
        missing = sorted(set(self.features) - host_features())
        return f"this CPU lacks {', '.join(missing)}" if missing else None

    def build_command(self, sources: Sequence[Argument], output: Path,
                      flags: Sequence[Argument] = ()) -> list[Argument]:
        """Compiles and links a program, which may include check.h."""
        cxx = any(Path(source).suffix == ".cpp" for source in sources)
        driver = BUILD / "bin" / ("lanewise-c++" if cxx else "lanewise-cc")
        static = ["-static"] if self.emulated else []
        if self.is_wasm:
            # WASI has no exceptions, and a small stack.
            static = ["-fno-exceptions", "-Wl,-z,stack-size=8388608",
                      "-Wl,--export-table"]
        return [driver, *self.flags, *static, "-fuse-ld=lld", "-I", SUPPORT,
                *sources, *flags, "-lm", "-o", output]

    def run_commands(self, program: Path,
                     qemu_flags: Sequence[str] = ()) -> list[list[Argument]]:
        """One command for each machine that the program should run on."""
        if self.is_wasm:
            return [[*NODE, program]]
        if not self.emulated:
            return [[program]]
        qemu = self.emulator(for_plugins="-plugin" in qemu_flags)
        assert qemu, self.why_not_runnable()
        return [[qemu.path, "-cpu", cpu, *qemu_flags, program]
                for cpu in self.cpus]


def _x86(name: str, level: str, features: str) -> Target:
    return Target(name, (f"-march={level}",), features=tuple(features.split()))


def _arm(name: str, flags: str, feature: str, *cpus: str) -> Target:
    return Target(name, ("--target=aarch64-linux-gnu", *flags.split()),
                  features=(feature,), cpus=cpus, architecture="aarch64")


def _riscv(name: str, extensions: str, *lengths: int) -> Target:
    # Lanes that an instruction may leave as it likes are spoilt.
    cpus = (f"rv64,v=true,vext_spec=v1.0,vlen={bits},rvv_ta_all_1s=true,"
            "rvv_ma_all_1s=true"
            + ",zfh=true,zvfh=true" * ("zfh" in extensions)
            for bits in lengths)
    return Target(name, ("--target=riscv64-linux-gnu",
                         f"-march=rv64gcv{extensions}"),
                  cpus=tuple(cpus), architecture="riscv64")


def _wasm(name: str, *flags: str) -> Target:
    # Debian 12 has its libraries only under the old name of the target.
    return Target(name, ("--target=wasm32-wasi", "-Wno-deprecated",
                         "-msimd128", *flags), architecture="wasm32")


def _sve_cpu(bits: int) -> str:
    return f"max,sve-default-vector-length={bits // 8}"


def _sme_cpu(bits: int) -> str:
    # The two lengths differ so that confusing them shows, and without FA64 an
    # instruction that is illegal in streaming mode traps.
    return (_sve_cpu(512 if bits == 256 else 256)
            + f",sme-default-vector-length={bits // 8},sme_fa64=off")


def _sme(name: str, features: str) -> Target:
    return _arm(
        name, f"-march=armv9.2-a{features} -msve-streaming-vector-bits=512",
        features.rpartition("+")[2], _sme_cpu(512))


TARGETS = {target.name: target for target in (
    _x86("sse2", "x86-64", "sse2"),
    _x86("avx2", "x86-64-v3", "avx2 fma bmi2"),
    _x86("avx512", "x86-64-v4", "avx512f avx512bw avx512dq avx512vl"),
    _arm("neon", "", "asimd", "cortex-a72"),
    *(_arm(f"sve{bits}", f"-march=armv9-a -msve-vector-bits={bits}",
           "sve2", _sve_cpu(bits)) for bits in (128, 256, 512)),
    _arm("sve", "-march=armv9-a", "sve2",
         *map(_sve_cpu, (128, 256, 384, 512))),
    _sme("sme", "+sve2+sme"),
    _riscv("rvv", "", 128, 256),
    _wasm("wasm"),
)}

# Only for the tests that name them, since each differs little from one above.
VARIANTS = {target.name: target for target in (
    _x86("vnni", "znver4", "avx512_vnni avx512_bf16 avx512vbmi sse4a gfni"),
    _arm("i8mm", "-march=armv8.6-a+dotprod+i8mm+fp16fml+aes", "i8mm", "max"),
    # These have SVE but not SVE2.
    _arm("v1", "-mcpu=neoverse-v1", "sve", _sve_cpu(256)),
    _arm("a64fx", "-mcpu=a64fx -msve-vector-bits=512", "sve", _sve_cpu(512)),
    _sme("sme2", "+sve2+sme2"),
    _arm("streaming", "-march=armv9.2-a+sve2+sme", "sme",
         *(_sme_cpu(bits) for bits in (128, 256, 512, 1024, 2048))),
    # QEMU has no such CPU, so tests read the code too.
    _sme("nosve", "+nosve+sme"),
    _riscv("rvv256", "_zvl256b_zfh_zvfh_zba_zbb", 256, 1024),
    _wasm("relaxed", "-mrelaxed-simd"),
)}


def _named_for(architecture: str) -> list[str]:
    return [name for name, target in TARGETS.items()
            if target.architecture == architecture]


GROUPS = {
    "all": list(TARGETS),
    "x86": _named_for("x86_64"),
    "arm": _named_for("aarch64"),
    # These have threads, exceptions, signals and the 16-bit reals.
    "linux": [name for name in TARGETS if not TARGETS[name].is_wasm],
    "every-sme": ["sme", "sme2", "nosve"],
}


def select(names: Iterable[str]) -> list[Target]:
    """The targets with these names, or in the groups with these names."""
    return [(TARGETS | VARIANTS)[member] for name in names
            for member in GROUPS.get(name, [name])]
