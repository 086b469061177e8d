import os

import pytest

from installing import ROOT, install


@pytest.fixture(scope="session")
def deploy():
    return ROOT / "deploy"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The prefix of an install of the program."""
    return install(tmp_path_factory, "program")


@pytest.fixture(scope="session")
def superuser():
    if os.geteuid() != 0:
        pytest.skip("chroot needs root")
