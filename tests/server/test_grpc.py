"""gRPC, through grpcio and grpcurl."""

import base64
import contextlib
import json
import queue
import shutil
import socket
import struct
import subprocess

import grpc
import pytest
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from grpc import StatusCode

from grpc_client import SERVICE, method
from program import FRAME_SAMPLES, parse_wav, refusal
from serving import FRAME_BYTES, PATIENCE, environment, eventually, frames, serving

GRPC = ("--grpc", "--grpc-port", 0)
LONG = frames(2000)
# With these the client's buffers stay small, so that not reading soon holds the server up.
OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.http2.bdp_probe", 0), ("grpc.use_local_subchannel_pool", 1)]


class Client:
    def __init__(self, server):
        self.server = server
        self.channel = grpc.insecure_channel(server.others["gRPC"], OPTIONS)

    def call(self, name, message, timeout=PATIENCE, **options):
        return method(self.channel, name)(message, timeout=timeout, **options)

    def whole(self, **fields):
        return self.call("Synthesize", request(**fields))

    def stream(self, **fields):
        return self.call("SynthesizeStream", request(**fields))

    def live(self, *messages):
        return list(self.call("SynthesizeLive", iter(messages)))

    @contextlib.contextmanager
    def typing(self, *messages):
        """A live call, and what sends it more; None ends the text."""
        waiting = queue.SimpleQueue()
        for message in messages:
            waiting.put(message)
        try:
            yield self.call("SynthesizeLive", iter(waiting.get, None)), waiting.put
        finally:
            waiting.put(None)

    def raw(self, path, data=b""):
        return self.channel.unary_unary(path)(data, timeout=PATIENCE)

    def health(self, name=""):
        return numbered(self.raw("/grpc.health.v1.Health/Check", text_field(1, name)))[1]


def request(**fields):
    return {"text": "Hello there.", "seed": 1, "trim_silence": False} | fields


def audio_of(chunks):
    return b"".join(chunk.audio_data for chunk in chunks)


def text_field(number, text):
    return bytes([number << 3 | 2, len(text.encode())]) + text.encode()


def numbered(data):
    """A message's fields by number, read without any schema."""
    return {field.field_number: field.data for field in UnknownFieldSet(Empty.FromString(data))}


def as_float(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


@contextlib.contextmanager
def failing(status, code=None, words=""):
    with pytest.raises(grpc.RpcError) as raised:
        yield
    assert raised.value.code() == status, raised.value
    assert words in raised.value.details()
    assert code is None or dict(raised.value.trailing_metadata())["x-quaver-error"] == code


@pytest.fixture(scope="module")
def client(model):
    with serving(model, *GRPC, "--fixed-frames", 4, "--max-wait", 30) as server:
        yield Client(server)


@pytest.fixture(scope="module")
def echo(echo_model):
    with serving(echo_model, *GRPC, "--max-wait", 30, "--io-threads", 2) as server:
        yield Client(server)


def test_the_wire_is_that_of_rusttts(client):
    # Russian, speaker 0, WAV, 16 kHz, seed 7
    message = text_field(1, "Привет мир") + bytes([0x10, 1, 0x18, 0, 0x20, 2, 0x28, 0x80, 0x7D, 0x30, 7])
    message += text_field(7, "mine")
    info = client.call("GetInfo", {})
    same = {"input": "Привет мир", "language": "ru", "voice": info.voices[0], "sample_rate": 16000, "seed": 7}
    expected = client.server.speak(**same, response_format="wav", stream=False, trim_silence=True).body
    samples = parse_wav(expected).samples

    whole = numbered(client.raw(f"/{SERVICE}/Synthesize", message))
    assert [whole[number] for number in (1, 2, 3, 4, 8)] == [expected, 2, 16000, len(samples), b"mine"]
    assert as_float(whole[5]) == pytest.approx(len(samples) / 16)
    assert as_float(whole[7]) == pytest.approx(as_float(whole[6]) / as_float(whole[5]))

    chunks = [numbered(chunk) for chunk in client.channel.unary_stream(f"/{SERVICE}/SynthesizeStream")(message)]
    assert parse_wav(b"".join(chunk.get(2, b"") for chunk in chunks)).samples.tolist() == samples.tolist()
    position = 0
    for index, chunk in enumerate(chunks):
        assert (chunk.get(1, 0), chunk[3], chunk.get(7, 0), chunk[8]) == (index, 16000, chunk is chunks[-1], b"mine")
        assert as_float(chunk.get(5, 0)) == pytest.approx(position / 16)
        assert as_float(chunk.get(6, 0)) == pytest.approx(chunk.get(4, 0) / 16)
        position += chunk.get(4, 0)
    assert position == len(samples)

    version = client.server.get("/info").json()["version"].encode()
    assert numbered(client.raw(f"/{SERVICE}/Health")).items() >= {1: 1, 2: version}.items()
    facts = numbered(client.raw(f"/{SERVICE}/GetInfo"))
    assert [facts[number] for number in (1, 2, 3, 5, 6, 7)] == [b"quaver", version, b"model", 24000, 16384, 9]
    assert facts[4][:3] == bytes([1, 2, 3])
    assert len(facts[4]) == 11


@pytest.mark.parametrize(
    "fields",
    [{}, {"voice": "serena"}, {"voice": "nova", "model": "tts-1"}, {"temperature": 0.5, "top_k": 3}, frames(2)]
    + [{"non_streaming_mode": False}, {"dictionary": "there = world"}, {"do_sample": False}],
)
def test_fields_mean_what_they_do_over_http(client, fields):
    expected = client.server.speak(**fields).body
    assert client.whole(**fields).audio_data == expected
    assert audio_of(client.stream(**fields)) == expected


def test_every_language_and_format(client):
    for code in ["ru", "en", "zh", "ja", "ko", "de", "fr", "es", "it", "pt"]:
        assert client.whole(language=f"LANGUAGE_{code.upper()}").audio_data == client.server.speak(language=code).body
    for name in ["wav", "mp3", "aac", "flac", "mulaw", "alaw"]:
        answer = client.whole(audio_format=f"AUDIO_FORMAT_{name.upper()}")
        assert answer.audio_data == client.server.speak(response_format=name, stream=False).body
    assert audio_of(client.stream(audio_format="AUDIO_FORMAT_OPUS")).startswith(b"OggS")


def test_no_language_follows_the_usual_order(client, serve, model):
    assert client.whole().audio_data != client.whole(language="LANGUAGE_RU").audio_data
    assert client.whole(language="LANGUAGE_MIXED").audio_data == client.server.speak(language="auto").body
    german = Client(serve(model, *GRPC, "--language", "de", "--fixed-frames", 4))
    assert german.whole().audio_data == client.whole(language="LANGUAGE_DE").audio_data != client.whole().audio_data


def test_an_instruction_designs_a_voice(serve, design_model):
    client = Client(serve(design_model, *GRPC, "--fixed-frames", 2))
    low, high = (client.whole(instructions=words).audio_data for words in ("A low voice.", "A high voice."))
    assert client.server.speak(instructions="A low voice.", stream=False).body == low != high


def test_an_answer_can_be_repeated_and_found_in_the_log(client):
    answer, call = method(client.channel, "Synthesize").with_call({"text": "Hello there.", "trim_silence": False})
    assert client.whole(seed=answer.seed, request_id="secret").audio_data == answer.audio_data
    assert dict(call.initial_metadata())["x-request-id"] == answer.request_id
    client.server.logged(event="speech", request_id=answer.request_id, outcome="finished", seed=answer.seed)
    assert client.server.metric(f'quaver_http_requests_total{{route="/{SERVICE}/Synthesize",status="200"}}') >= 1
    assert "secret" not in client.server.log_file.read_text()


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"text": " "}, "empty_input", "text is empty"),
        ({"text": "a" * 16385}, "input_too_large", "16384"),
        ({"voice": "nobody"}, "invalid_request", "nobody"),
        ({"speaker_id": 9}, "invalid_request", "speaker_id"),
        ({"speaker_id": 0, "voice": "ryan"}, "invalid_request", "both"),
        ({"language": 9}, "invalid_request", "language"),
        ({"audio_format": 9}, "invalid_request", "audio_format"),
        ({"sample_rate": 5}, "invalid_request", "rate"),
        ({"speed": float("nan")}, "invalid_request", "speed"),
        ({"temperature": float("nan")}, "invalid_request", "temperature"),
        ({"request_id": "a" * 257}, "invalid_request", "request_id"),
    ],
)
def test_a_bad_request_is_refused(client, fields, code, words):
    with failing(StatusCode.INVALID_ARGUMENT, code, words):
        client.whole(**fields)
    with failing(StatusCode.INVALID_ARGUMENT, code, words):
        next(client.stream(**fields))


def test_other_failures_have_their_own_status(client):
    with failing(StatusCode.NOT_FOUND, "model_not_found", "unknown model"):
        client.whole(model="я" * 256)
    with failing(StatusCode.RESOURCE_EXHAUSTED):
        client.whole(text="a" * (2 << 20))
    with pytest.raises(grpc.RpcError):
        client.raw(f"/{SERVICE}/Synthesize", b"\x0a\x01\xff")
    assert client.server.log()  # it is still all JSON


def test_speech_that_is_cut_short_is_a_failure(client):
    cut = {"max_new_tokens": 3, "ignore_eos": False}
    with failing(StatusCode.OUT_OF_RANGE, "frame_limit"):
        client.whole(**cut)
    chunks = []
    with failing(StatusCode.OUT_OF_RANGE, "frame_limit"):
        chunks.extend(client.stream(**cut))
    assert audio_of(chunks)
    assert not any(chunk.is_final for chunk in chunks)


def test_live_text_is_spoken_before_it_ends(echo):
    with echo.typing(request(text="One tw"), {"text": "o", "flush": True}) as (call, send):
        chunks = [next(call)]
        send(request(text=" Three four."))
        send(None)
        chunks.extend(call)
    assert chunks[-1].is_final
    assert audio_of(chunks) == audio_of(echo.live(request(text="One two", flush=True), {"text": " Three four."}))
    assert len(audio_of(chunks)) > len(audio_of(echo.live(request(text="One two"))))


@pytest.mark.parametrize(
    ("messages", "code"),
    [
        ([], "empty_input"),
        ([{"text": " "}], "empty_input"),
        ([{"text": "One "}, {"text": "two", "voice": "serena"}], "invalid_request"),
        ([{"text": " " * 40_000}] * 2, "input_too_large"),
    ],
)
def test_bad_live_text_is_refused(echo, messages, code):
    with failing(StatusCode.INVALID_ARGUMENT, code):
        echo.live(*messages)


def test_a_cancel_or_a_deadline_stops_the_speech(echo):
    call = echo.stream(**LONG, seed=71)
    next(call)
    call.cancel()
    with echo.typing(request(text="One two three ", seed=72)) as (call, _):
        next(call)
        call.cancel()
    with failing(StatusCode.DEADLINE_EXCEEDED):
        echo.call("Synthesize", request(**frames(30_000), seed=73), timeout=0.5)
    for seed in (71, 72, 73):
        echo.server.logged(event="speech", seed=seed, outcome="cancelled")
    eventually(lambda: echo.server.metric("quaver_connections") == 2)


def test_calls_at_once_each_get_their_own_audio(echo):
    calls = [echo.stream(seed=seed, **frames(3)) for seed in range(12)]
    assert [audio_of(call) for call in calls] == [echo.whole(seed=seed, **frames(3)).audio_data for seed in range(12)]


def test_a_client_that_stops_reading_or_writing_is_dropped(serve, echo_model):
    client = Client(serve(echo_model, *GRPC, "--stall-timeout", 0.5, "--input-timeout", 0.5))
    call = client.stream(**LONG)
    next(call)
    assert client.server.logged(event="speech", outcome="cancelled")["frames"] < 500
    with failing(StatusCode.UNAVAILABLE):
        list(call)
    for messages in ([], [request()]):
        with client.typing(*messages) as (call, _), failing(StatusCode.DEADLINE_EXCEEDED, "input_timeout"):
            list(call)


def test_an_idle_connection_is_closed(serve, model):
    host, port = serve(model, *GRPC, "--idle-timeout", 0.2).others["gRPC"].split(":")
    with socket.create_connection((host, int(port)), timeout=PATIENCE) as connection:
        assert connection.makefile("rb").read()[3] == 4  # HTTP/2's settings, and in time the end


def test_idle_sockets_count_as_connections(serve, model):
    server = serve(model, *GRPC, "--max-connections", 2)
    host, port = server.others["gRPC"].split(":")
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_connection((host, int(port)), PATIENCE)) for _ in range(3)]
        assert [bool(connection.recv(1)) for connection in sockets] == [True, True, False]
        assert server.get("/health").status == 429
    eventually(lambda: server.metric("quaver_connections") == 1)


@pytest.mark.parametrize("limit", [("--max-streams", 1, "--max-wait", 0.1), ("--max-connections", 1)])
def test_overload_is_refused(serve, model, limit):
    client = Client(serve(model, *GRPC, *limit))
    call = client.stream(**LONG)
    next(call)
    with failing(StatusCode.RESOURCE_EXHAUSTED, "overloaded"):
        next(client.stream())
    call.cancel()


def test_the_key(serve, model):
    client = Client(serve(model, *GRPC, "--fixed-frames", 1, env={"QUAVER_API_KEY": "sesame"}))
    for metadata in ([], [("authorization", "Bearer sesamo")]):
        for name, message in [("Synthesize", request()), ("GetInfo", {})]:
            with failing(StatusCode.UNAUTHENTICATED, "invalid_api_key"):
                client.call(name, message, metadata=metadata)
        for name, message in [("SynthesizeStream", request()), ("SynthesizeLive", iter([request()]))]:
            with failing(StatusCode.UNAUTHENTICATED, "invalid_api_key"):
                next(client.call(name, message, metadata=metadata))
    answer = client.call("Synthesize", request(), metadata=[("authorization", "Bearer sesame")])
    assert answer.num_samples == FRAME_SAMPLES
    assert client.health() == client.call("Health", {}).status == 1


def test_sigterm_lets_speech_finish_and_refuses_more(serve, model):
    client = Client(serve(model, *GRPC, "--io-threads", 2))
    watch = client.channel.unary_stream("/grpc.health.v1.Health/Watch")(b"")
    assert numbered(next(watch))[1] == client.health(SERVICE) == 1
    call = client.stream(**frames(400))
    chunks = [next(call)]
    with client.typing() as (idle, _):
        eventually(lambda: client.server.metric("quaver_connections") == 4)
        client.server.process.terminate()
        with failing(StatusCode.UNAVAILABLE, "shutting_down"):
            next(idle)
    assert numbered(next(watch))[1] == client.health(SERVICE) == client.call("Health", {}).status == 2
    with failing(StatusCode.UNAVAILABLE, "shutting_down"):
        client.whole()
    chunks.extend(call)
    assert (len(audio_of(chunks)), chunks[-1].is_final) == (400 * FRAME_BYTES, True)
    assert client.server.process.wait(PATIENCE) == 0


def test_a_drain_that_runs_out_of_time_is_a_failure(serve, model):
    client = Client(serve(model, *GRPC, "--drain-timeout", 0.1))
    call = client.stream(**LONG)
    next(call)
    client.server.process.terminate()
    assert client.server.process.wait(PATIENCE) == 1
    with failing(StatusCode.UNAVAILABLE):
        list(call)


def test_other_machines_need_a_key(model):
    assert "QUAVER_API_KEY" in refusal("serve", "-m", model, "--port", 0, *GRPC, "--grpc-host", "0.0.0.0")


@pytest.mark.parametrize("protocol", ["GRPC", "WYOMING"])
def test_a_port_in_use_is_an_error(model, protocol):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as taken:
        port = str(taken.getsockname()[1])
        variables = environment({f"QUAVER_{protocol}": "1", f"QUAVER_{protocol}_PORT": port})
        assert f"cannot listen on 127.0.0.1:{port}" in refusal(
            "serve", "-m", model, "--port", 0, status=1, env=variables
        )


def test_reflection_describes_the_services(client):
    reflect = client.channel.stream_stream("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
    questions = [text_field(7, ""), text_field(4, SERVICE), text_field(4, "grpc.health.v1.Health")]
    services, speech, health = (numbered(answer) for answer in reflect(iter(questions), timeout=PATIENCE))
    assert SERVICE.encode() in services[6]
    assert b"SynthesizeLive" in speech[4]
    assert b"HealthCheckRequest" in health[4]


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not on the PATH, and Debian has no package of it")
def test_grpcurl(client):
    def grpcurl(data, name):
        command = ["grpcurl", "-plaintext", "-d", data, client.server.others["gRPC"], name]
        return json.loads(subprocess.check_output(command, timeout=PATIENCE))

    answer = grpcurl('{"text": "Привет мир", "language": 1}', f"{SERVICE}/Synthesize")
    same = client.whole(text="Привет мир", language=1, seed=int(answer["seed"]), trim_silence=True)
    assert base64.b64decode(answer["audio_data"]) == same.audio_data
    assert grpcurl("{}", "grpc.health.v1.Health/Check") == {"status": "SERVING"}
