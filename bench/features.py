"""Time every feature through every interface that has it, at a small size and at ten times that, on fresh inputs.

The default models are tiny, with random weights, so that what surrounds the model shows. `./run bench-all` runs this.
"""

import argparse
import contextlib
import ctypes
import json
import os
import random
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clients import Grpc, Http, WebSocket, Wyoming
from inputs import Inputs
from local_clients import C, CommandLine, Python, Setup

TINY = {"custom_voice": "tiny", "base": "tiny", "voice_design": "tiny-wide"}
FORMATS = ["wav", "wav-f32", "mp3", "opus", "aac", "flac", "mulaw", "alaw"]
# The only layout in which an echo model ends with its text.
STREAMING = {"layout": "streaming"}
NOISE = 1.2  # by which linear growth may be measured as more


@dataclass(frozen=True)
class Feature:
    name: str
    size: int
    unit: str
    call: str  # an interface has the feature if its client has this method
    arguments: Callable[[int], dict[str, Any]]  # for a size; making them is not timed
    but: str = ""  # the interfaces that have the method, but not these arguments


def features(new: Inputs, cli: CommandLine, tiny: Path, voices: Path) -> list[Feature]:
    def speech(name: str, but: str = "", **options: Any) -> Feature:
        return Feature(name, 1, "sentences", "speak", lambda n: spoken(n, **options), but)

    def spoken(sentences: int, **options: Any) -> dict[str, Any]:
        return {"text": new.text(sentences), **STREAMING, **options}

    def cloned(seconds: int) -> dict[str, Any]:
        # An echo model spends its text on the recording's frames, and then ends.
        return spoken(1, max_frames=4, ignore_eos=True, **new.reference(seconds))

    def saved(count: int) -> str:
        shutil.rmtree(voices, ignore_errors=True)
        cli.add_voice(name := new.name(), new.recording(3), "")
        for _ in range(count - 1):
            shutil.copy(voices / f"{name}.qvoice", voices / f"{new.name()}.qvoice")
        return name

    def listed(count: int) -> dict[str, Any]:
        saved(count)
        return {}

    def book(file: Path, **options: Any) -> dict[str, Any]:
        return {"file": file, "job": new.folder / new.name(), **STREAMING, **options}

    def resumed(sentences: int, **options: Any) -> dict[str, Any]:
        cli.book(**(arguments := book(new.book(sentences))))
        return arguments | options

    def designed(sentences: int) -> dict[str, Any]:
        return spoken(sentences, name=new.name(), instruct=new.text(1))

    lacks = {"wav-f32": "gRPC Python"}
    return [
        speech("speech"),
        Feature("live text", 1, "sentences", "live", lambda n: {"pieces": new.fragments(n)}),
        *(speech(name, f"Wyoming C {lacks.get(name, '')}", format=name) for name in FORMATS),
        speech("speed", "Wyoming", speed=1.25),
        speech("resampling", "Wyoming", sample_rate=44100),
        Feature("markup", 1, "lines", "speak", lambda n: {"text": new.markup(n), **STREAMING}),
        Feature("normalising", 200, "sentences", "normalize", lambda n: {"text": new.figures(n)}),
        Feature("dictionary", 250, "entries", "speak", lambda n: spoken(1, dictionary=new.dictionary(n)), "Wyoming"),
        Feature("cloning", 3, "seconds", "speak", cloned, "gRPC Wyoming"),
        Feature("adding a voice", 3, "seconds", "add_voice", lambda n: {"name": new.name(), **new.reference(n)}),
        Feature("saved voice", 20, "voices", "speak", lambda n: spoken(1, voice=saved(n))),
        Feature("listing voices", 20, "voices", "list_voices", listed),
        Feature("description", 2, "sentences", "speak", lambda n: spoken(1, instruct=new.text(n)), "Wyoming"),
        Feature("designing a voice", 1, "sentences", "design_voice", designed),
        Feature("batch", 2, "texts", "batch", lambda n: {"texts": new.sentences(n), **STREAMING}),
        Feature("book", 2, "sentences", "book", lambda n: book(new.book(n))),
        Feature("subtitles", 2, "sentences", "book", lambda n: book(new.book(n), subtitles=new.file(".srt"))),
        Feature("resuming", 2, "sentences", "book", resumed),
        Feature("resuming to m4b", 2, "sentences", "book", lambda n: resumed(n, output=new.file(".m4b"))),
        Feature("epub", 1, "chapters", "book", lambda n: book(new.epub(n))),
        Feature("encode", 3, "seconds", "encode", lambda n: {"audio": new.recording(n)}),
        Feature("decode", 25, "frames", "decode", lambda n: {"codes": new.codes(n)}),
        Feature("tokenize", 2000, "sentences", "tokenize", lambda n: {"text": new.text(n)}),
        Feature("convert", 50, "layers", "convert", lambda n: {"model": new.checkpoint(tiny, n)}),
        Feature("inspect", 50, "layers", "inspect", lambda n: {"model": new.checkpoint(tiny, n)}),
    ]


@contextlib.contextmanager
def interfaces(setup: Setup) -> Iterator[tuple[dict[str, object], int]]:
    """The clients by name, and the clock of the server's processor time."""
    install = ["cmake", "--install", setup.program.parent, "--component", "python", "--prefix", setup.folder]
    subprocess.run(list(map(str, install)), check=True, stdout=subprocess.DEVNULL)
    sys.path.insert(0, str(setup.folder))
    serve = [str(setup.program), "serve", *(f"--model={model}" for model in setup.models.values())]
    serve += f"--threads={setup.threads} --port=0 --grpc --grpc-port=0 --wyoming --wyoming-port=0".split()
    serve += ["--log-level=error", "--max-characters=1000000", "--idle-timeout=86400"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            web, rpc, wyoming = (int(server.stdout.readline().rpartition(":")[2]) for _ in range(3))
            clock = ctypes.c_int()
            ctypes.CDLL(None).clock_getcpuclockid(server.pid, ctypes.byref(clock))
            served = {"HTTP": Http(web), "WebSocket": WebSocket(web), "gRPC": Grpc(rpc), "Wyoming": Wyoming(wyoming)}
            yield {"CLI": CommandLine(setup), **served, "C": C(setup), "Python": Python(setup)}, clock.value
        finally:
            server.kill()


def time_once(feature: Feature, client: object, size: int, server_clock: int) -> tuple[float, float]:
    """Milliseconds on the wall, and of the processor in all processes."""

    def clocks() -> tuple[float, float]:
        children = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return time.perf_counter(), time.process_time() + children + time.clock_gettime(server_clock)

    arguments = feature.arguments(size)
    before = clocks()
    if not sum(map(len, getattr(client, feature.call)(**arguments))):
        raise RuntimeError(f"{feature.name} gave nothing through {type(client).__name__}")
    after = clocks()
    return 1000 * (after[0] - before[0]), 1000 * (after[1] - before[1])


def measure(feature: Feature, clients: dict[str, object], clock: int, scales: list[int], rounds: int) -> list[Any]:
    sizes = [scale * feature.size for scale in scales]
    rows: list[Any] = []
    for name, client in clients.items():
        if hasattr(client, feature.call) and name not in feature.but.split():
            times = [[time_once(feature, client, size, clock) for _ in range(rounds)] for size in sizes]
            wall, processor = ([min(each[which] for each in tries) for tries in times] for which in (0, 1))
            rows.append(
                {"feature": feature.name, "interface": name, "sizes": sizes, "unit": feature.unit}
                | {"ms": wall, "processor_ms": processor, "growth": wall[-1] / wall[0]}
            )
    cheapest = min((row["ms"][-1] for row in rows), default=1)
    return [row | {"over_cheapest": row["ms"][-1] / cheapest} for row in rows]


def line(row: dict[str, Any]) -> str:
    small, large = row["sizes"][0], row["sizes"][-1]
    gap = row["growth"] > NOISE * large / small or row["over_cheapest"] > 10
    return (
        f"{row['feature']:18}{f'{small}, {large} ' + row['unit']:22}{row['interface']:10}{row['ms'][0]:9.1f}"
        f"{row['ms'][-1]:9.1f}{row['processor_ms'][-1]:9.1f}{row['growth']:8.1f}{row['over_cheapest']:15.2f}"
        + ("  gap" if gap else "")
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench-all", description=__doc__)
    parser.add_argument("--model", dest="custom_voice", help="a CustomVoice model that ends with its text")
    parser.add_argument("--base-model", dest="base", help="for cloning")
    parser.add_argument("--design-model", dest="voice_design", help="for descriptions")
    parser.add_argument("--features", default="", metavar="REGEX", help="only those whose name it is found in")
    parser.add_argument("--interfaces", default="", metavar="REGEX", help="likewise")
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10], help="of each feature's size (default: 1 10)")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest counts (default: 3)")
    parser.add_argument("--threads", type=int, default=1, help="of the model (default: 1)")
    parser.add_argument("--seed", type=int, default=random.getrandbits(32), help="of the inputs (default: a new one)")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build", metavar="DIR")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here")
    return parser.parse_args()


def main(folder: Path) -> None:
    arguments = parse_arguments()
    for name in [name for name in os.environ if name.startswith("QUAVER_")]:
        del os.environ[name]
    os.environ |= {"QUAVER_VOICES_DIR": str(folder / "voices"), "QUAVER_CACHE_DIR": str(folder / "cache")}
    named = {kind: getattr(arguments, kind) for kind in TINY}
    setup = Setup(
        arguments.build.absolute() / "quaver",
        {kind: named[kind] or folder / kind for kind in TINY},
        arguments.threads,
        folder,
    )
    cli = CommandLine(setup)
    for kind, size in TINY.items():
        cli.run("make-test-model", folder / kind, size=size, type=kind, ending="echo")

    print(f"Seed {arguments.seed}; {arguments.custom_voice or 'tiny random weights'}; --threads {arguments.threads}\n")
    print(f"{'Feature':18}{'Sizes':22}{'Interface':10} Small ms Large ms   CPU ms  Growth  Over cheapest", flush=True)
    rows = []
    with interfaces(setup) as (clients, clock):
        chosen = {name: client for name, client in clients.items() if re.search(arguments.interfaces, name)}
        for feature in features(Inputs(arguments.seed, folder), cli, folder / "custom_voice", folder / "voices"):
            if re.search(arguments.features, feature.name):
                for row in measure(feature, chosen, clock, arguments.scales, arguments.rounds):
                    print(line(row), flush=True)
                    rows.append(row)
    if arguments.json:
        report = {"seed": arguments.seed, "models": named, "threads": arguments.threads, "results": rows}
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
