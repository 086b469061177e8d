"""The calls of clients.py, through the command line, the C API and the Python package."""

import ctypes
import json
import subprocess
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Answer = Iterable[Sized]


@dataclass(frozen=True)
class Setup:
    program: Path
    models: dict[str, Path | str]  # by kind
    threads: int
    folder: Path  # for what is written


class CommandLine:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def run(self, *arguments: object, stdin: str = "", **options: object) -> Answer:
        words = [str(word) for word in (self.setup.program, *arguments)]
        for name, value in options.items():
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        finished = subprocess.run(words, input=stdin.encode(), capture_output=True)
        if finished.returncode != 0:
            raise RuntimeError(finished.stderr.decode())
        return [finished.stdout]

    def run_model(self, *arguments: object, kind: str = "custom_voice", **options: Any) -> Answer:
        return self.run(*arguments, model=self.setup.models[kind], threads=self.setup.threads, **options)

    def speak(self, text: str, **options: Any) -> Answer:
        kind = "base" if {"voice", "ref_audio"} & options.keys() else "custom_voice"
        kind = "voice_design" if "instruct" in options else kind
        return self.run_model("say", stdin=text, kind=kind, output="-", **{"format": "pcm"} | options)

    def batch(self, texts: list[str], **options: Any) -> Answer:
        lines = "\n".join(json.dumps({"text": text}) for text in texts)
        return self.run_model("batch", "-", stdin=lines, output_dir=self.setup.folder, **options)

    def book(self, file: Path, **options: Any) -> Answer:
        options.setdefault("output", self.setup.folder / "book.wav")
        return self.run_model("say", file=file, json=True, **options)

    def normalize(self, text: str) -> Answer:
        return self.run("normalize", stdin=text, json=True)

    def add_voice(self, name: str, ref_audio: Path, ref_text: str) -> Answer:
        self.run_model("voices", "add", name, kind="base", audio=ref_audio, text=ref_text)
        return [name]

    def design_voice(self, name: str, instruct: str, **options: Any) -> Answer:
        self.run_model("voices", "design", name, kind="voice_design", description=instruct, **options)
        return [name]

    def list_voices(self) -> Answer:
        return self.run("voices", "list", json=True)

    def encode(self, audio: Path) -> Answer:
        return self.run_model("encode", audio, output="-")

    def decode(self, codes: Path) -> Answer:
        return self.run_model("decode", codes, output="-")

    def tokenize(self, text: str) -> Answer:
        return self.run("tokenize", stdin=text, model=self.setup.models["custom_voice"], json=True)

    def convert(self, model: Path) -> Answer:
        return self.run("convert", model_dir=model, out=model / "gguf")

    def inspect(self, model: Path) -> Answer:
        return self.run("inspect", model / "model.safetensors", json=True)


class C:
    OK = 0

    def __init__(self, setup: Setup) -> None:
        self.library = ctypes.CDLL(str(setup.program.with_name("libquaver.so")))
        self.library.quaver_last_error.restype = ctypes.c_char_p
        self.handle = ctypes.c_void_p()
        options = self.array([("threads", setup.threads), *(("model", model) for model in setup.models.values())])
        self.call("load", options, None, None, None, ctypes.byref(self.handle))

    @staticmethod
    def array(pairs: Iterable[tuple[str, object]]) -> object:
        words = [b"1" if word is True else str(word).encode() for pair in pairs for word in pair]
        return (ctypes.c_char_p * (len(words) + 1))(*words)

    def call(self, function: str, *arguments: object) -> int:
        status: int = getattr(self.library, f"quaver_{function}")(*arguments)
        if status < 0:
            raise RuntimeError(self.library.quaver_last_error().decode())
        return status

    def start(self, function: str, *text: bytes, **options: Any) -> ctypes.c_void_p:
        stream = ctypes.c_void_p()
        self.call(function, self.handle, *text, self.array(options.items()), ctypes.byref(stream))
        return stream

    def read(self, stream: ctypes.c_void_p) -> Answer:
        samples, count = ctypes.c_void_p(), ctypes.c_size_t()
        while self.call("read", stream, ctypes.byref(samples), ctypes.byref(count)) == self.OK:
            yield range(count.value)
        self.library.quaver_stream_free(stream)

    def speak(self, text: str, **options: Any) -> Answer:
        return self.read(self.start("speak", text.encode(), live=True, **options))

    def live(self, pieces: list[str]) -> Answer:
        stream = self.start("open", live=True)
        for piece in map(str.encode, pieces):
            self.call("write", stream, piece, ctypes.c_size_t(len(piece)))
        self.call("finish", stream)
        return self.read(stream)

    def batch(self, texts: list[str], **options: Any) -> Answer:
        streams = [self.start("speak", text.encode(), buffered=True, **options) for text in texts]
        return (samples for stream in streams for samples in self.read(stream))

    def add_voice(self, name: str, **options: Any) -> Answer:
        self.call("save_voice", self.handle, name.encode(), self.array(options.items()))
        return [name]

    design_voice = add_voice

    def list_voices(self) -> Answer:
        names = []
        each = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)(lambda _, name: names.append(name))
        self.call("list_voices", self.handle, each, None)
        return names


class Python:
    def __init__(self, setup: Setup) -> None:
        import quaver  # it is installed as the benchmark starts

        self.tts = quaver.Synthesizer(list(setup.models.values()), threads=setup.threads)
        self.folder = setup.folder

    def speak(self, text: str, **options: Any) -> Answer:
        if "format" not in options:
            return self.tts.stream(text, **options)
        path = self.folder / f"speech.{options.pop('format')}"
        self.tts.save(text, path, **options)
        return [range(path.stat().st_size)]

    def live(self, pieces: list[str]) -> Answer:
        return self.tts.stream(pieces)

    def batch(self, texts: list[str], **options: Any) -> Answer:
        return [speech.samples for speech in self.tts.synthesize_batch(texts, **options)]

    def add_voice(self, name: str, ref_audio: Path, ref_text: str) -> Answer:
        self.tts.add_voice(name, ref_audio, ref_text)
        return [name]

    def design_voice(self, name: str, instruct: str, **options: Any) -> Answer:
        self.tts.design_voice(name, instruct, **options)
        return [name]

    def list_voices(self) -> Answer:
        return self.tts.voices()
