"""Checks the given files, or all, with the formatter and the linters."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from targets import BUILD, ROOT, Argument


def all_files() -> list[Path]:
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others",
         "--exclude-standard"], cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def tidy_commands(files: list[Path]) -> list[list[Argument]]:
    """A header is checked with the sources that include it."""
    database = json.loads((BUILD / "compile_commands.json").read_text())
    built = {Path(entry["file"]).resolve() for entry in database}
    return [["clang-tidy-22", "--quiet", "-p", BUILD, file]
            for file in files if file.suffix == ".cpp" and file in built]


def commands_for(files: list[Path]) -> list[list[Argument]]:
    sources = [file for file in files if file.suffix in (".c", ".cpp", ".h")]
    scripts = [file for file in files if file.suffix == ".py"]
    typed = [file for file in scripts
             if not file.is_relative_to(ROOT / "test")]
    checks: list[tuple[list[Argument], list[Path]]] = [
        (["clang-format-22", "--dry-run", "--Werror"], sources),
        ([sys.executable, "-m", "flake8"], scripts),
        ([sys.executable, "-m", "mypy", "--no-error-summary"], typed)]
    return [[*tool, *inputs] for tool, inputs in checks
            if inputs] + tidy_commands(files)


def passes(command: list[Argument]) -> bool:
    done = subprocess.run(command, cwd=ROOT, text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        print(done.stdout, end="", flush=True)
    return done.returncode == 0


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]] or all_files()
    if missing := [str(file) for file in files if not file.is_file()]:
        sys.exit(f"lint: not a file: {', '.join(missing)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(passes, commands_for(files)))
    print(f"lint: {results.count(False)} of {len(results)} checks failed")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
