"""Tests the C and C++ listings of the manual.

  listings.py check DIRECTORY PAGE...   compiles all, and runs the programs
  listings.py extract DIRECTORY PAGE    writes listings.c.inc and .cpp.inc

docs/contributing.md says how each kind of listing is treated.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from run_everywhere import Failure, build_and_run, execute
from targets import ROOT, TARGETS

# What marks a listing as for one target: that target, and a macro of its own.
SPECIFIC = ((r"\b__arm_|ripple_sme_", "sme", "__ARM_FEATURE_SME"),
            (r"\barm_sve\.h", "sve256", "__ARM_FEATURE_SVE"),
            (r"\barm_neon\.h", "neon", "__ARM_NEON"),
            (r"\b_mm512_", "avx512", "__AVX512F__"),
            (r"\bimmintrin\.h", "avx2", "__AVX2__"))
FLAGS = ["-O2", "-Wall", "-Werror"]
CLAIM = "run every example on this page"


@dataclass
class Listing:
    language: str
    code: str
    line_directive: str

    @property
    def kind(self):
        for kind, pattern in (("error", "// error:"),
                              ("program", r"^int main\("),
                              ("compiler", r'^#include "(pssa|block|llvm)/')):
            if re.search(pattern, self.code, re.M):
                return kind
        return "function"

    @property
    def needs(self):
        return next((rest for pattern, *rest in SPECIFIC
                     if re.search(pattern, self.code)), ("avx2", "1"))

    def source(self):
        code = re.sub(r"// error: (.*)", r"// expected-error {{\1}}",
                      self.code)
        return f"#if {self.needs[1]}\n{self.line_directive}{code}#endif\n"


def listings_of(page):
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(r"^( *)```(c|cpp|c\+\+)\n(.*?)^\1```", text,
                             re.M | re.S):
        line = text.count("\n", 0, block.start(3)) + 1
        yield Listing(block[2].replace("+", "p"), block[3],
                      f'#line {line} "{page.name}"\n')


def write(path, listings):
    path.write_text("#include <ripple.h>\n"
                    + "".join(listing.source() for listing in listings),
                    encoding="utf-8")
    return path


def functions_of(page, language):
    return [listing for listing in listings_of(page)
            if listing.language == language and listing.kind == "function"]


def compile_for(target, source, *flags):
    execute(["lanewise-cc", *TARGETS[target].flags, *FLAGS, *flags, "-c",
             source, "-o", source.with_suffix(".o")])


def check_all_are_called(page):
    tests = Path(__file__).parent.parent.glob(f"{page.stem}.c*")
    callers = "".join(test.read_text() for test in tests)
    for listing in functions_of(page, "c") + functions_of(page, "cpp"):
        for name in re.findall(r"^(?!static)\w.*?(\w+)\(.*\{$", listing.code,
                               re.M):
            if f"{name}(" not in callers:
                raise Failure(f"no test runs the example '{name}'")


def check(directory, page):
    for language in ("c", "cpp"):
        functions = functions_of(page, language)
        source = write(directory / f"{page.stem}.{language}", functions)
        for target in {listing.needs[0] for listing in functions}:
            compile_for(target, source)
    for number, listing in enumerate(listings_of(page)):
        source = directory / f"{page.stem}-{number}.{listing.language}"
        if listing.kind == "error":
            compile_for(listing.needs[0], write(source, [listing]), "-Xclang",
                        "-verify", "-Xclang", "-verify-ignore-unexpected=note")
        elif listing.kind == "program":
            build_and_run(TARGETS[listing.needs[0]],
                          [write(source, [listing])], FLAGS)
        elif listing.kind == "compiler":
            source.write_text(listing.line_directive + listing.code)
            llvm = execute(["llvm-config", "--includedir"]).strip()
            execute(["clang++", "-std=c++20", "-fsyntax-only", *FLAGS,
                     "-I", ROOT / "src", "-isystem", llvm, source])
    if CLAIM in " ".join(page.read_text(encoding="utf-8").split()):
        check_all_are_called(page)


def main(command, directory, *pages):
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    failures = []
    for page in map(Path, pages):
        if command == "extract":
            for language in ("c", "cpp"):
                write(directory / f"listings.{language}.inc",
                      functions_of(page, language))
            continue
        try:
            check(directory, page)
        except Failure as failure:
            failures.append(f"{page}: {failure}")
    sys.exit("\n\n".join(failures) or None)


main(*sys.argv[1:])
