"""Recordings as people have them, saved voices, and the checkpoint that a voice picks."""

import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soxr

from program import quaver, refusal
from recordings import TRANSCRIPT, encoded, hum, read_voice

VERSION_1 = Path(__file__).parent / "version-1.qvoice"
FRAMES = ["--seed", 1, "--max-frames", 4, "--ignore-eos"]
SAMPLE = ["--seed", 1, "--max-frames", 20, "--ignore-eos"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("QUAVER_VOICES_DIR", str(tmp_path / "saved"))
    (tmp_path / "me.wav").write_bytes(encoded(hum()))
    (tmp_path / "you.wav").write_bytes(encoded(hum(pitch=220)))
    return tmp_path / "saved"


@pytest.fixture
def add(base_model):
    return ["voices", "add", "--model", base_model]


@pytest.fixture
def samples_of(add, folder):
    def read(data):
        Path("clip").write_bytes(data)
        assert len(quaver(*add, "clip", "--audio", "clip", "--force").stderr.splitlines()) == 1
        return read_voice(folder / "clip.qvoice")[1]

    return read


def spoken(*options):
    return quaver("say", "Hello there.", *FRAMES, "-o", "-", *options).stdout


def names():
    return [voice["name"] for voice in json.loads(quaver("voices", "list", "--json").stdout)]


def converted(name, *options):
    subprocess.run(["ffmpeg", "-v", "error", "-i", "me.wav", *options, name], check=True)
    return Path(name).read_bytes()


@pytest.mark.parametrize(
    ("rate", "kind", "subtype"),
    [(44100, "WAV", "FLOAT"), (8000, "WAV", "PCM_32"), (96000, "WAVEX", "PCM_24"), (22050, "FLAC", "PCM_24")],
)
def test_channels_are_averaged_and_resampled_as_librosa_does(samples_of, rate, kind, subtype):
    stereo = np.stack([hum(1.2001, 140, rate), hum(1.2001, 220, rate)], axis=1)
    expected = soxr.resample(stereo.mean(axis=1), rate, 24000, "HQ")
    samples = samples_of(encoded(stereo, rate, kind, subtype))
    assert len(samples) == math.ceil(len(stereo) * (24000 / rate))
    np.testing.assert_allclose(samples[: len(expected)], expected, atol=2e-6)


def test_an_mp3_that_states_no_length_is_read_to_its_end(samples_of):
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, 6000)
    Path("me.wav").write_bytes(encoded(np.concatenate([noise, hum(3)])))
    assert len(samples_of(converted("a.mp3", "-q:a", "4", "-write_xing", "0"))) >= 78000


@pytest.mark.parametrize(
    "saved_as",
    [
        *["a.mp3", "a.mp3 -write_xing 0", "a.mp3 -write_xing 0 -write_id3v1 1 -metadata title=Me", "a.m4a", "a.webm"],
        *["a.ogg", "a.opus", "a.oga", "a.spx", "a.aiff", "a.au", "a.w64", "a.caf -c:a alac"],
        *["a.wav -rf64 always", "a.wav -c:a adpcm_ima_wav", "a.wav -c:a pcm_u8 -ac 6"],
    ],
)
def test_a_file_is_read_whole_and_refused_if_it_is_cut(samples_of, add, saved_as):
    data = converted(*saved_as.split())
    assert len(samples_of(data)) == pytest.approx(len(hum()), abs=2400)
    Path("cut").write_bytes(data[: len(data) * 3 // 4 + 7])
    assert "cut short" in refusal(*add, "me", "--audio", "cut")


@pytest.mark.parametrize("kind", ["wav", "aiff", "au", "flac"])
def test_a_file_that_was_written_to_a_pipe_states_no_length(samples_of, kind):
    piped = subprocess.run(["ffmpeg", "-v", "error", "-i", "me.wav", "-f", kind, "-"], capture_output=True, check=True)
    assert len(samples_of(piped.stdout)) == len(hum())


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg", "a.opus", "a.m4a", "a.webm"])
def test_lossy_formats_keep_the_sound_in_place(samples_of, name):
    samples = samples_of(converted(name, "-ar", "48000", "-ac", "2"))
    assert np.corrcoef(samples[:36000], hum())[0, 1] > 0.98


@pytest.mark.parametrize(
    ("data", "text", "cause"),
    [
        (b"", "", "is empty"),
        (b"Not a recording at all.", "", "not audio in a known format"),
        (b"ffconcat version 1.0\nfile me.wav\n", "", "not audio in a known format"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nme.wav\n#EXT-X-ENDLIST\n", "", "not audio in a known format"),
        (b"\0\0\0\x18ftypM4A " + bytes(2000), "", "damaged"),
        (encoded(hum())[:30], "", "damaged"),
        (encoded(hum(3))[:-20000], "", "cut short"),
        (encoded(hum(3), kind="FLAC")[:-9000], "", "cut short"),
        (encoded(np.append(hum(), np.nan), subtype="FLOAT"), "", "not numbers"),
        (encoded(np.full(48000, 0.25)), "", "silent"),
        (encoded(hum(0.9)), "", "too short: 0.90 s"),
        (encoded(hum(61, rate=4000), 4000), "", "too long"),
        (encoded(hum(10)), "Hello.", "transcript is far too short"),
        (encoded(hum()), TRANSCRIPT * 6, "transcript is far too long"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_clip_is_refused_with_its_cause_before_any_download(data, text, cause):
    Path("clip").write_bytes(data)
    assert cause in refusal("voices", "add", "me", "--audio", "clip", "--text", text)
    assert cause in refusal("say", "Hi.", "-o", "a.wav", "--ref-audio", "clip", "--ref-text", text)
    assert names() == []


def test_only_m4a_and_webm_need_ffmpeg(add, monkeypatch):
    converted("a.m4a")
    converted("a.mp3")
    monkeypatch.setenv("PATH", "")
    assert "ffmpeg, which is not installed" in refusal(*add, "me", "--audio", "a.m4a", status=1)
    quaver(*add, "me", "--audio", "a.mp3")


@pytest.mark.parametrize("name", ["../me", "a/b", ".me", "me.", "", "a\nb", "x" * 129, "Ryan", "uncle fu", "alloy"])
def test_a_name_is_never_a_path_or_a_built_in_voice(add, folder, name):
    assert "name" in refusal(*add, name, "--audio", "me.wav")
    assert not folder.exists()


def test_a_saved_voice_speaks_as_its_recording_does(add, base_model, folder):
    quaver(*add, "Zoë K", "--audio", "me.wav", "--text", TRANSCRIPT, "--language", "de")
    header, _ = read_voice(folder / "zoë k.qvoice")
    assert (header["language"], [entry["codes"] > 0 for entry in header["encodings"]]) == ("german", [True])
    direct = ["--model", base_model, "--ref-audio", "me.wav", "--language", "de"]
    in_context, vector = spoken(*direct, "--ref-text", TRANSCRIPT), spoken(*direct)
    assert spoken("--model", base_model, "--voice", "ZOË K") == in_context != vector
    assert spoken("--model", base_model, "--voice", "zoë k", "--x-vector-only") == vector


def test_nothing_is_replaced_without_force(add, folder):
    quaver(*add, "me", "--audio", "me.wav")
    quaver("voices", "export", "me")
    first = (folder / "me.qvoice").read_bytes()
    assert Path("me.qvoice").read_bytes() == first
    assert "--force" in refusal(*add, "ME", "--audio", "you.wav")
    assert "--force" in refusal("voices", "import", VERSION_1, "me")
    assert (folder / "me.qvoice").read_bytes() == first
    quaver(*add, "me", "--audio", "you.wav", "--force")
    assert "--force" in refusal("voices", "export", "me")
    assert Path("me.qvoice").read_bytes() == first != (folder / "me.qvoice").read_bytes()


def test_a_version_1_file_is_imported_shown_spoken_and_removed(model, base_model):
    quaver("voices", "import", VERSION_1)
    shown = json.loads(quaver("voices", "show", "version-1", "--json").stdout)
    assert (shown["text"], shown["language"], shown["seconds"], shown["consent"]) == (TRANSCRIPT, "english", 1, "none")
    assert TRANSCRIPT in quaver("voices", "show", "version-1").stdout.decode()
    assert "version-1" in quaver("voices", "--model", model).stdout.decode()
    Path("same.wav").write_bytes(encoded(read_voice(VERSION_1)[1], subtype="FLOAT"))
    direct = spoken("--model", base_model, "--ref-audio", "same.wav", "--ref-text", TRANSCRIPT, "--language", "en")
    assert spoken("--model", base_model, "--voice", "version-1") == direct
    quaver("voices", "remove", "version-1")
    assert names() == []
    assert "no saved voice" in refusal("voices", "remove", "version-1")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data[:-1], "cut short"),
        (lambda data: data + b"\0", "longer than"),
        (lambda data: data.replace(b'"version":1', b'"version":2'), "newer Quaver"),
        (lambda data: data.replace(b'"samples":24000', b'"samples":-1'), "samples"),
        (lambda data: encoded(hum()), "not a Quaver voice"),
    ],
)
def test_a_damaged_voice_file_is_not_imported(change, cause):
    Path("bad.qvoice").write_bytes(change(VERSION_1.read_bytes()))
    assert cause in refusal("voices", "import", "bad.qvoice")
    assert names() == []


def test_the_voice_picks_the_checkpoint(hub_cache, monkeypatch, model, base_model, design_model):
    monkeypatch.setenv("HF_HUB_CACHE", hub_cache("0.6B-CustomVoice", "0.6B-Base", "1.7B-VoiceDesign"))
    quaver("voices", "add", "me", "--audio", "me.wav")
    for options, picked in [
        (["--voice", "serena"], model),
        (["--voice", "me"], base_model),
        (["--ref-audio", "you.wav"], base_model),
        (["--instruct", "A calm man."], design_model),
    ]:
        assert spoken(*options) == spoken(*options, "--model", picked)
    assert "Base" in refusal("say", "Hi.", "-o", "a.wav", "--voice", "me", "--model", model)
    assert "belongs after add" in refusal("voices", "--model", base_model, "add", "you", "--audio", "you.wav")


def test_a_designed_voice_is_its_sample(hub_cache, monkeypatch, folder, model):
    monkeypatch.setenv("HF_HUB_CACHE", hub_cache("0.6B-Base", "1.7B-VoiceDesign"))
    design = [
        "voices",
        "design",
        "anna",
        "--description",
        "A calm woman.",
        "--language",
        "ru",
        "--text",
        "Это мой голос.",
    ]
    assert "VoiceDesign" in refusal(*design, "--model", model)
    assert "cut short" in refusal(*design, "--max-frames", 20, status=1)
    quaver(*design, *SAMPLE)
    header, samples = read_voice(folder / "anna.qvoice")
    assert (header["language"], header["description"], len(header["encodings"])) == ("russian", "A calm woman.", 1)
    say = ["say", header["text"], "--instruct", "A calm woman.", "--language", "ru", *SAMPLE]
    assert quaver(*say, "-o", "-", "--format", "wav-f32").stdout.endswith(samples.tobytes())


def test_the_sample_is_in_the_voices_language(design_model, folder):
    design = ["voices", "design", "li", "--description", "A child.", "--model", design_model, "--language", "zh"]
    quaver(*design, "--seed", 1, "--max-frames", 50, "--ignore-eos")
    assert "今天" in read_voice(folder / "li.qvoice")[0]["text"]
