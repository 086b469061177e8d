"""The options of `quaver say` that decide what is spoken."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from program import FRAME_SAMPLES, on_terminal, parse_wav, quaver

TEXT = "Grüße, мир.\nTwo lines."


def test_speaks_to_the_end_and_reports_it(echo_model):
    result = quaver("say", "Hello there.", "--model", echo_model, "--layout", "streaming", "-o", "a.wav", "--json")
    report = json.loads(result.stdout)
    samples = parse_wav(Path("a.wav").read_bytes()).samples
    assert result.stderr == b""
    assert report["stop_reason"] == "finished"
    assert report["audio_seconds"] == len(samples) / 24000 > 0
    assert report["frames"] * FRAME_SAMPLES == len(samples)
    assert 0 < report["first_audio_ms"] <= report["rtf"] * report["audio_seconds"] * 1000 + 1
    assert report["load_ms"] > 0


def test_long_pauses_are_exact_though_they_are_given_in_pieces(echo_model):
    def samples(seconds):
        pause = f'<break time="{seconds}s"/>'
        arguments = ["--model", echo_model, "--streaming", "--seed", 1, "--keep-silence", "-o", "-"]
        return parse_wav(quaver("say", f"{pause}One.{pause}Two.{pause}", *arguments).stdout).samples

    short = samples(1)
    for seconds in (5, 25.5):
        long = samples(seconds)
        assert len(long) - len(short) == 3 * (seconds - 1) * 24000
        assert np.array_equal(long[long != 0], short[short != 0])


def test_frame_limit_keeps_the_audio_and_says_so(model):
    result = quaver("say", "Hello.", "--model", model, "--raw", "--max-frames", 3, "-o", "a.wav", "--json", status=3)
    assert json.loads(result.stdout)["stop_reason"] == "frame_limit"
    assert b"frame limit (3" in result.stderr
    assert len(parse_wav(Path("a.wav").read_bytes()).samples) == 3 * FRAME_SAMPLES


def test_ignore_eos_outlasts_the_text(echo_model):
    arguments = ["--model", echo_model, "--streaming", "--ignore-eos", "--max-frames", 30, "-o", "/dev/null", "--json"]
    assert json.loads(quaver("say", "Hi.", *arguments).stdout)["frames"] == 30


def test_the_reported_seed_repeats_a_run(model):
    arguments = ["say", "Hello.", "--model", model, "--max-frames", 4, "--ignore-eos", "-o", "-", "--json"]
    first, second = quaver(*arguments), quaver(*arguments)
    assert first.stdout != second.stdout
    assert quaver(*arguments, "--seed", json.loads(first.stderr)["seed"]).stdout == first.stdout


@pytest.mark.parametrize(("text", "seed"), [("010", 10), (str(2**64 - 1), 2**64 - 1)])
def test_seeds_are_decimal_and_64_bits_wide(model, text, seed):
    arguments = ["--model", model, "--max-frames", 1, "--ignore-eos", "-o", "/dev/null", "--json", "--seed", text]
    assert json.loads(quaver("say", "Hello.", *arguments).stdout)["seed"] == seed


@pytest.mark.parametrize(
    "option",
    [
        "--voice vivian",
        "--language german",
        "--layout streaming",
        "--greedy",
        "--no-do-sample",
        "--temperature 0.05",
        "--top-k 2",
        "--top-p 0.05",
        "--repetition-penalty 0.01",
        "--no-subtalker-dosample",
        "--subtalker-temperature 0.05",
        "--subtalker-top-k 2",
        "--subtalker-top-p 0.05",
    ],
)
def test_option_changes_the_speech(codes, option):
    assert codes(TEXT, *option.split()) != codes(TEXT)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "",
            "--voice ryan --language auto --layout whole --device cpu --precision q8 --do-sample --subtalker-dosample",
        ),
        ("", "--temperature 0.9 --top-k 50 --top-p 1 --repetition-penalty 1.05"),
        ("", "--lang mixed"),
        ("--language Russian", "--lang ru"),
        ("--voice vivian", "-s Vivian"),
        ("--voice vivian", "--speaker vivian"),
        ("--layout streaming", "--streaming"),
        ("--greedy", "--no-do-sample --no-subtalker-dosample"),
        ("--greedy", "--top-k 1 --predictor-top-k 1"),
        ("--no-subtalker-dosample", "--no-predictor-do-sample"),
        ("--subtalker-temperature 0.3 --subtalker-top-p 0.5", "--predictor-temperature 0.3 --predictor-top-p 0.5"),
        ("--threads 1", "--threads 3"),
    ],
)
def test_options_mean_the_same(codes, one, other):
    assert codes(TEXT, *one.split()) == codes(TEXT, *other.split())


def test_predictor_options_leave_the_talker_alone(codes):
    usual, narrow = codes(TEXT)[0], codes(TEXT, "--subtalker-top-k", 1)[0]
    assert usual[0] == narrow[0]
    assert usual[1:] != narrow[1:]


def test_each_precision_is_its_own(say):
    outputs = {
        quaver(*say, TEXT, "--precision", precision, "--format", "wav-f32", "-o", "-").stdout
        for precision in ["q8", "bf16", "f32", "q4"]
    }
    assert len(outputs) == 4


def test_only_raw_speech_depends_on_outer_white_space(say):
    def speech(*arguments):
        return quaver(*say, "-o", "-", *arguments).stdout

    assert speech(" Hello.\n") == speech("Hello.")
    assert speech(" Hello.\n", "--raw") != speech("Hello.", "--raw")


def test_an_instruction_designs_the_voice(design_model):
    arguments = ["say", TEXT, "--model", design_model, "--seed", 1, "--max-frames", 6, "--ignore-eos", "-o", "-"]
    assert quaver(*arguments, "--instruct", "A calm voice").stdout != quaver(*arguments, "--instruct", "Shout").stdout


def test_rusttts_command_line(say, model_copy):
    shutil.move(model_copy / "speech_tokenizer", "codec")
    Path("text.txt").write_text(TEXT)
    rusttts = ["synth", "--input", "@text.txt", "--output", "a.wav", "--model-dir", model_copy, "--codec-dir", "codec"]
    quaver(*rusttts, "--lang", "en", "--seed", 1, "--max-frames", 6, "--ignore-eos")
    quaver(*say, TEXT, "--language", "english", "-o", "b.wav")
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes()


def test_every_way_to_give_text(codes):
    expected = codes(TEXT)
    assert codes("-i", TEXT) == expected
    assert codes("--", TEXT) == expected
    for arguments in [[], ["-f", "-"], ["--file", "/dev/stdin"]]:
        assert codes(*arguments, input=TEXT.encode()) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(codes, encoding, line_end):
    Path("мой текст.txt").write_text(TEXT + "\n", encoding=encoding, newline=line_end)
    assert codes("-f", "мой текст.txt") == codes(TEXT)


def test_saves_codes_and_buffers(say):
    dumps = ["--dump", "talker.codec_head=logits.npy", "--dump", "talker.codec_head=again=.npy"]
    quaver(*say, *dumps, TEXT, "--greedy", "--save-codes", "codes.npy", "-o", "a.wav")
    codes, logits = np.load("codes.npy"), np.load("logits.npy")
    assert (codes.dtype, codes.shape) == (np.int32, (6, 16))
    assert logits.dtype == np.float32
    assert logits[0, :-1024].argmax() == codes[0, 0]  # the last 1,024 are control codes
    assert np.array_equal(np.load("again=.npy"), logits)


def test_a_terminal_shows_progress_then_measurements(say):
    shown = on_terminal(*say, TEXT, "-o", "a.wav")
    assert "Speaking: " in shown
    last_line = shown.rsplit("\x1b[K")[-1]
    assert last_line.startswith("0.48 s of audio, first audio after ")
    assert "real-time factor" in last_line
