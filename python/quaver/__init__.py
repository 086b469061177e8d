"""Speech from the Qwen3-TTS models.

with quaver.Synthesizer() as tts:
    tts.save("Hello.", "hello.wav", voice="ryan")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import (
    BadSpeechError,
    DeviceError,
    Error,
    FileError,
    InvalidArgumentError,
    ModelError,
    NetworkError,
    NumericsError,
    OverloadedError,
    StreamCancelledError,
    TruncatedError,
)

__all__ = [
    "BadSpeechError",
    "DeviceError",
    "Download",
    "Error",
    "FileError",
    "InvalidArgumentError",
    "ModelError",
    "NetworkError",
    "NumericsError",
    "Options",
    "OverloadedError",
    "SavedVoice",
    "Speech",
    "Stream",
    "StreamCancelledError",
    "Synthesizer",
    "TruncatedError",
    "__version__",
]

if TYPE_CHECKING:
    from ._synthesizer import Download, Options, SavedVoice, Speech, Stream, Synthesizer, __version__
else:
    # The engine is loaded on first use, as quaver.pipecat and quaver.livekit only talk to a server.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module("._synthesizer", __name__), name))

    def __dir__() -> list[str]:
        return __all__
