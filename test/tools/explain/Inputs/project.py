"""Builds one project in several ways, and checks what is said of it."""

import hashlib
import json
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

from browser import visit

HOME = Path("a <b> projét").resolve()
FILES = {
    "src/sum.c": """\
#include "kernels.h"
float sum(const float *a, int n) {
  float total = 0;
  for (int i = 0; i < n; ++i)
    total += a[i] * SCALE;
  return total;
}
unsigned hash(const float *a, int n) {
  unsigned h = 0;
  for (int i = 0; i < n; ++i)
    h = (h ^ (unsigned)a[i]) * 16777619;
  return h;
}
""",
    "src/look up.c": """\
#include "kernels.h"
void follow(unsigned *out, const unsigned *next, int n) {
  for (int i = 0; i < n; ++i) {
    unsigned at = next[next[next[i]]];
    for (int k = 0; k < n; ++k)
      at = at * at + (at >> 3);
    out[i] = at;
  }
}
""",
    "src/main.cpp": """\
extern "C" {
#include "kernels.h"
}
#include <numeric>
#include <vector>
int main(int count, char **) {
  std::vector<float> a(4000 * count, 1.5f);
  volatile double seen = 0;
  for (int round = 0; round < 20000; ++round) {
    seen = sum(a.data(), a.size()) + sum(a.data(), a.size());
    seen = sum(a.data(), a.size()) + sum(a.data(), a.size());
    seen = std::accumulate(a.begin(), a.end(), 0.f);
    seen = hash(a.data(), 20);
  }
}
""",
    "include/kernels.h": """\
float sum(const float *, int);
unsigned hash(const float *, int);
""",
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(p C CXX)
add_executable(app src/sum.c "src/look up.c" src/main.cpp)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE "SCALE=(1 + 2)")
target_precompile_headers(app PRIVATE <stddef.h>)
""",
    "meson.build": """\
project('p', 'c', 'cpp')
executable('app', 'src/sum.c', 'src/look up.c', 'src/main.cpp',
           include_directories: 'include', c_args: '-DSCALE=(1 + 2)')
""",
    "Makefile": """\
FLAGS = -O2 -Iinclude '-DSCALE=(1 + 2)' -MMD -Werror -Wlogical-op -fipa-pta \\
  -fno-tree-pre -fconserve-stack --param max-unroll-times=4 -mtune=intel \\
  -falign-functions=32:8 -mfpmath=sse,387 -Ithird/single-header
app:
\tgcc $(FLAGS) -c src/sum.c 'src/look up.c'
\tg++ $(FLAGS) -g src/main.cpp sum.o 'look up.o' -o app
"""}


def run(*command, **settings):
    return subprocess.run(command, check=True, capture_output=True, text=True,
                          env={**os.environ, **settings})


def snapshot():
    return {path: hashlib.sha1(path.read_bytes()).digest()
            for path in HOME.rglob("*") if path.is_file()}


def explain(*arguments):
    """Returns the JSON and the table. Nothing in the project may change."""
    before = snapshot()
    done = run("lanewise-explain", *arguments, "--json=../out.json")
    print(done.stdout, done.stderr)
    assert snapshot() == before
    return json.loads(Path("../out.json").read_text()), done


def loop_at(report, name, line):
    [loop] = [loop for loop in report["loops"]
              if loop["file"] == str(HOME / "src" / name)
              and loop["line"] == line]
    return loop


def check(report, ranking):
    assert report["ranking"] == ranking and not report["failures"]
    total = loop_at(report, "sum.c", 4)
    assert total["verdict"] == "scalar"
    assert [each["reason"] for each in total["obstacles"]] == ["OrderedReals"]
    [remedy] = total["remedies"]["needed"]
    assert "omp simd reduction(+ : total)" in remedy["action"]
    assert "any order" in remedy["promise"] and total["remedies"]["gain"] > 2
    library = loop_at(report, "main.cpp", 12)
    assert library["source"]["file"].endswith("stl_numeric.h")
    assert library["remedies"]["needed"][0]["flags"] == ["-ffast-math"]
    if ranking != "guess":
        assert report["loops"][:2] == [total, library]
        assert total["share"] > 0.5
        assert loop_at(report, "sum.c", 10)["share"] < 0.1


def record(program):
    run("perf", "record", "-e", "cpu-clock:u", "-o", "../perf.data", program)


for name, text in FILES.items():
    (HOME / name).parent.mkdir(parents=True, exist_ok=True)
    (HOME / name).write_text(text)
os.chdir(HOME)
OURS = {"CC": "lanewise-cc", "CXX": "lanewise-c++",
        "CCACHE_DIR": str(HOME.parent / "cache")}
has_perf = "--perf" in sys.argv
if not has_perf:
    print("SKIP samples: this machine does not allow 'perf record'")


def check_with_samples(build, program):
    if has_perf:
        record(program)
    report, done = explain("-p", build, *["--perf=../perf.data"] * has_perf,
                           "--html=../pages")
    check(report, "samples" if has_perf else "guess")
    return done.stdout


# Meson has a launcher, relative paths and a `command`. With -g, the program
# has its own lines.
run("meson", "setup", "../meson", "--buildtype=debugoptimized",
    **{**OURS, "CC": "ccache lanewise-cc"})
run("ninja", "-C", "../meson", **OURS)
assert "by a guess" not in check_with_samples("../meson", "../meson/app")

# Bear has `arguments`, here with GCC's flags. That code is not ours.
run("bear", "--", "make")
check_with_samples(".", "./app")

# CMake has a precompiled header. Without -g, the lines come from our objects.
run("cmake", "-B", "../cmake", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", **OURS)
run("ninja", "-C", "../cmake")
table = check_with_samples("../cmake", "../cmake/app")
assert "by a guess" not in table and "Predicted gain" in table

seen = visit(Path("../pages/index.html"), """
  const column = n =>
    all("#loops tbody tr").map(row => row.cells[n].innerText);
  const seen = {first: column(1), foreign: all("b, img").length};
  all("#loops th button")[1].click();
  seen.rising = column(1);
  all("#loops th button")[1].click();
  seen.falling = column(1);
  all("#loops th button")[4].click();
  seen.gains = column(4);
  frame.onload = () => report({...seen,
    line: frame.contentDocument.querySelector(":target").innerText});
  all("#loops tbody a").find(link => link.innerText == "src/sum.c:4").click();
""")
assert seen["foreign"] == 0
assert seen["rising"][-2:] == ["src/sum.c:4", "src/sum.c:10"]
assert seen["falling"] == seen["rising"][::-1] != seen["first"]
assert seen["gains"][0].endswith("x") and seen["gains"][-1] == ""
assert "for (int i" in seen["line"] and "Remedy: put" in seen["line"]

# A profile, and files that are named without a database.
SOURCES = ["src/sum.c", "src/look up.c", "src/main.cpp"]
FLAGS = ["-O2", "-Iinclude", "-DSCALE=3"]
run("lanewise-cc", *FLAGS, *SOURCES, "-fprofile-generate", "-lstdc++", "-o",
    "../train")
run("../train", LLVM_PROFILE_FILE="../raw")
run("llvm-profdata", "merge", "../raw", "-o", "../merged")
report, done = explain(*SOURCES, "--profile=../merged", *FLAGS)
check(report, "profile")

# The gain is for runs as long as the profile's, though the pragma outdates it.
assert "at a trip count of 4000," in done.stdout
long_gain = loop_at(report, "sum.c", 4)["remedies"]["gain"]
Path("../short.c").write_text("""\
float sum(const float *, int), a[40];
int main(void) { return sum(a, 40); }
""")
run("lanewise-cc", *FLAGS, "src/sum.c", "../short.c", "-fprofile-generate",
    "-o", "../train")
run("../train", LLVM_PROFILE_FILE="../raw")
run("llvm-profdata", "merge", "../raw", "-o", "../merged")
report, done = explain("src/sum.c", "--profile=../merged", *FLAGS)
assert "at a trip count of 40," in done.stdout
short_gain = loop_at(report, "sum.c", 4)["remedies"]["gain"]
assert short_gain < 0.8 * long_gain

# It is the same where the build has vectorization off.
for off in "-fno-vectorize", "-fno-supervectorize":
    report, _ = explain("src/sum.c", "--profile=../merged", *FLAGS, off)
    gain = loop_at(report, "sum.c", 4)["remedies"]["gain"]
    assert 0.8 < gain / short_gain < 1.25

# The least remedy is `restrict` on one parameter, and no more.
report, _ = explain("src/look up.c", *FLAGS, "-march=x86-64-v3")
remedies = [loop["remedies"] for loop in report["loops"] if loop["line"] == 3]
assert [each["action"] for each in remedies[0]["needed"]] == [
    "declare 'out' 'restrict', on line 2 of look up.c"]
# The time is in the inner loop, which that remedy mends too.
assert loop_at(report, "look up.c", 5)["remedies"]["needed"]

# A file that does not compile is reported, and the rest are shown.
Path("src/broken.c").write_text("int f(void) { return missing; }\n")
Path("flags.rsp").write_text(shlex.join(FLAGS))
Path("compile_commands.json").write_text(json.dumps([
    {"directory": str(HOME / "src"), "file": "broken.c",
     "command": "cc -c broken.c"},
    {"directory": str(HOME), "file": "start.asm", "command": "nasm start.asm"},
    *({"directory": str(HOME), "file": name, "arguments": [
        "ccache", "aarch64-linux-gnu-gcc", "@flags.rsp", "-c", name,
        "-Wp,-MD,deps.d", "-o", "x.o"]} for name in SOURCES)]))
report, done = explain("-p", ".")
assert "'broken.c' does not compile" in done.stderr
assert "missing" in done.stderr
assert [Path(each["file"]).name for each in report["failures"]] == ["broken.c"]
tried = loop_at(report, "sum.c", 10)["remedies"]["tried"]
assert tried == ["restrict on 'a'"]
assert "| float sum" in run("lanewise-explain", "-p", ".", "src/sum.c").stdout

# Only a terminal gets the progress bar.
master, terminal = pty.openpty()
subprocess.run(["lanewise-explain", "-p", ".", "--top=0"], stderr=terminal)
assert b"] 4/4" in os.read(master, 4096) and "Compiling" not in done.stderr
