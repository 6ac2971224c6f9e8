"""Counts the instructions of AArch64 or RISC-V code under QEMU."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from run_everywhere import execute
from targets import BUILD, Argument, Target


@dataclass(frozen=True)
class Count:
    instructions: int
    outer_products: int
    stack_accesses: int


def command(target: Target, program: Path) -> list[Argument]:
    """Runs a program so that it prints what `parse` reads."""
    qemu = target.emulator(for_plugins=True)
    assert qemu and target.emulated
    plugin = BUILD / f"utils/libicount-{2 if qemu.version >= (9, 0) else 1}.so"
    # A comma would end the value of QEMU's option.
    qemu_flags = ["-plugin", "file=" + str(plugin).replace(",", ",,")]
    return target.run_commands(program, qemu_flags)[0]


def parse(output: str) -> list[Count]:
    """One count for each COUNTED that the program passed."""
    return [Count(*map(int, line.split()[1:]))
            for line in output.splitlines() if line.startswith("icount:")]


def count(target: Target, sources: Sequence[Argument],
          flags: Sequence[Argument] = ()) -> list[Count]:
    """Builds and runs a program."""
    with tempfile.TemporaryDirectory() as directory:
        program = Path(directory) / target.name
        execute(target.build_command(sources, program, flags))
        return parse(execute(command(target, program)))
