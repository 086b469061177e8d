"""Audio on its way in and out."""

import os
import struct
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from .errors import InvalidArgumentError

Samples: TypeAlias = NDArray[np.float32]
Path: TypeAlias = str | os.PathLike[str]

_BLOCK_SAMPLES = 1 << 18  # Ctrl-C is heard between blocks


@dataclass(frozen=True, eq=False)
class Speech:
    """The audio of one text: mono, in [-1, 1]."""

    samples: Samples
    sample_rate: int
    seed: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.sample_rate

    def save(self, path: Path) -> None:
        """Writes the format that the extension names. The file appears whole or not at all."""
        with closing(_native.AudioFile(os.fsencode(path))) as file:
            if file.usual_rate not in (0, self.sample_rate):
                raise InvalidArgumentError(f"such a file is played at {file.usual_rate} Hz; ask for that sample_rate")
            file.start(self.sample_rate)
            for start in range(0, len(self.samples), _BLOCK_SAMPLES):
                file.write(self.samples[start : start + _BLOCK_SAMPLES])
            file.commit()


Recording: TypeAlias = Path | bytes | Speech | tuple[ArrayLike, int]


def recording_bytes(recording: bytes | Speech | tuple[ArrayLike, int]) -> bytes:
    """The recording as an audio file, so that the engine mixes and resamples it as it does any other."""
    if isinstance(recording, bytes):
        return recording
    if isinstance(recording, Speech):
        recording = recording.samples, recording.sample_rate
    if not isinstance(recording, tuple) or len(recording) != 2:
        raise TypeError("a recording is a path, the bytes of a file, a Speech or a tuple (samples, sample_rate)")
    samples, rate = np.asarray(recording[0]), int(recording[1])
    channels = samples.shape[1] if samples.ndim == 2 else 1
    if samples.ndim not in (1, 2) or not 1 <= channels <= 8 or not 0 < rate <= 768_000:
        raise InvalidArgumentError(f"expected (frames,) or (frames, channels) and a rate, got {samples.shape}, {rate}")
    if samples.dtype == np.int16:
        samples = samples / 32768
    elif samples.dtype.kind != "f":
        raise InvalidArgumentError(f"expected samples in floating point or int16, got {samples.dtype}")
    data = samples.astype("<f4").tobytes()
    layout = struct.pack("<IHHIIHH", 16, 3, channels, rate, 4 * channels * rate, 4 * channels, 32)
    return b"RIFF%bWAVEfmt %bdata%b%b" % (struct.pack("<I", 36 + len(data)), layout, struct.pack("<I", len(data)), data)
