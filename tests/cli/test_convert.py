"""convert and inspect, against the gguf package."""

import json
import resource
from collections import Counter
from pathlib import Path

import gguf
import numpy as np
import pytest
from gguf import GGMLQuantizationType as Type

from gguf_files import edit_json, read_gguf, read_safetensors, write_safetensors
from program import quaver, refusal

TALKER = "out/qwen-talker-0.6b-customvoice-{}.gguf"
CODEC = "out/qwen-tokenizer-12hz-{}.gguf"
QUERY = "talker.model.layers.0.self_attn.q_proj.weight"


def convert(model, *options):
    return quaver("convert", "--model-dir", model, "--out", "out", *options).stdout.decode()


def refused(model, *options, status=1, **run):
    before = sorted(Path().rglob("*"))
    message = refusal("convert", "--model-dir", model, "--out", "out", *options, status=status, **run)
    assert sorted(Path().rglob("*")) == before
    return message


def change_weights(model, change, change_header=lambda header: None):
    tensors = read_safetensors(model / "model.safetensors")
    change(tensors)
    write_safetensors(model / "model.safetensors", tensors, change_header)


@pytest.mark.parametrize(
    ("quant", "talker", "rest", "codec"),
    [
        ("q8_0", "Q8_0", "Q8_0", "Q8_0"),
        ("q4_0", "Q4_0", "Q4_0", "Q8_0"),
        ("mixed", "Q4_0", "Q8_0", "Q8_0"),
        ("f16", "F16", "F16", "F16"),
        ("bf16", "BF16", "BF16", "BF16"),
    ],
)
def test_every_tensor_has_the_bytes_that_the_gguf_package_gives(model, quant, talker, rest, codec):
    convert(model, "--quant", "f32")
    convert(model, "--quant", quant)
    for exact, path, others in [(TALKER, TALKER.format(quant.upper()), rest), (CODEC, CODEC.format(codec), codec)]:
        sources, tensors = read_gguf(exact.format("F32"))[1], read_gguf(path)[1]
        assert tensors.keys() == sources.keys()
        for name, (kind, data) in tensors.items():
            values = sources[name][1]
            expected = talker if name.startswith("talker.blk.") else others
            if values.ndim == 1 or ".vq_" in name:
                expected = "F32"
            elif values.ndim == 3 and expected.startswith("Q"):
                expected = "F16"
            elif expected == "F16" and name.startswith("code_pred.") and "ffn_down" in name:
                expected = "BF16"
            assert (name, kind.name) == (name, expected)
            assert data.tobytes() == gguf.quantize(values, kind).tobytes(), name


@pytest.mark.parametrize("kind", [Type.Q8_0, Type.Q4_0])
def test_ties_zeros_and_tiny_values_round_as_in_the_gguf_package(model_copy, kind):
    random = np.random.default_rng(0)
    blocks = random.standard_normal((256, 32)) * 10 ** random.uniform(-36, 4, (256, 1))
    blocks[:64] = random.integers(-254, 255, (64, 32)) / 2
    blocks[:64, 7] = 127
    blocks[64:128] = random.integers(-16, 17, (64, 32)) / 2
    blocks[128], blocks[129], blocks[130] = 0, -0.0, [127] + 31 * [0.49999997]
    values = blocks.astype(np.float32).reshape(128, 64)
    change_weights(model_copy, lambda tensors: tensors.update({QUERY: values}))
    convert(model_copy, "--quant", kind.name.lower())
    written = read_gguf(TALKER.format(kind.name))[1]["talker.blk.0.attn_q.weight"][1]
    assert written.tobytes() == gguf.quantize(values, kind).tobytes()


def test_the_default_is_qwentts_cpps_two_files(model):
    report = convert(model)
    assert sorted(map(str, Path().rglob("*"))) == ["out", TALKER.format("Q8_0"), CODEC.format("Q8_0")]
    keys, tensors = read_gguf(TALKER.format("Q8_0"))
    assert keys["qwen3-tts.talker.block_count"] == 3
    assert keys["generation.subtalker_top_k"] == 50
    columns = (keys[f"qwen3-tts.codec.speaker_{column}"] for column in ("names", "ids", "dialects"))
    assert ("eric", 1075, "sichuan_dialect") in zip(*columns, strict=True)
    assert keys["tokenizer.ggml.tokens"][513] == "<|im_start|>"
    assert "tok_dec.dec.1.res.0.conv1.weight" in read_gguf(CODEC.format("Q8_0"))[1]
    words = " ".join(report.split())
    assert f"{Path(TALKER.format('Q8_0')).stat().st_size} bytes, {len(keys)} keys, {len(tensors)} tensors" in words
    assert "talker.text_embd.weight Q8_0 [544, 96]" in words
    assert "eric 1075 sichuan_dialect" in words


def test_rightkit_qts_exporters_command_line(design_model, tmp_path_factory):
    bare = tmp_path_factory.mktemp("bare")
    for name in ("config.json", "tokenizer_config.json", "vocab.json", "merges.txt"):
        (bare / name).symlink_to(design_model / name)
    convert(bare, "--weights", design_model / "model.safetensors", "--mode", "voicedesign", "--quant", "q8_0")
    assert len(list(Path("out").iterdir())) == 3
    talker, predictor, (vocabulary, none) = (
        read_gguf(f"out/qwen3-tts-1.7b-voicedesign-{part}.gguf")
        for part in ("talker-q8_0", "code-predictor-q8_0", "tokenizer")
    )
    layers, predictor_layers = talker[0]["qwen3-tts.talker.block_count"], talker[0]["qwen3-tts.code_pred.layer_count"]
    counts = [Counter(kind.name for kind, _ in tensors.values()) for _, tensors in (talker, predictor)]
    assert counts[0] == {"Q8_0": 7 * layers + 2, "F16": 3, "F32": 4 * layers + 3}
    assert counts[1] == {"Q8_0": 7 * predictor_layers + 1, "F16": 30, "F32": 4 * predictor_layers + 2}
    assert "code_pred.small_to_mtp_projection.bias" in predictor[1]
    assert talker[0].keys() == predictor[0].keys()
    assert (talker[0]["qwen3-tts.tts_model_size"], talker[0]["qwen3-tts.tts_model_type"]) == ("1.7b", "voice_design")
    assert not none
    assert len(vocabulary["tokenizer.ggml.tokens"]) == talker[0]["qwen3-tts.text.vocab_size"]
    assert vocabulary["tokenizer.ggml.tokens"][vocabulary["tokenizer.ggml.bos_token_id"]] == "<|im_start|>"


def test_the_mode_must_be_the_models(model):
    assert "expected a voice_design model" in refused(model, "--mode", "voicedesign", status=2)


LAST = "talker.text_projection.linear_fc2.weight"
EXTRA_LAYER = QUERY.replace(".0.", ".3.")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda tensors: tensors.pop(QUERY), f"has no tensor {QUERY}"),
        (lambda tensors: tensors.update({"lora.a": tensors[QUERY]}), '"lora.a", for which the layout has no place'),
        (lambda tensors: tensors.update({EXTRA_LAYER: tensors[QUERY]}), EXTRA_LAYER),
        (lambda tensors: tensors.update({QUERY: tensors[QUERY].T}), f"{QUERY} to be [128, 64], found [64, 128]"),
        (lambda tensors: tensors[LAST].put(5, np.nan), f"{LAST} cannot be Q8_0: it holds nan"),
        (lambda tensors: tensors[LAST].put(5, 1e7), f"{LAST} cannot be Q8_0: it holds 1e+07"),
    ],
)
def test_a_wrong_tensor_fails_by_name_and_leaves_nothing(model_copy, change, words):
    change_weights(model_copy, change)
    assert words in refused(model_copy)


def test_rows_that_are_not_whole_blocks_do_not_fall_back_to_floats(model_copy):
    def narrow(tensors):
        for name, values in tensors.items():
            if "text_" in name:
                tensors[name] = values[tuple(slice(48 if size == 96 else None) for size in values.shape)]

    change_weights(model_copy, narrow)
    edit_json(model_copy / "config.json", lambda config: config["talker_config"].update(text_hidden_size=48))
    assert "talker.text_projection.linear_fc1" in refused(model_copy)


def test_tensors_may_not_share_bytes(model_copy):
    change_weights(model_copy, dict, lambda header: header.update({QUERY.replace(".0.", ".1."): header[QUERY]}))
    assert "overlap" in refused(model_copy)


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("config.json", lambda config: config["talker_config"]["spk_id"].update(ryan=5000), "spk_id.ryan"),
        ("config.json", lambda config: config["talker_config"]["spk_is_dialect"].update(eric="x"), "dialect.eric"),
        ("config.json", lambda config: config["talker_config"].update(spk_id={}), "has 0 speakers"),
        ("config.json", lambda config: config.update(im_end_token_id=515), "<|im_end|> at 515"),
        ("config.json", lambda config: config.update(tts_pad_token_id=543), "tts_pad_token_id"),
        ("config.json", lambda config: config.update(tts_model_size="../x"), "tts_model_size"),
        ("tokenizer_config.json", lambda c: c["added_tokens_decoder"].update({"7": {"content": "x"}}), "the id 7"),
        ("tokenizer_config.json", lambda c: c["added_tokens_decoder"].update({"544": {"content": "x"}}), "544 tokens"),
    ],
)
def test_ids_and_speakers_are_checked(model_copy, name, change, words):
    edit_json(model_copy / name, change)
    assert words in refused(model_copy)


def test_nothing_is_replaced_but_an_equal_codec_is_shared(model):
    convert(model)
    assert "exists already" in refused(model)
    assert f"Kept {CODEC.format('Q8_0')}" in convert(model, "--quant", "q4_0")
    Path(CODEC.format("Q8_0")).write_text("another")
    assert "exists already" in refused(model, "--quant", "mixed")
    assert Path(CODEC.format("Q8_0")).read_text() == "another"


def test_a_failed_write_takes_the_finished_files_with_it(model):
    def limit():  # above the first two files' sizes, and below the third's
        resource.setrlimit(resource.RLIMIT_FSIZE, (sizes[2] - 1, sizes[2] - 1))

    quaver("convert", "--model-dir", model, "--out", "whole", "--layout", "qts")
    sizes = sorted(path.stat().st_size for path in Path("whole").iterdir())
    assert "File too large" in refused(model, "--layout", "qts", preexec_fn=limit)


def test_inspect_lists_both_formats(model):
    convert(model)
    keys, tensors = read_gguf(TALKER.format("Q8_0"))
    facts = json.loads(quaver("inspect", TALKER.format("Q8_0"), "--json").stdout)
    assert facts["metadata"].keys() == keys.keys()
    assert facts["metadata"]["tokenizer.ggml.merges"] == keys["tokenizer.ggml.merges"]
    listed = {tensor["name"]: (tensor["type"], tensor["bytes"]) for tensor in facts["tensors"]}
    assert listed == {name: (kind.name, data.nbytes) for name, (kind, data) in tensors.items()}
    words = " ".join(quaver("inspect", "out").stdout.decode().split())
    assert "generation.temperature 0.9 " in words
    assert f"tokenizer.ggml.merges ({len(keys['tokenizer.ggml.merges'])} items)" in words
    assert f"{QUERY} BF16 [128, 64]" in " ".join(quaver("inspect", model / "model.safetensors").stdout.decode().split())
    assert "not a safetensors file" in refusal("inspect", model / "config.json", status=1)
