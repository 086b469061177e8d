"""Wyoming, through the package that Home Assistant uses."""

import asyncio
import contextlib
import json
import socket

import pytest
from wyoming.audio import AudioChunk, AudioStart
from wyoming.client import AsyncClient
from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.info import Describe, Info
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

from program import quaver
from recordings import encoded, hum
from serving import PATIENCE, environment, serving

WYOMING = ("--wyoming", "--wyoming-port", 0)


class Client:
    def __init__(self, server, *events):
        port = int(server.others["Wyoming"].rpartition(":")[2])
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.file = self.socket.makefile("rwb")
        self.send(*events)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.file.close()
        self.socket.close()

    def send(self, *events):
        for event in events:
            write_event(event if isinstance(event, Event) else event.event(), self.file)

    def read(self):
        return read_event(self.file)

    def until(self, last):
        events = [self.read()]
        while events[-1].type != last:
            assert events[-1].type != "error", events[-1]
            events.append(self.read())
        return events

    def failure(self):
        """The error that ends the connection, with nothing before it that says the speech is complete."""
        *before, last = iter(self.read, None)
        assert {event.type for event in before} <= {"audio-start", "audio-chunk"}
        return Error.from_event(last)


def audio_of(events):
    return b"".join(AudioChunk.from_event(event).audio for event in events if event.type == "audio-chunk")


def streamed(*pieces, voice=None):
    """What Home Assistant sends."""
    whole = Synthesize("".join(pieces), voice)
    return [SynthesizeStart(voice), *map(SynthesizeChunk, pieces), whole, SynthesizeStop()]


def listen_like_home_assistant(server, events, meanwhile=lambda: None):
    """It skips errors, and only an exception from the client keeps it from taking what came for the whole speech."""

    async def listen():
        async with AsyncClient.from_uri(server.others["Wyoming"]) as client:
            for event in events:
                await client.write_event(event.event())
            heard = [await client.read_event()]
            meanwhile()
            with contextlib.suppress(OSError):
                while heard[-1] and heard[-1].type != "synthesize-stopped":
                    heard.append(await client.read_event())
            return heard

    return asyncio.run(asyncio.wait_for(listen(), PATIENCE))


def info_of(server):
    with Client(server, Describe()) as client:
        [program] = Info.from_event(client.read()).tts
    return program


@pytest.fixture(scope="module")
def server(model):
    with serving(model, *WYOMING, "--fixed-frames", 4, "--max-wait", 30) as running:
        yield running


@pytest.fixture(scope="module")
def echo(echo_model):
    with serving(echo_model, *WYOMING, "--max-wait", 30) as running:
        yield running


def test_each_voice_is_listed_for_each_language(server):
    program = info_of(server)
    assert program.installed
    assert program.supports_synthesize_streaming
    voices = {voice.name: voice.languages for voice in program.voices if voice.installed}
    assert len(voices) == 9 * 11
    assert sorted(voices["ryan"]) == ["de", "en", "es", "fr", "it", "ja", "ko", "pt", "ru", "zh"]
    assert voices["ryan-ru"] == ["ru"]


@pytest.mark.parametrize(
    ("voice", "fields"),
    [
        (None, {}),
        (SynthesizeVoice("serena"), {"voice": "serena"}),
        (SynthesizeVoice("ryan-ru"), {"voice": "ryan", "language": "ru"}),
        (SynthesizeVoice("uncle_fu-de"), {"voice": "uncle_fu", "language": "de"}),
        (SynthesizeVoice(language="fr-FR"), {"language": "fr"}),
    ],
)
def test_the_speech_is_that_of_http(server, voice, fields):
    with Client(server, Synthesize("Hello there.", voice)) as client:
        events = client.until("audio-stop")
    assert AudioStart.from_event(events[0]) == AudioStart(rate=24000, width=2, channels=1)
    # Wyoming has no seed, so the one that was drawn comes from the log.
    seed = [line["seed"] for line in server.log() if line["event"] == "speech"][-1]
    assert audio_of(events) == server.speak(seed=seed, trim_silence=True, **fields).body != b""


def test_saved_voices_are_listed_and_keep_their_names(serve, base_model, tmp_path):
    folder = {"QUAVER_VOICES_DIR": str(tmp_path / "voices")}
    server = serve(base_model, *WYOMING, "--fixed-frames", 2, env=folder)
    assert info_of(server).voices[0].name == "default"
    (clip := tmp_path / "clip.wav").write_bytes(encoded(hum()))
    quaver("voices", "add", "do-it", "--audio", clip, "--model", base_model, env=environment(folder))
    assert {"do-it", "do-it-ru"} <= {voice.name for voice in info_of(server).voices}
    for name in ("do-it", "do-it-ru"):
        with Client(server, Synthesize("Hello.", SynthesizeVoice(name))) as client:
            assert audio_of(client.until("audio-stop"))
    assert [line["voice"] for line in server.log() if line["event"] == "speech"] == ["do-it"] * 2


def test_streamed_text_is_spoken_once_and_before_it_ends(echo):
    events = streamed("One tw", "o three. ", "Four five.")
    with Client(echo, *events[:3]) as client:
        heard = client.until("audio-chunk")
        client.send(*events[3:])
        heard += client.until("synthesize-stopped")
        client.send(Ping("still there"))
        assert Pong.from_event(client.read()).text == "still there"
    assert [event.type for event in heard if event.type != "audio-chunk"] == [
        "audio-start",
        "audio-stop",
        "synthesize-stopped",
    ]
    line = echo.logged(event="speech", characters=len("One two three. Four five."), outcome="finished")
    assert len(audio_of(heard)) == round(line["audio_seconds"] * 48000)


def test_requests_sent_ahead_are_answered_in_order(server):
    skipped = [Event("select-program", {"name": "Quaver"}), Event("audio-chunk", payload=b"{\n" * 9000)]
    with Client(server, *skipped, Synthesize("One."), *streamed("Two."), Describe()) as client:
        kinds = [event.type for event in client.until("info") if event.type != "audio-chunk"]
    assert kinds == ["audio-start", "audio-stop"] * 2 + ["synthesize-stopped", "info"]


def test_an_event_may_arrive_in_any_pieces_with_data_in_both_places(server):
    data = json.dumps({"text": "Привет."}, ensure_ascii=False).encode()
    header = {"type": "synthesize", "data": {"text": 1, "voice": {"name": "sohee"}}, "data_length": len(data)}
    with Client(server) as client:
        client.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in json.dumps(header).encode() + b"\r\n" + data:
            client.socket.send(bytes([byte]))
        client.until("audio-stop")
    server.logged(event="speech", voice="sohee", characters=7)


def test_a_client_that_has_closed_its_side_is_still_told_the_voices(server):
    with Client(server, Describe()) as client:
        client.socket.shutdown(socket.SHUT_WR)
        assert client.read().type == "info"


@pytest.mark.parametrize(
    ("events", "code"),
    [
        ([Synthesize(" ")], "empty_input"),
        ([Synthesize("a" * 16385)], "input_too_large"),
        ([Synthesize("Hi.", SynthesizeVoice("nobody-ru"))], "invalid_request"),
        ([Event("synthesize", {"text": "Hi.", "voice": "ryan"})], "invalid_request"),
        ([Event("synthesize")], "invalid_request"),
        ([SynthesizeChunk("Hi.")], "invalid_request"),
        ([SynthesizeStart(), SynthesizeStart()], "invalid_request"),
        (streamed(" "), "empty_input"),
        (streamed(" " * 40_000, " " * 40_000), "input_too_large"),
    ],
)
def test_a_bad_request_is_refused(server, events, code):
    with Client(server, *events) as client:
        assert client.failure().code == code


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"{]\n", "expected JSON"),
        (b"{}\n", "type"),
        (b'{"type": "ping", "data": []}\n', "data"),
        (b'{"type": "ping", "data_length": 2}\n[]', "JSON object"),
        (b'{"type": "ping", "data_length": -1}\n', "data_length"),
        (b'{"type": "ping", "data_length": 2000000}\n', "data_length"),
        (b'{"type": "ping", "payload_length": 1e30}\n', "payload_length"),
        pytest.param(b"{" + b" " * 2_000_000, "a header holds", id="endless"),
    ],
)
def test_bad_framing_is_refused(server, data, words):
    with Client(server) as client:
        client.socket.sendall(data)
        assert words in client.failure().text


def test_a_request_from_a_web_page_is_closed_unanswered(server):
    with Client(server) as client:
        client.socket.sendall(b'POST / HTTP/1.1\r\nContent-Length: 22\r\n\r\n{"type": "describe"}\n')
        assert client.socket.recv(100) == b""
    server.logged(event="request", route="wyoming", code="not_wyoming")


def test_a_failure_never_looks_like_success(serve, model, echo):
    assert listen_like_home_assistant(echo, streamed("Hello."))[-1].type == "synthesize-stopped"
    endless = serve(model, *WYOMING)
    with Client(endless, Synthesize("Hi.")) as client:
        assert client.failure().code in ("frame_limit", "bad_speech")
    for events in (streamed("Hi."), streamed("Hi.", voice=SynthesizeVoice("nobody"))):
        with pytest.raises(asyncio.IncompleteReadError):
            listen_like_home_assistant(endless, events)


def test_a_drain_that_runs_out_of_time_is_a_failure(serve, echo_model):
    server = serve(echo_model, *WYOMING, "--drain-timeout", 0.1)
    with pytest.raises(asyncio.IncompleteReadError):
        listen_like_home_assistant(server, streamed("One two three ")[:2], server.process.terminate)
    assert server.process.wait(PATIENCE) == 1


def test_sigterm_lets_speech_finish_and_refuses_more(serve, echo_model):
    server = serve(echo_model, *WYOMING)
    events = streamed("One two three ", "four.")
    with Client(server), Client(server, *events[:2]) as client:
        client.until("audio-chunk")
        server.process.terminate()
        server.logged(event="draining", requests=1)
        with Client(server, Synthesize("Hi.")) as late:
            assert late.failure().code == "shutting_down"
        client.send(*events[2:])
        client.until("synthesize-stopped")
        assert server.process.wait(PATIENCE) == 0


def test_a_client_that_leaves_or_stalls_loses_its_speech(serve, model):
    server = serve(model, *WYOMING, "--fixed-frames", 2000, "--stall-timeout", 0.5, "--input-timeout", 0.5)
    with Client(server, Synthesize("Hi.")) as client:
        client.until("audio-chunk")
    server.logged(event="speech", outcome="cancelled", characters=3)
    with Client(server, *streamed("Hello.")) as client:
        assert server.logged(event="speech", outcome="cancelled", characters=6)["frames"] < 500
        assert client.failure().code == "stalled"
    with Client(server, SynthesizeStart()) as client:
        assert client.failure().code == "input_timeout"
    with Client(server) as client:
        assert client.read() is None


@pytest.mark.parametrize("limit", [("--max-streams", 1, "--max-wait", 0.1), ("--max-connections", 1)])
def test_overload_is_refused(serve, model, limit):
    server = serve(model, *WYOMING, "--fixed-frames", 2000, *limit)
    with Client(server, Synthesize("Hi.")) as first:
        first.until("audio-chunk")
        with Client(server, Synthesize("Hi.")) as second:
            assert second.failure().code == "overloaded"


def test_it_needs_no_key_and_opens_nothing_else(serve, model, tmp_path):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"wyoming-host": "127.0.0.2", "wyoming-port": 0, "api-key": "sesame"}))
    server = serve(model, "--wyoming", "--config", config, "--fixed-frames", 2)
    assert server.others["Wyoming"].startswith("tcp://127.0.0.2:")
    assert server.url.startswith("http://127.0.0.1:")
    assert server.speak().status == 401
    assert audio_of(listen_like_home_assistant(server, streamed("Hello.")))
