"""Configures lit. docs/contributing.md lists substitutions and features."""

import atexit
import os
import re
import shlex
import subprocess
import sys
import tempfile

import lit.formats

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
UTILS = os.path.join(ROOT, "utils")
sys.path.insert(0, UTILS)

import targets  # noqa: E402

# lit itself lives among LLVM's tools.
LLVM_TOOLS = os.path.dirname(os.path.realpath(sys.argv[0]))
LIB = targets.BUILD / "lib/lanewise"

config.name = "Lanewise"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = os.path.join(ROOT, "test")
config.test_exec_root = str(targets.BUILD / "test")

config.environment.update(
    PATH=os.pathsep.join(
        [str(targets.BUILD / "bin"), LLVM_TOOLS, os.environ["PATH"]]),
    PYTHONPATH=UTILS,
    LANEWISE_BUILD=str(targets.BUILD),
    LANEWISE_VERIFY="1",
    CI=os.environ.get("CI", ""))


def substitute(name, *words):
    config.substitutions.append((name, shlex.join(map(str, words))))


substitute("%cc", "lanewise-cc", "-I", targets.SUPPORT)
substitute("%cxx", "lanewise-c++", "-I", targets.SUPPORT)
substitute("%always", "-fplugin-arg-lanewise-supervectorize-always")
substitute("%opt", "opt", f"-load-pass-plugin={LIB}/LanewiseOpt-22.so")
substitute("%plugin", LIB / "Lanewise-22.so")
substitute("%python", sys.executable)
substitute("%root", ROOT)
substitute("%build", targets.BUILD)
substitute("%run-everywhere", sys.executable,
           os.path.join(UTILS, "run_everywhere.py"))

# lit does not quote %s or %t, so a path with a space in it would come apart,
# even after `rm -rf`. Such a path is replaced by a link once it has expanded.
for directory in map(str, (targets.BUILD, targets.ROOT)):
    if shlex.quote(directory) != directory:
        holder = tempfile.TemporaryDirectory()
        atexit.register(holder.cleanup)
        link = os.path.join(holder.name, "link")
        os.symlink(directory, link)
        config.substitutions.append((re.escape(directory), link))
        config.recursiveExpansionLimit = 10

for target in (targets.TARGETS | targets.VARIANTS).values():
    substitute(f"%{{{target.name}}}", *target.flags)
    if reason := target.why_not_runnable():
        lit_config.warning(f"skipping runs on {target.name}: {reason}")
    else:
        config.available_features.add(f"runs-{target.name}")

if "sse4a" in targets.host_features():
    config.available_features.add("sse4a")

if qemu := targets.find_qemu("riscv64"):
    substitute("%qemu-riscv", qemu.path)

if targets.has_recent_qemu():
    substitute("%qemu", targets.find_qemu().path)
    config.available_features.add("recent-qemu")
else:
    report = lit_config.fatal if targets.IN_CI else lit_config.warning
    report("8-bit outer products and SME2 need QEMU 10.1 or later")

# A container may forbid sampling.
if not subprocess.run("perf record -e cpu-clock:u -o /dev/null true",
                      shell=True, capture_output=True).returncode:
    config.available_features.add("perf")

if lit_config.params.get("long"):
    config.available_features.add("long")
