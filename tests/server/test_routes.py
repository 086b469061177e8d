"""Names, batches, and what the server says about itself."""

import base64
import shutil

import pytest

from program import parse_wav
from serving import FRAME_BYTES, SPEECH, frames, serving

BATCH = f"{SPEECH}/batch"
OPENAI_VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def two_models(model, design_model):
    names = ["--model-id", "Owner/Plain", "--model-id", "design", "--model-alias", "tts-1-hd=design"]
    with serving(model, "--model", design_model, *names, "--fixed-frames", 4, "--max-wait", 30) as running:
        yield running


def speech_line(server, **fields):
    answer = server.speak(**fields)
    assert answer.status == 200, answer.body
    return server.logged(event="speech", request_id=answer.headers["X-Request-ID"])


def test_openais_voices_stand_for_voices_without_a_dialect(server):
    aliases = server.get("/info").json()["voice_aliases"]
    assert {name: speech_line(server, voice=name)["voice"] for name in OPENAI_VOICES} == aliases
    assert not {"dylan", "eric"} & set(aliases.values())


@pytest.mark.parametrize("voice", ["Uncle Fu", " uncle-fu", {"id": "uncle_fu"}, " Onyx"], ids=str)
def test_spellings_of_a_voice(server, voice):
    assert server.speak(voice=voice).body == server.speak(voice="uncle_fu").body != server.speak(voice="default").body


def test_the_servers_defaults_apply_where_a_request_is_silent(serve, server, model):
    other = serve(model, "--voice", "Sohee", "--language", "ko", "--voice-alias", "alloy=eric", "--fixed-frames", 4)
    assert other.speak().body == server.speak(voice="sohee", language="korean").body
    assert other.speak(voice="alloy", language="en").body == server.speak(voice="eric", language="en").body


@pytest.mark.parametrize(
    ("fields", "chosen"),
    [
        ({}, "Owner/Plain"),
        ({"model": "plain"}, "Owner/Plain"),
        ({"model": "gpt-4o-mini-tts-2025-12-15"}, "Owner/Plain"),
        ({"model": "Qwen/Design"}, "design"),
        ({"model": "tts-1-hd-1106", "voice": "alloy"}, "design"),
        ({"task_type": "VoiceDesign"}, "design"),
    ],
    ids=str,
)
def test_choosing_a_model(two_models, fields, chosen):
    assert speech_line(two_models, **fields)["model"] == chosen


def test_each_model_speaks_as_it_does_alone(two_models, server, serve, design_model):
    alone = serve(design_model, "--fixed-frames", 4, "--instruct", "A low voice.")
    assert two_models.speak().body == server.speak().body
    assert two_models.speak(model="design", instruct="A low voice.").body == alone.speak().body
    assert alone.speak(instructions="A high voice.").body != alone.speak().body


def test_a_wrong_model(two_models):
    error = two_models.speak(model="tts-1000").error(404)
    assert (error["code"], error["param"]) == ("model_not_found", "model")
    assert "Owner/Plain, design" in error["message"]
    assert two_models.speak(model="design", task_type="CustomVoice").error(400)["param"] == "task_type"


def test_instructions_are_skipped_only_under_an_openai_name(two_models):
    skipped = two_models.speak(model="gpt-4o-mini-tts", voice="alloy", instructions="Whisper.")
    assert (skipped.body, skipped.headers["X-Quaver-Ignored"]) == (two_models.speak().body, "instructions")
    two_models.logged(request_id=skipped.headers["X-Request-ID"], level="warning", ignored="instructions")
    assert two_models.speak(model="tts-1-hd", instructions="Whisper.").headers["X-Quaver-Ignored"] is None
    assert two_models.speak(model="plain", instructions="Whisper.").status == 400


def test_a_model_from_the_hubs_cache_has_its_hub_id(serve, model, tmp_path):
    snapshot = shutil.copytree(model, tmp_path / "models--Qwen--Tiny-TTS" / "snapshots" / "0123abc")
    models = serve(snapshot, "--model", f"{model}/").get("/v1/models").json()["data"]
    assert [entry["id"] for entry in models] == ["Qwen/Tiny-TTS", model.name]


def test_lists(two_models):
    models = two_models.get("/v1/models?limit=5").json()
    assert models["object"] == "list"
    assert [(entry["id"], entry["object"]) for entry in models["data"]] == [
        ("Owner/Plain", "model"),
        ("design", "model"),
    ]
    assert two_models.get("/v1/audio/models").json() == {"models": models["data"]}
    voices = two_models.get("/v1/audio/voices").json()
    assert {"id": "ryan", "name": "ryan"} in voices["voices"]
    assert (len(voices["voices"]), voices["uploaded_voices"]) == (9, [])


def test_health_and_info(two_models):
    assert two_models.get("/health").json() == {"alive": True, "phase": "ready"}
    assert two_models.get("/ready").json() == {"ready": True, "phase": "ready"}
    info = two_models.get("/info").json()
    assert [model["type"] for model in info["models"]] == ["custom_voice", "voice_design"]
    assert (info["limits"]["wait_seconds"], info["fixed_frames"], info["device"]["threads"]) == (30, 4, 1)


def test_openapi_is_true_to_the_routes(server):
    document = server.get("/openapi.json").json()
    bodies = {
        SPEECH: {"input": "Hello."},
        BATCH: {"items": [{"input": "Hello."}]},
        "/v1/audio/normalize": {"input": "Hello."},
    }
    refusals = {("post", "/v1/audio/voices"): 400, ("delete", "/v1/audio/voices/{name}"): 404}
    assert len(document["paths"]) == 13
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            answer = server.request(method.upper(), path, bodies.get(path))
            assert answer.status == (426 if "101" in operation["responses"] else refusals.get((method, path), 200))
            if answer.status == 200:
                assert answer.headers.get_content_type() in operation["responses"]["200"]["content"]
        wrong = server.request("PUT", path)
        assert wrong.status == 405
        assert set(wrong.headers["Allow"].lower().split(", ")) - {"head"} == set(operations)
    assert server.get("/v1").error(404)["code"] == "not_found"


def test_openapi_is_true_to_the_fields(server):
    properties = server.get("/openapi.json").json()["components"]["schemas"]["Speech"]["properties"]
    assert len(properties) > 25
    for name in properties:
        assert server.request("POST", SPEECH, {"input": "Hello.", name: [[0]]}).error(400)["param"] == name
    for name in properties["response_format"]["enum"]:
        assert server.speak(response_format=name).status == 200


def test_metrics(serve, model):
    server = serve(model, "--model-id", "m")
    speech_line(server, **frames(5))
    speech_line(server, stream=False, **frames(20))
    server.speak(voice="nobody")
    server.get("/private-words")
    expected = {
        f'quaver_http_requests_total{{route="{SPEECH}",status="200"}}': 2,
        f'quaver_http_requests_total{{route="{SPEECH}",status="400"}}': 1,
        'quaver_http_requests_total{route="unknown",status="404"}': 1,
        'quaver_speech_total{model="m",outcome="finished"}': 2,
        'quaver_audio_seconds_total{model="m"}': pytest.approx(2),
        'quaver_input_characters_total{model="m"}': 24,
        'quaver_first_audio_seconds_count{live="true",model="m"}': 1,
        'quaver_first_audio_seconds_count{live="false",model="m"}': 1,
    }
    assert {name: server.metric(name) for name in expected} == expected
    for name in ["underruns_total", "streams_waiting", "real_time_share", "connections"]:
        assert f"\nquaver_{name} " in server.get("/metrics").body.decode()


def test_the_log_holds_nothing_that_a_client_wrote(serve, design_model):
    server = serve(design_model, "--fixed-frames", 2, "--log-level", "debug")
    for name in ["input", "instructions", "voice", "language", "model", "response_format", "speed", "secret"]:
        server.speak(**{name: "secret"})
    server.request("POST", SPEECH, b'{"input": secret')
    server.request("POST", BATCH, {"items": [{"input": "secret"}, {"input": "a", "voice": "secret"}]})
    server.request("SECRET", "/secret?secret", headers={"Host": "secret.example", "Authorization": "secret"})
    server.logged(event="request", status=403)
    assert len(server.log()) > 14
    assert "secret" not in server.log_file.read_text().lower()


def test_a_batch(server):
    items = [
        {"input": "Hello there."},
        {"input": "Hello there.", "language": "klingon"},
        {"input": "Goodbye.", "speaker": "aiden", "response_format": "pcm", "max_new_tokens": 2},
        {"input": "Hello there.", "ignore_eos": False},
        "Hello there.",
    ]
    batch = server.request("POST", BATCH, {"items": items, "voice": "serena", "seed": 1, "trim_silence": False}).json()
    assert (batch["total"], batch["succeeded"], batch["failed"]) == (5, 2, 3)
    assert [result["index"] for result in batch["results"]] == list(range(5))
    wav, unknown, pcm, cut, misshapen = batch["results"]

    assert (wav["status"], wav["media_type"], wav["usage"]["output_tokens"]) == ("success", "audio/wav", 4)
    audio = parse_wav(base64.b64decode(wav["audio_data"]))
    assert (audio.data_size, audio.samples.tobytes()) == (4 * FRAME_BYTES, server.speak(voice="serena").body)
    assert base64.b64decode(pcm["audio_data"]) == server.speak(input="Goodbye.", voice="aiden", **frames(2)).body
    assert unknown["status"] == cut["status"] == misshapen["status"] == "error"
    assert "klingon" in unknown["error"]
    assert cut["code"] == "frame_limit"


def test_a_batch_may_outnumber_the_slots(serve, model):
    server = serve(model, "--max-streams", 2, "--max-buffered-wait", 0.2, "--fixed-frames", 6)
    batch = server.request("POST", BATCH, {"items": [{"input": "Hello.", "seed": seed} for seed in range(32)]}).json()
    assert [result["seed"] for result in batch["results"]] == list(range(32))


@pytest.mark.parametrize("items", [None, [], "Hello.", [{"input": "Hello."}] * 33], ids=lambda items: str(items)[:9])
def test_a_batch_needs_1_to_32_items(server, items):
    assert server.request("POST", BATCH, {"items": items}).error(400)["param"] == "items"
