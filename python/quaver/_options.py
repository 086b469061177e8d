"""Keyword arguments, and the names and text that the engine takes them as. docs/c.md describes each."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypedDict

import numpy as np

from ._audio import Path, Recording, recording_bytes


class SynthesizerOptions(TypedDict, total=False):
    kind: Literal["custom_voice", "voice_design", "base"] | None
    codec_dir: Path | None
    device: Literal["auto", "cpu", "cuda"] | None
    precision: Literal["q8", "bf16", "f32", "q4"] | None
    int8_codec: bool | None
    threads: int | None
    max_streams: int | None
    calibrate: bool | None
    downloads_on_demand: bool | None
    voices_dir: Path | None
    default_language: str | None
    unload_after_seconds: float | None


class Options(TypedDict, total=False):
    """Of one request. None means the default."""

    voice: str | None
    language: str | None
    instruct: str | None
    ref_audio: Recording | None
    ref_text: str | None
    x_vector_only: bool | None
    model_index: int | None

    speed: float | None
    sample_rate: int | None
    trim_silence: bool | None
    live: bool | None
    buffered: bool | None
    max_wait_seconds: float | None

    normalize: bool | None
    markup: Literal["auto", "none", "markdown", "ssml"] | None
    dictionary: Path | None
    keep_stress_marks: bool | None
    layout: Literal["whole", "streaming"] | None
    raw: bool | None
    max_frames: int | None
    ignore_eos: bool | None

    seed: int | None
    do_sample: bool | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    repetition_penalty: float | None
    subtalker_dosample: bool | None
    subtalker_temperature: float | None
    subtalker_top_k: int | None
    subtalker_top_p: float | None


def encode_value(name: str, value: object) -> bytes:
    if isinstance(value, bool | np.bool_):
        return b"true" if value else b"false"
    if isinstance(value, int | float | np.number):
        return str(value).encode()
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    raise TypeError(f"{name}: expected a string, a number, a bool or a path, got {type(value).__name__}")


def encode_options(options: Mapping[str, Any]) -> tuple[list[tuple[str, bytes]], bytes]:
    """The options that are set, and apart from them the bytes of a recording that is not on disk."""
    given = {name: value for name, value in options.items() if value is not None}
    recording = b""
    if not isinstance(given.get("ref_audio", ""), str | os.PathLike):
        # The engine takes no bytes to mean no recording, but refuses this one.
        recording = recording_bytes(given.pop("ref_audio")) or b"\0"
    return [(name, encode_value(name, value)) for name, value in given.items()], recording


def encode_text(text: object) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected text as a str, got {type(text).__name__}")
    return text.encode(errors="surrogatepass")  # for the engine to refuse
