"""The installed C API, through ctypes."""

import ctypes
import re
import threading
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from types import SimpleNamespace

import numpy as np
import pytest

from installing import HUB_MODEL, ROOT
from program import FRAME_SAMPLES, quaver
from recordings import TRANSCRIPT, encoded, hum

HEADER = (ROOT / "include/quaver/quaver.h").read_text()
Status = SimpleNamespace(**{name: int(value) for name, value in re.findall(r"QUAVER_(\w+) = (-?\d+)", HEADER)})
TextCallback = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
DownloadCallback = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_uint64, c_uint64)


def options(**named):
    return (c_char_p * (2 * len(named) + 1))(*(str(part).encode() for pair in named.items() for part in pair))


@pytest.fixture(scope="module")
def c(library_path):
    library = ctypes.CDLL(str(library_path))
    library.quaver_last_error.restype = library.quaver_version.restype = c_char_p
    library.quaver_seed.restype = c_uint64
    return library


@pytest.fixture
def load(c):
    loaded = []

    def load_one(**named):
        loaded.append(c_void_p())
        assert c.quaver_load(options(threads=1, **named), None, None, None, byref(loaded[-1])) == Status.OK
        return loaded[-1]

    yield load_one
    for synthesizer in loaded:
        c.quaver_synthesizer_free(synthesizer)


def speak(c, synthesizer, text=b"Hello there.", **named):
    stream = c_void_p()
    assert c.quaver_speak(synthesizer, text, options(**named), byref(stream)) == Status.OK, c.quaver_last_error()
    return stream


def read_all(c, stream):
    """The last status and the samples. It frees the stream."""
    samples, count, heard = POINTER(c_float)(), c_size_t(), []
    while (status := c.quaver_read(stream, byref(samples), byref(count))) == Status.OK:
        assert count.value > 0
        heard += samples[: count.value]
    assert (bool(samples), count.value) == (False, 0)
    assert c.quaver_try_read(stream, byref(samples), byref(count)) == status
    c.quaver_stream_free(stream)
    return status, np.array(heard)


def names(function, synthesizer):
    found = []
    assert function(synthesizer, TextCallback(lambda _, name: found.append(name.decode())), None) == Status.OK
    return found


def test_the_version_is_the_programs(c):
    assert c.quaver_version() in quaver("--version").stdout


def test_truncated_speech_is_a_failure_that_keeps_its_audio(c, load, model):
    status, samples = read_all(c, speak(c, load(model=model), max_frames=3, trim_silence=0))
    assert (status, len(samples)) == (Status.TRUNCATED, 3 * FRAME_SAMPLES)
    assert b"cut short" in c.quaver_last_error()


def test_a_drawn_seed_gives_the_same_speech_again(c, load, echo_model):
    synthesizer = load(model=echo_model)
    stream = speak(c, synthesizer, layout="streaming", sample_rate=8000)
    assert c.quaver_sample_rate(stream) == 8000
    again = speak(c, synthesizer, layout="streaming", sample_rate=8000, seed=c.quaver_seed(stream))
    np.testing.assert_array_equal(read_all(c, stream)[1], read_all(c, again)[1])


def test_live_text_may_be_cut_inside_a_character(c, load, echo_model):
    synthesizer, text, heard = load(model=echo_model), "Привет мир".encode(), []
    for pieces in [text], [text[:3], text[3:]]:
        stream, samples, count = c_void_p(), POINTER(c_float)(), c_size_t()
        assert c.quaver_open(synthesizer, options(seed=1), byref(stream)) == Status.OK
        assert c.quaver_try_read(stream, byref(samples), byref(count)) == Status.AGAIN
        for piece in pieces:
            assert c.quaver_write(stream, piece, c_size_t(len(piece))) == Status.OK
        assert c.quaver_flush(stream) == c.quaver_finish(stream) == Status.OK
        assert c.quaver_write(stream, b"late", c_size_t(4)) == Status.INVALID_ARGUMENT
        heard.append(read_all(c, stream))
    assert heard[0][0] == Status.FINISHED
    np.testing.assert_equal(*heard)


def test_a_waiting_reader_is_freed_by_cancelling_or_by_freeing_the_synthesizer(c, model):
    synthesizer, streams = c_void_p(), [c_void_p(), c_void_p()]
    assert c.quaver_load(options(model=model), None, None, None, byref(synthesizer)) == Status.OK
    for stream in streams:
        assert c.quaver_open(synthesizer, None, byref(stream)) == Status.OK
    for stream, end, handle in zip(
        streams, [c.quaver_cancel, c.quaver_synthesizer_free], [streams[0], synthesizer], strict=True
    ):
        threading.Timer(0.05, end, [handle]).start()
        assert read_all(c, stream)[0] == Status.CANCELLED


def test_a_failure_while_reading_stays_a_failure(c, load, model):
    synthesizer = load(model=model, max_streams=1)
    holder = speak(c, synthesizer, max_frames=500, ignore_eos=1)
    assert read_all(c, speak(c, synthesizer, max_wait_seconds=0.01))[0] == Status.OVERLOADED
    c.quaver_stream_free(holder)


@pytest.mark.parametrize(
    ("given", "status", "message"),
    [
        (options(sped=2), Status.INVALID_ARGUMENT, 'unknown option "sped"; the options are voice, '),
        (options(speed="1,5"), Status.INVALID_ARGUMENT, "speed: expected a number"),
        (options(seed=-1), Status.INVALID_ARGUMENT, "seed: expected a whole number"),
        (options(raw="yes"), Status.INVALID_ARGUMENT, "raw: expected one of true, false"),
        (options(voice="nobody"), Status.INVALID_ARGUMENT, 'unknown voice "nobody"'),
        (options(ref_text="Hi."), Status.INVALID_ARGUMENT, "ref_text needs ref_audio"),
        (options(dictionary="absent.txt"), Status.INVALID_ARGUMENT, "dictionary: "),
        ((c_char_p * 2)(b"voice"), Status.INVALID_ARGUMENT, 'the option "voice" has no value'),
    ],
)
def test_bad_options_are_named(c, load, model, given, status, message):
    stream = c_void_p(1)
    assert c.quaver_speak(load(model=model), b"Hi.", given, byref(stream)) == status
    assert c.quaver_last_error().decode().startswith(message)
    assert not stream


def test_null_is_refused_everywhere(c):
    for name, parameters in re.findall(r"^quaver_status (\w+)\((.*?)\);", HEADER, re.MULTILINE | re.DOTALL):
        assert getattr(c, name)(*[None] * (parameters.count(",") + 1)) == Status.INVALID_ARGUMENT, name


def test_a_saved_voice_is_its_recording(c, load, base_model, tmp_path):
    synthesizer = load(model=base_model)
    (tmp_path / "me.wav").write_bytes(encoded(hum()))
    recording = {"ref_audio": tmp_path / "me.wav", "ref_text": TRANSCRIPT}
    assert c.quaver_save_voice(synthesizer, b"Me", options(**recording)) == Status.OK
    assert c.quaver_save_voice(synthesizer, b"me", options(**recording)) == Status.INVALID_ARGUMENT
    assert c.quaver_save_voice(synthesizer, b"other", None) == Status.INVALID_ARGUMENT
    assert names(c.quaver_list_voices, synthesizer) == ["me"]
    assert "russian" in names(c.quaver_list_languages, synthesizer)

    fixed = {"seed": 1, "max_frames": 3, "ignore_eos": 1}
    saved = read_all(c, speak(c, synthesizer, voice="me", **fixed))
    assert saved[0] == Status.FINISHED
    np.testing.assert_equal(saved, read_all(c, speak(c, synthesizer, **recording, **fixed)))
    assert [c.quaver_remove_voice(synthesizer, b"me") for _ in range(2)] == [Status.OK, Status.INVALID_ARGUMENT]


def test_a_download_can_be_stopped_and_then_resumed(c, hub):
    synthesizer, name = c_void_p(), options(model=HUB_MODEL)
    stop = DownloadCallback(lambda _context, _model, done, _total: done > 0)
    assert c.quaver_load(name, None, stop, None, byref(synthesizer)) == Status.CANCELLED
    assert c.quaver_load(name, None, DownloadCallback(lambda *_: 0), None, byref(synthesizer)) == Status.OK
    c.quaver_synthesizer_free(synthesizer)
