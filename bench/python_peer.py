"""One timed run of a peer that is a Python package. peers.py starts it under the interpreter that has the package."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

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


# Speaks a text in all of the work's streams, up to a number of frames. It reports each chunk's number of samples.
Speak = Callable[[str, int, Callable[[int], None]], None]


def in_threads(work: Work, stream: Callable[[str, int, int], Iterable[int]]) -> Speak:
    def speak(text: str, frames: int, report: Callable[[int], None]) -> None:
        def listen(seed: int) -> None:
            for samples in stream(text, frames, seed):
                report(samples)

        with ThreadPoolExecutor(work.streams) as pool:
            list(pool.map(listen, range(1, work.streams + 1)))

    return speak


def load_vox(work: Work, model: str) -> Speak:
    import vox

    engine = vox.Engine(model, device="cpu", threads=work.threads)
    voice = engine.speaker_voice(VOICE)
    options = {"language": LANGUAGE} | ({"chunk_frames": work.chunk_frames} if work.chunk_frames else {})

    def stream(text: str, frames: int, seed: int) -> Iterable[int]:
        return map(len, engine.stream(text, voice, max_frames=frames, seed=seed, **options))

    return in_threads(work, stream)


def load_qwentts(work: Work, talker: str, codec: str) -> Speak:
    import qwentts_cpp_cpu

    engine = qwentts_cpp_cpu.QwenTTS(talker, codec, cpu_threads=work.threads, cpu_stream_frames=work.chunk_frames)

    def stream(text: str, frames: int, seed: int) -> Iterable[int]:
        for chunk, _ in engine.stream(text=text, lang=LANGUAGE, speaker=VOICE, max_new_tokens=frames, seed=seed):
            yield len(chunk)

    return in_threads(work, stream)


def load_official(work: Work, folder: str) -> Speak:
    import qwen_tts
    import torch

    torch.set_num_threads(work.threads)
    model = qwen_tts.Qwen3TTSModel.from_pretrained(folder, dtype=torch.float32)

    def speak(text: str, frames: int, report: Callable[[int], None]) -> None:
        # Its last token completes no frame.
        waves, _ = model.generate_custom_voice([text] * work.streams, VOICE, LANGUAGE, max_new_tokens=frames + 1)
        report(sum(map(len, waves)))

    return speak


LOADERS: dict[str, Callable[..., Speak]] = {"vox": load_vox, "qwentts": load_qwentts, "official": load_official}


def main(work_json: str, peer: str, *files: str) -> None:
    work = Work(**json.loads(work_json))
    speak = LOADERS[peer](work, *files)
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
    }
    print(json.dumps(timing))


if __name__ == "__main__":
    main(*sys.argv[1:])
