"""Compiles each file through a distccd of its own on loopback, and locally."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from run_everywhere import execute
from targets import BUILD


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def compare(source, log):
    driver = "lanewise-c++" if source.endswith(".cpp") else "lanewise-cc"
    command = [driver, "-O2", "-Werror", "-march=x86-64-v3", "-c", source]
    execute([*command, "-o", "local.o"])
    execute(["distcc", *command, "-o", "remote.o"])
    assert Path("local.o").read_bytes() == Path("remote.o").read_bytes()
    # The server logs a job after it has answered.
    wait_for(log, f"{driver} {source}")


def wait_for(log, text):
    deadline = time.monotonic() + 60
    while text not in log.read_text():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)


# Under root, the server becomes a user who cannot enter lit's TMPDIR.
with tempfile.TemporaryDirectory(dir="/tmp") as name:
    shared = Path(name)
    shared.chmod(0o755)
    execute(["cmake", "--install", BUILD, "--prefix", shared])
    allowed = shared / "allowed"
    allowed.write_text("".join(
        f"{driver}\n" for driver in shared.glob("bin/lanewise-c*")))

    port, log = free_port(), Path("distccd.log")
    server = subprocess.Popen(
        ["distccd", "--daemon", "--no-detach", "--jobs=1",
         "--listen=127.0.0.1", "--allow=127.0.0.1", f"--port={port}",
         "--log-stderr", "--log-level=info"],
        stderr=log.open("w"), start_new_session=True,
        env={"PATH": os.defpath, "DISTCC_CMDLIST": str(allowed)})
    try:
        wait_for(log, "listening on")
        os.environ.update(DISTCC_HOSTS=f"127.0.0.1:{port}",
                          DISTCC_FALLBACK="0", DISTCC_DIR=str(Path.cwd()))
        for source in sys.argv[1:]:
            compare(source, log)
    finally:
        server.terminate()
        server.wait()
