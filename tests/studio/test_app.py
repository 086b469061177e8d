"""`quaver app`: in the browser, and in its window under Xvfb."""

import contextlib
import os
import re
import shutil
import socket
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from mock_hub import mock_hub
from program import BINARY, command_line, parse_wav, refusal
from recordings import encoded, hum
from serving import PATIENCE, Server, eventually
from studio_page import button, choose_file, field, open_dialog, pitch_of, save_voice, speak

PRESETS, BASE, DESIGN = (
    f"Qwen/Qwen3-TTS-12Hz-{name}" for name in ["0.6B-CustomVoice", "0.6B-Base", "1.7B-VoiceDesign"]
)


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """It starts empty, as does the home folder. There is no display, and xdg-open only notes its argument."""
    for name in [*os.environ]:
        if name.startswith(("HF_", "XDG_", "DBUS_", "PULSE_")) or name.endswith("DISPLAY"):
            monkeypatch.delenv(name)
    for name in ["HOME", "TMPDIR", "XDG_RUNTIME_DIR"]:
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "xdg-open").write_text('#!/bin/sh\nln -s "$1" "$HOME/opened"\n')
    (tmp_path / "xdg-open").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with mock_hub({}, monkeypatch) as running:
        yield running


@contextlib.contextmanager
def running(arguments, **options):
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def app(*options, port=0, **streams):
    return running(command_line("app", "--port", port, "--threads", 1, *options), **streams)


def server_of(process):
    return Server(process, process.stdout.readline().removeprefix("Listening on ").strip(), log_file=None, others={})


def test_with_no_display_the_browser_gets_a_private_server(page, echo_model, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        app("--model", echo_model, port=taken.getsockname()[1], stderr=subprocess.PIPE) as process,
    ):
        server = server_of(process)
        assert server.url.startswith("http://127.0.0.1:")
        assert server.speak().status == 401
        eventually((tmp_path / "opened").exists)
        opened = (tmp_path / "opened").readlink()
        assert opened.parent.stat().st_mode & 0o077 == 0
        [key] = re.findall(r"key=(\w{48})", opened.read_text())
        page.goto(opened.as_uri())
        speak(page, "Hi.")
        assert key not in page.url + page.content() + str(opened)
        process.terminate()
        assert key not in "".join(process.communicate())
    assert not opened.exists()


def test_without_a_window_a_failure_ends_it():
    assert "cannot download" in refusal("app", "--browser", status=1)


def test_cloning_and_designing_download_their_models(page, hub, model, base_model, design_model, tmp_path):
    hub.models[PRESETS] = model
    with app("--browser"):
        eventually((tmp_path / "opened").exists)
        page.goto((tmp_path / "opened").as_uri())
        dialog = open_dialog(page, "Clone")
        choose_file(dialog)
        save_voice(dialog, "me")
        expect(dialog.get_by_role("alert")).to_contain_text(f"cannot download {BASE}")

        hub.models |= {BASE: base_model, DESIGN: design_model}
        hub.flowing.clear()
        save_voice(dialog, "me")
        expect(dialog).to_contain_text(re.compile(rf"Downloading {BASE} · [\d.]+ MB of [\d.]+ MB"))
        hub.flowing.set()
        expect(field(page, "Voice")).to_have_value("me")

        field(open_dialog(page, "Design"), "Description").fill("A low voice.")
        button(dialog, "Try it").click()
        expect(button(dialog, "Pause")).to_be_enabled()


def test_quaver_itself_links_no_gtk():
    libraries = subprocess.check_output(["ldd", BINARY], text=True)
    assert "libc.so" in libraries
    assert not re.search("gtk|webkit", libraries)


@pytest.fixture
def display(hub, monkeypatch):
    if not BINARY.with_name("quaver-window").exists():
        pytest.skip("the window was not built")
    for program in ["Xvfb", "xdotool", "pulseaudio"]:
        if not shutil.which(program):
            pytest.skip(f"there is no {program} on PATH")
    sound = ["pulseaudio", "-n", "--exit-idle-time=-1", "-L", "module-native-protocol-unix"]
    # Otherwise the sink works 2 s ahead, and its monitor misses a short sound.
    sound += ["-L", "module-null-sink norewinds=1"]
    # By default it resets whenever its last client leaves, and drops any that is connecting.
    xvfb = ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1180x820x24"]
    with running(xvfb) as screen, running(sound):
        monkeypatch.setenv("DISPLAY", ":" + screen.stdout.readline().strip())
        monkeypatch.setenv("WEBKIT_DISABLE_COMPOSITING_MODE", "1")  # OpenGL in software is slow
        monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
        eventually(lambda: subprocess.run(["pactl", "info"], capture_output=True).returncode == 0)
        yield


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], capture_output=True, text=True).stdout.strip()


def window(title):
    """Waits for it, and gives it the keyboard."""
    found = eventually(lambda: xdotool("search", "--onlyvisible", "--name", title))
    xdotool("windowfocus", "--sync", found)


def speak_in_window():
    window("^Ready")
    xdotool("key", "ctrl+a", "H", "i", "ctrl+Return")
    window("^Finished")


def test_the_window_retries_downloads_speaks_saves_and_closes(display, hub, echo_model, tmp_path):
    with app() as process:
        window("could not start")
        hub.models[PRESETS] = echo_model
        hub.flowing.clear()
        xdotool("key", "Return")
        window("Downloading the model")
        hub.flowing.set()
        server = server_of(process)
        children = psutil.Process(process.pid).children(recursive=True)
        assert children[0].cmdline() == [str(BINARY.with_name("quaver-window"))]

        with running(["parec", "--device=null.monitor", "--latency-msec=100"]) as speakers:
            speak_in_window()
            eventually(lambda: any(os.read(speakers.stdout.fileno(), 1 << 16)))
        xdotool("key", "ctrl+s")
        window("Save the speech")
        file = tmp_path / "hi.wav"
        # The dialog takes no key until it has read its folder.
        eventually(lambda: xdotool("key", "Return", "sleep", "0.5") or file.exists() and file.stat().st_size)
        assert parse_wav(file.read_bytes()).samples.any()

        window("^Finished")
        xdotool("key", "ctrl+q")
        assert process.wait(PATIENCE) == 0
        with pytest.raises(ConnectionRefusedError):
            server.get("/health")


@pytest.mark.slow
def test_the_window_clones_from_the_microphone(display, hub, echo_model, base_model, tmp_path):
    for module in [
        ["module-null-sink", "sink_name=room", "norewinds=1"],
        ["module-remap-source", "master=room.monitor", "source_name=mic"],
    ]:
        subprocess.run(["pactl", "load-module", *module], check=True)
    subprocess.run(["pactl", "set-default-source", "mic"], check=True)
    (tmp_path / "hum.wav").write_bytes(encoded(hum(120)))
    hub.models |= {PRESETS: echo_model, BASE: base_model}
    with running(["paplay", "--device=room", "--latency-msec=200", tmp_path / "hum.wav"]), app():
        speak_in_window()
        to_clone, to_name = ["Tab"] * 8, ["Tab"] * 5
        xdotool("key", *to_clone, "Return", "sleep", "1", "key", "Return", "sleep", "6")
        xdotool("key", *to_name, "m", "e", "Tab", "space", "Tab", "Tab", "Return")
        file = tmp_path / ".local/share/quaver/voices/me.qvoice"
        eventually(file.exists)
        assert pitch_of(file) == pytest.approx(140, abs=5)


def test_closing_the_window_ends_a_download(display, hub, model):
    hub.models[PRESETS] = model
    hub.flowing.clear()
    with app() as process:
        window("Downloading the model")
        xdotool("key", "ctrl+q")
        assert process.wait(PATIENCE) == 0
