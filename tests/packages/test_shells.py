"""The manual page and the completion, as installed, in the real man and shells."""

import os
import pty
import re
import select
import subprocess

import pytest

from program import quaver
from serving import PATIENCE


def helps(*command):
    """The help of a command, and of all below it."""
    text = quaver(*command, "--help").stdout.decode()
    yield command, text
    for name in re.findall(r"^  ([a-z-]+)", text.partition("Subcommands:")[2], re.MULTILINE):
        yield from helps(*command, name)


def options_in(text):
    return set(re.findall(r"--[a-z][a-z0-9-]+", text))


def test_manual_and_completion_have_every_option(installed):
    variables = {"MANPATH": str(installed / "share/man"), "MANWIDTH": "80"}
    man = subprocess.run(["man", "--warnings", "quaver"], env=os.environ | variables, capture_output=True, text=True)
    assert (man.returncode, man.stderr) == (0, "")
    _, *parts = re.split(
        r"^   quaver ([a-z -]+)(?:,.*)?$", man.stdout.partition("\nENVIRONMENT")[0], flags=re.MULTILINE
    )
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    _, *commands = helps()
    assert list(sections) == [" ".join(command) for command, _ in commands]
    for command, text in commands:
        assert options_in(sections[" ".join(command)]) | {"--help"} >= options_in(text)
        offered = re.findall(r"^\S+", quaver("--complete", *command, "--").stdout.decode(), re.MULTILINE)
        assert set(offered) == options_in(" ".join(re.findall(r"^  (-\S+)", text, re.MULTILINE)))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["voices", "--model", "add", "li"], ["list"]),
        (["synth", "--devi"], ["--device"]),
        (["say", "--json", "--device", ""], ["auto", "cpu", "cuda"]),
        (["say", "--input", ""], []),
        (["say", "--", "--"], []),
        (["nonsense", "--nonsense="], []),
        ([], []),
    ],
)
def test_candidates(words, expected):
    assert [line.split("\t")[0] for line in quaver("--complete", *words).stdout.decode().splitlines()] == expected


COMPLETED = {
    "quaver make-t": "quaver make-test-model",
    "quaver voices expo": "quaver voices export",
    "quaver say 'two words' --preci": "quaver say 'two words' --precision",
    "quaver say --format fl": "quaver say --format flac",
    "quaver say --format=fl": "quaver say --format=flac",
    "quaver say -f lett": "quaver say -f letter.txt",
    "quaver say --file=lett": "quaver say --file=letter.txt",
}


@pytest.fixture
def shell_variables(installed, tmp_path, monkeypatch):
    (tmp_path / "letter.txt").touch()
    monkeypatch.chdir(tmp_path)
    return {"PATH": f"{installed}/bin:/usr/bin:/bin", "HOME": str(tmp_path), "TERM": "dumb"}


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        (["bash", "--norc"], "source {}/bash-completion/completions/quaver"),
        (["zsh", "-f"], "bindkey -e; fpath+={}/zsh/vendor-completions; autoload compinit; compinit -uD"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_in_a_terminal(shell, setup, installed, shell_variables, tmp_path):
    # Ctrl-A goes back, to make the completed line the argument of a command that records it.
    keys = [setup.format(installed / "share"), *(f"{typed}\t\x01echo >>lines " for typed in COMPLETED), "exit"]
    ours, theirs = pty.openpty()
    with (
        subprocess.Popen(
            shell, stdin=theirs, stdout=theirs, stderr=theirs, env=shell_variables | {"PS1": "ready>"}
        ) as process,
        os.fdopen(ours, "r+b", buffering=0) as terminal,
    ):
        os.close(theirs)
        shown = b"\n"
        for line in keys:
            while b"ready>" not in shown.partition(b"\n")[2]:
                assert select.select([terminal], [], [], PATIENCE)[0], shown
                shown += terminal.read(4096)
            shown = b""
            terminal.write(f"{line}\n".encode())
        process.wait(PATIENCE)
    assert (tmp_path / "lines").read_text().splitlines() == [line.replace("'", "") for line in COMPLETED.values()]


def test_fish(installed, shell_variables):
    script = "source $argv[1]; for line in $argv[2..]; complete -C $line; end"
    command = ["fish", "--no-config", "-c", script, installed / "share/fish/vendor_completions.d/quaver.fish"]
    lines = subprocess.check_output([*command, *COMPLETED], env=shell_variables, text=True).splitlines()
    assert [line.split("\t")[0] for line in lines] == [line.split()[-1] for line in COMPLETED.values()]
