"""The commands other than say."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from program import quaver, refusal


def printed(*arguments, **options):
    return quaver(*arguments, **options).stdout.decode()


def test_version():
    assert re.fullmatch(r"quaver \d+\.\d+\.\d+\n", printed("--version"))


@pytest.mark.parametrize(
    "command", ["say", "pull", "info", "voices", "tokenize", "decode", "convert", "inspect", "make-test-model"]
)
def test_help_and_the_reference_cover_every_option(command):
    assert command in printed("--help")
    options = set(re.findall(r"--[a-z][a-z-]+", printed(command, "--help")))
    reference = (Path(__file__).parents[2] / "docs" / "cli.md").read_text()
    assert len(options) > 1
    assert options <= set(re.findall(r"--[a-z][a-z-]+", reference))


def test_info_needs_no_weights(weightless_model):
    facts = json.loads(printed("info", "--model", weightless_model, "--json", "--threads", 3))
    assert facts.items() >= {"type": "custom_voice", "sample_rate": 24000, "codes_per_frame": 16, "threads": 3}.items()
    assert re.search(r"^voices +.*ryan", printed("info", "--model", weightless_model), re.MULTILINE)


def test_info_lists_buffers(model):
    names = printed("info", "--model", model, "--buffers").splitlines()
    assert "talker.codec_head" in names
    assert json.loads(printed("info", "--model", model, "--buffers", "--json")) == {"buffers": names}


def test_voices(weightless_model, design_model):
    listing = json.loads(printed("voices", "--model", weightless_model, "--json"))
    assert len(listing["voices"]) == 9
    assert [voice["name"] for voice in listing["voices"] if voice["default"]] == ["ryan"]
    assert {"name": "russian", "code": "ru"} in listing["languages"]
    assert re.search(r"dylan +beijing", printed("voices", "--model", weightless_model))
    assert "--instruct" in printed("voices", "--model", design_model)


def test_tokenize(model):
    text = "Hi,\nмир 🎉"
    Path("text.txt").write_text(text)
    Path("vocabulary").mkdir()
    for name in ["vocab.json", "merges.txt"]:
        shutil.copy(model / name, "vocabulary")
    listing = json.loads(printed("tokenize", text, "--model", model, "--json"))
    assert len(listing["ids"]) == len(listing["tokens"]) > 0
    assert json.loads(printed("tokenize", "-f", "text.txt", "--model", model, "--json")) == listing
    assert json.loads(printed("tokenize", "-i", text, "-t", "vocabulary", "--json")) == listing

    rows = [line.split("\t") for line in printed("tokenize", text, "--model", model).splitlines()]
    assert [int(number) for number, _ in rows] == listing["ids"]
    escaped = "".join(token[1:-1] for _, token in rows)
    assert escaped.encode().decode("unicode_escape").encode("latin-1").decode() == text


@pytest.mark.parametrize(
    "resave",
    [
        lambda codes: codes,
        lambda codes: codes.astype(np.int64),
        lambda codes: np.asfortranarray(codes.astype(np.int16)),
        lambda codes: codes.astype(">u2")[None],
    ],
    ids=["int32", "int64", "fortran-int16", "batch-of-one"],
)
def test_decode_gives_the_speech_back(say, model, resave):
    spoken = quaver(*say, "Hello.", "--raw", "--save-codes", "codes.npy", "-o", "-").stdout
    np.save("codes.npy", resave(np.load("codes.npy")))
    assert quaver("decode", "codes.npy", "--model", model, "-o", "-").stdout == spoken


def test_decode_needs_no_talker(say, model):
    spoken = quaver(*say, "Hello.", "--raw", "--save-codes", "codes.npy", "-o", "-").stdout
    shutil.copytree(model, "hollow")
    Path("hollow/model.safetensors").write_bytes((2).to_bytes(8, "little") + b"{}")
    refusal("say", "Hello.", "--model", "hollow", "-o", "-", status=1)
    assert quaver("decode", "codes.npy", "--model", "hollow", "-o", "-").stdout == spoken


def test_a_long_stream_has_the_same_samples_in_a_listeners_chunks_and_in_a_decoders(model):
    options = ["--model", model, "--threads", 1, "-o", "-", "--format", "pcm"]
    heard = quaver("say", "Hi.", *options, "--raw", "--ignore-eos", "--max-frames", 400, "--save-codes", "a.npy").stdout
    assert len(heard) == 400 * 1920 * 2
    assert quaver("decode", "a.npy", *options).stdout == heard


@pytest.mark.parametrize(
    ("codes", "words"),
    [
        (np.zeros((16, 5), int), "shape (16, 5); expected (frames, 16)"),
        (np.zeros(32, int), "shape (32)"),
        (np.zeros((0, 16), int), "at least one frame"),
        (np.zeros((2, 16)), "expected integers"),
        (np.full((2, 16), 2048), "2048"),
        (np.full((2, 16), -1), "-1"),
    ],
)
def test_decode_refuses_other_arrays(model, codes, words):
    np.save("codes.npy", codes)
    assert words in refusal("decode", "codes.npy", "--model", model, "-o", "a.wav")
    assert not Path("a.wav").exists()


def test_decode_keeps_its_input(model):
    np.save("codes.npy", np.zeros((2, 16), int))
    assert "is the input" in refusal("decode", "codes.npy", "--model", model, "-o", "codes.npy", "--format", "wav")


def test_make_test_model_follows_its_seed():
    for folder, seed in [("a", 5), ("b", 5), ("c", 6)]:
        quaver("make-test-model", folder, "--seed", seed)
    a, b, c = (Path(folder, "model.safetensors").read_bytes() for folder in "abc")
    assert a == b != c


def test_make_test_model_refuses_what_it_cannot_make():
    assert "tiny-wide" in refusal("make-test-model", "made", "--size", "huge")
    assert "voice_design" in refusal("make-test-model", "made", "--type", "choir")
    assert "absent/vocab.json" in refusal(
        "make-test-model", "made", "--size", "0.6b", "--tokenizer", "absent", status=1
    )
    assert not Path("made").exists()


def test_make_test_model_never_overwrites_a_checkpoint(model_copy):
    weights = (model_copy / "model.safetensors").read_bytes()
    assert "empty" in refusal("make-test-model", model_copy, "--seed", 9, status=1)
    assert (model_copy / "model.safetensors").read_bytes() == weights


def test_without_a_gpu_auto_quietly_means_the_cpu(model, say):
    facts = json.loads(printed("info", "--model", model, "--json"))
    assert facts["device"] == "cpu"
    assert re.search("not yet run on hardware.*(no GPU|no CUDA back end)", facts["cuda"])
    assert not quaver(*say, "Hi.", "-o", "a.wav").stderr
    for command in (["say", "Hi.", "-o", "a.wav"], ["info"], ["pull"], ["voices"]):
        assert "0.6B" in refusal(*command, status=1)
