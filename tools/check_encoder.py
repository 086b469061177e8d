#!/usr/bin/env python3
"""Check the codec encoder on trained weights and a recording of English speech.

Qwen's encoder has the shape of Mimi's, so `quaver encode` runs Mimi's weights. Its codes must be Mimi's own, and
Whisper must understand what Mimi makes of them. Both models are downloaded (680 MB). It needs the packages of
tests/real_weights/requirements.txt.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import librosa
import numpy as np
import torch
from safetensors.torch import save_file
from transformers import MimiModel

from score_intelligibility import Recogniser

RATE = 24_000


def encode(quaver: Path, model: Path, mimi: MimiModel, speech: Path) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        codec = Path(scratch)
        shutil.copy(model / "speech_tokenizer" / "config.json", codec)
        save_file(
            {f"encoder.{name}": tensor for name, tensor in mimi.state_dict().items()}, codec / "model.safetensors"
        )
        command = [quaver, "encode", speech, "--model-dir", model, "--codec-dir", codec, "-o", codec / "codes.npy"]
        subprocess.run(list(map(str, command)), check=True)
        return np.load(codec / "codes.npy")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, help="a recording of up to 30 s")
    parser.add_argument("text", help="what it says")
    parser.add_argument("--model", type=Path, required=True, help="any full-size checkpoint, for its configuration")
    parser.add_argument("--quaver", type=Path, default=Path("build/quaver"))
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)

    mimi = MimiModel.from_pretrained("kyutai/mimi")
    ours = encode(arguments.quaver, arguments.model, mimi, arguments.speech)
    samples = librosa.load(arguments.speech, sr=RATE)[0]
    theirs = mimi.encode(torch.from_numpy(samples)[None, None], num_quantizers=ours.shape[1]).audio_codes[0].T.numpy()
    same = ours == theirs
    print(f"{len(samples) / RATE:.1f} s: {same.sum()} of {same.size} codes are Mimi's own")

    decoded = mimi.decode(torch.from_numpy(ours.T[None]).long()).audio_values.flatten().numpy()
    recogniser = Recogniser("openai/whisper-base")
    errors = []
    for name, clip in {"the recording": samples, "Quaver's codes": decoded}.items():
        heard = recogniser.hear(clip, RATE, "english")
        errors.append(recogniser.error_rates([arguments.text], [heard])[0])
        print(f"{errors[-1]:.1%} of words wrong in {name}: {heard}")
    # Rounding can tip a near tie, and that changes the rest of its frame.
    passed = same.mean() >= 0.99 and errors[1] <= errors[0] + 0.1
    print("Passed." if passed else "Failed.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
