"""The checkpoints and requests behind tests/golden. make_goldens.py and tests/faithful both read them from here."""

import hashlib
import json
import subprocess
import wave
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

RATE = 24_000
FRAMES = 16
# Prime, so that the samples which are kept visit every place in a frame.
SAMPLE_STRIDE = 17
LONG_SAMPLE_STRIDE = 41


@dataclass(frozen=True)
class Checkpoint:
    options: str  # of make-test-model
    talker_config: dict[str, Any] = field(default_factory=dict)
    generation_config: dict[str, Any] = field(default_factory=dict)

    def write(self, quaver: Path, folder: Path) -> Path:
        subprocess.run([quaver, "make-test-model", folder, *self.options.split()], check=True, capture_output=True)
        config = json.loads((folder / "config.json").read_text())
        config["talker_config"] |= self.talker_config
        (folder / "config.json").write_text(json.dumps(config))
        generation = folder / "generation_config.json"
        generation.write_text(json.dumps(json.loads(generation.read_text()) | self.generation_config))
        return folder


def weights_digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.safetensors")))).hexdigest()


CHECKPOINTS = {
    "small": Checkpoint("--size tiny"),
    "wide": Checkpoint("--size tiny-wide --seed 1"),
    "design": Checkpoint("--size tiny-wide --type voice_design --seed 2"),
    "echo": Checkpoint("--size tiny --ending echo"),
    "base": Checkpoint("--size tiny --type base --seed 4"),
    "wide_base": Checkpoint("--size tiny-wide --type base --seed 5"),
    # The official fine-tuning script leaves one speaker, in a row that no preset uses.
    "fine_tune": Checkpoint(
        "--size tiny-wide --seed 3",
        talker_config={"spk_id": {"narrator": 1200}, "spk_is_dialect": {"narrator": False}},
        generation_config={"repetition_penalty": 1.6},
    ),
}

# In samples: whole frames; a remainder at every stride; a last frame of one sample; past the encoder's unused window.
RECORDINGS = {"even": 41 * 1920, "odd": 74_521, "one-over": 42 * 1920 + 1, "long": 13 * RATE + 1017}
ENCODINGS = {f"{model}-{clip}": (model, clip) for model in ("base", "wide_base") for clip in RECORDINGS}


def write_recording(path: Path, length: int) -> Path:
    """A buzz that wanders in pitch and loudness, over some noise."""
    seconds = np.arange(length) / RATE
    phase = 2 * np.pi * (140 * seconds + 9 * np.sin(5 * seconds))
    buzz = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 12))
    signal = 0.2 * buzz * np.cos(7 * seconds) ** 2 + np.random.default_rng(length).normal(0, 0.02, length)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, length, "NONE", ""))
        file.writeframes((32767 * signal).astype("<i2").tobytes())
    return path


def transcript(length: int) -> str:
    return " ".join(["The sun is up."] * (length // RATE - 1))


@dataclass(frozen=True)
class Request:
    checkpoint: str
    voice: str | None = "ryan"
    language: str = "english"
    instruct: str | None = None
    text: str = "The ferry leaves at dawn."  # fewer tokens than FRAMES, so the streaming layout reaches its padding
    recording: str | None = None
    in_context: bool = True


LONG_TEXT = "Bring a warm coat, something to read, and enough bread for two days. " * 5

FORMS = {
    "small": Request("small"),
    "small-auto": Request("small", "vivian", "auto", text="Привет, 世界!"),
    "small-dialect-auto": Request("small", "dylan", "auto", text="早上好。"),
    "small-dialect-chinese": Request("small", "eric", "chinese", text="你好。"),
    "small-dialect-english": Request("small", "eric"),
    "small-one-token": Request("small", text="The"),
    "small-leading-newline": Request("small", text="\nHello world "),
    "small-long": Request("small", text=LONG_TEXT),
    "wide": Request("wide", "Serena", "German"),
    "wide-instruct": Request("wide", instruct="Whisper."),
    "wide-instruct-auto": Request("wide", language="auto", instruct="Speak slowly.\n"),
    "design": Request("design", None, instruct="A low, warm voice."),
    "design-auto": Request("design", None, "auto", "A child."),
    "design-no-instruct": Request("design", None, "french"),
    "fine-tune": Request("fine_tune", "narrator", "russian"),
    "ending": Request("echo"),
    # With its transcript, a text is shorter than the recording's frames, unless it is the long one.
    "clone": Request("base", None, text="The ferry.", recording="odd"),
    "clone-long-text": Request("base", None, "auto", text=LONG_TEXT, recording="even"),
    "clone-long-recording": Request("base", None, text="Good night.", recording="long"),
    "clone-vector": Request("base", None, recording="odd", in_context=False),
    "wide-clone": Request("wide_base", None, "auto", text="The ferry.", recording="one-over"),
    "wide-clone-long-text": Request("wide_base", None, "german", text=LONG_TEXT, recording="odd"),
    "wide-clone-vector": Request("wide_base", None, "auto", recording="even", in_context=False),
}
SPEECH = {f"{name}-{layout}": (form, layout) for name, form in FORMS.items() for layout in ("whole", "streaming")}
