"""The loaded models, and what can be asked of them."""

import logging
import os
import weakref
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple, Self, TypeAlias, Unpack, overload

import numpy as np

from . import _native
from ._audio import Path, Recording, Samples, Speech
from ._options import Options, SynthesizerOptions, encode_options, encode_text, encode_value
from ._stream import Stream
from ._waiting import THREAD_SECONDS, in_background
from .errors import Error, InvalidArgumentError

__version__ = _native.version
_log = logging.getLogger("quaver")

Text: TypeAlias = str | Iterable[str]
Batch: TypeAlias = Iterable[str | tuple[str, Options]]


class Download(NamedTuple):
    model: str
    file: str  # empty in the first report, which announces the size
    done_bytes: int
    total_bytes: int


class SavedVoice(NamedTuple):
    name: str
    seconds: float
    language: str
    text: str
    description: str
    consent: str
    created_at: int  # in seconds since 1970


def _announce(download: Download) -> None:
    if not download.file:
        _log.warning("downloading %.0f MB of %s", download.total_bytes / 1e6, download.model)


class _Take:
    """Gathers a stream's audio."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.chunks: list[Samples] = []

    def speech(self) -> Speech:
        samples = np.concatenate(self.chunks) if self.chunks else np.empty(0, np.float32)
        return Speech(samples, self.stream.sample_rate, self.stream.seed)

    @contextmanager
    def keeping_audio(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            error.speech = self.speech()
            raise

    def advance(self) -> Speech | None:
        with self.keeping_audio():
            while (samples := self.stream._try_read()) is not None:
                self.chunks.append(samples)
        return self.speech() if self.stream._finished else None


class Synthesizer:
    """Any number of threads and tasks may use it at once, and their speech is generated together."""

    def __init__(
        self,
        model: Path | Sequence[Path] | None = None,
        *,
        on_download: Callable[[Download], object] = _announce,
        **options: Unpack[SynthesizerOptions],
    ) -> None:
        """Loads a folder, a GGUF file, a hub id or a short name such as "0.6b", after downloading it if need be.

        With no name, each voice has the model that it needs loaded on first use.
        """
        names = [model] if isinstance(model, str | os.PathLike) else model or []
        pairs = [("model", encode_value("model", name)) for name in names] + encode_options(options)[0]
        self._engine = engine = _native.Engine()
        self._on_download = on_download
        self._used_voices: set[object] = set()
        self._close = weakref.finalize(self, engine.close)
        try:
            in_background(lambda: engine.load(pairs), self._report)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Cancels its streams and downloads. The models leave memory once no Stream is left either."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _report(self) -> None:
        warnings, downloads = self._engine.take_notices()
        for warning in warnings:
            _log.warning("%s", warning)
        for download in downloads:
            self._on_download(Download(*download))

    def _open(self, text: bytes | None, options: Mapping[str, Any], **defaults: Any) -> Stream:
        given = defaults | {name: value for name, value in options.items() if value is not None}
        start = partial(self._engine.start, text, *encode_options(given))
        # The first use of a voice may have to download its model's configuration.
        voice = given.get("voice"), "instruct" in given, "ref_audio" in given
        native = start() if voice in self._used_voices else in_background(start, self._report)
        self._used_voices.add(voice)
        return Stream(native, self._report)

    def _start(self, text: Text | AsyncIterable[str], options: Mapping[str, Any], **defaults: Any) -> Stream:
        if isinstance(text, str | bytes) or not isinstance(text, Iterable | AsyncIterable):
            return self._open(encode_text(text), options, **defaults)
        stream = self._open(None, options, **defaults)
        stream._feed_from(text)
        return stream

    def open(self, **options: Unpack[Options]) -> Stream:
        """A stream that waits for its `write` and `finish`."""
        return self._open(None, options, live=True)

    def stream(self, text: Text | AsyncIterable[str], **options: Unpack[Options]) -> Stream:
        """Starts to speak a text, or the pieces that an iterator gives as they come."""
        return self._start(text, options, live=True)

    def synthesize(self, text: Text, **options: Unpack[Options]) -> Speech:
        """The whole audio of a text."""
        take = _Take(self._start(text, options, buffered=True))
        with take.stream, take.keeping_audio():
            take.chunks.extend(take.stream)
        return take.speech()

    async def synthesize_async(self, text: Text | AsyncIterable[str], **options: Unpack[Options]) -> Speech:
        take = _Take(self._start(text, options, buffered=True))
        with take.stream, take.keeping_audio():
            async for samples in take.stream:
                take.chunks.append(samples)
        return take.speech()

    def save(self, text: Text, path: Path, **options: Unpack[Options]) -> None:
        """Speaks into a file of the format that its extension names. It appears only if the speech is whole."""
        with (
            closing(_native.AudioFile(os.fsencode(path))) as file,
            self._start(text, options, buffered=True, sample_rate=file.usual_rate) as stream,
        ):
            file.start(stream.sample_rate)
            for samples in stream:
                file.write(samples)
            file.commit()

    @overload
    def synthesize_batch(
        self, texts: Batch, *, return_exceptions: Literal[False] = False, **options: Unpack[Options]
    ) -> list[Speech]: ...
    @overload
    def synthesize_batch(
        self, texts: Batch, *, return_exceptions: bool, **options: Unpack[Options]
    ) -> list[Speech | Error]: ...
    def synthesize_batch(self, texts: Batch, *, return_exceptions: bool = False, **options: Unpack[Options]) -> Any:
        """Speaks many texts together, and returns them in order. A tuple gives a text some options of its own.

        The first failure ends them all, unless `return_exceptions` puts it in its text's place.
        """
        if isinstance(texts, str):
            raise TypeError("expected several texts, not one str")
        waiting = enumerate(texts)
        most = self._engine.max_streams()
        bell = _native.Bell()
        running: dict[int, tuple[int, _Take]] = {}
        results: dict[int, Speech | Error] = {}

        @contextmanager
        def working_on(index: int) -> Iterator[None]:
            try:
                yield
            except Error as error:
                if not return_exceptions:
                    error.add_note(f"in the text at index {index}")
                    raise
                results[index] = error

        try:
            while (fresh := list(islice(waiting, most - len(running)))) or running:
                for index, item in fresh:
                    text, own = item if isinstance(item, tuple) else (item, {})
                    with working_on(index):
                        stream = self._start(text, {**options, **own}, buffered=True)
                        stream._ring(bell)
                        running[id(stream)] = index, _Take(stream)
                self._report()
                for key in running.keys() & bell.take(THREAD_SECONDS if running else 0):
                    index, take = running[key]
                    with working_on(index):
                        if speech := take.advance():
                            results[index] = speech
                    if index in results:
                        del running[key]
        finally:
            for _, take in running.values():
                take.stream.cancel()
        # An error refers to this frame, which must not refer back to it, or the audio would wait for the collector.
        return [results.pop(index) for index in range(len(results))]

    def voices(self) -> list[str]:
        """The presets of the loaded models, then the saved voices."""
        return self._engine.voices()

    def languages(self) -> list[str]:
        return self._engine.languages()

    def describe_voice(self, name: str) -> SavedVoice:
        facts = self._engine.describe_voice(name)
        if facts is None:
            raise InvalidArgumentError(f"there is no saved voice {name!r}")
        return SavedVoice(*facts)

    def add_voice(
        self,
        name: str,
        audio: Recording,
        text: str | None = None,
        *,
        language: str | None = None,
        description: str | None = None,
        consent: str | None = None,
        replace: bool = False,
    ) -> None:
        """Saves the voice of a recording of 1 to 60 s. Without its `text`, only the speaker vector is used."""
        notes = {"language": language, "description": description, "consent": consent}
        self._save_voice(name, {"ref_audio": audio, "ref_text": text, **notes}, replace)

    def design_voice(
        self, name: str, description: str, text: str | None = None, *, replace: bool = False, **options: Unpack[Options]
    ) -> None:
        """Saves a voice from its description, by having it say `text`, or two stock sentences."""
        self._save_voice(name, {**options, "instruct": description, "text": text}, replace)

    def _save_voice(self, name: str, options: dict[str, Any], replace: bool) -> None:
        encoded = encode_options(options | {"replace": replace})
        voice = in_background(lambda: self._engine.make_voice(name, *encoded), self._report)
        self._engine.save_voice(name, voice, replace)

    def remove_voice(self, name: str) -> None:
        self._engine.remove_voice(name)
