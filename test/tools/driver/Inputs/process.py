"""Checks the driver as a process, and on sources as people save them."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from run_everywhere import execute

SOURCE = Path(sys.argv[1]).read_bytes()
DRIVER = Path(shutil.which("lanewise-cc"))


def outcome(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    return done.returncode, done.stdout, done.stderr


def exit_codes_are_clangs():
    for text in (b"int main(void) {}", b"int oops", b"int no_main;",
                 b"#pragma clang __debug llvm_fatal_error"):
        ours, theirs = (outcome(compiler, "-fno-crash-diagnostics", "-xc", "-",
                                input=text)[0]
                        for compiler in (DRIVER, "clang"))
        assert ours == theirs, (text, ours, theirs)


def signals_reach_clang():
    os.mkfifo("slow.c")
    compiler = subprocess.Popen([DRIVER, "-c", "slow.c"])
    # This returns once Clang is reading.
    with open("slow.c", "w"):
        compiler.terminate()
        assert compiler.wait() == -signal.SIGTERM


def odd_sources_compile_alike():
    def code(name, text, *flags):
        Path(name).write_bytes(text)
        execute([DRIVER, "-O2", "-Werror", "-MD", *flags, "-c", name, "-o",
                 "out.o"])
        return execute(["llvm-objdump", "-dr", "out.o"])

    clean = code("clean.c", SOURCE)
    assert "mulps" in clean
    pragma = SOURCE.replace(
        b"  ripple_parallel(Block, 0);",
        b"#pragma ripple parallel Block(Block) \\\n  Dims(0)")
    assert pragma != SOURCE
    Path("dossier d'été").mkdir()
    for text in (SOURCE, pragma):
        saved = b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip()
        assert code("dossier d'été/é ü.c", saved) == clean
    assert code("$(touch ran); `touch ran`.c", SOURCE,
                "-DX=$(touch ran)") == clean
    assert not Path("ran").exists()


def missing_clang_is_named():
    copy = Path(shutil.copy(DRIVER, "lanewise-cc"))
    folder = os.fsencode(Path(shutil.which("clang")).parent)
    copy.write_bytes(copy.read_bytes().replace(
        folder, re.sub(rb"[^/]", b"x", folder)))
    for flag in ("clean.c", "--version"):
        status, _, message = outcome(copy.resolve(), flag)
        assert status == 127 and b"Lanewise needs Clang 22" in message, message


exit_codes_are_clangs()
signals_reach_clang()
odd_sources_compile_alike()
missing_clang_is_named()
