import shutil

import numpy as np
import pytest

from program import quaver


@pytest.fixture(autouse=True)
def workplace(tmp_path, tmp_path_factory, monkeypatch):
    """An empty working directory, an empty model cache, no hub and no sound device."""
    home = tmp_path_factory.mktemp("home")
    (home / "alsa.conf").write_text("pcm.absent { type absent }")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_CACHE", str(home / "hub"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(home / "alsa.conf"))
    monkeypatch.setenv("JACK_DEFAULT_SERVER", "quaver-test")


@pytest.fixture
def model_copy(model, tmp_path_factory):
    return shutil.copytree(model, tmp_path_factory.mktemp("copy") / "model")


@pytest.fixture
def weightless_model(model_copy):
    """For mistakes that must be reported before the weights are needed."""
    for weights in list(model_copy.rglob("*.safetensors")):
        weights.unlink()
    return model_copy


@pytest.fixture
def say(model):
    """The arguments for six reproducible frames, less the text and the output."""
    return ["say", "--model", model, "--seed", 1, "--max-frames", 6, "--ignore-eos"]


@pytest.fixture
def codes(say, tmp_path):
    """Speaks with further arguments, and returns the codes as lists."""

    def speak(*arguments, **options):
        quaver(*say, "-o", "/dev/null", "--save-codes", tmp_path / "codes.npy", *arguments, **options)
        return np.load(tmp_path / "codes.npy").tolist()

    return speak
