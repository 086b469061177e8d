"""Each of the server's limits of size: at it, just past it and far past it. test_connections.py has time and load."""

import contextlib
import json

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from limits import Limit, cap, table
from serving import PATIENCE, SPEECH, serving, speech
from uploads import CLIP, data_url, upload

PREVIEW = "/v1/audio/normalize"


@pytest.fixture(scope="module")
def server(echo_model, base_model, design_model, tmp_path_factory):
    others = ["--model", base_model, "--model", design_model, "--voices-dir", tmp_path_factory.mktemp("voices")]
    ids = [
        "--model-id",
        "presets",
        "--model-id",
        "base",
        "--model-id",
        "design",
        "--model-alias",
        f"{'m' * 256}=presets",
    ]
    with serving(echo_model, *others, *ids, "--fixed-frames", 2, "--max-wait", 30) as running:
        cap(seconds=120, gigabytes=2, pid=running.process.pid)
        yield running


def problem(answer):
    """Nothing for a success."""
    assert answer.complete
    return "" if answer.status == 200 else f"{answer.status} {answer.json()['error']['message']}"


def post(make, route=SPEECH):
    return lambda server, size: problem(server.request("POST", route, make(size)))


def padded(size, **fields):
    return json.dumps(fields | {"x": " " * (size - len(json.dumps(fields | {"x": ""})))})


def headers(server, kibibytes):
    start, end = b"GET /health HTTP/1.0\r\nCookie: ", b"\r\n\r\n"
    with server.socket() as connection:
        connection.sendall(start + b"a" * (1024 * kibibytes - len(start + end)) + end)
        return connection.recv(100).split()[1].decode().removeprefix("200")


def live(make):
    def attempt(server, size):
        url = f"ws://127.0.0.1:{server.port}{SPEECH}/ws"
        with connect(url, subprotocols=["nari.speech.v1"], compression=None, max_queue=None) as socket:
            with contextlib.suppress(ConnectionClosed):
                for message in make(size):
                    socket.send(message if isinstance(message, str) else json.dumps(message))
                while True:
                    socket.recv(PATIENCE)
            return str(socket.close_code).removeprefix("1000")

    return attempt


def response(texts, start=None):
    yield start or {"type": "request.start"}
    sequence = 0
    for sequence, text in enumerate(texts):
        yield text if text.startswith("{") else {"type": "input_text.append", "sequence": sequence, "text": text}
    yield {"type": "input_text.end", "sequence": sequence + 1}


def message(size):
    return response([padded(size, type="input_text.append", sequence=0, text="Hi.")])


def first_message(size):
    return response(["Hi."], padded(size, type="request.start", ref_audio=data_url(CLIP)))


def characters(size):
    return response([*(" " * min(30_000, size - start) for start in range(3, size, 30_000)), "Hi."])


def held_audio(minutes):
    """A minute of these samples has 11.5 MB."""
    text = "Yes." + '<break time="60s"/>' * minutes
    audio = {"response_format": "wav-f32", "sample_rate": 48000, "stream": False}
    return speech(input=text, ignore_eos=False, max_new_tokens=100, non_streaming_mode=False, **audio)


@table(
    Limit("KiB of headers", 16, headers, "431", far=4),
    Limit("body", 16 << 20, post(lambda n: padded(n, **speech())), "413", far=2),
    Limit("body of a GET", 1 << 20, lambda server, n: problem(server.request("GET", "/info", bytes(n))), "413", far=10),
    Limit("JSON depth", 16, post(lambda n: '{"input":"a","x":' + "[" * (n - 1) + "]" * (n - 1) + "}"), "levels", 10**5),
    Limit(
        "1,024 JSON values", 512, post(lambda n: '{"input":"a","x":[0' + ",0" * (1024 * n - 4) + "]}"), "values", far=10
    ),
    Limit("input", 16_384, post(lambda n: {"input": "é" * n}, PREVIEW), "16384 characters"),
    Limit("dictionary", 16_384, post(lambda n: speech(dictionary="#" * n)), "16384 characters"),
    Limit("instructions", 4096, post(lambda n: speech(instructions="Calm".ljust(n), voice=None)), "4096 characters"),
    Limit("ref_text", 4096, post(lambda n: speech(ref_audio=data_url(CLIP), ref_text="Hello".ljust(n))), "4096 char"),
    Limit("name", 256, post(lambda n: speech(model="m" * n)), "256 characters", far=10_000),
    Limit("frames", 32_768, post(lambda n: speech(input="A", max_new_tokens=n, ignore_eos=False)), "1 to 32768"),
    Limit("items", 32, post(lambda n: {"items": [{"input": "A"}] * n}, f"{SPEECH}/batch"), "32", far=1000),
    Limit("form field", 8192, lambda server, n: problem(upload(server, "me", consent="a" * n)), "8192"),
    Limit("minutes held", 23, post(held_audio), "422", far=2, slow=True),
    Limit("message", 65_536, live(message), "1009", far=300),
    Limit("first message", 16 << 20, live(first_message), "1009", far=2),
    Limit("characters of a response", 65_536, live(characters), "1009"),
    Limit("messages of a response", 65_536, live(lambda n: response([""] * (n - 2) + ["Hi."])), "1008", 10, slow=True),
)
def test_a_limit_holds(server, limit):
    assert limit.attempt(server, limit.most) == ""
    for size in (limit.most + 1, limit.most * limit.far):
        assert limit.words in limit.attempt(server, size)
    assert problem(server.speak()) == ""


def test_a_dictionary_is_no_way_round_the_limit_on_input(server):
    fields = speech(input="x " * 8000, dictionary="x = " + "word " * 39, ignore_eos=False)
    for route in (SPEECH, PREVIEW):
        assert "10 times as long" in server.request("POST", route, fields).error(400)["message"]


def test_an_hour_of_silence_is_never_held_at_once(serve, echo_model):
    fresh = serve(echo_model)
    before = fresh.megabytes("VmHWM")
    with fresh.connect() as connection:
        connection.request("POST", SPEECH, json.dumps(held_audio(60) | {"stream": True}))
        assert len(connection.getresponse().read(20_000_000)) == 20_000_000
    assert fresh.megabytes("VmHWM") < before + 300, "its samples take 691 MB"


def test_a_thousand_voices(serve, base_model, tmp_path):
    full = serve(base_model, "--voices-dir", tmp_path)
    upload(full, "first")
    for number in range(998):
        (tmp_path / f"{number}.qvoice").hardlink_to(tmp_path / "first.qvoice")
    assert [upload(full, name).status for name in ("last", "another", "last")] == [200, 422, 200]
