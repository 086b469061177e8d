import os
import subprocess
from pathlib import Path

import pytest

from program import command_line
from score_intelligibility import DEFAULT_WHISPER, Recogniser


def published(name, variable):
    """A published checkpoint's folder. It is never downloaded here."""
    named = os.environ.get(variable)
    found = subprocess.run(
        command_line("pull", named or name),
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    if found.returncode != 0 and not named:
        pytest.skip(f"the published {name} is not in the cache: fetch it with `./run pull {name}`, or set {variable}")
    assert found.returncode == 0, found.stderr
    return Path(found.stdout.strip())


@pytest.fixture(scope="session")
def real_model():
    return published("0.6b", "QUAVER_REAL_MODEL")


@pytest.fixture(scope="session")
def real_base_model():
    return published("0.6b-base", "QUAVER_REAL_BASE_MODEL")


@pytest.fixture(scope="session")
def need():
    return lambda package: pytest.importorskip(package, reason=f"{package} is not installed: use `./run test-real`")


@pytest.fixture(scope="session")
def recogniser(real_model, need):
    """QUAVER_WHISPER names another."""
    for package in ("jiwer", "librosa", "transformers"):
        need(package)
    return Recogniser(os.environ.get("QUAVER_WHISPER", DEFAULT_WHISPER))
