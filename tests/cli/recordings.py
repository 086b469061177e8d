"""Recordings to clone, and the voice file read as docs/voices.md describes it."""

import io
import json

import numpy as np
import soundfile

TRANSCRIPT = "This is how I sound."


def hum(seconds=1.5, pitch=140, rate=24000):
    """Harmonics that swell like syllables."""
    time = np.arange(round(seconds * rate)) / rate
    tone = sum(np.sin(2 * np.pi * pitch * harmonic * time) / harmonic for harmonic in range(1, 8))
    return (0.2 * tone * (0.6 + 0.4 * np.sin(2 * np.pi * 4 * time))).astype(np.float32)


def encoded(samples, rate=24000, kind="WAV", subtype=None):
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=kind)
    return file.getvalue()


def read_voice(path):
    """The header and the samples."""
    line, _, arrays = path.read_bytes().partition(b"\n")
    header = json.loads(line)
    return header, np.frombuffer(arrays, "<f4", header["samples"])
