"""A server's memory under requests that never repeat."""

import json
import random

import pytest

from limits import is_sanitized
from recordings import TRANSCRIPT, encoded, hum
from serving import SPEECH, frames, speech
from uploads import data_url


@pytest.mark.slow
def test_memory_levels_off_with_one_off_clones_and_a_stalled_reader(serve, model, base_model):
    if is_sanitized():
        pytest.skip("a sanitizer holds on to freed memory")
    server = serve(model, "--model", base_model, "--model-id", "presets", "--model-id", "base", "--max-wait", 60)
    draw = random.Random(1)

    def megabytes_after(requests):
        for _ in range(requests):
            fields = {"input": f"It costs ${draw.random():.9f}. " * draw.randint(1, 9), **frames(draw.randint(1, 4))}
            if draw.random() < 0.5:
                fields |= {"ref_audio": data_url(encoded(hum(2, draw.uniform(90, 300)))), "ref_text": TRANSCRIPT}
            assert server.speak(response_format=draw.choice(["mp3", "opus", "flac"]), **fields).status == 200
        return server.megabytes("RssAnon")

    with server.connect() as stalled:
        stalled.request(
            "POST", SPEECH, json.dumps(speech(**frames(8000), response_format="wav-f32", sample_rate=48000))
        )
        warm = megabytes_after(200)
        # Keeping only the samples of these clones would take 38 MB.
        assert megabytes_after(400) < warm + 15
