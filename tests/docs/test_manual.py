"""Runs the shell blocks of the README and the docs as they are written, a page at a time and in order.

A page has a network of its own with nothing but loopback, so the usual ports are free and no other host is reached.
"""

import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from book_files import epub, fb2, page
from program import BINARY, add_to_cache, quaver
from recordings import encoded, hum

REPOSITORY = Path(__file__).parents[2]
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]

# Every other command must succeed.
NOT_RUN = {
    r"\./run (test|package)|cmake ": "builds the project, or runs these tests",
    r"sudo |pip ": "changes the system; the slow tests install the packages and the wheel in places of their own",
    r"kubectl |helm upgrade ": "needs a cluster; tests/cluster installs the chart into an API server",
    r"docker |kubectl |helm upgrade ": "needs a Docker engine or a cluster",
    r"tar xf quaver-|quaver-\S+/bin/": "needs a finished archive; tests/packages unpacks and runs one",
    r"tools/gpu-bundle|quaver-gpu/": "needs a GPU",
    r"tools/score_": "needs public test sets or Whisper's weights",
}
# All that a page finds on its PATH, so that a new command cannot change this machine.
PROGRAMS = "aplay cat cp curl diff ffmpeg flock ip mkdir mount openssl"
# Debian lacks these, so their commands run only where they are installed.
UNPACKAGED = ["grpcurl", "helm"]
ISOLATED = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child"]

MODELS = {
    "0.6B-CustomVoice": [],
    "1.7B-CustomVoice": ["--size", "tiny-wide"],
    "1.7B-VoiceDesign": ["--size", "tiny-wide", "--type", "voice_design"],
    "0.6B-Base": ["--type", "base"],
}


def is_whole(command):
    if here := re.search(r"<<\s*'?(\w+)", command):
        return command.endswith(f"\n{here[1]}")
    try:
        return shlex.split(command, comments=True)[-1] not in ("|", "&&")
    except ValueError:
        return False


def commands(path):
    """Each command, with the output that a console block shows for it."""
    for kind, block in re.findall(r"^ *```(sh|bash|shell|console)\n(.*?)^ *```", path.read_text(), re.M | re.S):
        if kind == "console":
            yield from re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M)
            continue
        command = ""
        for line in block.splitlines():
            command = f"{command}\n{line}" if command else re.sub(r"^\s*(#.*)?", "", line)
            if command and is_whole(command):
                yield command, None
                command = ""
        assert not command, f"{path.name} leaves a command unfinished"


def cases():
    for path in PAGES:
        steps = [step for step in commands(path) if not re.match("|".join(NOT_RUN), step[0])]
        # These measure the machine for many seconds, whatever the model.
        benchmarks = [step for step in steps if "quaver bench" in step[0]]
        if benchmarks:
            yield pytest.param(benchmarks, id=f"{path.name}-bench", marks=pytest.mark.slow)
        if rest := [step for step in steps if step not in benchmarks]:
            yield pytest.param(rest, id=path.name)


def script(steps):
    lines = ["set -eo pipefail", "ip link set lo up", "mount -t tmpfs none /media", "mkdir /media/usb"]
    serving = False
    for command, output in steps:
        serving = serving or "quaver serve" in command
        if ":8000" in command and not serving:
            lines.append("quaver serve")
            serving = True
        lines.append(f"echo {shlex.quote('$ ' + command)} >&2")
        # Unlike set -e, this also catches a failure before &&.
        lines.append(f"{{ {command}\n}} {'>~/output' if output else ''} || exit")
        if output:
            lines.append(f"printf %s {shlex.quote(output)} | diff - ~/output >&2")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """What a reader has: the models, in the cache and as folders, and the files that the examples name."""
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("this user may not make namespaces")
    folder = tmp_path_factory.mktemp("reader")
    for name, options in MODELS.items():
        model = folder / f"Qwen3-TTS-12Hz-{name}"
        quaver("make-test-model", model, "--ending", "echo", *options)
        add_to_cache(folder / ".cache/huggingface/hub", name, model)

    for name in ["book.txt", "letter.txt"]:
        (folder / name).write_text("Guten Tag.")
    epub(folder / "book.epub", {"one.xhtml": page(f"<p>{'Good day. ' * 12}</p>")})
    with zipfile.ZipFile(folder / "book.fb2.zip", "w") as archive:
        archive.write(fb2(folder / "book.fb2", "<body><section><p>Привет.</p></section></body>"), "book.fb2")
    (folder / "me.wav").write_bytes(encoded(hum()))
    subprocess.run(["ffmpeg", "-v", "error", "-i", "me.wav", "me.m4a"], cwd=folder, check=True)
    (folder / ".asoundrc").write_text("pcm.!default { type null }")
    (folder / ".curlrc").write_text("fail\nsilent\nshow-error\n")

    for name in ["bin", "build"]:
        (folder / name).mkdir()
    for name in ["bin/quaver", "build/quaver", "run"]:
        (folder / name).symlink_to(Path(__file__).with_name("quaver"))
    shutil.copytree(REPOSITORY / "deploy", folder / "deploy")
    for name in [*PROGRAMS.split(), *filter(shutil.which, UNPACKAGED)]:
        (folder / "bin" / name).symlink_to(shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"))
    return folder


@pytest.mark.parametrize("written", list(cases()))
def test_page(written, home, tmp_path):
    missing = [name for name in UNPACKAGED if not shutil.which(name)]
    steps = [step for step in written if step[0].split()[0] not in missing]
    shutil.copytree(home, tmp_path, symlinks=True, copy_function=os.link, dirs_exist_ok=True)
    variables = {"PATH": tmp_path / "bin", "HOME": tmp_path, "REAL_QUAVER": BINARY, "HF_HUB_OFFLINE": "1"}
    variables |= {"CUDA_VISIBLE_DEVICES": "", "LANG": "C.UTF-8"}
    command = [shutil.which(ISOLATED[0]), *ISOLATED[1:], "/bin/bash", "-c", script(steps)]
    result = subprocess.run(command, cwd=tmp_path, env=variables, input=b"", capture_output=True, timeout=600)
    assert result.returncode == 0, (result.stdout[-300:] + result.stderr[-2000:]).decode(errors="replace")
    if steps != written:
        pytest.skip(f"the rest passed, but some commands need {' or '.join(missing)}")


@pytest.mark.parametrize("pattern", NOT_RUN)
def test_every_exception_is_needed(pattern):
    assert any(re.match(pattern, command) for path in PAGES for command, _ in commands(path))
