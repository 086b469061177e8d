"""Containers, sample rates, speed and trimming, as FFmpeg reads them."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from program import FRAME_SAMPLES, ffmpeg, parse_wav, quaver, refusal

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")

MPEG_RATES = [8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000]
RATES = {"mp3": MPEG_RATES, "aac": MPEG_RATES, "opus": [8000, 12000, 16000, 24000, 48000], "flac": [8000, 24000, 44101]}
# Samples of silence that a format cannot tell a decoder to drop: all those before the sound, and the most after it.
PADDING = {("mp3", "stream"): (1105, 2 * 1152), ("aac", "stream"): (1600, 1024), ("aac", "file"): (1600, 1024)}


@pytest.fixture
def hello(say):
    return [*say, "Hello.", "--keep-silence"]


def pcm(arguments, rate):
    return np.frombuffer(quaver(*arguments, "-o", "-", "--format", "pcm", "--sample-rate", rate).stdout, "<i2")


@needs_ffmpeg
@pytest.mark.parametrize("delivery", ["file", "stream"])
@pytest.mark.parametrize(("name", "rate"), [(name, rate) for name, rates in RATES.items() for rate in rates])
def test_a_container_holds_all_of_the_sound(hello, name, rate, delivery):
    expected = pcm(hello, rate)
    if delivery == "file":
        quaver(*hello, "-o", f"a.{name}", "--sample-rate", rate)
        decoded = ffmpeg(f"a.{name}", rate)
    else:
        decoded = ffmpeg("-", rate, data=quaver(*hello, "-o", "-", "--format", name, "--sample-rate", rate).stdout)
    before, after = PADDING.get((name, delivery), (0, 0))
    assert 0 <= len(decoded) - before - len(expected) <= after
    decoded = decoded[before : before + len(expected)]
    if name == "flac":
        assert np.array_equal(decoded, expected)
    for part in [slice(rate // 50, None), slice(-rate // 50, None)]:
        assert np.corrcoef(decoded[part], expected[part])[0, 1] > 0.6


@needs_ffmpeg
def test_five_sentences_through_a_pipe_are_one_stream(echo_model):
    text = "\n\n".join(f"This is line {number} of them." for number in range(5))
    say = ["say", text, "--model", echo_model, "--streaming", "--seed", 1, "-o", "-", "--format"]
    length = len(quaver(*say, "pcm").stdout) // 2
    for name in ("wav", "mp3"):
        assert 0 <= len(ffmpeg("pipe:", 24000, data=quaver(*say, name).stdout)) - length < 2400


@needs_ffmpeg
def test_a_flac_file_states_its_length(hello):
    quaver(*hello, "-o", "a.flac")
    probe = subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", "a.flac"])
    assert json.loads(probe)["streams"][0]["duration_ts"] == 6 * FRAME_SAMPLES


@needs_ffmpeg
@pytest.mark.parametrize("name", ["mulaw", "alaw"])
def test_a_telephone_format_is_at_8_khz_unless_asked(hello, name):
    quaver(*hello, "-o", f"a.{name}")
    assert np.allclose(ffmpeg(f"a.{name}", 8000, "-f", name, "-ar", "8000"), pcm(hello, 8000), rtol=1 / 30, atol=9)
    assert len(quaver(*hello, "-o", "-", "--format", name, "--sample-rate", 24000).stdout) == 6 * FRAME_SAMPLES


def test_the_sample_rate_keeps_the_duration(hello, model):
    result = quaver(*hello, "-o", "said.wav", "--sample-rate", 16000, "--save-codes", "a.npy", "--json")
    assert json.loads(result.stdout)["audio_seconds"] == 0.48
    said = parse_wav(Path("said.wav").read_bytes())
    assert (said.rate, len(said.samples)) == (16000, 6 * 1280)
    quaver("decode", "a.npy", "--model", model, "-o", "decoded.wav", "--sample-rate", 16000)
    assert Path("decoded.wav").read_bytes() == Path("said.wav").read_bytes()


@pytest.mark.parametrize("speed", [0.25, 1.5, 4])
def test_speed_changes_the_duration(hello, speed):
    assert len(pcm([*hello, "--speed", speed], 24000)) * speed == pytest.approx(6 * FRAME_SAMPLES, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("-o a.opus --sample-rate 44100", "it takes 8000, 12000, 16000, 24000, 48000"),
        ("-o a.wav --sample-rate 7999", "8000"),
        ("-o a.wav --sample-rate 48001", "48000"),
        ("-o a.wav --speed 0.2", "0.25"),
        ("-o a.wav --speed 4.5", "speed"),
    ],
)
def test_a_bad_rate_or_speed_is_found_before_loading(weightless_model, arguments, words):
    assert words in refusal("say", "Hello.", "--model", weightless_model, *arguments.split())
    assert not list(Path().iterdir())
