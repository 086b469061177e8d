"""Quaver against the official implementation's results in tests/golden, which tools/make_goldens.py writes."""

import json
from pathlib import Path

import numpy as np
import pytest

from golden_cases import (
    CHECKPOINTS,
    ENCODINGS,
    FRAMES,
    LONG_SAMPLE_STRIDE,
    RECORDINGS,
    SAMPLE_STRIDE,
    SPEECH,
    transcript,
    weights_digest,
    write_recording,
)
from program import BINARY, FRAME_SAMPLES, parse_wav, quaver

GOLDEN = Path(__file__).parents[1] / "golden"
FLOAT_WAV = ["--format", "wav-f32", "-o", "-"]
TOLERANCE = 1e-4


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkpoints")
    folders = {name: plan.write(BINARY, root / name) for name, plan in CHECKPOINTS.items()}
    digests = {name: weights_digest(folder) for name, folder in folders.items()}
    assert digests == json.loads((GOLDEN / "weights.json").read_text()), "new test models need tools/make_goldens.py"
    return folders


@pytest.fixture(scope="module")
def speech():
    with np.load(GOLDEN / "speech.npz") as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def codec():
    with np.load(GOLDEN / "codec.npz") as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def encodings():
    with np.load(GOLDEN / "encoders.npz") as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    root = tmp_path_factory.mktemp("recordings")
    return {name: write_recording(root / f"{name}.wav", length) for name, length in RECORDINGS.items()}


@pytest.fixture
def decode(checkpoints, tmp_path):
    def samples(codes, *options):
        np.save(tmp_path / "codes.npy", codes)
        result = quaver("decode", tmp_path / "codes.npy", "--model", checkpoints["small"], *FLOAT_WAV, *options)
        return parse_wav(result.stdout).samples

    return samples


@pytest.mark.parametrize("name", SPEECH)
def test_greedy_speech_is_the_official(name, checkpoints, recordings, speech, tmp_path):
    request, layout = SPEECH[name]
    codes = speech[f"{name}.codes"]
    options = ["--model", checkpoints[request.checkpoint], "--language", request.language, "--layout", layout]
    if request.voice:
        options += ["--voice", request.voice]
    if request.instruct:
        options += ["--instruct", request.instruct]
    if request.recording:
        options += ["--ref-audio", recordings[request.recording]]
        options += ["--ref-text", transcript(RECORDINGS[request.recording])] if request.in_context else []
    options += ["--precision", "f32", "--greedy", "--raw", "--max-frames", FRAMES, "--save-codes", tmp_path / "c.npy"]

    result = quaver("say", request.text, *options, *FLOAT_WAV, status=3 if len(codes) == FRAMES else 0)

    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), codes)
    samples = parse_wav(result.stdout).samples
    assert len(samples) == len(codes) * FRAME_SAMPLES
    np.testing.assert_allclose(samples[::SAMPLE_STRIDE], speech[f"{name}.samples"], rtol=0, atol=TOLERANCE)


def test_every_prompt_form_has_codes_of_its_own(speech):
    assert len({speech[f"{name}.codes"].tobytes() for name in SPEECH}) == len(SPEECH)


@pytest.mark.parametrize("name", ENCODINGS)
def test_reference_codes_are_the_official(name, checkpoints, recordings, encodings, tmp_path):
    model, recording = ENCODINGS[name]
    quaver("encode", recordings[recording], "--model", checkpoints[model], "-o", tmp_path / "c.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), encodings[f"{name}.codes"])


@pytest.mark.parametrize("name", ENCODINGS)
def test_a_saved_speaker_vector_is_the_official(name, checkpoints, recordings, encodings, tmp_path, monkeypatch):
    model, recording = ENCODINGS[name]
    monkeypatch.setenv("QUAVER_VOICES_DIR", str(tmp_path))
    quaver("voices", "add", "ada", "--audio", recordings[recording], "--model", checkpoints[model])
    [voice] = tmp_path.glob("ada.*")
    official = encodings[f"{name}.speaker"]
    saved = np.frombuffer(voice.read_bytes()[-official.nbytes :], "<f4")  # it ends the file
    np.testing.assert_allclose(saved, official, rtol=0, atol=5e-6 * np.abs(official).max())


def test_a_long_decode_is_one_causal_pass(decode, codec):
    samples = decode(codec["codes"], "--precision", "f32")
    assert len(samples) == len(codec["codes"]) * FRAME_SAMPLES > 300 * FRAME_SAMPLES
    np.testing.assert_allclose(samples[: len(codec["first_samples"])], codec["first_samples"], rtol=0, atol=TOLERANCE)
    np.testing.assert_allclose(samples[::LONG_SAMPLE_STRIDE], codec["samples"], rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize("options", [[], ["--precision", "bf16"]], ids=["default", "bf16"])
def test_the_codec_stays_35_db_above_its_rounding(options, decode, codec):
    samples = decode(codec["codes"][:40], *options)[::LONG_SAMPLE_STRIDE]
    official = codec["samples"][: len(samples)]
    assert 10 * np.log10(official.var() / np.mean((samples - official) ** 2)) >= 35


def test_random_weights_are_audible_from_the_first_frame_and_never_clamped(codec):
    assert codec["first_samples"].reshape(-1, FRAME_SAMPLES).std(axis=1).min() > 0.04
    assert 0.05 < codec["samples"].std() < 0.2
    assert np.abs(codec["samples"]).max() < 0.9


def test_random_weights_have_a_spike_beyond_float16(checkpoints, tmp_path):
    spike = tmp_path / "spike.npy"
    dump = f"talker.code_predictor.model.layers.2.mlp.gated={spike}"
    options = ["--model", checkpoints["small"], "--seed", 1, "--max-frames", FRAMES, "--ignore-eos", "--dump", dump]
    quaver("say", "Hello world", *options, "-o", "/dev/null")
    peaks = np.abs(np.load(spike)).max(axis=1).reshape(FRAMES, -1)
    assert 100_000 < np.median(peaks[:, 0]) < 200_000
    assert peaks[:, 1:].max() < 100
