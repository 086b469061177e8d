"""Times `quaver convert --quant q8_0` beside the gguf package, and gives each one's peak memory.

The package has the easier job: it only rounds the same tensors and writes them out, with no checks or metadata.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type


def write_with_package(source: Path, out: Path, piece: int) -> None:
    with source.open("rb") as file, out.open("wb") as output:
        [length] = struct.unpack("<Q", file.read(8))
        for name, entry in json.loads(file.read(length)).items():
            if name == "__metadata__":
                continue
            dimensions = len(entry["shape"])
            kind = Type.F32 if dimensions < 2 or "quantizer" in name else Type.Q8_0 if dimensions == 2 else Type.F16
            first, end = entry["data_offsets"]
            file.seek(8 + length + first)
            for at in range(first, end, piece):
                raw = np.frombuffer(file.read(min(piece, end - at)), np.uint8)
                values = raw.view("<u2").astype("<u4") << 16 if entry["dtype"] == "BF16" else raw
                output.write(gguf.quantize(values.view("<f4"), kind).tobytes())
        output.flush()
        os.fsync(output.fileno())


def measure(name: str, command: list[str], scratch: Path) -> float:
    with tempfile.TemporaryDirectory(dir=scratch) as out:
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--out", out], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{name} failed")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{name:8} {seconds:6.2f} s, {cpu_seconds:6.2f} s of processor time, {usage.ru_maxrss / 976.6:4.0f} MB at most"
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a checkpoint's folder")
    parser.add_argument("--quaver", default="build/quaver")
    parser.add_argument("--scratch", type=Path, default=Path(), help="where the files are written, and removed")
    parser.add_argument("--piece", type=int, default=1 << 16, help="the bytes that the package gets at a time")
    parser.add_argument("--out", type=Path, help="only run the package, into this folder")
    options = parser.parse_args()
    sources = [options.model / "model.safetensors", options.model / "speech_tokenizer/model.safetensors"]
    if options.out:
        for index, source in enumerate(sources):
            write_with_package(source, options.out / str(index), options.piece)
        return
    for source in sources:
        with source.open("rb") as file:
            while file.read(1 << 20):  # into the page cache, for both
                pass
    ours = measure("quaver", [options.quaver, "convert", "--model-dir", str(options.model)], options.scratch)
    theirs = measure("gguf", [sys.executable, *sys.argv], options.scratch)
    print(f"quaver is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
