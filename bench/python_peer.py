"""One timed run of a peer that is a Python package. peers.py starts it under the interpreter that has the package."""

import json
import sys
import time
import wave
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

VOICE = "ryan"
LANGUAGE = "english"


@dataclass(frozen=True)
class Work:
    text: str
    frames: int
    threads: int
    streams: int = 1
    chunk_frames: int = 0  # 0 leaves it to the peer
    launched: float = 0  # if set, time.monotonic() as the process began: it is timed from then, with no warm-up
    recording: str = ""  # a 16-bit WAV file at 24 kHz, to clone in place of the preset voice
    transcript: str = ""
    layout: str = "whole"  # for a peer that has a choice


# Speaks a text in all of the work's streams, up to a number of frames. It reports each chunk's number of samples.
Speak = Callable[[str, int, Callable[[int], None]], None]
# The first function makes the work's voice, once.
Loaded = tuple[Callable[[], Any], Speak]


def in_threads(work: Work, stream: Callable[[str, int, int], Iterable[int]]) -> Speak:
    def speak(text: str, frames: int, report: Callable[[int], None]) -> None:
        def listen(seed: int) -> None:
            for samples in stream(text, frames, seed):
                report(samples)

        with ThreadPoolExecutor(work.streams) as pool:
            list(pool.map(listen, range(1, work.streams + 1)))

    return speak


def load_vox(work: Work, model: str) -> Loaded:
    import vox

    engine = vox.Engine(model, device="cpu", threads=work.threads)
    options = {"language": LANGUAGE} | ({"chunk_frames": work.chunk_frames} if work.chunk_frames else {})

    @cache
    def voice() -> Any:
        return engine.clone_voice(work.recording, work.transcript) if work.recording else engine.speaker_voice(VOICE)

    def stream(text: str, frames: int, seed: int) -> Iterable[int]:
        return map(len, engine.stream(text, voice(), max_frames=frames, seed=seed, **options))

    return voice, in_threads(work, stream)


def load_qwentts(work: Work, talker: str, codec: str) -> Loaded:
    import numpy as np
    import qwentts_cpp_cpu

    engine = qwentts_cpp_cpu.QwenTTS(talker, codec, cpu_threads=work.threads, cpu_stream_frames=work.chunk_frames)

    @cache
    def voice() -> dict[str, Any]:
        if not work.recording:
            return {"speaker": VOICE}
        with wave.open(work.recording) as file:
            clone = engine.extract_voice_ref(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768)
        return {"ref_spk_emb": clone.ref_spk_emb, "ref_codes": clone.ref_codes, "ref_text": work.transcript}

    def stream(text: str, frames: int, seed: int) -> Iterable[int]:
        for chunk, _ in engine.stream(text=text, lang=LANGUAGE, max_new_tokens=frames, seed=seed, **voice()):
            yield len(chunk)

    return voice, in_threads(work, stream)


def load_official(work: Work, folder: str) -> Loaded:
    import qwen_tts
    import torch

    torch.set_num_threads(work.threads)
    model = qwen_tts.Qwen3TTSModel.from_pretrained(folder, dtype=torch.float32)
    generate = model.generate_voice_clone if work.recording else model.generate_custom_voice
    options = {"language": LANGUAGE, "non_streaming_mode": work.layout == "whole"}

    @cache
    def voice() -> dict[str, Any]:
        if not work.recording:
            return {"speaker": VOICE}
        return {"voice_clone_prompt": model.create_voice_clone_prompt(work.recording, work.transcript)}

    def speak(text: str, frames: int, report: Callable[[int], None]) -> None:
        # Its last token completes no frame.
        waves, _ = generate([text] * work.streams, max_new_tokens=frames + 1, **options, **voice())
        report(sum(map(len, waves)))

    return voice, speak


# By distribution.
LOADERS: dict[str, Callable[..., Loaded]] = {
    "vox-tts": load_vox,
    "realtimetts-qwen-native-cpu": load_qwentts,
    "qwen-tts": load_official,
}


def main(work_json: str, peer: str, *files: str) -> None:
    work = Work(**json.loads(work_json))
    voice, speak = LOADERS[peer](work, *files)
    start = time.monotonic()
    voice()
    voice_seconds = time.monotonic() - start
    if not work.launched:
        # Another text brings the weights into memory, and leaves nothing of the timed one in a cache.
        speak("Good morning.", 2, lambda _: None)

    chunks: list[tuple[float, int]] = []
    start = work.launched or time.monotonic()
    speak(work.text, work.frames, lambda samples: chunks.append((time.monotonic() - start, samples)))
    timing = {
        "seconds": time.monotonic() - start,
        "first_seconds": min(at for at, samples in chunks if samples),
        "samples": sum(samples for _, samples in chunks),
        "voice_seconds": voice_seconds,
    }
    print(json.dumps(timing))


if __name__ == "__main__":
    main(*sys.argv[1:])
