import contextlib
import os

import pytest

from program import add_to_cache, quaver
from serving import serving

# These tests expect the CPU's defaults and its repeatable bytes.
os.environ["CUDA_VISIBLE_DEVICES"] = ""
os.environ["QUAVER_CACHE_DIR"] = "off"


@pytest.fixture(scope="session", autouse=True)
def no_saved_voices(tmp_path_factory):
    os.environ.pop("QUAVER_VOICES_DIR", None)
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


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


@pytest.fixture(scope="session")
def base_model(tmp_path_factory):
    return make_model(tmp_path_factory, "--type", "base")


@pytest.fixture
def hub_cache(tmp_path_factory, model, base_model, design_model):
    """hub_cache("0.6B-Base", ...) gives a model cache in which tiny models stand for those published ones."""
    tiny = {"0.6B-CustomVoice": model, "0.6B-Base": base_model, "1.7B-VoiceDesign": design_model}
    cache = tmp_path_factory.mktemp("hub")

    def add(*names):
        for name in names:
            add_to_cache(cache, name, tiny[name])
        return str(cache)

    return add


@pytest.fixture
def serve():
    """serve(model, *options, env={}) starts a server that lasts until the end of the test."""
    with contextlib.ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(serving(*arguments, **options))
