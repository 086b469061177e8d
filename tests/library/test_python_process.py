"""The installed Python package in a process of its own: signals, exits, memory and packaging."""

import os
import signal
import subprocess
import sys
import time

import pytest

from installing import BUILD, HUB_MODEL, ROOT, assert_flat_memory, run

START = "import asyncio, os, sys, threading, quaver\n"
LOAD = START + "tts = quaver.Synthesizer(sys.argv[1], threads=1)\n"


def assert_interrupted(command, wait_until_busy):
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            wait_until_busy(process)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            process.kill()


@pytest.mark.parametrize(
    "call",
    [
        "tts.save(text(), 'a.wav')",
        "tts.synthesize_batch([text()])",
        "asyncio.run(tts.synthesize_async(text()))",
    ],
)
def test_ctrl_c_ends_a_wait_in_which_other_threads_run(python, model, tmp_path, call):
    text = "def text():\n threading.Event().wait(0.1); print(flush=True); yield threading.Event().wait()\n"
    assert_interrupted(python(LOAD + text + call, model), lambda process: process.stdout.readline())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("call", [f"quaver.Synthesizer('{HUB_MODEL}')", "tts.synthesize('Hi.', instruct='Calm.')"])
def test_ctrl_c_ends_a_stalled_download(python, hub, hub_cache, design_model, monkeypatch, call):
    def wait_for_the_stall(process):
        while process.poll() is None and not any(path.endswith(".safetensors") for path in hub.requested):
            time.sleep(0.01)

    monkeypatch.setenv("HF_HUB_CACHE", hub_cache("0.6B-CustomVoice"))
    hub.models["Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign"] = design_model
    hub.flowing.clear()
    assert_interrupted(python(f"{START}tts = quaver.Synthesizer()\n{call}"), wait_for_the_stall)


def test_the_interpreter_exits_cleanly_with_live_streams(python, model):
    busy = """
def speak():
    while True:
        try:
            tts.synthesize("It is 5 km. " * 3, max_frames=2)
        except quaver.Error:
            pass
for work in speak, speak, lambda: [quaver.Synthesizer(sys.argv[1], threads=1) for _ in range(1000)]:
    threading.Thread(target=work, daemon=True).start()
unread, unfinished = tts.stream("Hello."), tts.open()
next(unread)
sys.exit(7)
"""
    for _ in range(3):
        result = subprocess.run(python(LOAD + busy, model), capture_output=True, timeout=60)
        assert (result.returncode, result.stderr) == (7, b"")


def test_a_forked_child_is_told_to_load_its_own(python, model):
    fork = """
if os.fork():
    sys.exit(os.wait()[1])
try:
    tts.synthesize("Hi.")
except quaver.Error as error:
    print(error)
"""
    assert b"fork" in run(*python(LOAD + fork, model), timeout=60)


def test_importing_does_not_load_the_engine(python):
    run(*python(START + "quaver.Error; assert 'quaver._native' not in sys.modules"))


def test_the_stub_has_the_modules_names(python):
    stub = (ROOT / "python/quaver/_native.pyi").read_text()
    compare = """
import sys, quaver._native as native
public = lambda names: {name for name in names if name[0] != "_"}
exec(sys.argv[1], stub := {})
for name in public(vars(native)) - {"version"}:
    assert public(vars(getattr(native, name))) == public(vars(stub[name])), name
"""
    run(*python(compare, stub))


def test_the_benchmark_runs(python, model):
    program = ["--program", BUILD / "bench/first_audio"]
    assert run(sys.executable, ROOT / "bench/first_audio.py", model, "--requests", 3, *program).count(b" ms\n") == 4


@pytest.mark.slow
def test_python_streams_a_chapter_in_flat_memory(python, echo_model):
    stream = "for samples in tts.stream(sys.argv[2], layout='streaming'): sys.stdout.buffer.write(samples)"
    assert_flat_memory(lambda text: python(LOAD + stream, echo_model, text))


@pytest.fixture(scope="module")
def pip_environment(tmp_path_factory):
    """With these, the second build finds the first one's objects in ccache."""
    folder = tmp_path_factory.mktemp("pip")
    caching = {"CCACHE_BASEDIR": str(folder), "CCACHE_NOHASHDIR": "1", "CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
    building = {"TMPDIR": str(folder), "SKBUILD_BUILD_DIR": "build", "SKBUILD_CMAKE_DEFINE": "QUAVER_CUDA=OFF"}
    return caching | building | os.environ


@pytest.fixture
def venv(tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    return tmp_path / "venv/bin"


def assert_speaks(venv, model):
    speak = "tts.save('Hello there, world.', 'a.mp3', layout='streaming', speed=1.2)"
    run(venv / "python", "-I", "-c", LOAD + speak, model, cwd=venv.parent)
    assert (venv.parent / "a.mp3").stat().st_size > 1000


@pytest.mark.slow
def test_installed_from_a_git_url_it_speaks(venv, pip_environment, echo_model):
    run(venv / "pip", "install", f"git+{ROOT.as_uri()}", env=pip_environment)
    assert_speaks(venv, echo_model)


@pytest.mark.slow
def test_a_repaired_wheel_is_self_contained_and_speaks(venv, pip_environment, echo_model, tmp_path):
    run(venv / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{ROOT.as_uri()}", env=pip_environment)
    run(venv / "pip", "install", "auditwheel==6.8.2", "patchelf>=0.17")  # Debian 12's is too old for it
    on_path = os.environ | {"PATH": f"{venv}:{os.environ['PATH']}"}
    run("auditwheel", "repair", "--wheel-dir", tmp_path / "repaired", *tmp_path.glob("*.whl"), env=on_path)
    run(venv / "pip", "install", *tmp_path.glob("repaired/*manylinux*.whl"))
    assert_speaks(venv, echo_model)

    [module] = venv.parent.rglob("quaver/_native.*so")
    links = [line.split() for line in run("ldd", module).decode().splitlines() if "=>" in line]
    from_the_system = {name.partition(".")[0] for name, _, path, _ in links if "quaver_tts.libs" not in path}
    assert from_the_system <= {"libc", "libgcc_s", "libm", "libmvec", "libresolv", "libstdc++", "libz"}
