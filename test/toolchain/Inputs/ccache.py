"""Checks that ccache hits on a rebuild, and misses when the plugin changes.

  ccache.py PREFIX CONSUMER
"""

import os
import sys
from pathlib import Path

from run_everywhere import execute

prefix, consumer = map(Path, sys.argv[1:])
plugin = prefix / "lib/lanewise/Lanewise-22.so"
os.environ.update(
    CCACHE_DIR=str(Path("cache").resolve()), CCACHE_CONFIGPATH=os.devnull,
    # Otherwise it would distrust files as new as these.
    CCACHE_SLOPPINESS="include_file_ctime,include_file_mtime")


def outcome(command, output):
    Path(output).unlink(missing_ok=True)
    execute(["ccache", "--zero-stats"])
    execute(command)
    report = execute(["ccache", "--print-stats"])
    counts = dict(map(str.split, report.splitlines()))
    [found] = [name for name in ("cache_miss", "direct_cache_hit",
                                 "preprocessed_cache_hit")
               if counts[name] == "1"]
    return found, Path(output).read_bytes()


def check(command, output, hit):
    first, code = outcome(command, output)
    assert first == "cache_miss", (command, first)
    assert outcome(command, output) == (hit, code), command
    with plugin.open("ab") as file:
        file.write(b"\0")
    assert outcome(command, output) == ("cache_miss", code), command
    assert outcome(command, output) == (hit, code), command
    return code


driver = [prefix / "bin/lanewise-cc", "-O2", "-Werror", "-c",
          consumer / "kernel.c"]
execute([*driver, "-o", "plain.o"])
plain = Path("plain.o").read_bytes()
assert check(["ccache", *driver], "kernel.o", "direct_cache_hit") == plain

execute(["cmake", "-S", consumer, "-B", "target", "-G", "Ninja", "-DFIND=ON",
         f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_COMPILER=clang-22",
         "-DCMAKE_C_COMPILER_LAUNCHER=ccache",
         "-DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON"])
check(["ninja", "-C", "target", "kernel"],
      "target/CMakeFiles/kernel.dir/kernel.c.o", "direct_cache_hit")

# Now it compiles the preprocessor's output, and goes by that alone.
os.environ.update(CCACHE_NODIRECT="1", CCACHE_NOCPP2="1")
execute(["ccache", "--clear"])
assert check(["ccache", *driver], "kernel.o",
             "preprocessed_cache_hit") == plain
