"""Where the audio goes, and what happens when it cannot get there."""

import os
import resource
import signal
import subprocess
import time
import wave
from pathlib import Path

import numpy as np
import pytest

from program import FRAME_SAMPLES, command_line, on_terminal, parse_wav, quaver, refusal
from serving import eventually


@pytest.fixture
def hello(say):
    return [*say, "Hello."]


@pytest.fixture
def endless(model):
    return ["say", "Hello.", "--model", model, "--max-frames", 8000, "--ignore-eos"]


@pytest.fixture
def precious(tmp_path):
    """An existing output, which the test must leave as it was and alone in its folder."""
    path = tmp_path / "precious.wav"
    path.write_bytes(b"old")
    yield path
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_every_format_holds_the_same_samples(hello):
    for name in ["a.wav", "a.pcm", "a.RAW", "plain"]:
        quaver(*hello, "-o", name)
    with wave.open("a.wav") as file:
        assert file.getparams()[:4] == (1, 2, 24000, 6 * FRAME_SAMPLES)
        pcm = file.readframes(file.getnframes())
    assert Path("a.pcm").read_bytes() == Path("a.RAW").read_bytes() == pcm
    assert Path("plain").read_bytes() == Path("a.wav").read_bytes()
    assert quaver(*hello, "-o", "-", "--format", "pcm").stdout == pcm

    quaver(*hello, "-o", "float.wav", "--format", "wav-f32")
    floats = parse_wav(Path("float.wav").read_bytes())
    assert floats.data_size == 2 * len(pcm)
    assert np.array_equal(np.rint(floats.samples * 32767), np.frombuffer(pcm, "<i2"))
    assert floats.samples.std() > 0.001


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_carries_only_a_streamed_wav(hello, name):
    result = quaver(*hello, "-o", name, "--json")
    wav = parse_wav(result.stdout)
    assert (wav.riff_size, wav.data_size, len(wav.samples)) == (0xFFFFFFFF, 0xFFFFFFFF, 6 * FRAME_SAMPLES)
    assert b'"stop_reason"' in result.stderr


def test_appending_through_dev_stdout_keeps_the_file(hello):
    Path("all.pcm").write_bytes(b"before")
    with Path("all.pcm").open("ab") as file:
        quaver(*hello, "-o", "/dev/stdout", "--format", "pcm", stdout=file)
    assert Path("all.pcm").read_bytes() == b"before" + quaver(*hello, "-o", "-", "--format", "pcm").stdout


def test_a_closed_pipe_is_a_failure(endless):
    with subprocess.Popen(command_line(*endless, "-o", "-"), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(4) == b"RIFF"
        process.stdout.close()
        assert process.stderr.read() == b"quaver: cannot write to standard output: Broken pipe\n"
    assert process.returncode == 1


def test_a_full_device_is_a_failure(hello, model):
    assert "No space left" in refusal(*hello, "-o", "/dev/full", status=1)
    with Path("/dev/full").open("wb") as full:
        assert "No space left" in refusal("voices", "--model", model, stdout=full, status=1)


def test_a_failed_write_keeps_the_old_file(hello, precious):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    assert "precious.wav" in refusal(*hello, "-o", precious, status=1, preexec_fn=limit_file_size)


def test_a_failed_side_output_keeps_the_old_file(hello, precious):
    refusal(*hello, "-o", precious, "--save-codes", "/dev/full", status=1)


def test_a_failed_load_keeps_the_old_file(weightless_model, precious):
    refusal("say", "Hello.", "--model", weightless_model, "-o", precious, status=1)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_keeps_the_old_file(endless, precious, ending):
    with subprocess.Popen(
        command_line(*endless, "-o", precious, "--save-codes", "codes.npy"),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),  # pytest may itself run with the signal ignored
    ) as process:
        while process.poll() is None and not any(draft.stat().st_size for draft in Path().glob(".quaver-*")):
            time.sleep(0.005)
        process.send_signal(ending)
        assert process.stderr.read() == b"quaver: interrupted\n"
    assert process.returncode == 128 + ending


def test_an_interrupted_benchmark_leaves_no_weights(tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(temporary))
    with subprocess.Popen(command_line("bench", "--size", "tiny", "--runs", 1_000_000, "--threads", 1)) as process:
        try:
            eventually(lambda: list(temporary.glob("*/vocab.json")))  # the last file to be written
        finally:
            process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("-o missing/a.wav", 1, 'cannot write "missing/a.wav": No such file'),
        ("-o .", 1, "Is a directory"),
        ("-o a.wav --save-codes missing/a.npy", 1, "missing/a.npy"),
        ("-o a.wma", 2, 'cannot write ".wma" files'),
        ("-o a.wav --save-codes ./a.wav", 2, "two outputs"),
        ("-o - --save-codes -", 2, "two outputs"),
        ("--format pcm", 2, "--format needs -o"),
        ("", 1, "no sound device; use -o"),
    ],
)
def test_a_bad_output_is_found_before_loading(weightless_model, arguments, status, words):
    assert words in refusal("say", "Hello.", "--model", weightless_model, *arguments.split(), status=status)
    assert not list(Path().iterdir())


def test_the_input_is_never_overwritten(say, precious):
    assert "is the input" in refusal(*say, "-f", precious.name, "-o", precious)
    with precious.open("rb") as text:
        assert "is the input" in refusal(*say, "-o", precious, stdin=text)


def test_no_audio_is_written_to_a_terminal(hello):
    assert "to a terminal" in on_terminal(*hello, "-o", "-", status=2)


@pytest.mark.parametrize("frames", [1, 20])
def test_playback_reaches_the_device_to_the_last_sample(model, tmp_path, frames):
    Path(os.environ["ALSA_CONFIG_PATH"]).write_text(
        f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{tmp_path}/heard"; format raw }}'
    )
    speech = ["say", "Hello.", "--model", model, "--seed", 1, "--ignore-eos", "--max-frames", frames]
    assert quaver(*speech).stderr == b""
    spoken = parse_wav(quaver(*speech, "-o", "-", "--format", "wav-f32").stdout).samples
    heard = np.fromfile("heard", "<f4")
    assert np.array_equal(heard[: len(spoken)], spoken)
    assert len(heard) > len(spoken)
    assert not heard[len(spoken) :].any()
