"""Books: jobs, subtitles and chapters; and `quaver batch`."""

import json
import os
import re
import resource
import shutil
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from book_files import epub, page
from program import command_line, on_terminal, parse_wav, quaver, refusal
from recordings import encoded, hum

BOOK = "Chapter 1\n\nThe sea was calm. It cost 5 dollars.\n\nChapter 2\n\nA storm came. We all slept."
LONG_BOOK = "".join(f"{letter}a{other}!\n\n" for letter in "BDFGKLPRST" for other in "bdgk") + "Yes, indeed! " * 400


@pytest.fixture(autouse=True)
def jobs(tmp_path_factory, monkeypatch):
    cache = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("QUAVER_CACHE_DIR", str(cache))
    return cache / "jobs"


@pytest.fixture
def ending(echo_model):
    """The options with which every sentence ends."""
    return ["--model", echo_model, "--streaming", "--threads", 1]


@pytest.fixture
def narrate(ending):
    def run(text, *options, status=0):
        Path("book.txt").write_text(text)
        result = quaver("say", "-f", "book.txt", *ending, "-o", "a.wav", "--json", *options, status=status)
        return json.loads(result.stdout)

    return run


def samples(name="a.wav"):
    return parse_wav(Path(name).read_bytes()).samples


def cues(name):
    def seconds(stamp):
        hours, minutes, rest = stamp.replace(",", ".").split(":")
        return 3600 * int(hours) + 60 * int(minutes) + float(rest)

    found = re.findall(r"(\d+)\n(\S+) --> (\S+)\n(.+)\n\n", Path(name).read_text())
    return [(int(number), seconds(start), seconds(end), text) for number, start, end, text in found]


def files():
    return sorted(path.name for path in Path().iterdir())


def segments(folder="job"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.segment")}


def test_only_what_is_missing_is_made(narrate):
    def made(text, *options):
        return narrate(text, "--job", "job", *options)["made"]

    assert made(BOOK) == 6
    first = samples()
    assert made(BOOK) == 0
    assert np.array_equal(samples(), first)
    assert made("A new start. " + BOOK.replace("calm", "grey")) == 2
    Path("words.txt").write_text("storm = gale")
    assert made(BOOK, "--dictionary", "words.txt") == 1
    assert made(BOOK, "--speed", 2, "--sample-rate", 16000) == 0
    for change in ["--voice vivian", "--temperature 0.5", "--precision f32", "--seed 1"]:
        assert made(BOOK, *change.split()) == 6


def test_a_sentence_does_not_depend_on_its_place(narrate):
    narrate(BOOK, "--job", "job", "--seed", 3)
    narrate("We all slept.", "--job", "other", "--seed", 3)
    assert segments("other").items() < segments().items()


def test_a_saved_voice_is_kept_by_its_sound_and_not_its_name(monkeypatch):
    monkeypatch.setenv("QUAVER_VOICES_DIR", "voices")
    quaver("make-test-model", "base", "--type", "base", "--ending", "echo")
    common = ["--model", "base", "--threads", 1]

    def made(pitch):
        Path("me.wav").write_bytes(encoded(hum(pitch=pitch)))
        quaver("voices", "add", "me", "--audio", "me.wav", *common, "--force")
        arguments = ["--voice", "me", "--streaming", "--job", "job", "-o", "a.wav", "--json"]
        return json.loads(quaver("say", "The sea was calm. A storm came.", *common, *arguments).stdout)["made"]

    assert [made(pitch) for pitch in (150, 220, 150)] == [2, 2, 0]


def test_a_designed_voice_outlasts_edits():
    quaver("make-test-model", "design", "--size", "tiny-wide", "--type", "voice_design", "--ending", "echo")
    sample = "This is the first one that is long enough to be it."

    def made(text, instruct="Calm"):
        arguments = ["--model", "design", "--streaming", "--threads", 1, "--instruct", instruct, "--job", "job"]
        return json.loads(quaver("say", text, *arguments, "-o", "a.wav", "--json").stdout)["made"]

    assert made(f"Start!\n\n{sample} End!") == 3
    [voice] = Path("job").glob("*.voice")
    assert json.loads(voice.read_text())["text"] == f"Start! {sample}"  # the first 3 s
    assert made("Start!\n\nNew! End!") == 1
    assert made("End!", "Loud") == 1


def test_redo_changes_one_sentence(narrate, ending):
    assert "there is none" in refusal("say", "Hi.", *ending, "-o", "a.wav", "--redo", 1)
    narrate(BOOK, "--job", "job")
    before = segments()
    assert narrate(BOOK, "--job", "job", "--redo", 2)["made"] == 1
    assert sum(data[8:] != before[name][8:] for name, data in segments().items()) == 1
    assert "has 6 sentences" in refusal("say", "-f", "book.txt", *ending, "-o", "a.wav", "--redo", 7)


def test_a_long_book_resumes_after_a_kill(narrate, ending, jobs):
    Path("book.txt").write_text(LONG_BOOK)
    with subprocess.Popen(command_line("say", "-f", "book.txt", *ending, "-o", "a.wav")) as process:
        while not list(jobs.glob("*/*.segment")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert files() == ["book.txt"]
    kept = len(list(jobs.glob("*/*.segment")))
    report = narrate(LONG_BOOK)
    assert 0 < report["made"] == 41 - kept < 41
    resumed = samples()
    assert narrate(LONG_BOOK, "--no-job", "--seed", report["seed"])["job"] is None
    assert np.array_equal(samples(), resumed)


def test_jobs_are_kept_for_books_alone_and_expire(narrate, jobs):
    narrate(BOOK)
    assert not jobs.exists()
    old = Path(narrate(BOOK, "--subtitles", "a.srt")["job"])
    assert old.stat().st_mode & 0o077 == 0
    for path in old.iterdir():
        os.utime(path, (0, 0))
    assert narrate("We all slept.", "--subtitles", "a.srt")["made"] == 0
    assert len(segments(old)) == 1
    old = old.rename(jobs / "another")
    for path in old.iterdir():
        os.utime(path, (0, 0))
    narrate("Hello.", "--subtitles", "a.srt")
    assert not old.exists()


def test_a_job_of_format_1(narrate, ending):
    Path("job").mkdir()
    Path("job/job.json").write_text('{"quaver_job": 1, "seed": 77}')
    assert narrate("Hello.", "--job", "job")["seed"] == 77
    [name] = segments()
    levels = np.arange(-1000, 1000, dtype="<i2")
    segment = struct.pack("<II", 0, len(levels)) + levels.tobytes()
    Path("job", name).write_bytes(segment)
    narrate("Hello.", "--job", "job", "--keep-silence")
    assert np.array_equal(samples(), levels)
    Path("job", name).write_bytes(segment[:-2])
    assert narrate("Hello.", "--job", "job")["made"] == 1
    Path("job/job.json").write_text('{"quaver_job": 2, "seed": 77}')
    assert "format 1" in refusal("say", "Hello.", *ending, "-o", "a.wav", "--job", "job", "--seed", 1)


def test_a_failing_sentence_is_listed_and_the_rest_is_finished(narrate, model):
    """This model never ends a sentence, so the test puts one into the job itself."""
    arguments = ["--model", model, "--threads", 1, "-o", "a.wav", "--job", "job"]
    assert b"nothing was written" in quaver("say", "Yes.", *arguments, status=1).stderr
    assert not Path("a.wav").exists()
    [name] = segments()
    Path("job", name).write_bytes(struct.pack("<II", 0, 4800) + np.tile(np.array([9000, -9000], "<i2"), 2400).tobytes())
    result = quaver("say", "Yes.\n\nNo.", *arguments, "--json", status=3)
    assert re.search(r"sentence 2 failed .*: No\.", result.stderr.decode())
    assert json.loads(result.stdout)["failed"] == [2]
    assert len(samples()) >= 4800


@pytest.mark.parametrize("name", ["a.srt", "a.vtt"])
def test_subtitles_follow_the_audio(narrate, name):
    narrate('It cost 5 dollars. <break time="2s"/> Salt & sea.', "--subtitles", name, "--speed", 1.5)
    first, second = cues(name)
    assert (first[0], first[1], first[3]) == (1, 0, "It cost 5 dollars.")
    assert second[3] == ("Salt &amp; sea." if name == "a.vtt" else "Salt & sea.")
    assert second[1] - first[2] == pytest.approx(2, abs=0.02)
    assert second[2] == pytest.approx(len(samples()) / 24000, abs=0.001)
    assert not samples()[round((first[2] + 0.01) * 24000) : round((second[1] - 0.01) * 24000)].any()
    probe = subprocess.run(["ffmpeg", "-v", "error", "-i", name, "-f", "srt", "-"], capture_output=True, check=True)
    assert b"Salt & sea." in probe.stdout


def test_a_file_per_chapter(narrate):
    narrate(BOOK, "--subtitles", "a.srt")
    narrate(BOOK, "--subtitles", "a.srt", "--split-chapters")
    assert np.array_equal(np.concatenate([samples("a-01.wav"), samples("a-02.wav")]), samples())
    assert cues("a-02.srt")[0][:2] == (4, 0)


def test_m4b_has_the_chapters(ending):
    titles = ["Один; a=b #1", "Back\\slash"]
    pages = {"a.xhtml": page("<p>The sea was calm that day.</p>"), "b.xhtml": page("<p>A storm came at night.</p>")}
    epub("a.epub", pages, dict(zip(pages, titles, strict=True)))
    quaver("say", "-f", "a.epub", *ending, "-o", "a.m4b", "--subtitles", "a.srt")
    command = ["ffprobe", "-v", "error", "-of", "json", "-show_chapters", "-show_format", "a.m4b"]
    probe = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert [chapter["tags"]["title"] for chapter in probe["chapters"]] == titles
    assert float(probe["chapters"][1]["start_time"]) == pytest.approx(cues("a.srt")[1][1], abs=0.002)
    assert (probe["format"]["tags"]["title"], probe["format"]["tags"]["artist"]) == ("The Sea", "A Keeper")
    assert files() == ["a.epub", "a.m4b", "a.srt"]


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("-o a.m4b", 1, "ffmpeg, which is not installed"),
        ("-o a.wav --subtitles a.ass", 2, ".srt or .vtt"),
        ("-o a.wav --subtitles absent/a.srt", 1, "No such file"),
        ("-o - --subtitles a.srt", 2, "needs -o FILE"),
        ("-o a.wav --split-chapters --raw", 2, "cannot be used with --raw"),
        ("-o a.wav --job .", 2, "holds other files"),
        ("-o book.txt --format wav --job job", 2, "is the input"),
    ],
)
def test_mistakes_are_found_before_the_work(weightless_model, monkeypatch, arguments, status, words):
    monkeypatch.setenv("PATH", "/absent")
    Path("book.txt").write_text(BOOK)
    assert words in refusal("say", "-f", "book.txt", "--model", weightless_model, *arguments.split(), status=status)
    assert files() == ["book.txt"]


@pytest.mark.parametrize(("options", "progress"), [(["--job", "j"], "of 6 sentences"), ([], "s of audio")])
def test_a_terminal_shows_the_time_left(ending, options, progress):
    assert re.search(rf"{progress}, about \d+ s left", on_terminal("say", BOOK, *ending, "-o", "a.wav", *options))


def test_a_fine_tunes_own_language_is_known_to_every_command(echo_model):
    config = shutil.copytree(echo_model, Path("tuned")) / "config.json"
    config.write_text(config.read_text().replace('"korean"', '"thai"'))
    arguments = ["say", "Hello.", "--model", "tuned", "--streaming", "--threads", 1, "-o", "a.wav"]
    for options in ([], ["--job", "job"]):
        quaver(*arguments, *options, "--language", "th")
        assert "spanish, thai" in refusal(*arguments, *options, "--language", "ko")


def write_lines(*lines):
    Path("lines.jsonl").write_text("\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines))


def test_batch_gives_what_say_gives(ending):
    lines = [{"text": "Hi."} for _ in range(30)]
    write_lines({"input": "Hello there.", "output": "a.flac", "voice": "vivian", "seed": 5, "speed": 2}, "", *lines)
    results = quaver("batch", "lines.jsonl", *ending, "-o", "out").stdout.splitlines()
    assert sorted(json.loads(line)["line"] for line in results) == [1, *range(3, 33)]
    assert len(samples("out/0032.wav")) > 0
    quaver("say", "Hello there.", *ending, "-s", "vivian", "--seed", 5, "--speed", 2, "-o", "a.flac")
    assert Path("a.flac").read_bytes() == Path("out/a.flac").read_bytes()


def test_one_line_that_fails_loses_no_other(ending):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    write_lines({"text": "A line of many more words than a small disk has room for."}, {"text": "Hi."})
    result = quaver("batch", "lines.jsonl", *ending, status=1, preexec_fn=limit_file_size)
    reasons = {line["line"]: line["stop_reason"] for line in map(json.loads, result.stdout.splitlines())}
    assert reasons == {1: "failed", 2: "finished"}
    assert files() == ["0002.wav", "lines.jsonl"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{oops", "JSON"),
        ({"text": " "}, "not empty"),
        ({"text": 5}, "text"),
        ({"text": "Hi.", "voise": "ryan"}, 'unknown field "voise"'),
        ({"text": "Hi.", "voice": "bob"}, "unknown voice"),
        ({"text": '<voice name="bob">Hi.</voice>'}, "unknown voice"),
        ({"text": "Hi.", "output": "./0001.wav"}, "two outputs"),
        ({"text": "Hi.", "output": "a.wma"}, "formats are"),
    ],
)
def test_batch_checks_every_line_first(weightless_model, line, words):
    write_lines({"text": "Fine."}, line)
    message = refusal("batch", "lines.jsonl", "--model", weightless_model)
    assert "line 2 of" in message
    assert words in message
    assert files() == ["lines.jsonl"]
