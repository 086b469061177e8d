"""The files that an engine needs: finding them, adding them up, and dropping them from the page cache.

As a program it lists the files of an installed Python distribution, and of all that it requires.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import distribution
from importlib.util import cache_from_source
from pathlib import Path


def files_in(paths: Iterable[Path]) -> set[Path]:
    return {file.resolve() for path in paths for file in [path, *path.rglob("*")] if file.is_file()}


def program_files(program: Path) -> set[Path]:
    libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", program.absolute()], text=True))
    return files_in([program, *map(Path, libraries)])


def package_files(python: Path, name: str) -> set[Path]:
    listed = subprocess.check_output([python, __file__, name], text=True)
    return {path for path in map(Path, listed.splitlines()) if path.is_file()}


def size(files: set[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def evict(files: set[Path]) -> None:
    """Pages that a running process has mapped stay, as the C library's do."""
    for path in files:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def list_distribution(name: str) -> None:
    from packaging.requirements import Requirement
    from packaging.utils import canonicalize_name

    wanted = [(str(canonicalize_name(name)), "")]
    for each, extra in wanted:  # it grows
        installed = distribution(each)
        for file in installed.files or []:
            print(path := Path(str(file.locate())).resolve())
            print(cache_from_source(path))  # some installers leave the bytecode to the first import
        for requirement in map(Requirement, installed.requires or []):
            if not requirement.marker or requirement.marker.evaluate({"extra": extra}):
                needed = [(str(canonicalize_name(requirement.name)), part) for part in ["", *requirement.extras]]
                wanted += [pair for pair in needed if pair not in wanted]


if __name__ == "__main__":
    list_distribution(sys.argv[1])
