"""Cloning with the Base checkpoint, of a recording that the CustomVoice one speaks."""

import numpy as np
import pytest

from program import parse_wav, quaver

TIMEOUT = 1800
TRANSCRIPT = "She sells fresh thyme and parsley at the market by the bridge, and walks home before the evening rain."
TEXT = "Please leave the parcel with my sister if nobody answers the door."


@pytest.fixture(scope="module")
def recording(real_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("cloning") / "ryan.wav"
    quaver("say", TRANSCRIPT, "--model", real_model, "--voice", "ryan", "--seed", 1, "-o", path, timeout=TIMEOUT)
    return path


def test_reference_codes_are_the_official(real_model, recording, need, tmp_path):
    codec = need("qwen_tts").Qwen3TTSTokenizer.from_pretrained(str(real_model / "speech_tokenizer"))
    quaver("encode", recording, "--model", real_model, "-o", tmp_path / "codes.npy", timeout=TIMEOUT)
    # Rounding can tip a near tie, and that changes the rest of its frame.
    assert np.mean(np.load(tmp_path / "codes.npy") == codec.encode(str(recording)).audio_codes[0].numpy()) >= 0.99


@pytest.mark.parametrize("layout", ["whole", "streaming"])
@pytest.mark.parametrize("transcript", [["--ref-text", TRANSCRIPT], []], ids=["in-context", "vector"])
def test_a_clone_says_its_text_and_not_the_transcript(real_base_model, recording, recogniser, layout, transcript):
    options = ["--ref-audio", recording, *transcript, "--layout", layout, "--language", "english", "--seed", 1]
    result = quaver(
        "say", TEXT, "--model", real_base_model, *options, "--format", "wav-f32", "-o", "-", timeout=TIMEOUT
    )
    heard = recogniser.hear(parse_wav(result.stdout).samples, 24000, "english")
    assert recogniser.error_rates([TEXT], [heard])[0] < 0.2, heard
