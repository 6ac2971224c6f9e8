"""TSVC's speed over Clang's, at -O3 -march=native, timed."""

import re
from pathlib import Path

import corpora
from measure import BENCH
from rivals import Suite, chosen, report, work_directory


def declarations(header: Path) -> str:
    """The start of tsvc.h. Its functions and arrays are compiled only once."""
    text = header.read_text().partition("enum {")[0]
    text = re.sub(r"#pragma GCC.*", "", text)
    text = re.sub(r"^(?=__attribute__|real_t\*)", "extern ", text, flags=re.M)
    return (f"{text}extern int Rounds;\n"
            "int initialise_arrays(const char *);\n"
            "real_t calc_checksum(const char *);\n")


print(__doc__, flush=True)
tsvc = corpora.unpack(corpora.VECT) / "tsvc"
tests = {test.stem.removeprefix("vect-tsvc-"): test
         for test in sorted(tsvc.glob("*.c"))}
names = chosen(list(tests))

kernels, calls = declarations(tsvc / "tsvc.h"), ""
for name in names:
    kernel, _, main = tests[name].read_text().partition("int main")
    kernel = kernel.replace('#include "tsvc.h"', "")
    kernels += f'#line 1 "{tests[name].name}"\n'
    kernels += re.sub(r"nl < [^;]+", "nl < Rounds", kernel)
    arguments = re.findall(r'run\(&\w+, "\w+", (.*)\);', main)[0]
    calls += f"CALL({name}, {arguments})\n"

work = work_directory("tsvc")
(work / "kernels.c").write_text(kernels)
(work / "calls.def").write_text(calls)
report(Suite(work, [work / "kernels.c"], names, BENCH / "tsvc.c",
             ["-w", "-I", work, "-I", tsvc]).time())
