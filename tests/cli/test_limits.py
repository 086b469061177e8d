"""Each limit that the manual states for a file or a text: at it, just past it and far past it."""

import os
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest

from book_files import epub, fb2, page
from limits import Limit, cap, is_sanitized, table
from program import quaver, refusal
from recordings import encoded, hum

PARAGRAPH = "The keeper counted the ships that passed, and wrote each of them into his book. " * 5 + "\n\n"


def saved(name, data, size=0):
    """Beyond the data, the file is a hole."""
    Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    os.truncate(name, max(size, Path(name).stat().st_size))
    return name


def prose(size):
    return (PARAGRAPH * (size // len(PARAGRAPH) + 1))[:size]


def reading(name):
    return ["normalize", "--no-normalize", "--language", "en", "-f", name]


def ssml(text):
    return reading(saved("a.ssml", text))


def dictionary(entry, text="Hello."):
    return [*reading(saved("a.txt", text)), "--dictionary", saved("words", entry)]


def unpacked(size):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        book = Path(fb2("a.fb2", "<body><p>Hello.</p></body>")).read_bytes()
        with archive.open("a.fb2", "w") as entry:
            entry.write(book)
            for start in range(len(book), size, 1 << 20):
                entry.write(b" " * min(1 << 20, size - start))
    return reading("a.zip")


def archive(size):
    """The book is at the end, where a ZIP file's directory is."""
    book = Path(epub("a.epub", {"a.xhtml": page("<p>Hello.</p>")}))
    with (
        zipfile.ZipFile(book) as small,
        Path(saved("b.epub", b"PK\3\4", size - book.stat().st_size)).open("r+b") as file,
    ):
        file.seek(0, os.SEEK_END)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as large:
            for name in small.namelist():
                large.writestr(name, small.read(name))
    return reading("b.epub")


def gguf(keys):
    entries = (struct.pack("<Q8sIB", 8, b"%08d" % key, 0, 0) for key in range(keys))
    return ["inspect", saved("a.gguf", struct.pack("<4sIQQ", b"GGUF", 3, 0, keys) + b"".join(entries) + bytes(32))]


def gguf_header(size):
    start = struct.pack("<4sIQQQ1sI", b"GGUF", 3, 0, 1, 1, b"a", 8)
    return ["inspect", saved("a.gguf", start + struct.pack("<Q", size - len(start) - 8), size + 32)]


def cloning(samples, rate=4000, *options, name="me"):
    clip = saved("me.wav", encoded(samples, rate))
    return ["voices", "add", name, "--force", "--model", "base", "--audio", clip, *options]


def humming(seconds):
    return np.tile(hum(1, rate=4000), seconds)


def encoding(seconds):
    clip = saved("me.wav", encoded(humming(seconds), 4000))
    return ["encode", clip, "--model", "base", "--threads", 1, "-o", "a.npy"]


def speaking(*options):
    return ["say", "Hi.", "--model", "presets", "--threads", 1, "--max-frames", 2, "--ignore-eos", "-o", "a", *options]


@pytest.fixture(autouse=True)
def models(workplace, model, base_model, monkeypatch):
    monkeypatch.setenv("QUAVER_VOICES_DIR", "voices")
    Path("presets").symlink_to(model)
    Path("base").symlink_to(base_model)
    is_sanitized()  # once, and not in each child


@table(
    Limit("text", 64_000_000, lambda n: reading(saved("a.txt", prose(min(n, 64_000_000)), n)), "too long", slow=True),
    Limit("text in an archive", 64_000_000, unpacked, "too long", far=10, slow=True),
    Limit("archive", 512_000_000, archive, "too long", slow=True),
    Limit("XML depth", 200, lambda n: reading(fb2("a.fb2", "<b>" * (n - 1) + "</b>" * (n - 1))), "200 deep", far=5000),
    Limit("voice depth", 16, lambda n: ssml('<voice name="a">' * n + "Hi."), "</voice>", far=10000),
    Limit("break", 60_000, lambda n: ssml(f'Hi.<break time="{n}ms"/>'), "at most 60 s", far=10**30),
    Limit("long breaks", 60, lambda n: ssml('Hi.<break time="60s"/>' * n), "3600 s together", far=1000),
    Limit("written side", 100, lambda n: dictionary("a" * n + " = b"), "100 characters", far=10000),
    Limit("spoken side", 200, lambda n: dictionary("a = " + "b" * n), "at most 200", far=10000),
    Limit("growth", 10, lambda n: dictionary("x = " + "b" * 199, "x\n\n" * n), "10 times as long", far=10000),
    Limit("GGUF keys", 65_536, gguf, "at most 65536", far=3),
    Limit("GGUF header", 100_000_000, gguf_header, "100000000 bytes", slow=True),
    Limit("recording", 60, lambda n: cloning(humming(n)), "too long", far=30),
    Limit("recording to encode", 300, encoding, "too long", far=10, slow=True),
    Limit("recording's rate", 384_000, lambda n: cloning(hum(1.1, rate=384_000), n), "sample rate", far=1000),
    Limit("channels", 32, lambda n: cloning(np.tile(humming(1)[:, None], n)), "32 channels", far=30),
    Limit("transcript", 40, lambda n: cloning(humming(1), 4000, "--text", "a" * n), "far too long", far=3000),
    Limit("voice's name", 128, lambda n: cloning(humming(1), name="a" * n), "128 bytes"),
    Limit("speed", 400, lambda n: speaking("--speed", n / 100), "0.25 to 4", far=10**30),
    Limit("sample rate", 48_000, lambda n: speaking("--sample-rate", n), "48000", far=10000),
    Limit("seed", 2**64 - 1, lambda n: speaking("--seed", n), "--seed"),
)
def test_a_limit_holds(limit):
    def capped():
        return cap(seconds=120, gigabytes=2) if limit.slow else cap()

    quaver(*limit.attempt(limit.most), preexec_fn=capped, timeout=600)
    status = 1 if "GGUF" in limit.name else 2
    for size in (limit.most + 1, limit.most * limit.far):
        assert limit.words in refusal(*limit.attempt(size), status=status, preexec_fn=capped)


@pytest.mark.parametrize(
    "unit", ["a", "\n", "[", "*a ", "`a ", "a <p> ", "<!--", "| a ", "7", "1,", "好", "\u0301", "[^a] ", "# a\n"]
)
def test_a_long_run_of_anything_is_no_slower_than_its_length(unit):
    """Work that grew with the square of 200,000 characters would pass the cap on time."""
    quaver("normalize", "-f", saved("a.md", unit * (200_000 // len(unit))), preexec_fn=lambda: cap(seconds=10))


def test_a_book_never_holds_its_pauses_at_once(echo_model):
    """These would take 1.4 GB."""
    book = saved("a.ssml", "Hi." + '<break time="3s"/>' * 2400 + "Bye.")
    options = ["--model", echo_model, "--streaming", "--sample-rate", 48000, "--subtitles", "a.srt", "-o", "a.flac"]
    quaver("say", "-f", book, *options, preexec_fn=lambda: cap(seconds=60))
    assert "\n2\n02:00:00," in Path("a.srt").read_text()
