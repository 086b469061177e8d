import json

from program import quaver, refusal


def check(model, precision, *options):
    result = quaver("check", "--model", model, "--precision", precision, "--max-frames", 8, "--json", *options)
    return json.loads(result.stdout)


def test_float32_agrees_with_itself(model):
    report = check(model, "f32")
    assert report["frames"] == 8
    assert report["codebooks"] == [{"kl_nats": 0, "top1": 1}] * 16
    assert report["codec_snr_db"] is None  # infinite


def test_coarser_precisions_are_further_away(model):
    reports = [check(model, precision) for precision in ("bf16", "q8", "q4")]
    divergences = [sum(book["kl_nats"] for book in report["codebooks"]) for report in reports]
    assert 0 < divergences[0] < divergences[1] < divergences[2]
    assert all(25 < report["codec_snr_db"] < 120 for report in reports)


def test_the_int8_codec_adds_noise_and_changes_no_code(model):
    usual, coarse = check(model, "q8"), check(model, "q8", "--int8-codec")
    assert coarse["codebooks"] == usual["codebooks"]
    assert 20 < coarse["codec_snr_db"] < usual["codec_snr_db"] - 6


def test_the_table_has_every_codebook(design_model):
    lines = quaver("check", "--model", design_model, "--max-frames", 2).stdout.decode().splitlines()
    assert lines[0].startswith("q8 on ")
    assert [line.split()[0] for line in lines[3:19]] == [str(code) for code in range(16)]
    assert lines[-1].startswith("codec SNR: ")


def test_a_long_text_is_refused(model):
    assert "100 tokens" in refusal("check", "word " * 500, "--model", model)
