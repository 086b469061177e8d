"""Runs the quaver binary as a user does, and reads what it writes."""

import os
import pty
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

BINARY = Path(os.environ.get("QUAVER", Path(__file__).parents[2] / "build" / "quaver")).resolve()
FRAME_SAMPLES = 1920


def command_line(*arguments):
    return [BINARY, *(argument if isinstance(argument, bytes) else str(argument) for argument in arguments)]


def quaver(*arguments, status=0, timeout=120, **options):
    """Runs to the end and checks the exit status. `options` are those of subprocess.run."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    if "input" not in options:
        streams["stdin"] = subprocess.DEVNULL
    result = subprocess.run(command_line(*arguments), timeout=timeout, **(streams | options))
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments, status=2, **options):
    """The message of a run that must fail with one line and no output."""
    result = quaver(*arguments, status=status, **options)
    assert not result.stdout
    [line] = result.stderr.decode().splitlines()
    assert line.startswith("quaver: ")
    return line


def add_to_cache(cache, name, model):
    """Makes `model` stand for the published Qwen3-TTS-12Hz-`name` in a Hugging Face cache."""
    repository = cache / f"models--Qwen--Qwen3-TTS-12Hz-{name}"
    for folder in ("refs", "snapshots"):
        (repository / folder).mkdir(parents=True)
    (repository / "snapshots" / ("0" * 40)).symlink_to(model)
    (repository / "refs/main").write_text("0" * 40)


def on_terminal(*arguments, status=0):
    """What a terminal receives from a run that has it as input, output and error."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(command_line(*arguments), stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen:
            try:
                while piece := screen.read(4096):
                    shown += piece
            except OSError:  # how Linux reports that the other side has closed
                process.wait()
    assert process.returncode == status, shown
    return shown.decode()


@dataclass
class Wav:
    riff_size: int
    data_size: int
    rate: int
    samples: np.ndarray


def parse_wav(data):
    riff, riff_size, wave, encoding, channels, rate = struct.unpack_from("<4sI8s4xHHI", data)
    assert (riff, wave, channels) == (b"RIFF", b"WAVEfmt ", 1)
    start = data.index(b"data") + 8
    [data_size] = struct.unpack_from("<I", data, start - 4)
    return Wav(riff_size, data_size, rate, np.frombuffer(data[start:], {1: "<i2", 3: "<f4"}[encoding]))


def ffmpeg(source, rate, *options, data=None):
    command = ["ffmpeg", "-v", "error", "-err_detect", "crccheck+explode", *options, "-i", source]
    result = subprocess.run([*command, "-ar", str(rate), "-f", "s16le", "-"], input=data, capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    return np.frombuffer(result.stdout, "<i2").astype(float)
