"""What a user sees of a download. The transfer itself is tested in tests/hub."""

import re
from pathlib import Path

import pytest

from mock_hub import mock_hub
from program import on_terminal, quaver, refusal

NAME = "someone/tiny"


@pytest.fixture(autouse=True)
def requested(workplace, model, monkeypatch):
    """Serves the tiny model as NAME, and lists the paths asked for."""
    with mock_hub({NAME: model}, monkeypatch) as hub:
        yield hub.requested


def test_pull_says_the_size_and_prints_the_folder(model, monkeypatch):
    result = quaver("pull", NAME)
    assert re.fullmatch(rf"Downloading [\d.]+ MB of {NAME}\n", result.stderr.decode())
    folder = Path(result.stdout.decode().strip())
    assert (folder / "model.safetensors").read_bytes() == (model / "model.safetensors").read_bytes()

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    again = quaver("pull", "--model", NAME)
    assert (again.stdout, again.stderr) == (result.stdout, b"")


def test_a_terminal_shows_download_progress():
    assert re.search(r"\d+%  [\d.]+ .B of [\d.]+ MB", on_terminal("pull", NAME))


def test_say_downloads_weights_only_for_a_good_request(requested):
    arguments = ["say", "Hello.", "--model", NAME, "--max-frames", 2, "--ignore-eos", "-o", "a.wav"]
    quaver("voices", "--model", NAME)
    refusal(*arguments, "--voice", "bob")
    assert not any(path.endswith(".safetensors") for path in requested)
    assert b"Downloading" in quaver(*arguments).stderr
