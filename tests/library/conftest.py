import sys

import pytest

import quaver
from installing import HUB_MODEL, install
from mock_hub import mock_hub


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    return install(tmp_path_factory, "library", "development")


@pytest.fixture(scope="session")
def library_path(prefix):
    [path] = prefix.rglob("libquaver.so")
    return path


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    """The folder that the Python package is installed in. This process, too, takes the package's modules from it."""
    folder = install(tmp_path_factory, "python")
    quaver.__path__.insert(0, str(folder / "quaver"))
    return folder


@pytest.fixture
def python(package, tmp_path, monkeypatch):
    """python(code, *arguments) is the command that runs it on the installed package, outside the checkout."""
    monkeypatch.setenv("PYTHONPATH", str(package))
    monkeypatch.chdir(tmp_path)
    return lambda code, *arguments: [sys.executable, "-c", code, *map(str, arguments)]


@pytest.fixture(autouse=True)
def no_hub(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("QUAVER_VOICES_DIR", str(tmp_path / "voices"))


@pytest.fixture
def hub(no_hub, model, monkeypatch):
    with mock_hub({HUB_MODEL: model}, monkeypatch) as serving:
        yield serving
