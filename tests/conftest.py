import contextlib
import os

import pytest

from program import quaver
from serving import serving

# These tests expect the CPU's defaults and its repeatable bytes.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["QUAVER_CACHE_DIR"] = "off"


def make_model(tmp_path_factory, *options):
    folder = tmp_path_factory.mktemp("models") / "model"
    quaver("make-test-model", folder, *options)
    return folder


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """Like 0.6B CustomVoice, but tiny. It never ends an utterance."""
    return make_model(tmp_path_factory)


@pytest.fixture(scope="session")
def echo_model(tmp_path_factory):
    """Ends with its text, in the streaming layout."""
    return make_model(tmp_path_factory, "--ending", "echo")


@pytest.fixture(scope="session")
def design_model(tmp_path_factory):
    return make_model(tmp_path_factory, "--size", "tiny-wide", "--type", "voice_design")


@pytest.fixture
def serve():
    """serve(model, *options, env={}) starts a server that lasts until the end of the test."""
    with contextlib.ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(serving(*arguments, **options))
