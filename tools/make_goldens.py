#!/usr/bin/env python3
"""Regenerate tests/golden from the official implementation, in float32 on tiny random checkpoints.

It needs the qwen-tts package (0.1.1) and a built quaver, which only writes the checkpoints.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from qwen_tts import Qwen3TTSModel
from transformers import AutoProcessor

from golden_cases import (
    CHECKPOINTS,
    ENCODINGS,
    FRAMES,
    LONG_SAMPLE_STRIDE,
    RECORDINGS,
    SAMPLE_STRIDE,
    SPEECH,
    Request,
    transcript,
    weights_digest,
    write_recording,
)

ROOT = Path(__file__).resolve().parents[1]
LONG_FRAMES = 330  # the official decoder approximates from frame 300 on, unless it is called directly
EXACT_FRAMES = 4
LEAST_LEAD = 2e-4  # of a greedy choice over the next logit, so that the order of a sum cannot change it
LEAST_GAP = 1e-5  # the same for the distances to the two nearest codebook entries

DEFAULT_SAMPLING = {"do_sample": True, "temperature": 0.9, "top_k": 50, "top_p": 1.0, "repetition_penalty": 1.05}
# Changes to the defaults, and the number of frames already made.
SAMPLING: list[tuple[dict[str, Any], int]] = [
    ({}, 0),
    ({}, 1),
    ({}, 2),
    ({}, 9),
    ({"top_k": 0, "temperature": 1.7, "repetition_penalty": 1.5}, 9),
    ({"top_k": 5}, 0),
    ({"top_k": 1}, 9),
    ({"top_k": 2000, "top_p": 0.9}, 9),
    ({"top_k": 20, "top_p": 0.8, "temperature": 2.0, "repetition_penalty": 0.8}, 9),
    ({"top_p": 0.01}, 9),
    ({"temperature": 0.1}, 9),
    ({"do_sample": False}, 1),
    ({"do_sample": False}, 2),
    ({"do_sample": False, "repetition_penalty": 1.5}, 2),
]


def load(folder: Path) -> Any:
    model = Qwen3TTSModel.from_pretrained(str(folder), dtype=torch.float32)
    # For a local folder the package would split text with Mistral's pattern, unlike for a hub id.
    model.processor = AutoProcessor.from_pretrained(folder, fix_mistral_regex=False)
    return model


def clone(model: Any, recording: str, in_context: bool = True) -> Any:
    length = RECORDINGS[recording]
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        write_recording(Path(file.name), length)
        return model.create_voice_clone_prompt(file.name, transcript(length) if in_context else None, not in_context)


def speak(model: Any, request: Request, layout: str, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Returns the greedy codes and their samples."""
    options = {
        "text": request.text,
        "language": request.language,
        "non_streaming_mode": layout == "whole",
        "do_sample": False,
        "subtalker_dosample": False,
        "max_new_tokens": frames + 1,  # the last token completes no frame
    }
    codec = model.model.speech_tokenizer
    with mock.patch.object(codec, "decode", wraps=codec.decode) as decode:
        if request.recording:
            prompt = clone(model, request.recording, request.in_context)
            [samples], _ = model.generate_voice_clone(voice_clone_prompt=prompt, **options)
        elif request.voice is None:
            [samples], _ = model.generate_voice_design(instruct=request.instruct or "", **options)
        else:
            [samples], _ = model.generate_custom_voice(
                speaker=request.voice, instruct=request.instruct or "", **options
            )
    # A reference is decoded too, and rounding may leave its last sample in.
    made, extra = divmod(len(samples), codec.get_decode_upsample_rate())
    return decode.call_args.args[0][0]["audio_codes"].numpy()[-made:], samples[extra:]


def speech_goldens(models: dict[str, Any]) -> dict[str, Any]:
    arrays = {}
    near_ties = []
    for name, (request, layout) in SPEECH.items():
        with mock.patch.object(torch, "argmax", wraps=torch.argmax) as argmax:
            codes, samples = speak(models[request.checkpoint], request, layout, FRAMES)
        best_two = [
            call.args[0].topk(2).values[0] for call in argmax.call_args_list if call.args[0].is_floating_point()
        ]
        if min(first - second for first, second in best_two) < LEAST_LEAD:
            near_ties.append(name)
        arrays[f"{name}.codes"] = codes.astype(np.int16)
        arrays[f"{name}.samples"] = samples[::SAMPLE_STRIDE]
    if near_ties:
        sys.exit(f"rounding could change a greedy code of {', '.join(near_ties)}: give each another text")
    return arrays


def encoder_goldens(models: dict[str, Any]) -> dict[str, Any]:
    arrays = {}
    for name, (checkpoint, recording) in ENCODINGS.items():
        with mock.patch.object(torch, "cdist", wraps=torch.cdist) as cdist:
            [prompt] = clone(models[checkpoint], recording)
        searches = cdist.call_args_list[: prompt.ref_code.shape[1]]
        if min(torch.cdist(*call.args).topk(2, largest=False).values.diff().min() for call in searches) < LEAST_GAP:
            sys.exit(f"rounding could change a code of {name}: give the recording another length")
        arrays[f"{name}.codes"] = prompt.ref_code.numpy().astype(np.int16)
        arrays[f"{name}.speaker"] = prompt.ref_spk_embedding.numpy()
    return arrays


def codec_goldens(model: Any) -> dict[str, Any]:
    decoder = model.model.speech_tokenizer.model.decoder
    shape = (LONG_FRAMES, decoder.config.num_quantizers)
    codes = np.random.default_rng(0).integers(decoder.config.codebook_size, size=shape)
    samples = decoder(torch.from_numpy(codes.T[None])).flatten().numpy()
    return {
        "codes": codes.astype(np.int16),
        "first_samples": samples[: EXACT_FRAMES * len(samples) // LONG_FRAMES],
        "samples": samples[::LONG_SAMPLE_STRIDE],
    }


def logits_processors(model: Any, stack: Any, options: dict[str, Any]) -> Any:
    """The very list that the package builds for `stack`, the talker or the code predictor."""
    build = stack._get_logits_processor
    built = []

    def record(*arguments: Any, **keywords: Any) -> Any:
        built.append(build(*arguments, **keywords))
        return built[-1]

    with mock.patch.object(stack, "_get_logits_processor", record):
        model.generate_custom_voice("Hello", "ryan", max_new_tokens=2, **options)
    return built[0]


def sampler_goldens(model: Any) -> dict[str, Any]:
    talker = model.model.talker
    audio_codes, end_id = talker.config.code_predictor_config.vocab_size, talker.config.codec_eos_token_id
    logits = np.random.default_rng(0).normal(0, 2, talker.config.vocab_size).round(3)
    ranked = np.argsort(-logits[:audio_codes], kind="stable")
    logits[ranked[5]] = logits[ranked[4]]  # a tie at the edge of top-k 5
    logits[[audio_codes, -1]] = 20  # masked, however likely
    logits[end_id] = logits[ranked[1]] + 0.01
    history = ranked[[0, 0, 2, 0, 200, 9, 255, 2, 30]]  # with repeats, and logits of both signs

    def case(processors: Any, settings: dict[str, Any], stack: str, frames: int) -> dict[str, Any]:
        row = torch.tensor(logits if stack == "talker" else logits[:audio_codes], dtype=torch.float32)
        scores = processors(torch.from_numpy(history[None, :frames]), row[None])[0]
        ids = scores.isfinite().nonzero().flatten() if settings["do_sample"] else scores.argmax()[None]
        probabilities = [float(f"{value:.6g}") for value in scores[ids].double().softmax(0)]
        made = history[:frames].tolist()
        return settings | {"stack": stack, "history": made, "ids": ids.tolist(), "probabilities": probabilities}

    cases = []
    for changes, frames in SAMPLING:
        settings = DEFAULT_SAMPLING | changes
        cases.append(case(logits_processors(model, talker, settings), settings, "talker", frames))
    for changes in ({}, {"temperature": 1.4, "top_k": 30, "top_p": 0.7}):
        settings = DEFAULT_SAMPLING | changes
        options = {f"subtalker_{name}": value for name, value in changes.items()}
        cases.append(case(logits_processors(model, talker.code_predictor, options), settings, "predictor", 9))
    return {"audio_codes": audio_codes, "end_id": end_id, "logits": logits.round(3).tolist(), "cases": cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quaver", type=Path, default=ROOT / "build" / "quaver")
    parser.add_argument("--output", type=Path, default=ROOT / "tests" / "golden")
    arguments = parser.parse_args()
    output = arguments.output
    output.mkdir(parents=True, exist_ok=True)

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        folders = {name: plan.write(arguments.quaver, Path(scratch, name)) for name, plan in CHECKPOINTS.items()}
        models = {name: load(folder) for name, folder in folders.items()}
        np.savez_compressed(output / "encoders.npz", **encoder_goldens(models))
        np.savez_compressed(output / "speech.npz", **speech_goldens(models))
        np.savez_compressed(output / "codec.npz", **codec_goldens(models["small"]))
        (output / "sampler.json").write_text(json.dumps(sampler_goldens(models["small"])) + "\n")
        digests = {name: weights_digest(folder) for name, folder in folders.items()}
        (output / "weights.json").write_text(json.dumps(digests, indent=2) + "\n")


if __name__ == "__main__":
    main()
