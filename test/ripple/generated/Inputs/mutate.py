"""Damages valid programs at random, and demands diagnostics and nothing worse.

A mutant is compiled and never run. It may be accepted or refused, but the
compiler must not crash, hang, break its IR or fail in the back end.
"""

import argparse
import itertools
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import loops
import spmd
from core import FLAGS, Random
from targets import BUILD, ROOT, SUPPORT, TARGETS

CPU_SECONDS = 30

TOKEN = re.compile(r"""//.*|"(?:\\.|[^"\\\n])*"|[\w.]+|[-+<>=!&|:]{1,2}|\S""")

NUMBER_DECLARATION = re.compile(
    r"\b(?:[iuf]\d+|int|long|float|double|size_t|u?int\d+_t) (\w+)(?: =|[,)])")

# No size is both large and allowed: a block of a thousand lanes is valid, but
# with divergent code it can keep the back end busy beyond CPU_SECONDS.
NUMBERS = """0 1 2 3 7 9 10 11 31 32 33 64 -1 -2 67 65537 4294967296
    0x8000000000000000 1.5 __builtin_ctz(rand()) (size_t)&rand LANE""".split()

# BLOCK, VALUE and NUMBER stand for a name from nearby, and so on.
EXPRESSIONS = """\
LANE
(VALUE + LANE)
(LANE ? VALUE : VALUE)
(void *)BLOCK
(size_t)BLOCK
(VALUE ? BLOCK : OTHER)
OTHER
ripple_id(OTHER, NUMBER)
ripple_id((ripple_block_t)VALUE, 0)
ripple_get_block_size(BLOCK, VALUE)
ripple_parallel_idx(BLOCK, NUMBER)
ripple_reduceadd(NUMBER, VALUE)
ripple_reducemax(VALUE, VALUE)
ripple_scanadd(NUMBER, VALUE)
ripple_broadcast(OTHER, NUMBER, VALUE)
ripple_broadcast(BLOCK, 1, VALUE)
ripple_slice(VALUE, NUMBER, NUMBER)
ripple_reshape(OTHER, VALUE)
ripple_reinterp_u8(OTHER, VALUE)
ripple_stack(OTHER, VALUE, VALUE)
ripple_shuffle(VALUE, (size_t (*)(size_t, size_t))VALUE)
ripple_rotate(VALUE, VALUE)
ripple_permute(VALUE, VALUE)
ripple_compress(VALUE, VALUE)
ripple_to_vec(4, VALUE)[1]
(__int128)VALUE
(long double)VALUE
(_Complex float)VALUE
(_BitInt(7))VALUE
({ if (VALUE) break; VALUE; })""".splitlines()

STATEMENTS = """\
ripple_parallel(BLOCK, 0);
ripple_parallel(BLOCK, NUMBER, NUMBER);
ripple_parallel_peel(OTHER, 1);
_Pragma("ripple parallel Block(BLOCK) Dims(")
_Pragma("ripple parallel Dims(0) NoRemainder BlockIndependent Block(VALUE)")
_Pragma("unroll")
ripple_parallel(BLOCK, 0); for (int z = 0; z < VALUE; ++z)
ripple_parallel(BLOCK, 1); for (int z = VALUE; z != 9; z += VALUE)
ripple_parallel(BLOCK, 0); for (;;)
for (;;)
while (VALUE)
if (LANE)
if (0)
if (VALUE) break;
if (VALUE) continue;
if (VALUE) return VALUE;
if (VALUE) return;
if (VALUE) abort();
if (VALUE) __builtin_unreachable();
if (VALUE) for (;;);
if (VALUE) throw VALUE;
try { if (VALUE) throw 1; } catch (int) {}
break;
return VALUE;
case 77:;
VALUE = VALUE;
++VALUE;
BLOCK = OTHER;
if (VALUE) BLOCK = OTHER;
BLOCK = 0;
{ static ripple_block_t kept; kept = BLOCK; BLOCK = kept; }
{ ripple_block_t two[2] = {BLOCK, OTHER}; BLOCK = two[VALUE & 1]; }
{ static volatile long sink; sink = VALUE; }
{ static long sum; __atomic_fetch_add(&sum, VALUE, 0); }
{ char vla[VALUE]; vla[VALUE] = 1; VALUE = vla[0]; }
{ char big[1L << 40]; big[VALUE] = VALUE; VALUE = big[VALUE]; }
printf("%p %ld", BLOCK, (long)VALUE);
printf("%p", &VALUE);
((void (*)(long))VALUE)(VALUE);
__builtin_memset(&VALUE, VALUE, VALUE);
__builtin_assume(VALUE);
__asm__ volatile("" : "+r"(VALUE));
VALUE = __builtin_constant_p(VALUE);
VALUE = (long)__builtin_alloca(VALUE);""".splitlines()

JUMPS = ["goto LABEL;", "if (VALUE) goto LABEL;", "if (LANE) goto LABEL;",
         "if (VALUE) goto *&&LABEL;", '__asm__ goto("" :::: LABEL);']


class Mutator:
    def __init__(self, random, text):
        self.random, self.text = random, text
        # The span of the code to damage, within one function.
        self.region = 0, len(text)

    def tokens(self, pattern=".*"):
        return [token for token in TOKEN.finditer(self.text, *self.region)
                if re.fullmatch(pattern, token[0])
                and not token[0].startswith("//")]

    def pick(self, pattern=".*"):
        return self.random.choice(self.tokens(pattern) or self.tokens())

    def expand(self, template, at):
        before = self.text[:at].rpartition("\n}")[2]
        closed = 1
        while closed:
            before, closed = re.subn(r"(for \(.*)?\{[^{}]*\}", "", before)
        blocks = re.findall(r"ripple_block_t (\w+)", before) or ["OTHER"]
        values = NUMBER_DECLARATION.findall(before)[-8:] or ["1"]
        choice = self.random.choice
        meanings = {
            "BLOCK": lambda: choice(blocks),
            "VALUE": lambda: choice(values),
            "NUMBER": lambda: choice(NUMBERS[:4] * 6 + NUMBERS),
            "LANE": lambda: f"ripple_id(BLOCK, {choice('001')})",
            "OTHER": lambda: "ripple_set_block_shape(0, NUMBER, NUMBER)"}
        for _ in range(4):
            template = re.sub("|".join(meanings),
                              lambda word: meanings[word[0]](), template)
        return template

    def replace(self, start, end, template):
        self.text = (f"{self.text[:start]} {self.expand(template, start)} "
                     f"{self.text[end:]}")

    def insert_statement(self, template):
        at = self.random.choice(
            [token.end() for token in self.tokens("[;{}]")[:-1]
             if self.text[token.end()] == "\n"] or [self.region[1]])
        self.replace(at, at, template + "\n")

    def change_number(self):
        calls = re.compile(r"ripple_\w+\(.*")
        numbers = [number for call in calls.finditer(self.text, *self.region)
                   for number in re.compile(r"\b\d+\b").finditer(
                       self.text, *call.span())]
        self.replace(*self.random.choice(numbers or self.tokens()).span(),
                     self.random.choice([*NUMBERS, "VALUE"]))

    def change_value(self):
        names = NUMBER_DECLARATION.findall(self.text)
        uses = [token for token in self.tokens("|".join(["1", *names]))
                if not self.text.startswith((" =", ";"), token.end())]
        self.replace(*self.random.choice(uses or self.tokens()).span(),
                     self.random.choice(EXPRESSIONS + ["VALUE"] * 5))

    def add_statement(self):
        self.insert_statement(self.random.choice(STATEMENTS))

    def add_jump(self):
        label = f"stray{self.random.randrange(1000)}"
        self.insert_statement(f"{label}:;")
        jump = self.random.choice(JUMPS)
        self.insert_statement(jump.replace("LABEL", label))

    def change_token(self):
        pattern = self.random.choice([".*", r"[-+<>=!&|*/%]+", r"ripple_\w+"])
        first, second = sorted([self.pick(pattern), self.pick(pattern)],
                               key=re.Match.start)
        self.replace(*second.span(), self.random.choice(["", first[0]]))
        if first.end() < second.start() and self.random.chance(.5):
            self.replace(*first.span(), second[0])

    def move_line(self):
        lines = list(re.compile(r".*;\n").finditer(self.text, *self.region))
        line = self.random.choice(lines or self.tokens())
        self.replace(*line.span(), "")
        if self.random.chance(.7):
            self.insert_statement(line[0])

    def mutate(self):
        function = self.random.choice([
            body for body in re.finditer(r"^\w.*\{\n(?:[ \n#].*\n|\n)*\}",
                                         self.text, re.MULTILINE)
            if "ripple_" in body[0]] or [re.match("(?s).*", self.text)])
        # What comes before the first construct is of no interest.
        start = function.start() + function[0].rfind(
            "\n", 0, function[0].find("ripple_")) + 1
        following = len(self.text) - function.end()
        for _ in range(self.random.choice([1, 1, 2, 3])):
            self.region = start, len(self.text) - following
            self.random.weighted(
                (2, self.change_number), (4, self.change_value),
                (5, self.add_statement), (2, self.add_jump),
                (2, self.change_token), (1, self.move_line))()
        return "#include <stdio.h>\n#include <stdlib.h>\n" + self.text


def written_programs():
    return [path for directory in ("examples", "test/ripple")
            for path in sorted((ROOT / directory).rglob("*.c*"))
            if path.suffix in (".c", ".cpp") and "errors" not in path.parts
            and "ripple_" in path.read_text()]


def mutant(seed, written):
    """Returns its text and the flags that it needs."""
    random = Random(seed)
    if random.chance(.1):
        path = random.choice(written)
        text = path.read_text()
        flags = ["-x", "c++" if path.suffix == ".cpp" else "c",
                 "-I", path.parent]
    else:
        kernel = random.choice([loops, spmd]).generate(seed)
        text = '#include "harness.h"\n' + "\n".join(itertools.takewhile(
            lambda line: not line.startswith("REFERENCE"), kernel.definitions))
        flags = ["-x", "c"]
    text = Mutator(random, text + "\n").mutate()
    target = random.choice(list(TARGETS.values()))
    # Clang itself crashes on these: a type that the target lacks, and on
    # RISC-V a frame of 2 GiB.
    if (not target.has_halves and re.search("_Float16|__bf16|f16", text)
            or target.architecture == "riscv64" and "1L << 40" in text):
        target = TARGETS["sse2"]
    return text, [
        *flags, *target.flags,
        random.choice(["-O0", "-O0", "-O2"]), *["-g"] * random.chance(.2)]


def limit_compiler():
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))


def compile_only(text, flags):
    with tempfile.TemporaryDirectory() as directory:
        source = Path(directory) / "mutant"
        source.write_text(text)
        return subprocess.run(
            [BUILD / "bin/lanewise-cc", *FLAGS, "-I", SUPPORT, *flags,
             "-ferror-limit=0", "-c", source, "-o", f"{source}.o"],
            capture_output=True, text=True, errors="replace",
            preexec_fn=limit_compiler)


def is_graceful(done):
    """Whether it succeeded, or else gave only errors that have a place."""
    errors = re.findall(r"^(\S*).*\berror: ", done.stderr, re.MULTILINE)
    return done.returncode == 0 or (
        done.returncode == 1 and errors and "Stack dump" not in done.stderr and
        all(re.search(r":\d+:\d+:$", place) for place in errors))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first one")
    parser.add_argument("--count", type=int, default=sys.maxsize)
    parser.add_argument("--minutes", type=float, default=float("inf"))
    parser.add_argument("--print", action="store_true",
                        help="print the first mutant and do not compile it")
    options = parser.parse_args()

    written = written_programs()
    if options.print:
        print(mutant(options.seed, written)[0], end="")
        return
    deadline = time.monotonic() + 60 * options.minutes
    tried = refused = failed = 0
    while tried < options.count and time.monotonic() < deadline:
        seed = options.seed + tried
        text, flags = mutant(seed, written)
        done = compile_only(text, flags)
        tried += 1
        refused += done.returncode != 0
        if not is_graceful(done):
            failed += 1
            print(f"FAIL --seed {seed} --count 1", " ".join(map(str, flags)),
                  f"{done.stderr[:4000]}exit status {done.returncode}\n",
                  sep="\n", flush=True)
    print(f"{tried} mutants, {refused} refused, {failed} failures")
    # Mutants that all fare alike have not reached the vectorizer.
    sys.exit(failed != 0 or tried > 20 and refused in (0, tried))


if __name__ == "__main__":
    main()
