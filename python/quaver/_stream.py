"""Text in, audio out."""

import asyncio
import threading
import time
from collections.abc import AsyncIterable, Callable, Iterable
from typing import Self

from . import _native
from ._audio import Samples
from ._options import encode_text
from ._waiting import THREAD_SECONDS, loop_bell
from .errors import StreamCancelledError, TruncatedError

# An iterator that gets this far ahead of the speech is slowed down, so that an endless one cannot fill the memory.
_LEAD_CHARACTERS = 100_000
_CHARACTERS_PER_SECOND = 100  # more than anybody says
_THROTTLE_SECONDS = 0.1


class _Feed:
    """Copies an iterator's text to a stream. It has no reference to the Stream, which is cancelled when dropped."""

    def __init__(self, native: _native.Stream) -> None:
        self.failure: BaseException | None = None
        self.stopped = False
        self.seconds_read = 0.0
        self._native = native
        self._characters = 0

    def _write(self, piece: str) -> float:
        """Returns how long to rest."""
        self._native.write(encode_text(piece))
        self._characters += len(piece)
        lead = self._characters - _CHARACTERS_PER_SECOND * self.seconds_read
        return _THROTTLE_SECONDS if lead > _LEAD_CHARACTERS else 0

    def _fail(self, error: BaseException) -> None:
        self.failure = error
        self._native.cancel()

    def run(self, pieces: Iterable[str]) -> None:
        try:
            for piece in pieces:
                if self.stopped:
                    return
                if rest := self._write(piece):
                    time.sleep(rest)
            self._native.finish()
        except BaseException as error:
            self._fail(error)

    async def run_async(self, pieces: AsyncIterable[str]) -> None:
        try:
            async for piece in pieces:
                if self.stopped:
                    return
                await asyncio.sleep(self._write(piece))
            self._native.finish()
        except asyncio.CancelledError:
            self._native.cancel()
            raise
        except Exception as error:
            self._fail(error)


class Stream:
    """Gives the audio in float32 arrays, with `for` or `async for`, and raises unless it reaches the end of the text.

    One thread may write while another reads, and any may cancel. Leaving a `with` block cancels it, as does dropping
    it. A stream that is not read pauses, and keeps its slot.
    """

    def __init__(self, native: _native.Stream, report: Callable[[], None]) -> None:
        self._native = native
        self._report = report
        self._bell: _native.Bell | None = None
        self._thread_bell = _native.Bell()
        self._feed = _Feed(native)
        self._task: asyncio.Task[None] | None = None
        self._failure: BaseException | None = None
        self._finished = False

    @property
    def sample_rate(self) -> int:
        return self._native.sample_rate

    @property
    def seed(self) -> int:
        """The one that was drawn, if the request had none."""
        return self._native.seed

    def write(self, text: str) -> None:
        """Adds text, cut anywhere. A sentence starts to be spoken with its first words."""
        self._native.write(encode_text(text))

    def flush(self) -> None:
        """Ends the current sentence."""
        self._native.flush()

    def finish(self) -> None:
        """Flushes, and promises no more text."""
        self._native.finish()

    def cancel(self) -> None:
        """Drops the unread audio. Unless all had been read, reading then raises StreamCancelledError."""
        self._stop_feeding()
        self._native.cancel()

    def _stop_feeding(self) -> None:
        self._feed.stopped = True
        task, self._task = self._task, None
        if task is not None and not task.get_loop().is_closed():
            task.get_loop().call_soon_threadsafe(task.cancel)

    def _feed_from(self, pieces: Iterable[str] | AsyncIterable[str]) -> None:
        if isinstance(pieces, AsyncIterable):
            self._task = asyncio.get_running_loop().create_task(self._feed.run_async(pieces))
        else:
            # The iterator may block while there is audio to read.
            threading.Thread(target=self._feed.run, args=[iter(pieces)], name="quaver text", daemon=True).start()

    def _ring(self, bell: _native.Bell) -> None:
        if self._bell is not bell:
            self._bell = bell
            self._native.ring(bell, id(self))

    def _try_read(self) -> Samples | None:
        """Nothing if there is no audio yet, or if the stream has finished."""
        self._report()
        if self._failure is not None:
            raise self._failure
        try:
            result = self._native.try_read()
        except Exception as error:
            self._failure = error
        else:
            if not isinstance(result, str):
                self._feed.seconds_read += 0 if result is None else len(result) / self.sample_rate
                return result
            if result == "finished":
                self._finished = True
                return None
            if result == "truncated":
                self._failure = TruncatedError("the speech was cut short at a frame limit")
            else:
                self._failure = self._feed.failure or StreamCancelledError("the stream was cancelled")
        self._stop_feeding()
        raise self._failure

    def __iter__(self) -> Self:
        if self._task is not None:
            raise TypeError("a stream of an async iterator's text is read with `async for`")
        return self

    def __next__(self) -> Samples:
        self._ring(self._thread_bell)
        while (samples := self._try_read()) is None:
            if self._finished:
                raise StopIteration
            self._thread_bell.take(THREAD_SECONDS)
        return samples

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Samples:
        waiting = loop_bell()
        self._ring(waiting.bell)
        while (samples := self._try_read()) is None:
            if self._finished:
                raise StopAsyncIteration
            await waiting.wait(id(self))
        return samples

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.cancel()

    def __del__(self) -> None:
        self.cancel()
