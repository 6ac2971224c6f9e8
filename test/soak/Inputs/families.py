"""Each generator behind one interface, and the machines to run them on."""

import functools
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import corpora
from run_everywhere import Failure, execute
from targets import ROOT, TARGETS, VARIANTS, select

TESTS = ROOT / "test"
sys.path += [str(TESTS / directory / "Inputs") for directory in (
    "ripple/generated", "autovec", "autovec/statements", "target")]

import contractions  # noqa: E402
import core  # noqa: E402
import corpus  # noqa: E402
import cpus  # noqa: E402
import loops  # noqa: E402
import mutate  # noqa: E402
import nests  # noqa: E402
import spmd  # noqa: E402
import statements  # noqa: E402


def features_under(flag):
    """Those of x86 that the compiler may use unasked."""
    code = execute(["clang-22", flag, "-dM", "-E", "-xc", "/dev/null"])
    return set(re.findall(r"__(?:AVX|SSE|FMA|XOP|BMI|TBM|GFNI|APX)\w*", code))


@functools.cache
def machines():
    """The targets, and then the named CPUs, as far as they can run here."""
    native = features_under("-march=native")
    x86 = [replace(TARGETS["sse2"], name=flag, flags=(flag,))
           for flag in cpus.cpus("x86_64") if features_under(flag) <= native]
    neon, sve = TARGETS["neon"], TARGETS["sve"]
    # No CPU with a name has 384 bits.
    lengths = tuple(cpu for cpu in sve.cpus if not cpu.endswith("=48"))
    arm = [replace(sve, name=flag, flags=(*neon.flags, flag), cpus=lengths)
           for flag in cpus.cpus("aarch64")]
    plain = [*select(["all"]), *VARIANTS.values()]
    return [[target for target in group if not target.why_not_runnable()]
            for group in (plain, plain, x86, arm)]


class Family:
    """Programs that check themselves."""

    # Whether one text is compiled both as the kernel and as its reference.
    is_own_reference = False
    takes_target = True

    def __init__(self, name, count):
        self.name, self.count = name, count

    def targets(self, group):
        return group

    def flags(self, chance):
        return [chance.choice(["-O0", "-O2", "-O2", "-O3"])]

    def check(self, seeds, text, target, flags, work):
        source, program = work / "generated.c", work / "program"
        source.write_text(text)
        execute(target.build_command([source], program, ["-w", *flags]))
        for command in target.run_commands(program):
            execute(command)


class RippleKernels(Family):
    def __init__(self, name, count, generate):
        super().__init__(name, count)
        self.generate = generate

    def text(self, seeds):
        return core.program([self.generate(seed) for seed in seeds])

    def check(self, seeds, text, target, flags, work):
        if not target.has_halves and "f16" in text:
            target = TARGETS["sse2"]
        contraction = self.generate(seeds[0]).contraction
        super().check(seeds, text, target,
                      [f"-ffp-contract={contraction}", *core.FLAGS, *flags],
                      work)


class Printed(Family):
    """A script prints the program, given a seed and a count."""

    def __init__(self, name, count, script):
        super().__init__(name, count)
        self.script = TESTS / script

    def text(self, seeds):
        return execute([sys.executable, self.script, str(seeds[0]),
                        str(len(seeds))])


class OuterProducts(Family):
    """Sums that may be kept in SME's matrix unit."""

    HOME = TESTS / "target/za/Inputs"

    def targets(self, group):
        return [TARGETS["sme"]]

    def flags(self, chance):
        return ["-O2", "-DEDGE=4", "-I", self.HOME,
                "-msve-streaming-vector-bits=128+"]

    def text(self, seeds):
        return execute([sys.executable, self.HOME / "programs.py", "--first",
                        str(seeds[0]), "--count", str(len(seeds))])


class Automatic(Family):
    def targets(self, group):
        """Plain code is not vectorized in streaming mode."""
        return [target for target in group if "+sme" not in str(target.flags)]


class Statements(Automatic):
    text = staticmethod(statements.text_of)

    def flags(self, chance):
        return ["-O2", "-ffp-contract=off", "-I",
                TESTS / "autovec/statements/Inputs",
                *chance.choice([[], [statements.ALWAYS],
                                [statements.ALWAYS, statements.ALONE]])]


class Nests(Automatic):
    is_own_reference = True

    def __init__(self, name):
        super().__init__(name, nests.KERNELS_PER_FILE)
        self.generate = nests.KINDS[name][0]

    def flags(self, chance):
        """A batch chooses its own."""
        return []

    def text(self, seeds):
        return "".join(self.generate(seed).function() for seed in seeds)

    def check(self, seeds, text, target, flags, work):
        def generate(seed):
            generator = self.generate(seed)
            whole = generator.function()
            generator.function = lambda: text if len(seeds) == 1 else whole
            return generator

        batch = nests.Batch(generate, seeds, work, [target])
        batch.ours += flags
        for seed, verdict in batch.test()[0].items():
            if verdict not in ("ok", "untested"):
                raise Failure(f"{batch.ours}\nseed {seed}: {verdict}")


class Csmith(Automatic):
    takes_target = False

    def text(self, seeds):
        with tempfile.TemporaryDirectory() as work:
            program = corpora.csmith_program(seeds[0], Path(work))
            return program.sources[0].read_text()

    def check(self, seeds, text, target, flags, work):
        source = work / "random.c"
        source.write_text(text)
        corpus.check(corpora.Program(
            [source], ["-Wno-everything", "-I/usr/include/csmith"], work),
            seeds[0] // 100, checks_itself=False)


class Mutants(Family):
    """These are only compiled, and choose their own target."""

    takes_target = False

    def text(self, seeds):
        return mutate.mutant(seeds[0], mutate.written_programs())[0]

    def check(self, seeds, text, target, flags, work):
        own = mutate.mutant(seeds[0], mutate.written_programs())[1]
        if not mutate.is_graceful(done := mutate.compile_only(text, own)):
            raise Failure(f"{own}\n{done.stderr}")


class OtherCPUs(Automatic):
    """Nests that are only compiled, for any x86 CPU or set of flags."""

    text = staticmethod(cpus.nests)
    takes_target = False

    @staticmethod
    @functools.cache
    def choices():
        return cpus.cpus("x86_64") + cpus.FLAGS["x86_64"]

    def flags(self, chance):
        return [*chance.choice(self.choices()).split(), "-O3",
                *chance.choice([[], [nests.ALWAYS]]), "-I", nests.HERE]

    def check(self, seeds, text, target, flags, work):
        source = work / "generated.c"
        source.write_text(text)
        execute([corpus.OURS[0], *flags, "-w", "-c", source, "-o",
                 work / "code.o"])


FAMILIES = [
    RippleKernels("loops", 30, loops.generate),
    RippleKernels("spmd", 20, spmd.generate),
    RippleKernels("contractions", 20, contractions.generate),
    Printed("records", 8, "lower/memory/Inputs/records.py"),
    Printed("expressions", 30, "block/narrow/Inputs/expressions.py"),
    OuterProducts("products", 6),
    Statements("statements", 25), Nests("nests"), Nests("idioms"),
    Nests("counters"), Nests("blocks"), Csmith("csmith", 1),
    Mutants("mutants", 1), OtherCPUs("cpus", 25)]
