"""What the tests of the installed library and package share."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from program import BINARY, parse_wav, quaver

BUILD = BINARY.parent
ROOT = Path(__file__).parents[2]
HUB_MODEL = "someone/tiny"
CHAPTER = "The river ran past the mill and on to the sea. " * 100


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, **options)
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")[-4000:]
    return result.stdout


def install(tmp_path_factory, *components):
    if "python" in components and not list(BUILD.glob("python/_native.*")):
        pytest.skip("this build was not configured with QUAVER_PYTHON")
    prefix = tmp_path_factory.mktemp("installed")
    for component in components:
        run("cmake", "--install", BUILD, "--component", component, "--prefix", prefix)
    return prefix


def assert_said_by_the_program(samples, *arguments):
    expected = parse_wav(quaver("say", *arguments, "-o", "-").stdout).samples
    assert np.abs(expected).max() > 100
    np.testing.assert_allclose(samples * 32767, expected, atol=1.5)


def peak_and_output(command):
    """The most kilobytes that it had resident, and the number of bytes that it printed."""
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]  # a tiny model gains nothing from more
    with subprocess.Popen([*one_core, *command], stdout=subprocess.PIPE) as process:
        size = peak = 0
        # The peak that wait() reports would start from this process's size.
        with Path(f"/proc/{process.pid}/status").open() as status:
            while block := process.stdout.read(1 << 18):
                size += len(block)
                status.seek(0)
                peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
    assert process.returncode == 0
    return peak, size


def assert_flat_memory(command_for):
    """`command_for(text)` must print float32 audio, and grow by far less than that with ten times the text."""
    short, _ = peak_and_output(command_for(CHAPTER))
    long, size = peak_and_output(command_for(CHAPTER * 10))
    print(f"A chapter: {short} kB; ten times that: {long} kB, for {size // 1000} kB of audio")
    assert long - short < size / 1000 / 5
