"""How peers.py runs each of the other engines."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from footprint import files_in, package_files, program_files
from python_peer import LANGUAGE, VOICE, Work

SAMPLE_RATE = 24_000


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
class Files:
    program: set[Path]
    weights: set[Path]


@dataclass(frozen=True)
class Peer:
    name: str
    time: Callable[[Work], Timing]
    launch: Callable[[Work], float]  # seconds from the start of its process to its first samples
    files: Files
    layout: str  # the only one in which it streams audio
    clone_layouts: Sequence[str]
    batches: bool = False
    streams: bool = True


def words_of(command: Sequence[object]) -> list[str]:
    return [str(word.absolute() if isinstance(word, Path) else word) for word in command]


def run(command: Sequence[object]) -> Finished:
    words = words_of(command)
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


def time_first_byte(command: Sequence[object]) -> float:
    launched = time.monotonic()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(words_of(command), stdout=subprocess.PIPE, stderr=errors, bufsize=0) as process,
    ):
        first = process.stdout and process.stdout.read(1)
        seconds = time.monotonic() - launched
        process.communicate()
        if not first:
            errors.seek(0)
            sys.exit(f"{errors.read().decode(errors='replace')}\n{command[0]} made no audio")
    return seconds


def time_package(package: str, python: Path, files: list[Path], work: Work) -> Timing:
    finished = run([python, Path(__file__).with_name("python_peer.py"), json.dumps(asdict(work)), package, *files])
    return Timing(**json.loads(finished.stdout.splitlines()[-1]), peak_gb=finished.peak_gb)


def c_engine_speech(work: Work) -> list[object]:
    options = ["--int8", "--text", work.text, "--language", LANGUAGE, "--seed", 1, "--max-tokens", work.frames]
    return [*options, "--stream", *(["--stream-chunk", work.chunk_frames] if work.chunk_frames else [])]


def time_c_engine(engine: list[object], work: Work) -> Timing:
    """Its own clock starts after loading. Unlike the others it is not warmed up, as a process speaks one text."""
    command = [*engine, *c_engine_speech(work)]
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
        sys.exit(f"{finished.stderr}\n{engine[0]} did not report its times")
    seconds = float(report[1]) * samples / SAMPLE_RATE
    return Timing(seconds, int(report[2]) / 1000, samples, finished.peak_gb, voice_seconds)


def package_peer(name: str, python: Path, package: str, files: list[Path], **traits: Any) -> Peer:
    timed = partial(time_package, package, python, files)

    def launch(work: Work) -> float:
        return timed(replace(work, launched=time.monotonic())).first_seconds

    return Peer(name, timed, launch, Files(package_files(python, package), files_in(files)), **traits)


def chosen_peers(arguments: argparse.Namespace) -> Iterator[Peer]:
    python, model = arguments.python, arguments.model
    if arguments.vox:
        yield package_peer(
            "vox-tts, q8",
            python,
            "vox-tts",
            [arguments.vox],
            layout="streaming",
            clone_layouts=["streaming"],
            batches=True,
        )
    if arguments.qwentts:
        yield package_peer(
            "qwentts.cpp fork, Q8_0",
            python,
            "realtimetts-qwen-native-cpu",
            arguments.qwentts,
            layout="whole",
            clone_layouts=["streaming"],
        )
    if arguments.c_engine:
        engine = [arguments.c_engine, "--model-dir", model, "--threads", arguments.threads]

        def launch(work: Work) -> float:
            return time_first_byte([*engine, *c_engine_speech(work), "--speaker", VOICE, "--stdout"])

        files = Files(program_files(arguments.c_engine), files_in([model]))
        yield Peer("qwen3-tts in C, int8", partial(time_c_engine, engine), launch, files, "whole", ["whole"])
    if arguments.official:  # its first samples come with its last, which for a start or a clone is the fourth frame
        yield package_peer(
            "Official qwen-tts, f32",
            arguments.official,
            "qwen-tts",
            [model],
            layout="whole",
            clone_layouts=["whole", "streaming"],
            batches=True,
            streams=False,
        )
