#!/usr/bin/env python3
"""Time `quaver bench` and other Qwen3-TTS engines in turn, on the same texts, and print a table.

It installs, builds and converts nothing: name each peer's files, made from the checkpoint given as --model. Every run
is a process of its own, and each figure is the best of the rounds. A ratio above 1 is in Quaver's favour.
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from bar_plot import bar_plot
from footprint import evict, files_in, program_files, size
from peer_engines import SAMPLE_RATE, Files, Peer, Timing, chosen_peers, run, time_first_byte
from python_peer import LANGUAGE, VOICE, Work

# 26 tokens.
TEXT = (
    "The ferry leaves the northern harbour at dawn, so bring a warm coat, something to read, and enough bread for two "
    "days."
)
TEXTS = {
    "short": "The ferry leaves at dawn.",
    "medium": TEXT,
    "long": f"{TEXT} The crossing is slow in winter, when the wind turns against us. If the fog has not lifted by "
    "noon, the captain will wait behind the island, and we shall reach the town after dark.",
}
FRAME_SAMPLES = 1920
BATCH = 16
FIRST_AUDIO_FRAMES = 4
QUAVER = "Quaver"

RTF = {length: f"Real-time factor, {length} text" for length in TEXTS}
FIRST = {"whole": "First samples, whole text, ms", "streaming": "First samples, streaming text, ms"}
ADDING = "Adding the voice, ms"
WARM = {layout: f"Warm start to first samples, {layout} text, ms" for layout in FIRST}
COLD = {layout: f"Cold start to first samples, {layout} text, ms" for layout in FIRST}
MEMORY = "Peak memory, GB"
INSTALLED = "Installed, without weights, MB"
WEIGHTS = "Weights on disk, GB"
LIMIT = "Share of the limit"
THROUGHPUT = f"Audio seconds per second, {BATCH} texts"
MEASURES = dict.fromkeys(RTF.values(), ".2f")
MEASURES |= dict.fromkeys([ADDING, *FIRST.values(), *WARM.values(), *COLD.values()], ",.0f")
MEASURES |= {MEMORY: ".2f", INSTALLED: ",.0f", WEIGHTS: ".2f", LIMIT: ".0%", THROUGHPUT: ".2f"}
HIGHER_IS_BETTER = {LIMIT, THROUGHPUT}

Figures = Iterator[tuple[str, float]]  # by measure
Results = dict[str, dict[str, float]]  # by engine and measure


def measure_start(files: Files, layout: str, launch: Callable[[], float]) -> Figures:
    evict(files.program | files.weights)
    yield COLD[layout], 1000 * launch()
    yield WARM[layout], 1000 * launch()
    yield INSTALLED, size(files.program) / 1e6
    yield WEIGHTS, size(files.weights) / 1e9


def measure_peer(peer: Peer, works: dict[str, Work], batch: bool) -> Figures:
    def timed(work: Work) -> Timing:
        timing = peer.time(work)
        if (frames := timing.samples / FRAME_SAMPLES / work.streams) != work.frames:
            sys.exit(f"{peer.name} made {frames:g} frames, not {work.frames}: ask for fewer")
        return timing

    work = works["medium"]
    if work.recording:
        for layout in peer.clone_layouts:
            clone = peer.time(replace(work, chunk_frames=1, layout=layout))
            yield ADDING, 1000 * clone.voice_seconds
            yield FIRST[layout], 1000 * clone.first_seconds
        return
    # Its own chunks suit the real-time factor, and chunks of one frame suit the first samples.
    brief = replace(work, frames=FIRST_AUDIO_FRAMES, chunk_frames=1)
    yield from measure_start(peer.files, peer.layout, partial(peer.launch, brief))
    alone = {}
    for length, measure in RTF.items():
        alone[length] = timing = timed(works[length])
        yield measure, timing.seconds * SAMPLE_RATE / timing.samples
    yield MEMORY, max(timing.peak_gb for timing in alone.values())
    prompt = timed(brief) if peer.streams else alone["medium"]
    yield FIRST[peer.layout], 1000 * min(alone["medium"].first_seconds, prompt.first_seconds)
    if batch and peer.batches:
        together = timed(replace(work, streams=BATCH))
        yield THROUGHPUT, together.samples / SAMPLE_RATE / together.seconds


def measure_quaver(program: Path, model: Path, works: dict[str, Work], batch: bool) -> Figures:
    def bench(work: Work, *options: object) -> Any:
        command = [program, "bench", "--model", model, "--frames", work.frames, "--threads", work.threads, "--json"]
        command += ["--text", work.text, "--runs", 1]  # one try a round, as each peer has
        return json.loads(run([*command, *options]).stdout)

    work = works["medium"]
    say = [program, "say", work.text, "--model", model, "--voice", VOICE, "--language", LANGUAGE, "--raw"]
    say += ["--threads", work.threads, "--max-frames", FIRST_AUDIO_FRAMES, "--format", "pcm", "--output", "-"]
    run([program, "info", "--buffers", "--model", model])  # packs the weights
    os.sync()  # as pages that are yet to be written cannot be evicted
    if work.recording:
        for layout, measure in FIRST.items():
            clone = bench(work, "--layout", layout, "--ref-audio", work.recording, "--ref-text", work.transcript)
            yield ADDING, clone["add_voice_ms"]
            yield measure, clone["first_audio_ms"]
        return
    files = Files(program_files(program), files_in([model, Path(os.environ["QUAVER_CACHE_DIR"])]))
    for layout in FIRST:
        yield from measure_start(files, layout, partial(time_first_byte, [*say, "--layout", layout]))
    whole = {length: bench(each, "--layout", "whole") for length, each in works.items()}
    yield from ((measure, whole[length]["rtf"]) for length, measure in RTF.items())
    yield MEMORY, max(report["peak_memory_gb"] for report in whole.values())
    yield LIMIT, whole["medium"]["limit_share"]
    yield FIRST["whole"], whole["medium"]["first_audio_ms"]
    brief = replace(work, frames=FIRST_AUDIO_FRAMES)
    yield FIRST["streaming"], bench(brief, "--layout", "streaming")["first_audio_ms"]
    if batch:
        yield THROUGHPUT, bench(work, "--layout", "whole", "--streams", BATCH)["audio_seconds_per_second"]


def table(results: Results) -> str:
    def cell(name: str, measure: str) -> str:
        if measure not in results[name]:
            return ""
        figure, ours = results[name][measure], results[QUAVER][measure]
        ratio = ours / figure if measure in HIGHER_IS_BETTER else figure / ours
        return format(figure, MEASURES[measure]) + ("" if name == QUAVER else f" ({ratio:.2f}x)")

    rows = [["", *results], ["---"] * (len(results) + 1)]
    rows += [[each, *(cell(name, each) for name in results)] for each in MEASURES if each in results[QUAVER]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def plot(results: Results) -> str:
    rows = results.values()
    # Where an engine has both layouts, this is the slower.
    starts = [row.get(WARM["whole"]) or row[WARM["streaming"]] for row in rows]
    panels = {
        ("Compute time", "seconds for a second of speech"): [row[RTF["medium"]] for row in rows],
        ("Process start", "seconds to the first samples"): [ms / 1000 for ms in starts],
        ("Peak memory", "GB"): [row[MEMORY] for row in rows],
    }
    return bar_plot(list(results), panels)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, required=True, metavar="DIR", help="CustomVoice, or Base to clone")
    parser.add_argument("--quaver", type=Path, default=Path(__file__).resolve().parents[1] / "build" / "quaver")
    parser.add_argument(
        "--frames", type=int, nargs=3, default=[16, 64, 144], metavar=("SHORT", "MEDIUM", "LONG"), help="of each text"
    )
    parser.add_argument("--plot", type=Path, metavar="SVG", help="also draw the main figures")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write them all here")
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


def main() -> None:
    arguments = parse_arguments()
    recording, transcript = arguments.clone
    works = {
        length: Work(
            text,
            FIRST_AUDIO_FRAMES if recording else frames,
            arguments.threads,
            recording=recording,
            transcript=transcript,
        )
        for (length, text), frames in zip(TEXTS.items(), arguments.frames, strict=True)
    }
    engines = {QUAVER: partial(measure_quaver, arguments.quaver, arguments.model)}
    engines |= {peer.name: partial(measure_peer, peer) for peer in chosen_peers(arguments)}

    results: Results = {name: {} for name in engines}
    for _ in range(arguments.rounds):
        for name, measure_engine in engines.items():
            for measure, figure in measure_engine(works, arguments.batch):
                best = max if measure in HIGHER_IS_BETTER else min
                results[name][measure] = best(figure, results[name].get(measure, figure))
                print(f"{name}: {measure}: {figure:{MEASURES[measure]}}", file=sys.stderr)
    print(table(results))
    if arguments.json:
        arguments.json.write_text(json.dumps(results, indent=1))
    if arguments.plot:
        arguments.plot.write_text(plot(results))


if __name__ == "__main__":
    # The packed weights have a folder of their own, so that they can be counted. /tmp may not be on a disk.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as os.environ["QUAVER_CACHE_DIR"]:
        main()
