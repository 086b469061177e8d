"""What a user sees of a download. The transfer itself is tested in tests/hub."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

from mock_hub import mock_hub
from program import command_line, on_terminal, quaver, refusal
from serving import eventually

NAME = "someone/tiny"


@pytest.fixture(autouse=True)
def hub(workplace, model, monkeypatch):
    """Serves the tiny model as NAME."""
    with mock_hub({NAME: model}, monkeypatch) as running:
        yield running


def test_pull_says_the_size_and_prints_the_folder(model, monkeypatch):
    result = quaver("pull", NAME)
    assert re.fullmatch(rf"Downloading [\d.]+ MB of {NAME}\n", result.stderr.decode())
    folder = Path(result.stdout.decode().strip())
    assert (folder / "model.safetensors").read_bytes() == (model / "model.safetensors").read_bytes()

    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    again = quaver("pull", "--model", NAME)
    assert (again.stdout, again.stderr) == (result.stdout, b"")


def test_a_download_outlasts_a_full_disk_and_a_kill(model, hub, monkeypatch):
    def assert_incomplete():
        with monkeypatch.context() as offline:
            offline.setenv("HF_HUB_OFFLINE", "1")
            assert "HF_HUB_OFFLINE" in refusal("say", "Hello.", "--model", NAME, "-o", "a.wav", status=1)

    weights = (model / "model.safetensors").read_bytes()
    room = (len(weights) // 4,) * 2
    full = quaver("pull", NAME, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert b"File too large" in full.stderr
    assert_incomplete()

    hub.flowing.clear()
    with subprocess.Popen(command_line("pull", NAME), stderr=subprocess.DEVNULL) as process:
        cache = Path(os.environ["HF_HUB_CACHE"])
        partial = eventually(lambda: next(cache.rglob("*.incomplete"), None))
        eventually(lambda: partial.stat().st_size > room[0])
        process.kill()
    assert_incomplete()

    hub.flowing.set()
    folder = Path(quaver("pull", NAME).stdout.decode().strip())
    assert (folder / "model.safetensors").read_bytes() == weights
    assert not list(cache.rglob("*.incomplete"))


def test_a_terminal_shows_download_progress():
    assert re.search(r"\d+%  [\d.]+ .B of [\d.]+ MB", on_terminal("pull", NAME))


def test_say_downloads_weights_only_for_a_good_request(hub):
    arguments = ["say", "Hello.", "--model", NAME, "--max-frames", 2, "--ignore-eos", "-o", "a.wav"]
    quaver("voices", "--model", NAME)
    refusal(*arguments, "--voice", "bob")
    assert not any(path.endswith(".safetensors") for path in hub.requested)
    assert b"Downloading" in quaver(*arguments).stderr
