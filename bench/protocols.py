"""What HTTP, gRPC and Wyoming add to the time to first audio, and the server's memory over a long text.

    PYTHONPATH=tools .venv/bin/python bench/protocols.py MODEL {latency,memory}

Both run on the test back end, so any tiny model will do. The baseline is the same request made to the library, in the
server's own process, in the best of five runs. What is added therefore includes this program's Python clients.
"""

import argparse
import contextlib
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from clients import Grpc, Http, Wyoming

TEST_SERVER = Path(__file__).parents[1] / "build" / "bench" / "test_server"
SENTENCE = "The keeper climbed the stairs of the old lighthouse and looked out over the quiet grey water. "
CHAPTER_CHARACTERS = 20_000

Speak = Callable[[str], Iterator[bytes]]

# In the order in which the server announces them.
CLIENTS: dict[str, type[Http | Grpc | Wyoming]] = {"HTTP": Http, "gRPC": Grpc, "Wyoming": Wyoming}


@contextlib.contextmanager
def connected(command: list[str], protocol: str) -> Iterator[tuple[Speak, int]]:
    """A client of a new server, and that server's process id."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            ports = {name: int(server.stderr.readline().rpartition(":")[2]) for name in CLIENTS}
            yield CLIENTS[protocol](ports[protocol]).speak, server.pid
        finally:
            server.kill()


def first_audio_ms(speak: Speak) -> float:
    start = time.perf_counter()
    audio = speak("Hello there.")
    next(audio)
    elapsed = time.perf_counter() - start
    list(audio)
    return elapsed * 1000


def latency(command: list[str], requests: int) -> None:
    # Now and then a run is ten times as slow, which would flatter the protocols.
    baseline = min(float(subprocess.check_output([*command, f"--library={requests}"])) for _ in range(5))
    print(f"library  median {baseline:.2f} ms")
    for protocol in CLIENTS:
        with connected(command, protocol) as (speak, _):
            times = [first_audio_ms(speak) for _ in range(requests)]
        median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"{protocol:8} median {median:.2f} ms, p95 {p95:.2f} ms; adds {median - baseline:.2f} ms")


def memory(command: list[str]) -> None:
    for protocol in CLIENTS:
        for chapters in (1, 10):
            with connected([*command, "--books"], protocol) as (speak, pid):
                text = SENTENCE * (chapters * CHAPTER_CHARACTERS // len(SENTENCE))
                minutes = sum(map(len, speak(text))) / 48_000 / 60
                [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            print(f"{protocol:8} {len(text):7} characters, {minutes:3.0f} minutes: peak {int(peak) / 1000:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("measure", choices=["latency", "memory"])
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--frame-ms", default="0")
    arguments = parser.parse_args()
    serve = [str(TEST_SERVER), arguments.model, "0", arguments.frame_ms, "--protocols", "--max-streams=32"]
    if arguments.measure == "latency":
        latency(serve, arguments.requests)
    else:
        memory(serve)
