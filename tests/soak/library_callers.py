"""Callers of the Python package and of the C API. It is a program, so that the gauges are theirs alone.

library_callers.py LIBRARY FOLDER REQUESTS MODEL...
"""

import asyncio
import collections
import ctypes
import gc
import os
import sys
from ctypes import POINTER, byref, c_float, c_size_t, c_void_p
from pathlib import Path

import pytest

import quaver
import test_c
from program import FRAME_SAMPLES
from soaking import ENDLESS, FRAMES, SAVED, STALLED, Ledger, assert_level, recording, soak, transcript
from test_c import Status

FRAME_BYTES = 4 * FRAME_SAMPLES
BAD_OPTIONS = [{"voice": "nobody"}, {"speed": 99}, {"colour": "red"}, {"language": "xx"}, {"top_p": 7}]


def options(case):
    if isinstance(case.voice, str):
        voice = {"voice": case.voice}
    else:
        voice = {"ref_audio": recording(case.voice), "ref_text": transcript(case.voice)}
    return voice | {"seed": case.number, "max_frames": case.frames, "ignore_eos": True, "trim_silence": False}


def alone(tts, case):
    if case.frames == ENDLESS:
        return alone(tts, case._replace(frames=FRAMES))[:FRAME_BYTES]
    return tts.synthesize([case.text] if case.live else case.text, **options(case)).samples.tobytes()


class LibraryCallers:
    def __init__(self, tts, library, folder, models):
        self.tts, self.folder = tts, folder
        self.ledger = Ledger()
        self.later = collections.deque()
        self.c, self.synthesizer = ctypes.CDLL(library), c_void_p()
        settings = ["threads", "1", "voices_dir", folder / "voices", *(part for m in models for part in ("model", m))]
        pairs = (ctypes.c_char_p * (len(settings) + 1))(*map(os.fsencode, settings))
        assert self.c.quaver_load(pairs, None, None, None, byref(self.synthesizer)) == Status.OK
        for name, clip in SAVED.items():
            tts.add_voice(name, recording(clip), transcript(clip))

    def kinds(self):
        python = {self.whole: 16, self.streamed: 16, self.gathered: 6, self.batch: 4, self.cancel: 8, self.bad: 6}
        python |= {self.cut_short: 2, self.stall: 1, self.voice_life: 1}
        return python | {self.c_speak: 48, self.c_cancel: 8, self.c_bad: 6, self.c_stall: 1}

    def settle(self):
        while self.later:
            self.later.pop()()
        gc.collect()  # a failed stream and its exception refer to each other
        # Each caller's arena keeps what it once needed, and their sum takes many thousands of requests to peak.
        ctypes.CDLL(None).malloc_trim(0)

    # Python

    def stream(self, turn, **form):
        case = turn.case(live=turn.rng.random() < 0.5, **form)
        return case, self.tts.stream(case.pieces(turn.rng) if case.live else case.text, **options(case))

    def whole(self, turn):
        case = turn.case()
        self.ledger.heard(alone(self.tts, case), case)

    def streamed(self, turn):
        case, stream = self.stream(turn)
        self.ledger.heard(b"".join(stream), case)

    def gathered(self, turn):
        """On an event loop of its own."""

        async def pieces(case):
            for piece in case.pieces(turn.rng):
                yield piece

        async def speak(case):
            speech = await self.tts.synthesize_async(pieces(case) if case.live else case.text, **options(case))
            self.ledger.heard(speech.samples.tobytes(), case)

        async def speak_both():
            await asyncio.gather(speak(turn.case()), speak(turn.case(live=True)))

        asyncio.run(speak_both())

    def batch(self, turn):
        cases = [turn.case() for _ in range(turn.rng.randrange(1, 7))]
        items = [("Hello.", turn.rng.choice(BAD_OPTIONS)), *((case.text, options(case)) for case in cases)]
        bad, *results = self.tts.synthesize_batch(items, return_exceptions=True)
        assert isinstance(bad, quaver.InvalidArgumentError)
        for case, speech in zip(cases, results, strict=True):
            self.ledger.heard(speech.samples.tobytes(), case)

    def cancel(self, turn):
        """Or it is only dropped."""
        case, stream = self.stream(turn, frames=ENDLESS)
        self.ledger.heard(next(stream).tobytes()[:FRAME_BYTES], case, outcome="cancelled")
        if turn.rng.random() < 0.5:
            stream.cancel()
            with pytest.raises(quaver.StreamCancelledError):
                next(stream)

    def stall(self, turn):
        case, stream = self.stream(turn, frames=STALLED)
        self.later.append(lambda: self.ledger.heard(b"".join(stream), case))

    def bad(self, turn):
        with pytest.raises(quaver.InvalidArgumentError):
            self.tts.synthesize("Hello.", **turn.rng.choice([*BAD_OPTIONS, {"ref_audio": turn.rng.randbytes(999)}]))
        self.ledger.count("refused")

    def cut_short(self, turn):
        case = turn.case()
        with pytest.raises(quaver.TruncatedError):
            self.tts.synthesize(case.text, **options(case) | {"ignore_eos": False})
        self.ledger.count("cut short")

    def voice_life(self, turn):
        """Python saves, replaces and removes it, and both see each change at once."""
        case = turn.case()._replace(voice=turn.name)
        for clip in (turn.one_off(), turn.rng.choice([*SAVED.values()])):
            self.tts.add_voice(turn.name, recording(clip), transcript(clip), replace=True)
            self.ledger.heard(alone(self.tts, case), case._replace(voice=clip))
            self.ledger.heard(self.c_rest(self.c_stream(turn, case)), case._replace(voice=clip))
        self.tts.remove_voice(turn.name)
        self.c_bad(turn, {"voice": turn.name})

    # C

    def c_stream(self, turn, case):
        named, stream = {name: value for name, value in options(case).items() if value is not None}, c_void_p()
        named |= {"ignore_eos": 1, "trim_silence": 0}
        file = self.folder / f"{turn.name}.wav"
        if "ref_audio" in named:
            file.write_bytes(named["ref_audio"])
            named["ref_audio"] = file
        if case.live:
            assert self.c.quaver_open(self.synthesizer, test_c.options(**named), byref(stream)) == Status.OK
            for piece in map(str.encode, case.pieces(turn.rng)):
                assert self.c.quaver_write(stream, piece, c_size_t(len(piece))) == Status.OK
            assert self.c.quaver_finish(stream) == Status.OK
        else:
            stream = test_c.speak(self.c, self.synthesizer, case.text.encode(), **named)
        file.unlink(missing_ok=True)
        return stream

    def c_rest(self, stream):
        status, samples = test_c.read_all(self.c, stream)
        assert status == Status.FINISHED
        return samples.astype("float32").tobytes()

    def c_speak(self, turn):
        case = turn.case(live=turn.rng.random() < 0.5)
        self.ledger.heard(self.c_rest(self.c_stream(turn, case)), case)

    def c_cancel(self, turn):
        """Or it is only freed."""
        case, samples, count = turn.case(frames=ENDLESS), POINTER(c_float)(), c_size_t()
        stream = self.c_stream(turn, case)
        assert self.c.quaver_read(stream, byref(samples), byref(count)) == Status.OK
        self.ledger.heard(ctypes.string_at(samples, 4 * count.value)[:FRAME_BYTES], case, outcome="cancelled")
        if turn.rng.random() < 0.5:
            self.c.quaver_cancel(stream)
            assert self.c.quaver_read(stream, byref(samples), byref(count)) == Status.CANCELLED
        self.c.quaver_stream_free(stream)

    def c_stall(self, turn):
        case = turn.case(frames=STALLED)
        stream = self.c_stream(turn, case)
        self.later.append(lambda: self.ledger.heard(self.c_rest(stream), case))

    def c_bad(self, turn, bad=None):
        named, stream = test_c.options(**bad or turn.rng.choice(BAD_OPTIONS)), c_void_p()
        assert self.c.quaver_speak(self.synthesizer, b"Hello.", named, byref(stream)) == Status.INVALID_ARGUMENT
        self.ledger.count("refused")


def main(library, folder, requests, *models):
    settings = {"threads": 1, "voices_dir": Path(folder) / "voices"}
    with quaver.Synthesizer(models, **settings) as tts:
        callers = LibraryCallers(tts, library, Path(folder), models)
        samples = soak(callers, int(requests), os.getpid())
        callers.c.quaver_synthesizer_free(callers.synthesizer)
    with quaver.Synthesizer(models, **settings) as fresh:
        callers.ledger.compare(lambda case: alone(fresh, case))
    assert_level(samples)


if __name__ == "__main__":
    main(*sys.argv[1:])
