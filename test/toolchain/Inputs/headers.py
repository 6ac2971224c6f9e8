"""Checks every public header as an editor reads it: without the plugin.

  headers.py DIRECTORY
"""

import functools
import re
import sys
from pathlib import Path

from run_everywhere import Failure, execute, run
from targets import ROOT, TARGETS

INCLUDE = ROOT / "include"
# By name, as c-index-test gives them. An alias sorts first, and so yields.
ALL = {path.name: path for path in sorted(INCLUDE.rglob("*.h"))}
PUBLIC = [path for path in sorted(INCLUDE.rglob("*.h"))
          if "internal" not in path.parts]
WARNINGS = ["-Wall", "-Wextra", "-Wdocumentation", "-Werror"]
CURSOR = re.compile(r"^// CHECK: (\S+):(\d+):\d+: "
                    r"(FunctionDecl|FunctionTemplate|macro definition)="
                    r"(\w+)(.*)", re.M)


@functools.cache
def lines_of(path):
    return path.read_text().splitlines()


def is_public(name, path, line):
    """Reserved names, details and vector candidates are not."""
    if name.startswith("_") or (path.name.startswith("sme_")
                                and name.startswith("ripple_")):
        return False
    return "".join(lines_of(path)[:line]).count("namespace detail") % 2 == 0


def undocumented(source, flags):
    """A function needs a comment that Clang attaches to it. A macro needs one
    above it, or one that names it."""
    comments = " ".join(re.findall(
        r"///.*", "\n".join(path.read_text() for path in ALL.values())))
    names, documented = {}, set()
    cursors = execute(["c-index-test", "-test-load-source", "local", source,
                       *flags])
    for file, line, kind, name, rest in CURSOR.findall(cursors):
        if file not in ALL:
            # Clang takes the comment of a redeclaration from the C library.
            documented.add(name)
        if file not in ALL or not is_public(name, ALL[file], int(line)):
            continue
        if kind == "macro definition":
            above, own = lines_of(ALL[file])[int(line) - 2:][:2]
            if f"{name}(" not in own:
                continue
            if above.startswith("///") or re.search(rf"\b{name}\b", comments):
                documented.add(name)
        elif "RawComment=" in rest:
            documented.add(name)
        names.setdefault(name, f"{file}:{line}")
    assert {"ripple_id", "ripple_parallel"} <= documented
    return [f"{place}: {name} has no doc comment"
            for name, place in names.items() if name not in documented]


def check(work, language, target):
    flags = [*TARGETS[target].flags, *WARNINGS, f"-I{INCLUDE}"]
    headers = [header for header in PUBLIC
               if language == "cpp" or "C++ only" not in header.read_text()]
    source = work / f"all.{language}"
    source.write_text("".join(f"#include <{header.relative_to(INCLUDE)}>\n"
                              for header in headers))
    (work / "compile_flags.txt").write_text("\n".join(flags))
    log = run(["clangd-22", f"--check={source}", "--check-locations=false",
               "--enable-config=false"]).stderr
    assert "All checks completed, 0 errors" in log, log
    execute(["clang-tidy-22", "--config={WarningsAsErrors: '*'}",
             "--checks=clang-diagnostic-*,misc-definitions-in-headers",
             f"--header-filter={INCLUDE}", source])
    return undocumented(source, flags)


def check_alone(header):
    """It includes what it needs, and GCC gets one message."""
    execute(["clang", *WARNINGS, f"-I{INCLUDE}", "-fsyntax-only", "-xc++",
             "-include", header, "/dev/null"])
    try:
        execute(["g++", f"-I{INCLUDE}", "-fsyntax-only", "-xc++", header])
    except Failure as failure:
        [error] = re.findall("error: .*", str(failure))
        assert "needs the Lanewise plugin" in error, failure
    else:
        sys.exit(f"GCC accepts {header}")


def main():
    work = Path(sys.argv[1])
    work.mkdir(exist_ok=True)
    for header in PUBLIC:
        check_alone(header)
    faults = {fault for language, target in (("c", "sme"), ("cpp", "avx2"))
              for fault in check(work, language, target)}
    sys.exit("\n".join(sorted(faults)) or None)


main()
