#!/usr/bin/env python3
"""Scores `quaver normalize` by meaning on public test sets, per language and class.

A language is scored if meanings/ has a module of its name. Its `meaning(text)` gives equal values for readings that
say the same, and its `LEFT_OUT` names the classes that the normaliser does not set out to read, each with the reason.
It may have a `reclassify(kind, reading)` that moves cases to a class of their own, and `WRITTEN_CLASSES`, patterns
that do so by the written side.
"""

import argparse
import ast
import csv
import importlib
import re
import subprocess
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

NEMO_FOLDERS = {
    "english": "en",
    "russian": "ru",
    "chinese": "zh",
    "japanese": "ja",
    "korean": "ko",
    "german": "de",
    "french": "fr",
    "spanish": "es",
    "italian": "it",
    "portuguese": "pt",
}
# NeMo's files for these have the spoken side first.
SPOKEN_FIRST = {"russian", "german"}


@dataclass(frozen=True)
class Case:
    kind: str
    written: str
    readings: tuple[str, ...]

    @property
    def held_out(self) -> bool:
        """A third of the cases, which --misses never shows, so that rules cannot be fitted to them."""
        return zlib.crc32(self.written.encode()) % 3 == 0


def read_cases(path: Path, kind: str, separator: str, spoken_first: bool = False) -> Iterator[Case]:
    for line in path.read_text(encoding="utf-8").splitlines():
        sides = [side.strip() for side in line.split(separator)]
        if spoken_first:
            sides.reverse()
        if len(sides) > 1 and sides[0]:
            yield Case(kind, sides[0], tuple(sides[1:]))


def nemo_cases(root: Path, language: str) -> Iterator[Case]:
    folder = root / "tests/nemo_text_processing" / NEMO_FOLDERS[language] / "data_text_normalization"
    for path in sorted(folder.glob("test_cases_*.txt")):
        kind = path.stem.removeprefix("test_cases_")
        # That file lists candidates for a recogniser to choose from, in a format of its own.
        if not kind.endswith("normalize_with_audio"):
            yield from read_cases(path, kind, "~", language in SPOKEN_FIRST)


def wetext_cases(root: Path, language: str) -> Iterator[Case]:
    for path in sorted((root / "tn" / language / "test/data").glob("*.txt")):
        yield from read_cases(path, path.stem, "=>")


def shigabeev_cases(root: Path, language: str) -> Iterator[Case]:
    if language != "russian":
        return
    program = ast.parse((root / "test_russian.py").read_text(encoding="utf-8"))
    pairs = next(ast.literal_eval(line.value) for line in program.body if isinstance(line, ast.Assign))
    with (root / "eval_extension.csv").open(encoding="utf-8") as table:
        pairs += [(row["before"], row["after"]) for row in csv.DictReader(table)]
    for written, spoken in pairs:
        yield Case("letters" if written.isalpha() else "shigabeev", written, (spoken,))


def normalize(quaver: Path, language: str, texts: Sequence[str]) -> list[str]:
    command = [str(quaver.absolute()), "normalize", "--lines", "--language", language]
    lines = "".join(f"{text}\n" for text in texts)
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return done.stdout.split("\n")[:-1]


def wording(text: str) -> str:
    return "".join(re.findall(r"\w", text.lower()))


def share(marks: Sequence[bool]) -> str:
    return f"{sum(marks)}/{len(marks)} ({100 * sum(marks) / len(marks):.1f}%)" if marks else "-"


def report(quaver: Path, language: str, cases: Sequence[Case], show_misses: bool) -> None:
    rules = importlib.import_module(f"meanings.{language}")
    if hasattr(rules, "reclassify"):
        cases = [replace(case, kind=rules.reclassify(case.kind, case.readings[0])) for case in cases]
    for kind, pattern in getattr(rules, "WRITTEN_CLASSES", {}).items():
        cases = [replace(case, kind=kind) if re.fullmatch(pattern, case.written) else case for case in cases]
    spoken = dict(zip(cases, normalize(quaver, language, [case.written for case in cases]), strict=True))
    right = {case: rules.meaning(said) in map(rules.meaning, case.readings) for case, said in spoken.items()}

    def row(name: str, chosen: Sequence[Case]) -> None:
        columns = [
            [right[case] for case in chosen],
            [right[case] for case in chosen if case.held_out],
            [wording(spoken[case]) in map(wording, case.readings) for case in chosen],
        ]
        print(f"| {name} | {' | '.join(map(share, columns))} |")

    print(f"\n| {language} | Same meaning | Held-out third | Same words |\n| --- | --- | --- | --- |")
    for kind in sorted({case.kind for case in cases}):
        note = f" (left out: {rules.LEFT_OUT[kind]})" if kind in rules.LEFT_OUT else ""
        row(kind + note, [case for case in cases if case.kind == kind])
    row("**Score**", [case for case in cases if case.kind not in rules.LEFT_OUT])
    row("With nothing left out", cases)
    for case in cases:
        if show_misses and not right[case] and not case.held_out:
            print(f"\n{case.kind}: {case.written}\n  expected: {case.readings[0]}\n  spoken:   {spoken[case]}")


def main() -> None:
    languages = sorted(path.stem for path in (Path(__file__).parent / "meanings").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quaver", type=Path, default=Path("build/quaver"), help="the program (default: %(default)s)")
    parser.add_argument("--nemo", type=Path, help="a checkout of NVIDIA/NeMo-text-processing")
    parser.add_argument("--wetext", type=Path, help="a checkout of wenet-e2e/WeTextProcessing")
    parser.add_argument("--shigabeev", type=Path, help="a checkout of shigabeev/russian_tts_normalization")
    parser.add_argument("--language", choices=languages, action="append", help="default: all")
    parser.add_argument("--misses", action="store_true", help="show the misses, except for those held out")
    arguments = parser.parse_args()

    sets = [(nemo_cases, arguments.nemo), (wetext_cases, arguments.wetext), (shigabeev_cases, arguments.shigabeev)]
    for language in arguments.language or languages:
        cases = [case for read, root in sets if root for case in read(root, language)]
        if not cases:
            parser.error(f"no cases for {language}: name a checkout with --nemo or --wetext")
        report(arguments.quaver, language, list(dict.fromkeys(cases)), arguments.misses)


if __name__ == "__main__":
    main()
