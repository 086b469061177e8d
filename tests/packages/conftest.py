import os
import subprocess
from pathlib import Path

import pytest

from program import BINARY

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def deploy():
    return REPOSITORY / "deploy"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an install of the program."""
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", BINARY.parent, "--component", "program", "--prefix", prefix], check=True)
    return prefix


@pytest.fixture(scope="session")
def superuser():
    if os.geteuid() != 0:
        pytest.skip("chroot needs root")
