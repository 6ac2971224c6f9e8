"""Unpacks Debian's source packages and backports into the build tree."""

import re
import subprocess
import tempfile
from pathlib import Path

from targets import BUILD

HOME = BUILD / "debian"
MACHINE_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


def apt(*arguments: str, cwd: Path = HOME) -> None:
    """With lists of its own, so that the machine's stay as they are."""
    subprocess.run(
        ["apt-get", "-qq", "-o", "Dir::Etc::sourcelist=/dev/null",
         "-o", f"Dir::Etc::sourceparts={HOME}/sources",
         "-o", f"Dir::State::lists={HOME}/lists", "-o", f"Dir::Cache={HOME}",
         "-o", "APT::Sandbox::User=root", *arguments],
        cwd=cwd, stdout=subprocess.DEVNULL, check=True)


def use_sources(text: str) -> None:
    for folder in ("sources", "lists/partial"):
        (HOME / folder).mkdir(parents=True, exist_ok=True)
    (HOME / "sources/debian.sources").write_text(text)
    apt("update")


def unpack_backport(package: str, program: str, into: Path) -> None:
    """Takes one program out of a package of Debian 12's backports."""
    main = MACHINE_SOURCES.read_text().split("\n\n")[0]
    use_sources(re.sub(r"^Suites:.*", "Suites: bookworm-backports", main,
                       flags=re.M) + "\n")
    with tempfile.TemporaryDirectory(dir=HOME) as staging:
        apt("download", f"{package}/bookworm-backports", cwd=Path(staging))
        [archive] = Path(staging).iterdir()
        subprocess.run(["dpkg-deb", "-x", archive, staging], check=True)
        into.mkdir(parents=True, exist_ok=True)
        Path(staging, "usr/bin", program).rename(into / program)


def source_of(package: str) -> Path:
    """The tree of its source package, with Debian's patches."""
    tree = HOME / package
    if tree.exists():
        return tree
    print(f"dev: unpacking Debian's source of {package} into {tree}",
          flush=True)
    use_sources(re.sub(r"^Types:.*", "Types: deb-src",
                       MACHINE_SOURCES.read_text(), flags=re.M))
    with tempfile.TemporaryDirectory(dir=HOME) as staging:
        apt("source", package, cwd=Path(staging))
        next(filter(Path.is_dir, Path(staging).iterdir())).rename(tree)
    return tree
