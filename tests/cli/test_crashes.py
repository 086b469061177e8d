"""Each kind of write, with the process killed at its system calls and with a disk that is full."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from program import command_line, quaver
from recordings import encoded, hum

TEXT = "The sea was calm. A storm came."
SPEECH = ["--model", "../echo", "--streaming", "--threads", 1, "--seed", 1]
NAMINGS = "?rename,?renameat,renameat2,?link,linkat"

# The command, and the files that it replaces.
WRITES = {
    "audio and codes": (["say", TEXT, *SPEECH, "-o", "a.flac", "--save-codes", "a.npy"], ["a.flac", "a.npy"]),
    "job and subtitles": (
        ["say", TEXT, *SPEECH, "-o", "a.wav", "--subtitles", "a.srt", "--job", "job"],
        ["a.wav", "a.srt"],
    ),
    "M4B": (["say", "Yes.", *SPEECH, "-o", "a.m4b", "--job", "job"], ["a.m4b"]),
    "batch": (["batch", "../lines.jsonl", *SPEECH], ["0001.wav", "0002.wav"]),
    "saved voice": (["voices", "import", "../me.qvoice", "--force"], ["me.qvoice"]),
    "encoding": (["encode", "../me.wav", "--model", "../echo", "--threads", 1, "-o", "a.npy"], ["a.npy"]),
    "conversion": (["convert", "--model-dir", "../echo", "--out", "."], []),
}
each_write = pytest.mark.parametrize(
    "kind", [pytest.param(kind, marks=[pytest.mark.slow] * (kind == "M4B")) for kind in WRITES]
)


@pytest.fixture(autouse=True)
def inputs(workplace, echo_model, monkeypatch):
    Path("echo").symlink_to(echo_model)
    Path("lines.jsonl").write_text('{"text": "One of them."}\n{"text": "Two of them."}')
    Path("me.wav").write_bytes(encoded(hum()))
    shutil.copy(Path(__file__).parent / "version-1.qvoice", "me.qvoice")
    Path("out").mkdir()
    monkeypatch.chdir("out")
    monkeypatch.setenv("QUAVER_VOICES_DIR", ".")


@pytest.fixture(scope="module")
def traced():
    """traced(calls, effect, arguments) runs a command, and has the kernel do that at those system calls."""
    if not shutil.which("strace") or subprocess.run(["strace", "-o", os.devnull, "true"]).returncode != 0:
        pytest.skip("strace is missing, or may not trace here")

    def run(calls, effect, arguments, *options):
        strace = ["strace", *options, "-o", os.devnull, "-e", f"trace={calls}", "-e", f"inject={calls}:{effect}"]
        environment = os.environ | {"LSAN_OPTIONS": "detect_leaks=0"}  # it cannot work under a tracer
        return subprocess.run([*strace, *command_line(*arguments)], capture_output=True, env=environment, timeout=120)

    return run


def contents(hidden=False):
    paths = (path for path in Path().rglob("*") if hidden or ".quaver-" not in str(path))
    return {str(path): path.read_bytes() for path in paths if path.is_file()}


def start_with(names):
    for path in Path().iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name in names:
        Path(name).write_bytes(b"old")


def assert_old_or_whole(names, whole):
    found = contents()
    assert set(names) <= found.keys()
    assert [name for name, data in found.items() if data not in (b"old", whole[name])] == []


def assert_recovers(arguments, whole):
    for draft in Path().rglob(".quaver-*"):
        os.utime(draft, (0, 0))  # an empty one is spared for a minute
    quaver(*arguments)
    assert contents(hidden=True) == whole
    assert not list(Path().rglob(".quaver-*"))


@each_write
def test_a_kill_leaves_each_file_old_or_whole_and_the_next_run_clears_up(traced, kind):
    arguments, names = WRITES[kind]
    quaver(*arguments)
    whole = contents()
    moments = itertools.chain([("write", 1)], ((NAMINGS, count) for count in itertools.count(1)))
    for calls, count in moments:
        start_with(names)
        status = traced(calls, f"signal=KILL:when={count}", arguments).returncode
        if status == 0:
            break
        assert status == -signal.SIGKILL
        assert_old_or_whole(names, whole)
        for talker in Path().glob("qwen-talker*"):
            talker.unlink()  # a conversion replaces nothing
        assert_recovers(arguments, whole)
    assert count > 1


@each_write
def test_a_full_disk_is_an_error_that_loses_nothing(traced, kind):
    arguments, names = WRITES[kind]
    quaver(*arguments)
    whole = contents()

    def leave_room_for_half():
        half = max(len(data) for data in whole.values()) // 2
        resource.setrlimit(resource.RLIMIT_FSIZE, (half, half))

    # Some file systems report it at a write, and others only when they are told to flush.
    for fail, reason in (
        (lambda: quaver(*arguments, status=1, preexec_fn=leave_room_for_half), b"File too large"),
        (lambda: traced("fsync,fdatasync", "error=ENOSPC", arguments), b"No space left"),
    ):
        start_with(names)
        result = fail()
        assert (result.returncode, reason in result.stderr) == (1, True), result.stderr
        assert_old_or_whole(names, whole)
        assert not list(Path().rglob(".quaver-*"))
    assert_recovers(arguments, whole)


@pytest.fixture
def full_size_model(inputs, tmp_path):
    """The weights of a tiny one are not worth caching."""
    quaver("make-test-model", "../full", "--size", "0.6b", timeout=600)
    yield "../full"
    shutil.rmtree(tmp_path)


@pytest.mark.slow
def test_speech_is_the_same_after_a_full_disk_or_a_kill_while_weights_are_packed(traced, full_size_model, monkeypatch):
    arguments = ["say", "Yes.", "--model", full_size_model, "--seed", 1, "--max-frames", 2, "--ignore-eos", "-o", "-"]
    monkeypatch.setenv("QUAVER_CACHE_DIR", str(Path("cache").resolve()))
    uncached = quaver(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))).stdout
    assert not contents(hidden=True)
    assert traced(NAMINGS, "signal=KILL", arguments, "--follow-forks").returncode == -signal.SIGKILL
    assert list(Path().rglob(".quaver-*"))
    assert quaver(*arguments).stdout == quaver(*arguments).stdout == uncached
    assert list(Path().rglob("*.entry"))
    assert not list(Path().rglob(".quaver-*"))
