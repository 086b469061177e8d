"""Who may use the server, and how it is configured."""

import json

import pytest

from program import refusal
from serving import SPEECH, environment

KEY = {"Authorization": "Bearer sesame"}
OPEN_PATHS = {"/health", "/ready", "/v1/models", "/v1/audio/models", "/v1/audio/voices"}


def refused_start(model, *options, env=None, status=2):
    return refusal("serve", "--model", model, "--port", 0, *options, env=environment(env), status=status)


def test_it_listens_on_loopback(server):
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_another_address_needs_a_key_or_an_opt_out(tmp_path, address):
    # There is no model, so the server could not come to listen even without this rule.
    for variables in [{}, {"QUAVER_API_KEY": "", "QUAVER_NO_API_KEY": "false"}]:
        assert "--no-api-key" in refused_start(tmp_path / "missing", "--host", address, env=variables)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "host.docker.internal:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "example.com", "Origin": "http://example.com"}, 403),
        ({"Host": "localhost.example.com"}, 403),
        ({"Host": "127.0.0.1.example.com"}, 403),
        ({"Host": "quaver:8000"}, 403),
        ({"Origin": "https://example.com"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_without_a_key_other_sites_are_refused(server, headers, status):
    for answer in [server.speak(headers), server.get("/v1/models", headers)]:
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, None)


def test_the_opt_out_admits_local_names_but_no_site(serve, model):
    server = serve(model, "--no-api-key")
    assert server.get("/info", {"Host": "quaver:8000"}).status == 200
    assert server.get("/info", {"Host": "example.com"}).error(403)["code"] == "host_not_allowed"
    assert server.get("/info", {"Origin": "https://example.com"}).error(403)["code"] == "origin_not_allowed"


def test_hosts_and_origins_can_be_allowed(serve, model):
    server = serve(model, "--allow-host", "TTS.example.com", "--allow-origin", "https://example.org")
    assert server.get("/info", {"Host": "tts.example.com:443"}).status == 200
    page = {"Origin": "https://example.org"}
    for answer, status in [(server.request("OPTIONS", SPEECH, headers=page), 204), (server.get("/v1", page), 404)]:
        assert (answer.status, answer.headers["Access-Control-Allow-Origin"]) == (status, "https://example.org")
    assert server.request("OPTIONS", SPEECH, headers={"Origin": "https://example.org.example.com"}).status == 403


def test_with_a_key_only_health_and_names_are_open(serve, model):
    server = serve(model, "--fixed-frames", 2, env={"QUAVER_API_KEY": "sesame"})
    for path, operations in server.get("/openapi.json", KEY).json()["paths"].items():
        for method, operation in operations.items():
            is_open = method == "get" and path in OPEN_PATHS
            assert server.request(method.upper(), path).status == (200 if is_open else 401)
            assert ("security" in operation) != is_open
    for wrong in ["", "Bearer ", "Bearer sesam", "Bearer sesame2", "Bearer SESAME", "Basic sesame", "sesame"]:
        assert server.speak({"Authorization": wrong}).error(401)["code"] == "invalid_api_key"
    assert server.speak(KEY | {"Host": "tts.example.com"}).status == 200
    assert b"sesame" not in server.get("/info", KEY).body + server.log_file.read_bytes()


def test_flags_override_variables_which_override_the_file(serve, model, tmp_path):
    config = tmp_path / "quaver.json"
    entries = {"max-wait": 1, "max_characters": 10, "idle-timeout": 11.5, "voice-alias": ["a=eric", "b=dylan"]}
    config.write_text("// A comment.\n" + json.dumps(entries | {"no-api-key": True}))
    variables = {
        "QUAVER_CONFIG": str(config),
        "QUAVER_MAX_WAIT": "2",
        "QUAVER_MAX_CHARACTERS": "20",
        "QUAVER_ALLOW_HOST": "a.example,b.example",
    }
    server = serve(model, "--max-wait", 3, env=variables)
    info = server.get("/info", {"Host": "b.example"}).json()
    assert [info["limits"][name] for name in ["wait_seconds", "input_characters", "idle_seconds"]] == [3, 20, 11.5]
    assert (info["voice_aliases"]["a"], info["voice_aliases"]["b"]) == ("eric", "dylan")
    assert server.get("/info", {"Host": "quaver"}).status == 200


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--host", "a name"], "expected an IP address"),
        (["--api-key", "a", "--no-api-key"], "together with a key"),
        (["--allow-origin", "example.com"], "https://example.com"),
        (["--allow-origin", "*"], "every site"),
        (["--voice", "nobody"], "nobody"),
        (["--voice-alias", "alloy"], "NAME=VOICE"),
        (["--voice-alias", "alloy=nobody"], "nobody"),
        (["--model-alias", "tts-1=other"], "other"),
        (["--model-id", "a", "--model-id", "b"], "more model ids"),
        (["--language", "klingon"], "russian"),
        (["--instruct", "Whisper."], "takes an instruction"),
        (["--fixed-frames", 32769], "32768"),
        (["--config", "missing.json"], "missing.json"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_bad_option_stops_the_start(model, options, words):
    assert words in refused_start(model, *options)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"prot": 1}', 'unknown setting "prot"'),
        ('{"max-wait": "soon"}', "expected a number"),
        ('{"voice": ["ryan", "aiden"]}', "one value"),
        ('{"no-api-key": "perhaps"}', "true or false"),
        ('{"voice": {}}', "expected a string"),
        ("[]", "a JSON object"),
        ('{"api-key": "sesame', "expected JSON"),
    ],
)
def test_a_bad_config_file_stops_the_start(model, tmp_path, text, words):
    (tmp_path / "quaver.json").write_text(text)
    message = refused_start(model, "--config", tmp_path / "quaver.json")
    assert "quaver.json" in message
    assert words in message
    assert "sesame" not in message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_file_as_windows_saves_it(serve, model, tmp_path, encoding):
    (tmp_path / "quaver.json").write_text('{\n"model-id": "café"\n}\n', encoding=encoding, newline="\r\n")
    assert serve(model, "--config", tmp_path / "quaver.json").get("/v1/models").json()["data"][0]["id"] == "café"


def test_a_bad_variable_is_named(model):
    assert "QUAVER_MAX_STREAMS" in refused_start(model, env={"QUAVER_MAX_STREAMS": "many"})


def test_two_models_need_two_ids(model, echo_model):
    assert "--model-id" in refused_start(model, "--model", echo_model)


def test_a_port_in_use_is_reported_before_the_model_is_loaded(server, tmp_path):
    assert "in use" in refusal("serve", "--model", tmp_path, "--port", server.port, env=environment(), status=1)
