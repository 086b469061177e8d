"""The installed Python package."""

import asyncio
import gc
import itertools
import queue
import re
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import soundfile

import quaver
from installing import HUB_MODEL, ROOT, assert_said_by_the_program
from program import FRAME_SAMPLES
from recordings import TRANSCRIPT, encoded, hum

pytestmark = pytest.mark.usefixtures("package")

FIXED = {"seed": 1, "max_frames": 4, "ignore_eos": True}
ENDLESS = {"max_frames": 2000, "ignore_eos": True}
PIECES = ["If it rai", "ns, we stay in. Other", "wise we go."]


@pytest.fixture
def tts(echo_model):
    with quaver.Synthesizer(echo_model, threads=1, max_streams=4) as synthesizer:
        yield synthesizer


def heard(stream):
    return np.concatenate(list(stream))


async def heard_async(stream):
    return np.concatenate([samples async for samples in stream])


async def pieces_async(pieces=PIECES):
    for piece in pieces:
        yield piece


def test_it_says_what_the_program_does(tts, echo_model):
    speech = tts.synthesize("It costs $5.", voice="vivian", temperature=np.float32(0.5), language=None, **FIXED)
    assert (speech.samples.dtype, speech.sample_rate, speech.seed) == (np.float32, 24000, 1)
    same = ["--seed", 1, "--max-frames", 4, "--ignore-eos", "--voice", "vivian", "--temperature", 0.5]
    assert_said_by_the_program(speech.samples, "It costs $5.", "--model", echo_model, *same)


def test_every_way_to_read_gives_the_same_audio(tts):
    async def read():
        return await heard_async(tts.stream("Hi.", **FIXED)), (await tts.synthesize_async("Hi.", **FIXED)).samples

    chunks = list(tts.stream("Hi.", **FIXED))
    assert not any(chunk.flags.owndata for chunk in chunks)  # they are the engine's own buffers
    for samples in np.concatenate(chunks), *asyncio.run(read()):
        np.testing.assert_array_equal(samples, tts.synthesize("Hi.", **FIXED).samples)


def test_every_way_to_give_live_text_gives_the_same_audio(tts):
    async def read(source):
        return await heard_async(tts.stream(source, seed=1, live=False))

    with tts.open(seed=1, live=False) as stream:
        stream.write("".join(PIECES))
        stream.finish()
        expected = heard(stream)
    np.testing.assert_array_equal(heard(tts.stream(iter(PIECES), seed=1, live=False)), expected)
    for source in PIECES, pieces_async():
        np.testing.assert_array_equal(asyncio.run(read(source)), expected)


def test_audio_comes_while_the_iterator_blocks(tts):
    pieces = queue.SimpleQueue()
    pieces.put("The first sentence is here. The")
    stream = tts.stream(iter(pieces.get, None))
    assert len(next(stream)) > 0
    pieces.put(None)
    assert len(heard(stream)) > 0


def test_an_iterators_failure_is_the_readers(tts):
    async def read():
        await heard_async(tts.stream(pieces_async(["Hello ", 5])))

    with pytest.raises(ZeroDivisionError):
        heard(tts.stream(f"{1 / number} " for number in [1, 0]))
    with pytest.raises(TypeError, match="got int"):
        asyncio.run(read())
    with pytest.raises(quaver.InvalidArgumentError, match="empty"):
        heard(tts.stream([]))


def test_an_endless_iterator_is_held_back_and_then_let_go(tts):
    counter, released = itertools.count(), threading.Event()

    def endless():
        try:
            while next(counter) < 5000:
                yield "On and on and on it goes. " * 10
        finally:
            released.set()

    with tts.stream(endless()):
        assert not released.wait(0.5)
    assert released.wait(60)
    assert next(counter) < 2000


def test_leaving_an_async_stream_ends_its_iterator(tts):
    async def interrupt():
        ended = asyncio.Event()

        async def stalled():
            try:
                yield "The first sentence is here. The"
                await asyncio.Event().wait()
            finally:
                ended.set()

        async with tts.stream(stalled()) as stream:
            await anext(stream)
        await asyncio.wait_for(ended.wait(), 60)

    asyncio.run(interrupt())


def test_async_streams_take_no_thread_or_descriptor_each(tts):
    def in_use():
        return sum(len(list(Path("/proc/self", kind).iterdir())) for kind in ("task", "fd"))

    async def read():
        before = in_use()
        tasks = [asyncio.create_task(tts.synthesize_async(pieces_async(["Hi."]))) for _ in range(50)]
        await asyncio.sleep(0)
        assert in_use() < before + 5
        return await asyncio.gather(*tasks)

    assert all(speech.seconds > 0 for speech in asyncio.run(read()))


def test_threads_share_a_synthesizer(tts):
    with ThreadPoolExecutor(6) as pool:
        first, *others = pool.map(lambda _: tts.synthesize("Hi.", **FIXED).samples, range(12))
    np.testing.assert_equal(others, [first] * 11)


def test_a_batch_keeps_its_order_and_each_texts_options(tts):
    texts = [(f"Text {number}.", {"seed": number, "max_frames": 9 - number}) for number in range(7)]
    for speech, (text, own) in zip(tts.synthesize_batch(iter(texts), **FIXED), texts, strict=True):
        np.testing.assert_array_equal(speech.samples, tts.synthesize(text, **FIXED | own).samples)
    assert tts.synthesize_batch([]) == []


def test_a_batch_names_or_returns_its_failures(tts):
    texts = ["Fine.", " ", ("Too long for this.", {"max_frames": 1})]
    with pytest.raises(quaver.InvalidArgumentError) as failure:
        tts.synthesize_batch(texts, layout="streaming")
    assert failure.value.__notes__ == ["in the text at index 1"]
    results = tts.synthesize_batch(texts, layout="streaming", return_exceptions=True)
    assert list(map(type, results)) == [quaver.Speech, quaver.InvalidArgumentError, quaver.TruncatedError]


def test_a_failure_in_a_batch_does_not_keep_the_others_audio_in_memory(tts):
    gc.disable()
    try:
        results = tts.synthesize_batch(["One.", ("Two.", {"speed": 99})], return_exceptions=True, **FIXED)
        samples = weakref.ref(results[0].samples)
        del results
        assert samples() is None
    finally:
        gc.enable()


def test_truncated_speech_raises_and_leaves_the_old_file(tts, tmp_path):
    with pytest.raises(quaver.TruncatedError) as failure:
        tts.synthesize("Hello there.", layout="streaming", max_frames=3, trim_silence=False)
    assert len(failure.value.speech.samples) == 3 * FRAME_SAMPLES
    (tmp_path / "old.wav").write_text("old")
    with pytest.raises(quaver.TruncatedError):
        tts.save("Hello there.", tmp_path / "old.wav", layout="streaming", max_frames=3)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.mp3", "a.opus"])
def test_files(tts, tmp_path, name):
    speech = tts.synthesize("Hi.", **FIXED)
    for save in speech.save, lambda path: tts.save("Hi.", path, **FIXED):
        save(tmp_path / name)
        assert soundfile.info(tmp_path / name).duration == pytest.approx(speech.seconds, abs=0.1)
        (tmp_path / name).unlink()


def test_telephone_files_are_at_8_khz(tts, tmp_path):
    tts.save("Hi.", tmp_path / "a.alaw", trim_silence=False, **FIXED)
    assert (tmp_path / "a.alaw").stat().st_size == 4 * 640
    with pytest.raises(quaver.InvalidArgumentError, match="8000 Hz"):
        tts.synthesize("Hi.", **FIXED).save(tmp_path / "a.alaw")


def test_cancelling_and_closing_are_not_success(tts):
    cancelled, orphaned = tts.stream("Hi.", **ENDLESS), tts.open()
    cancelled.cancel()
    tts.close()
    for stream in cancelled, cancelled, orphaned:
        with pytest.raises(quaver.StreamCancelledError):
            heard(stream)
    with pytest.raises(quaver.InvalidArgumentError, match="closed"):
        tts.synthesize("Hi.")


def test_a_dropped_stream_frees_its_slot_and_a_kept_one_its_synthesizer(model):
    tts = quaver.Synthesizer(model, max_streams=1)
    holder = tts.stream("Hi.", **ENDLESS)
    next(holder)
    with pytest.raises(quaver.OverloadedError):
        tts.synthesize("Hi.", max_wait_seconds=0.01)
    stream = tts.stream("Hi.", **FIXED)
    del holder, tts
    assert len(heard(stream)) > 0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda tts: tts.synthesize("Hi.", sped=2), quaver.InvalidArgumentError, 'unknown option "sped"'),
        (lambda tts: tts.synthesize("Hi.", speed=float("nan")), ValueError, "speed: expected a number"),
        (lambda tts: tts.synthesize("Hi.", voice=["ryan"]), TypeError, "voice: expected a string"),
        (lambda tts: tts.synthesize("Hi \ud800."), ValueError, "UTF-8"),
        (lambda tts: tts.synthesize(b"Hi."), TypeError, "got bytes"),
        (lambda tts: tts.synthesize_batch("Hi."), TypeError, "several"),
        (lambda tts: tts.synthesize("Hi.", ref_audio=b""), quaver.Error, "ref_audio"),
        (lambda tts: tts.synthesize("Hi.", ref_audio=hum()), TypeError, "sample_rate"),
        (lambda tts: tts.synthesize("Hi.", ref_audio=(hum()[None], 24000)), ValueError, "channels"),
        (lambda tts: tts.save("Hi.", "/absent/\udcff.wav"), OSError, "absent"),
        (lambda tts: tts.save("Hi.", "a.doc"), ValueError, "the formats are"),
        (lambda tts: tts.design_voice("new", "Calm."), ValueError, "VoiceDesign"),
        (lambda tts: quaver.Synthesizer("someone/absent"), quaver.Error, "someone/absent"),
        (lambda tts: quaver.Synthesizer(device="cuda"), quaver.DeviceError, "CUDA|GPU"),
    ],
)
def test_mistakes(tts, call, error, message):
    with pytest.raises(error, match=message):
        call(tts)


def test_the_types_and_the_manual_list_the_engines_options(tts):
    from quaver._options import SynthesizerOptions

    manual = (ROOT / "docs/c.md").read_text()
    for call, typed in [
        (tts.open, set(quaver.Options.__annotations__)),
        (quaver.Synthesizer, {"model", *SynthesizerOptions.__annotations__}),
    ]:
        with pytest.raises(ValueError, match="the options are") as failure:
            call(unknown=1)
        assert set(str(failure.value).partition("the options are ")[2].split(", ")) == typed
        assert typed <= set(re.findall(r"`(\w+)`", manual))


def test_a_recording_may_be_a_file_bytes_or_samples(base_model, tmp_path):
    stereo = np.stack([hum(rate=16000), hum(pitch=200, rate=16000)], axis=1)
    (tmp_path / "me.wav").write_bytes(data := encoded(stereo, 16000))
    forms = [
        tmp_path / "me.wav",
        data,
        soundfile.read(tmp_path / "me.wav"),
        soundfile.read(tmp_path / "me.wav", dtype="int16"),
    ]
    with quaver.Synthesizer(base_model) as tts:
        first, *others = (tts.synthesize("Hi.", ref_audio=form, ref_text=TRANSCRIPT, **FIXED).samples for form in forms)
    np.testing.assert_equal(others, [first] * 3)


def test_voices_load_their_models_on_demand(hub_cache, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", hub_cache("0.6B-CustomVoice", "0.6B-Base", "1.7B-VoiceDesign"))
    with quaver.Synthesizer(threads=1) as tts:
        presets = tts.voices()
        tts.add_voice("Me", (hum(), 24000), TRANSCRIPT, language="de", consent="I agree.")
        tts.design_voice("narrator", "A calm man.", "Good evening to you.", **FIXED | {"max_frames": 20})
        assert ("ryan" in presets, tts.voices()) == (True, [*presets, "me", "narrator"])
        assert tts.describe_voice("me")[:6] == ("me", 1.5, "german", TRANSCRIPT, "", "I agree.")
        assert tts.describe_voice("narrator").description == "A calm man."
        me, narrator = (tts.synthesize("Hi.", voice=name, **FIXED).samples for name in ("me", "narrator"))
        assert not np.array_equal(me, narrator)

        with pytest.raises(ValueError, match="already"):
            tts.add_voice("me", (hum(2), 24000))
        tts.add_voice("me", (hum(2), 24000), replace=True)
        assert tts.describe_voice("me").seconds == 2
        tts.remove_voice("me")
        for call in tts.remove_voice, tts.describe_voice:
            with pytest.raises(ValueError, match="no saved voice"):
                call("me")


def test_several_models(model, base_model):
    with quaver.Synthesizer([model, base_model]) as tts:
        preset = tts.synthesize("Hi.", voice="ryan", **FIXED | {"max_frames": 20})
        assert tts.synthesize("Hi.", ref_audio=preset, **FIXED).seconds > 0


def test_a_download_is_reported(hub):
    reports = []
    quaver.Synthesizer(HUB_MODEL, on_download=reports.append).close()
    assert (reports[0].model, reports[0].done_bytes) == (HUB_MODEL, 0)
    assert reports[-1].done_bytes == reports[-1].total_bytes > 0
