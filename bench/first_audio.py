"""What C and Python add to the C++ API's time to first audio: the median over requests of one frame.

Use a tiny model from `quaver make-test-model`, so that its own time hides nothing. `quaver` must be installed.
"""

import argparse
import asyncio
import subprocess
import time
from pathlib import Path
from statistics import median

import quaver

# As in first_audio.cpp.
TEXT = "Hello there."
OPTIONS = quaver.Options(seed=1, max_frames=1, trim_silence=False, live=True)


def time_sync(tts: quaver.Synthesizer) -> float:
    start = time.perf_counter()
    with tts.stream(TEXT, **OPTIONS) as stream:
        next(stream)
        return 1e3 * (time.perf_counter() - start)


async def time_async(tts: quaver.Synthesizer) -> float:
    start = time.perf_counter()
    with tts.stream(TEXT, **OPTIONS) as stream:
        await anext(stream)
        return 1e3 * (time.perf_counter() - start)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--program", default=Path(__file__).parents[1] / "build/bench/first_audio")
    arguments = parser.parse_args()

    cpp, c = map(float, subprocess.check_output([arguments.program, arguments.model, str(arguments.requests)]).split())
    with quaver.Synthesizer(arguments.model, device="cpu", threads=1) as tts:
        blocking = median([time_sync(tts) for _ in range(arguments.requests)])
        awaited = median([await time_async(tts) for _ in range(arguments.requests)])
    for name, taken in {"C++": cpp, "C": c, "Python": blocking, "Python, async": awaited}.items():
        print(f"{name:14} {taken:6.3f} ms  {taken - cpp:+.3f} ms")


if __name__ == "__main__":
    asyncio.run(main())
