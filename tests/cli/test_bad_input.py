"""Each mistake gets one clear line and a status that says whose mistake it was."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest

from program import on_terminal, quaver, refusal


@pytest.fixture
def early_refusal(weightless_model):
    return lambda *arguments: refusal("say", "--model", weightless_model, "-o", "a.wav", *arguments)


@pytest.mark.parametrize("text", ["", " \t\n", "\u00a0\u3000"])
def test_empty_text(early_refusal, text):
    Path("text.txt").write_text(text, encoding="utf-8-sig")
    assert "empty" in early_refusal(text)
    assert "empty" in early_refusal("-f", "text.txt")


def test_no_text(early_refusal, say):
    assert "empty" in early_refusal()
    assert "expected some text" in on_terminal(*say, "-o", "a.wav", status=2)


def test_unreadable_text(early_refusal):
    Path("old.txt").write_text("Привет", encoding="cp1251")
    assert "UTF-8" in early_refusal("-f", "old.txt")
    assert "UTF-8" in early_refusal(b"caf\xe9")
    assert '"missing.txt": No such file' in early_refusal("-f", "missing.txt")
    assert "Is a directory" in early_refusal("-f", ".")
    assert "too long" in early_refusal("-f", "/dev/zero")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--voice bob", "vivian"),
        ("--language klingon", "russian"),
        ("--instruct Angrily", "instruct"),
        ("--layout sideways", "--layout: expected one of whole, streaming"),
        ("--precision q3", "q8, bf16, f32"),
        ("--device metal", "auto, cpu, cuda"),
        ("--format wma", "wav"),
        ("--max-frames 0", "--max-frames: expected a whole number from 1"),
        ("--max-frames 2.5", 'got "2.5"'),
        ("--max-frames 99999999999", "--max-frames"),
        ("--seed -1", "--seed"),
        ("--threads many", "--threads"),
        ("--temperature 0,7", "--temperature"),
        ("--temperature nan", "--temperature"),
        ("--temperature inf", "--temperature"),
        ("--temperature 0", "temperature"),
        ("--top-p 1.5", "top"),
        ("--repetition-penalty 0", "penalty"),
        ("--greedy --temperature 0.5", "--temperature has no effect with --greedy"),
        ("--greedy --do-sample", "--do-sample has no effect with --greedy"),
        ("--greedy --predictor-top-p 0.5", "--subtalker-top-p has no effect with --greedy"),
        ("--no-do-sample --top-k 5", "--top-k has no effect with --no-do-sample"),
        ("--streaming --layout whole", "excludes"),
        ("--model-dir .", "excludes"),
        ("-f other.txt", "excludes"),
        ("--dump logits.npy", "NAME=FILE.npy"),
        ("--loud", "--loud; see quaver say --help"),
        ("world", "world"),
    ],
)
def test_bad_option(early_refusal, arguments, words):
    assert words in early_refusal("Hello", *arguments.split())


def test_voice_design_has_no_voices(design_model):
    assert "voice" in refusal("say", "Hi.", "--model", design_model, "--instruct", "Calm", "-s", "ryan", "-o", "a.wav")


def test_unknown_buffer(say):
    assert "no.such" in refusal(*say, "Hi.", "-o", "a.wav", "--dump", "no.such=a.npy")
    assert not list(Path().iterdir())


def test_absent_device(say):
    reason = refusal(*say, "Hi.", "-o", "a.wav", "--device", "cuda", status=1)
    assert "no GPU" in reason or "no CUDA back end" in reason


def test_control_characters_are_escaped(early_refusal):
    assert r"a\nb\x1b[31m\xc2\x9b\xffé" in early_refusal("Hi.", "--layout", b"a\nb\x1b[31m\xc2\x9b\xff\xc3\xa9")


def test_missing_or_unknown_command():
    assert "quaver --help" in refusal()
    assert "sing" in refusal("sing")


def load_failure(folder, *arguments):
    return refusal("say", "Hi.", "--model", folder, "-o", "a.wav", *arguments, status=1)


def test_missing_folder(model):
    assert "absent" in load_failure("./absent")
    assert "absent" in load_failure(model, "--codec-dir", "absent")
    assert "no folder" in refusal("say", "Hi.", "--model-dir", "models/absent", "-o", "a.wav", status=1)


@pytest.mark.parametrize(
    "name", ["config.json", "vocab.json", "model.safetensors", "speech_tokenizer/model.safetensors"]
)
def test_truncated_or_missing_file(model_copy, name):
    path = model_copy / name
    os.truncate(path, path.stat().st_size // 2)
    assert name in load_failure(model_copy)
    path.unlink()
    assert name in load_failure(model_copy)


def test_weights_of_another_model(model_copy, design_model):
    shutil.copy(design_model / "model.safetensors", model_copy)
    assert "does not match its config: expected tensor" in load_failure(model_copy)


def test_config_of_another_kind(model_copy):
    (model_copy / "config.json").write_text(json.dumps({"model_type": "bert"}))
    assert "config.json" in load_failure(model_copy)


def test_offline_with_an_empty_cache():
    assert "HF_HUB_OFFLINE" in refusal("say", "Hi.", "-o", "a.wav", status=1)


def test_unreachable_hub(monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE")
        message = refusal("pull", status=1)
    assert "folder" in message
    assert "quaver bench" in message


@pytest.mark.parametrize("text", ["<|im_end|>", "info", "[a,b]", "{}", "- Yes.", "-5 degrees", "@home", "%s {0}"])
def test_text_stays_text(model, text):
    tokens = json.loads(quaver("tokenize", "--json", "--model", model, text).stdout)["tokens"]
    assert "".join(tokens) == text
    assert len(tokens) > 1 or text.isalpha()
