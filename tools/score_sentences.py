#!/usr/bin/env python3
"""Scores where `quaver normalize` ends sentences, and which language it finds, on two public test sets."""

import argparse
import ast
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

BOUNDARY_LANGUAGES = ["english", "deutsch", "french", "spanish", "italian", "russian", "chinese", "japanese"]
LANGUAGES = {
    "en": "english",
    "de": "german",
    "fr": "french",
    "es": "spanish",
    "it": "italian",
    "pt": "portuguese",
    "ru": "russian",
    "zh": "chinese",
    "ja": "japanese",
    "ko": "korean",
}


def preview(quaver: Path, text: str, *options: str) -> list[list[dict[str, str]]]:
    command = [str(quaver), "normalize", "--json", "--no-normalize", "--markup", "none", *options]
    lines = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return [json.loads(line)["sentences"] for line in lines]


def boundary_cases(source: Path) -> Iterator[tuple[str, list[str]]]:
    """The lists of (text, sentences), but for those that test pySBD's repair of text from PDF files and the web."""
    for statement in ast.parse(source.read_text(encoding="utf-8")).body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.List(cases)) if not re.search("PDF|CLEAN", name):
                for case in cases:
                    match case:
                        case ast.Tuple([text, sentences]) | ast.Call(args=[text, sentences]):
                            yield ast.literal_eval(text), ast.literal_eval(sentences)


def letters(sentences: list[str]) -> list[str]:
    return [kept for sentence in sentences if (kept := re.sub(r"\W", "", sentence))]


def score_boundaries(quaver: Path, folder: Path) -> None:
    for language in BOUNDARY_LANGUAGES:
        cases = list(boundary_cases(folder / "tests" / "lang" / f"test_{language}.py"))
        right = sum(
            letters([sentence["written"] for sentence in preview(quaver, text)[0]]) == letters(expected)
            for text, expected in cases
        )
        print(f"{language}: {right} of {len(cases)}")


def score_languages(quaver: Path, folder: Path) -> None:
    for code, language in LANGUAGES.items():
        text = (folder / "cmd" / "language-testdata" / "sentences" / f"{code}.txt").read_text(encoding="utf-8")
        found = [sentences[0]["language"] for sentences in preview(quaver, text, "--lines") if sentences]
        right, none = found.count(language), found.count("")
        print(f"{language}: {right} right, {none} undecided and {len(found) - right - none} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quaver", type=Path, default=Path("build/quaver"))
    parser.add_argument("--pysbd", type=Path, help="a checkout of nipunsadvilkar/pySBD")
    parser.add_argument("--lingua", type=Path, help="a checkout of pemistahl/lingua-go")
    options = parser.parse_args()
    if not options.pysbd and not options.lingua:
        parser.error("give --pysbd, --lingua or both")
    if options.pysbd:
        score_boundaries(options.quaver, options.pysbd)
    if options.lingua:
        score_languages(options.quaver, options.lingua)


if __name__ == "__main__":
    main()
