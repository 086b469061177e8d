#!/usr/bin/env python3
"""Time `quaver bench` and other Qwen3-TTS engines in turn, on the same text, and print a table.

It installs, builds and converts nothing: name each peer's files, made from the checkpoint given as --model. Every run
is a process of its own, and each figure is the best of the rounds. A ratio above 1 is in Quaver's favour.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import wave
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from python_peer import LANGUAGE, VOICE, Work

# 26 tokens.
TEXT = (
    "The ferry leaves the northern harbour at dawn, so bring a warm coat, something to read, and enough bread for two "
    "days."
)
SAMPLE_RATE = 24_000
FRAME_SAMPLES = 1920
BATCH = 16
FIRST_AUDIO_FRAMES = 4
QUAVER = "Quaver"

RTF = "Real-time factor"
FIRST = {"whole": "First samples, whole text, ms", "streaming": "First samples, streaming text, ms"}
ADDING = "Adding the voice, ms"
START = {layout: f"Process start to first samples, {layout} text, ms" for layout in FIRST}
MEMORY = "Peak memory, GB"
LIMIT = "Share of the limit"
THROUGHPUT = f"Audio seconds per second, {BATCH} texts"
COLUMNS = {RTF: ".2f", **dict.fromkeys([ADDING, *FIRST.values(), *START.values()], ".0f")}
COLUMNS |= {MEMORY: ".2f", LIMIT: ".0%", THROUGHPUT: ".2f"}
HIGHER_IS_BETTER = {LIMIT, THROUGHPUT}

Figures = Iterator[tuple[str, float]]  # by column


@dataclass(frozen=True)
class Finished:
    stdout: bytes
    stderr: str
    peak_gb: float


@dataclass(frozen=True)
class Timing:
    seconds: float
    first_seconds: float
    samples: int
    peak_gb: float
    voice_seconds: float


@dataclass(frozen=True)
class Peer:
    name: str
    time: Callable[[Work], Timing]
    layout: str | None  # the only one in which it streams audio
    clone_layouts: Sequence[str]
    batches: bool = False
    times_launch: bool = True


def run(command: Sequence[object]) -> Finished:
    words = [str(word.absolute() if isinstance(word, Path) else word) for word in command]
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)  # Popen.wait would discard the peak memory
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        finished = Finished(stdout.read(), stderr.read().decode(errors="replace"), usage.ru_maxrss * 1024 / 1e9)
    if process.returncode != 0:
        sys.exit(f"{finished.stderr}\n{words[0]} ended with status {process.returncode}")
    return finished


def time_package(package: str, python: Path, files: list[Path], work: Work) -> Timing:
    finished = run([python, Path(__file__).with_name("python_peer.py"), json.dumps(asdict(work)), package, *files])
    return Timing(**json.loads(finished.stdout.splitlines()[-1]), peak_gb=finished.peak_gb)


def time_c_engine(program: Path, model: Path, work: Work) -> Timing:
    """Its own clock starts after loading. Unlike the others it is not warmed up, as a process speaks one text."""
    engine = [program, "--model-dir", model, "--threads", work.threads]
    command = [*engine, "--int8", "--text", work.text, "--language", LANGUAGE]
    command += ["--seed", 1, "--max-tokens", work.frames, "--stream"]
    command += ["--stream-chunk", work.chunk_frames] if work.chunk_frames else []
    with tempfile.NamedTemporaryFile(suffix=".wav") as output, tempfile.NamedTemporaryFile(suffix=".qvoice") as voice:
        start = time.monotonic()
        if work.recording:  # it reports no time for this, so the whole process counts
            run([*engine, "--ref-audio", work.recording, "--ref-text", work.transcript, "--save-voice", voice.name])
        voice_seconds = time.monotonic() - start
        command += ["--load-voice", voice.name] if work.recording else ["--speaker", VOICE]
        finished = run([*command, "--output", output.name])
        with wave.open(output.name) as audio:
            samples = audio.getnframes()
    report = re.search(r"\(RTF ([\d.]+)\)\s+TTFA: (\d+) ms", finished.stderr)
    if not report:
        sys.exit(f"{finished.stderr}\n{program} did not report its times")
    seconds = float(report[1]) * samples / SAMPLE_RATE
    return Timing(seconds, int(report[2]) / 1000, samples, finished.peak_gb, voice_seconds)


def measure_peer(peer: Peer, work: Work, batch: bool) -> Figures:
    def timed(work: Work) -> Timing:
        timing = peer.time(work)
        if (frames := timing.samples / FRAME_SAMPLES / work.streams) != work.frames:
            sys.exit(f"{peer.name} made {frames:g} frames, not {work.frames}: ask for fewer")
        return timing

    if work.recording:
        for layout in peer.clone_layouts:
            clone = peer.time(replace(work, chunk_frames=1, layout=layout))
            yield ADDING, 1000 * clone.voice_seconds
            yield FIRST[layout], 1000 * clone.first_seconds
        return
    alone = timed(work)
    yield RTF, alone.seconds * SAMPLE_RATE / alone.samples
    yield MEMORY, alone.peak_gb
    if peer.layout:
        # Its own chunks suit the real-time factor, and chunks of one frame suit the first samples.
        short = replace(work, frames=FIRST_AUDIO_FRAMES, chunk_frames=1)
        prompt = timed(short)
        yield FIRST[peer.layout], 1000 * min(alone.first_seconds, prompt.first_seconds)
        if peer.times_launch:
            yield START[peer.layout], 1000 * timed(replace(short, launched=time.monotonic())).first_seconds
    if batch and peer.batches:
        together = timed(replace(work, streams=BATCH))
        yield THROUGHPUT, together.samples / SAMPLE_RATE / together.seconds


def time_launch(program: Path, model: Path, work: Work, layout: str) -> float:
    command: list[object] = [
        program.absolute(),
        "say",
        work.text,
        "--model",
        model,
        "--voice",
        VOICE,
        "--language",
        LANGUAGE,
    ]
    command += ["--layout", layout, "--threads", work.threads, "--raw", "--max-frames", FIRST_AUDIO_FRAMES]
    command += ["--format", "pcm", "--output", "-"]
    launched = time.monotonic()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0
    ) as process:
        first = process.stdout and process.stdout.read(1)
        seconds = time.monotonic() - launched
        _, errors = process.communicate()
    if not first:
        sys.exit(f"{errors.decode(errors='replace')}\n{program} made no audio")
    return seconds


def measure_quaver(program: Path, model: Path, work: Work, batch: bool) -> Figures:
    def bench(*options: object) -> Any:
        command = [program, "bench", "--model", model, "--frames", work.frames, "--threads", work.threads, "--json"]
        command += ["--text", work.text, "--runs", 1]  # one try a round, as each peer has
        return json.loads(run([*command, *options]).stdout)

    if work.recording:
        for layout, column in FIRST.items():
            clone = bench("--layout", layout, "--ref-audio", work.recording, "--ref-text", work.transcript)
            yield ADDING, clone["add_voice_ms"]
            yield column, clone["first_audio_ms"]
        return
    whole = bench("--layout", "whole")
    yield RTF, whole["rtf"]
    yield MEMORY, whole["peak_memory_gb"]
    yield LIMIT, whole["limit_share"]
    yield FIRST["whole"], whole["first_audio_ms"]
    yield FIRST["streaming"], bench("--layout", "streaming")["first_audio_ms"]
    for layout, column in START.items():
        yield column, 1000 * time_launch(program, model, work, layout)
    if batch:
        yield THROUGHPUT, bench("--layout", "whole", "--streams", BATCH)["audio_seconds_per_second"]


def table(results: dict[str, dict[str, list[float]]]) -> str:
    def cell(name: str, column: str) -> str:
        if column not in results[name]:
            return ""
        best = max if column in HIGHER_IS_BETTER else min
        figure, ours = best(results[name][column]), best(results[QUAVER][column])
        ratio = ours / figure if column in HIGHER_IS_BETTER else figure / ours
        return format(figure, COLUMNS[column]) + ("" if name == QUAVER else f" ({ratio:.2f}x)")

    columns = [column for column in COLUMNS if column in results[QUAVER]]
    rows = [["Engine", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(cell(name, column) for column in columns)] for name in results]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="CustomVoice, or Base to clone")
    parser.add_argument("--quaver", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "quaver")
    parser.add_argument("--frames", type=int, default=64)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--batch", action="store_true", help=f"also {BATCH} texts at once, where a peer batches")
    parser.add_argument(
        "--clone",
        nargs=2,
        default=["", ""],
        metavar=("WAV", "TRANSCRIPT"),
        help="time adding this voice (16-bit mono, 24 kHz) and its first samples, in place of the rest",
    )
    peers = parser.add_argument_group("peers")
    peers.add_argument("--python", type=Path, default=sys.executable, help="has the packages for --vox and --qwentts")
    peers.add_argument("--vox", type=Path, metavar="TMOD", help="vox-tts, on a file built with --quant q8")
    peers.add_argument(
        "--qwentts", type=Path, nargs=2, metavar=("TALKER", "CODEC"), help="realtimetts-qwen-native-cpu, on Q8_0 GGUFs"
    )
    peers.add_argument("--c-engine", type=Path, metavar="PROGRAM", help="gabriele-mastrapasqua/qwen3-tts, with --int8")
    peers.add_argument("--official", type=Path, metavar="PYTHON", help="has qwen-tts, which runs in float32")
    return parser.parse_args()


def chosen_peers(arguments: argparse.Namespace) -> Iterator[Peer]:
    if arguments.vox:
        vox = partial(time_package, "vox", arguments.python, [arguments.vox])
        yield Peer("vox-tts, q8", vox, "streaming", ["streaming"], batches=True)
    if arguments.qwentts:
        qwentts = partial(time_package, "qwentts", arguments.python, arguments.qwentts)
        yield Peer("qwentts.cpp fork, Q8_0", qwentts, "whole", ["streaming"])
    if arguments.c_engine:
        c_engine = partial(time_c_engine, arguments.c_engine, arguments.model)
        yield Peer("qwen3-tts in C, int8", c_engine, "whole", ["whole"], times_launch=False)
    if arguments.official:  # it streams nothing, so a clone's first samples come with its fourth frame
        official = partial(time_package, "official", arguments.official, [arguments.model])
        yield Peer("qwen-tts, float32", official, None, list(FIRST), batches=True)


def main() -> None:
    arguments = parse_arguments()
    recording, transcript = arguments.clone
    frames = FIRST_AUDIO_FRAMES if recording else arguments.frames
    work = Work(TEXT, frames, arguments.threads, recording=recording, transcript=transcript)
    engines = {QUAVER: partial(measure_quaver, arguments.quaver, arguments.model)}
    engines |= {peer.name: partial(measure_peer, peer) for peer in chosen_peers(arguments)}

    results: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in engines}
    for _ in range(arguments.rounds):
        for name, measure in engines.items():
            for column, figure in measure(work, arguments.batch):
                results[name][column].append(figure)
                print(f"{name}: {column}: {figure:{COLUMNS[column]}}", file=sys.stderr)
    print(table(results))


if __name__ == "__main__":
    main()
