"""Texts and files for features.py. Each is new, so no cache has seen it, and those of one size are equal work."""

import json
import random
import shutil
import struct
from pathlib import Path

import numpy as np

from book_files import epub, page
from recordings import encoded, hum

WORDS = ["big", "cat", "cow", "dog", "dry", "fox", "hen", "met", "new", "old", "owl", "pig", "red", "saw", "wet"]


class Inputs:
    def __init__(self, seed: int, folder: Path) -> None:
        self.random = random.Random(seed)
        self.folder = folder
        # Every sentence is these in another order, so that each has as many tokens.
        self.words = ["and", "a", *self.random.sample(WORDS, 5)]

    def name(self) -> str:
        return "".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=10))

    def file(self, suffix: str, content: bytes = b"") -> Path:
        path = self.folder / (self.name() + suffix)
        path.write_bytes(content)
        return path

    def sentences(self, count: int) -> list[str]:
        return [f"The {' '.join(self.random.sample(self.words, len(self.words)))}." for _ in range(count)]

    def text(self, sentences: int) -> str:
        return " ".join(self.sentences(sentences))

    def fragments(self, sentences: int) -> list[str]:
        text = self.text(sentences)
        return [text[start : start + 4] for start in range(0, len(text), 4)]

    def markup(self, lines: int) -> str:
        line = '- The **{}** and <sub alias="{}">it</sub>, [{} kg](https://example.com).\n'
        return "".join(line.format(*self.random.sample(WORDS, 2), self.random.choice("126")) for _ in range(lines))

    def figures(self, sentences: int) -> str:
        sentence = "Dr. Lee paid **${}.{}** for {} km on May {} at 9:{}."
        return " ".join(sentence.format(*self.random.choices(range(10, 30), k=5)) for _ in range(sentences))

    def dictionary(self, entries: int) -> Path:
        return self.file(".txt", "".join(f"{self.name()} = {self.name()}\n" for _ in range(entries)).encode())

    def recording(self, seconds: int) -> Path:
        return self.file(".wav", encoded(hum(seconds, self.random.uniform(100, 250), 44100), 44100))

    def reference(self, seconds: int) -> dict[str, object]:
        return {"ref_audio": self.recording(seconds), "ref_text": self.text(-(-seconds // 2))}

    def codes(self, frames: int) -> Path:
        path = self.file(".npy")
        np.save(path, np.reshape(self.random.choices(range(256), k=16 * frames), (frames, 16)))
        return path

    def book(self, sentences: int) -> Path:
        return self.file(".txt", "\n\n".join(self.sentences(sentences)).encode())

    def epub(self, chapters: int) -> Path:
        pages = {f"{number}.xhtml": page(f"<p>{self.text(2)}</p>") for number in range(chapters)}
        return Path(epub(self.file(".epub"), pages))

    def checkpoint(self, model: Path, layers: int) -> Path:
        """A copy of a test model, with so many talker layers. Each tensor is shuffled."""
        folder = Path(shutil.copytree(model, self.folder / self.name()))
        config = json.loads((folder / "config.json").read_text())
        config["talker_config"]["num_hidden_layers"] = layers
        (folder / "config.json").write_text(json.dumps(config))

        with (model / "model.safetensors").open("rb") as file:
            header = json.loads(file.read(*struct.unpack("<Q", file.read(8))))
            values = np.frombuffer(file.read(), "<u2")
        header.pop("__metadata__", None)
        layer = "talker.model.layers."
        tensors = {name: tensor for name, tensor in header.items() if not name.startswith(layer)}
        for name, tensor in header.items():
            if name.startswith(f"{layer}0."):
                tensors |= {name.replace("0", str(number), 1): tensor for number in range(layers)}
        shuffle = np.random.default_rng(self.random.getrandbits(64)).permutation
        data = bytearray()
        for name, tensor in tensors.items():
            start, end = tensor["data_offsets"]
            tensors[name] = tensor | {"data_offsets": [len(data), len(data) + end - start]}
            data += shuffle(values[start // 2 : end // 2]).tobytes()
        text = json.dumps(tensors).encode()
        text += b" " * (-len(text) % 8)
        (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
        return folder
