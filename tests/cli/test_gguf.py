"""--model with GGUF files, which the gguf package writes here in other engines' layouts."""

import json
import re
import shutil
import struct
from pathlib import Path

import gguf
import numpy as np
import pytest
from gguf import GGMLQuantizationType as Type

from gguf_files import edit_json, read_gguf, read_safetensors, stored, write_gguf, write_safetensors
from golden_cases import write_recording
from program import quaver, refusal

TALKER = Path("out/qwen-talker-0.6b-customvoice-F32.gguf")
CODEC = Path("out/qwen-tokenizer-12hz-F32.gguf")


def convert(model, *options):
    quaver("convert", "--model-dir", model, "--out", "out", "--quant", "f32", *options)


def speech(model, *options):
    fixed = ("--seed", 1, "--max-frames", 3, "--ignore-eos", "--raw", "--format", "wav-f32", "-o", "-")
    return quaver("say", "Hello there.", "--model", model, *fixed, *options).stdout


def info(model, *options):
    return json.loads(quaver("info", "--json", "--model", model, *options).stdout)


@pytest.mark.parametrize("layout", ["qwentts", "qts"])
def test_a_converted_model_speaks_as_its_checkpoint_does(model, design_model, layout):
    for source, options in [(model, ("--voice", "eric", "--language", "zh")), (design_model, ("--instruct", "Low."))]:
        convert(source, "--layout", layout)
        codec = ("--codec-dir", source / "speech_tokenizer") if layout == "qts" else ()
        assert speech("out", *options, *codec) == speech(source, *options)
        shutil.rmtree("out")


def test_a_base_model_clones_if_its_files_hold_the_encoders(base_model):
    clone = ("--ref-audio", write_recording(Path("clip.wav"), 48_000), "--ref-text", "This is what it says.")
    convert(base_model)
    assert speech("out", *clone) == speech(base_model, *clone)
    talker = Path("out/qwen-talker-0.6b-base-F32.gguf")
    for path, prefix, name in [(CODEC, "tok_enc.", "codec's encoder"), (talker, "spk_enc.", "speaker encoder")]:
        keys, tensors = read_gguf(path)
        write_gguf(path, keys, {name: tensor for name, tensor in tensors.items() if not name.startswith(prefix)})
        assert f"does not hold the {name}" in refusal("say", "Hi.", "--model", "out", *clone, "-o", "x.wav", status=1)


@pytest.fixture
def khimaros(model):
    """Converted files with khimaros's names. The keys that it leaves out stay: a tiny model's are not published."""
    convert(model)
    spellings = [
        (r"code_pred\.block_count", "code_predictor.layer_count"),
        (r"code_pred\.(embedding_length|feed_forward_length|vocab_size)", r"code_predictor.\1"),
        (r"\.talker\.(?!context_length)", "."),
        (r"codec\.(speaker|language)_", r"\1."),
        (r"coder\.num_hidden_layers", "coder.num_layers"),
        (r"coder\.num_attention_heads", "coder.num_heads"),
        (r"decoder\.num_quantizers", "num_codebooks"),
        (r"decoder\.(upsample_rates|codebook_size)", r"\1"),
        (r"res\.(\d)\.(act|conv)", lambda found: f"res.{int(found[1]) + 2}.{found[2]}"),
    ]

    def respelt(table):
        for spelling in spellings:
            table = {re.sub(*spelling, name): value for name, value in table.items()}
        return table

    for path in (TALKER, CODEC):
        keys, tensors = map(respelt, read_gguf(path))
        if path == TALKER:
            keys["qwen3-tts.speaker.dialects"] = [name or "false" for name in keys["qwen3-tts.speaker.dialects"]]
        write_gguf(path, keys, tensors)


def test_khimaross_layout(model, khimaros):
    assert speech(TALKER, "--voice", "dylan") == speech(model, "--voice", "dylan")


def test_what_a_layout_leaves_out_has_its_published_value():
    keys = {"general.architecture": "qwen3-tts", "qwen3-tts.embedding_length": 2048, "qwen3-tts.feed_forward_length": 8}
    tensor = (Type.F32, np.zeros(1, np.float32))
    names = ("talker.output_norm.weight", "code_pred.output_norm.weight", "tok_dec.pre_conv.bias")
    write_gguf("bundle.gguf", keys | {"tokenizer.ggml.tokens": ["a"]}, dict.fromkeys(names, tensor))
    facts = info("bundle.gguf")
    assert (len(facts["languages"]), facts["talker_layers"], facts["samples_per_frame"]) == (10, 28, 1920)


def test_merges_that_other_converters_take_for_comments_are_restored(model):
    convert(model)
    keys, tensors = read_gguf(TALKER)
    tokens = keys["tokenizer.ggml.tokens"]
    for number, token in [(520, "##"), (521, "###")]:
        tokens[number], keys["tokenizer.ggml.token_type"][number] = token, 1
    write_gguf(TALKER, keys, tensors)
    assert json.loads(quaver("tokenize", "###", "--model", TALKER, "--json").stdout)["ids"] == [521]


def test_rusttts_files_in_its_order_of_preference(model_copy):
    tensors = read_safetensors(model_copy / "model.safetensors")
    for name, kind in [("model-q4_0.gguf", Type.Q4_0), ("model-q8_0.gguf", Type.Q8_0), ("model.gguf", Type.F16)]:
        blocks = stored(tensors, kind)
        write_gguf(model_copy / name, {}, blocks)
        with (model_copy / name).open("r+b") as file:  # RustTTS writes version 2
            file.write(b"GGUF" + struct.pack("<I", 2))
        values = {name: gguf.dequantize(data, kind) for name, (kind, data) in blocks.items()}
        write_safetensors(model_copy / "model.safetensors", values)
        assert info(model_copy)["weights"] == name
        exact = ("--precision", "f32")
        assert speech(model_copy, *exact) == speech(model_copy / "model.safetensors", *exact)


@pytest.mark.parametrize("name", ["Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q2_K", "Q3_K", "Q4_K", "Q5_K", "Q6_K"])
def test_blocks_have_the_values_that_the_gguf_package_gives(model_copy, name):
    kind, width = Type[name], 256
    size, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    blocks = np.random.default_rng(0).integers(0, 256, (4 * 544 * width // size, block_bytes), np.uint8)
    with np.errstate(invalid="ignore"):
        blocks = blocks[np.abs(gguf.dequantize(blocks, kind)).max(axis=1) < 1e4]
    table = blocks[: 544 * width // size].reshape(544, -1)
    tensors = read_safetensors(model_copy / "model.safetensors")
    for part, shape in {"1.weight": (width, width), "1.bias": width, "2.weight": (64, width)}.items():
        tensors[f"talker.text_projection.linear_fc{part}"] = np.zeros(shape, np.float32)
    write_gguf(model_copy / "model.gguf", {}, stored(tensors) | {"talker.model.text_embedding.weight": (kind, table)})
    edit_json(model_copy / "config.json", lambda config: config["talker_config"].update(text_hidden_size=width))
    speech(model_copy, "--dump", "talker.model.text_embedding=rows.npy")
    ids = json.loads(quaver("tokenize", "Hello there.", "--model", model_copy, "--json").stdout)["ids"]
    assert {tuple(row) for row in gguf.dequantize(table[ids], kind)} <= {tuple(row) for row in np.load("rows.npy")}


def test_a_file_finds_its_codec_and_a_folder_must_hold_one_model(model):
    convert(model)
    quaver("convert", "--model-dir", model, "--out", "out", "--quant", "q4_0")
    Path("out/unfinished.gguf").write_text("GGUF")
    assert "holds several models" in refusal("info", "--model", "out", status=1)
    assert speech(TALKER) == speech(model)
    assert "only a part of a model" in refusal("info", "--model", CODEC, status=1)
    TALKER.rename("alone.gguf")
    assert "--codec-dir" in refusal("info", "--model", "alone.gguf", status=1)
    assert speech("alone.gguf", "--codec-dir", CODEC) == speech(model)
    assert "no model file" in refusal("info", "--model", "owner/absent.gguf", status=1)


@pytest.mark.parametrize(
    ("architecture", "tensor", "words"),
    [
        ("qwen3tts", "talker.token_embd.weight", "CrispASR's layout"),
        ("qwen3tts", "blk.0.attn_q.weight", "llama.cpp's layout"),
        ("audiocpp", "t0", "audio.cpp's layout"),
        ("whisper", "x", 'an unknown layout (architecture "whisper")'),
    ],
)
def test_another_layout_is_named(architecture, tensor, words):
    write_gguf("other.gguf", {"general.architecture": architecture}, stored({tensor: np.zeros(1, np.float32)}))
    assert words in refusal("info", "--model", "other.gguf", status=1)
    assert words in refusal("info", "--model", ".", status=1)
