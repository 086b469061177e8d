import numpy as np
import pytest

from golden_cases import write_recording
from program import FRAME_SAMPLES, parse_wav, quaver, refusal


@pytest.fixture
def clip(tmp_path):
    return write_recording(tmp_path / "clip.wav", 3 * FRAME_SAMPLES + 7)


def test_decode_takes_what_encode_writes(model, clip, tmp_path):
    codes = tmp_path / "codes.npy"
    quaver("encode", clip, "--model", model, "-o", codes)
    assert (np.load(codes).shape, np.load(codes).dtype) == ((4, 16), np.int32)
    assert quaver("encode", clip, "--model", model, "-o", "-").stdout == codes.read_bytes()
    assert len(parse_wav(quaver("decode", codes, "--model", model, "-o", "-").stdout).samples) == 4 * FRAME_SAMPLES


def test_a_refusal_replaces_no_file(model, clip, tmp_path):
    before = clip.read_bytes()
    assert "is the input" in refusal("encode", clip, "--model", model, "-o", clip)
    (tmp_path / "notes.wav").write_text("Not audio at all.")
    assert "notes.wav" in refusal("encode", tmp_path / "notes.wav", "--model", model, "-o", clip)
    assert clip.read_bytes() == before
