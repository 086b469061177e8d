"""The package's exceptions. Each message is one line, fit to show to a user."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._audio import Speech


class Error(Exception):
    """The base of the others."""

    speech: "Speech | None" = None
    """What `synthesize` or `synthesize_batch` had made of the text before the failure."""


class InvalidArgumentError(Error, ValueError):
    """The caller asked for something that cannot be done."""


class ModelError(Error):
    """A checkpoint is missing, damaged or of another kind."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class NetworkError(Error):
    """The model hub could not be reached, or refused."""


class DeviceError(Error):
    """The processor cannot run the model."""


class NumericsError(Error):
    """The model produced a value that is not a number."""


class OverloadedError(Error):
    """A stream waited too long for its turn."""


class BadSpeechError(Error):
    """The model fell silent, looped or stopped far too early."""


class TruncatedError(Error):
    """The speech was cut short by `max_frames`, or an utterance ran far past the length of its text."""


class StreamCancelledError(Error):
    """The stream was cancelled, or its synthesizer closed, before all of its audio was read."""
