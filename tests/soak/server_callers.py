"""Callers of one server, over each of its protocols."""

import base64
import collections
import contextlib
import json
import re
import socket

import grpc
from wyoming.ping import Ping
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeVoice

import test_grpc
import test_websocket
import test_wyoming
from serving import FRAME_BYTES, SPEECH, eventually, frames, read_answer, speech
from soaking import ENDLESS, FRAMES, SAVED, STALLED, Case, Ledger, recording, transcript
from uploads import VOICES, data_url, upload

ROUND_SECONDS = 600  # at most, on a machine that is busy with other things
FORMATS = ["pcm", "wav", "mp3", "opus", "flac", "aac", "mulaw"]
BAD_FIELDS = [{"voice": "nobody"}, {"speed": 99}, {"sample_rate": 5}, {"temperature": -1}, {"top_p": 7}]
BAD_HTTP_FIELDS = [*BAD_FIELDS, {"ref_audio": data_url(b"no recording")}, {"response_format": "tape"}]


def options(case):
    """The fields that every protocol but Wyoming spells alike. The models are greedy unless told otherwise."""
    if isinstance(case.voice, str):
        voice = {"voice": case.voice}
    else:
        voice = {"ref_audio": data_url(recording(case.voice)), "ref_text": transcript(case.voice)}
    sampling = {"seed": case.number, "do_sample": case.seeded, "trim_silence": not case.seeded}
    return voice | sampling | frames(case.frames)


def body(case):
    return speech(input=case.text, response_format=case.format, stream=not case.buffered, **options(case))


def whole(answer):
    assert (answer.status, answer.complete) == (200, True), answer.body[:300]
    return answer.body


def alone(server, case):
    if case.frames == ENDLESS:
        return alone(server, case._replace(frames=FRAMES))[:FRAME_BYTES]
    if case.live:
        return test_websocket.spoken(server, case.text, response_format=case.format, **options(case))
    return whole(server.request("POST", SPEECH, body(case)))


def save(server, name, clip):
    whole(upload(server, name, audio_sample=recording(clip), ref_text=transcript(clip)))


def formatted(case):
    return case._replace(format=FORMATS[case.number % len(FORMATS)])


class ServerCallers:
    def __init__(self, server):
        self.server = server
        self.ledger = Ledger()
        self.grpc = test_grpc.Client(server)
        self.later = collections.deque()  # what stalled readers do once the others have had their round
        for name, clip in (SAVED | {"contested": 0}).items():
            save(server, name, clip)

    def kinds(self):
        http = {self.streamed: 14, self.buffered: 7, self.events: 6, self.batch: 2, self.http_cancel: 4}
        http |= {self.http_bad: 5, self.cut_short: 1, self.voice_life: 1, self.contested_voice: 2}
        websocket = {self.websocket: 8, self.websocket_cancel: 3, self.websocket_bad: 2}
        rpc = {self.unary: 7, self.grpc_stream: 7, self.grpc_live: 7, self.grpc_cancel: 4, self.grpc_bad: 3}
        wyoming = {self.wyoming: 9, self.wyoming_cancel: 2, self.wyoming_bad: 2}
        stalls = [self.http_stall, self.websocket_stall, self.grpc_stall, self.wyoming_stall]
        usual = {kind: weight * 2 for kind, weight in (http | websocket | rpc | wyoming).items()}
        return usual | dict.fromkeys(stalls, 1)

    def settle(self):
        while self.later:
            self.later.pop()()
        self.grpc.channel.close()
        for gauge, idle in {"connections": 1, "streams_running": 0, "streams_waiting": 0}.items():
            eventually(lambda gauge=gauge, idle=idle: self.server.metric(f"quaver_{gauge}") == idle)
        self.grpc = test_grpc.Client(self.server)

    def assert_metrics_agree(self):
        served = collections.Counter()
        pattern = r'^quaver_(?:speech|http_requests)_total{.*(?:outcome|status)="(\w+)"} (\d+)$'
        for label, count in re.findall(pattern, self.server.get("/metrics").body.decode(), re.MULTILINE):
            served[label] += int(count)
        counted = self.ledger.outcomes.copy()
        del served["200"], served["101"], counted["voice saved or deleted"], counted["refused by the WebSocket"]
        # One that is hung up on at once may or may not have started.
        assert 0 <= served.pop("cancelled") - counted.pop("cancelled") <= counted.pop("hung up")
        assert served.pop("422") == counted["frame_limit"]
        assert served == counted

    def refused(self, answer, status):
        assert answer.status == status, answer.body[:300]
        self.ledger.count(str(status))

    def stall(self, case, read_rest, close):
        """A reader that has stopped goes on, or leaves, after the round."""

        def finish():
            if case.frames == ENDLESS:
                self.ledger.count("cancelled")
            else:
                self.ledger.heard(read_rest(), case)
            close()

        self.later.append(finish)

    # HTTP

    def post(self, case, **fields):
        return self.server.request("POST", SPEECH, body(case) | fields)

    def streamed(self, turn):
        case = formatted(turn.case())
        self.ledger.heard(whole(self.post(case)), case)

    def buffered(self, turn):
        """Two on one connection."""
        with self.server.connect() as connection:
            for case in (formatted(turn.case(buffered=True)) for _ in range(2)):
                connection.request("POST", SPEECH, json.dumps(body(case)))
                self.ledger.heard(whole(read_answer(connection.getresponse())), case)

    def events(self, turn):
        case = formatted(turn.case())
        lines = whole(self.post(case, stream_format="sse")).splitlines()
        *deltas, done = (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))
        assert done["usage"]["output_tokens"] == FRAMES
        self.ledger.heard(b"".join(base64.b64decode(delta["audio"]) for delta in deltas), case)

    def batch(self, turn):
        cases = [formatted(turn.case(buffered=True)) for _ in range(turn.rng.randrange(1, 7))]
        items = [{"input": "Hello.", **turn.rng.choice(BAD_HTTP_FIELDS)}, *map(body, cases)]
        bad, *results = json.loads(whole(self.server.request("POST", f"{SPEECH}/batch", {"items": items})))["results"]
        assert bad["code"] == "invalid_request"
        for case, result in zip(cases, results, strict=True):
            self.ledger.heard(base64.b64decode(result["audio_data"]), case)

    def http_cancel(self, turn):
        case = turn.case(frames=ENDLESS, buffered=turn.rng.random() < 0.2)
        with self.server.connect() as connection:
            connection.request("POST", SPEECH, json.dumps(body(case)))
            if case.buffered or turn.rng.random() < 0.3:
                return self.ledger.count("hung up")
            with connection.getresponse() as response:
                return self.ledger.heard(response.read(FRAME_BYTES), case, outcome="cancelled")

    def http_stall(self, turn):
        case, stack = turn.case(frames=turn.rng.choice([STALLED, ENDLESS])), contextlib.ExitStack()
        connection = stack.enter_context(self.server.connect())
        connection.request("POST", SPEECH, json.dumps(body(case)))
        response = stack.enter_context(connection.getresponse())
        self.stall(case, lambda: whole(read_answer(response)), stack.close)

    def http_bad(self, turn):
        case = turn.case(recordings=False)
        match turn.rng.randrange(8):
            case 0:
                self.refused(self.server.request("POST", SPEECH, json.dumps(body(case))[:-9]), 400)
            case 1:
                self.refused(self.post(case, model=turn.name), 404)
            case 2:
                self.refused(self.server.get(f"/{turn.name}"), 404)
            case 3:
                self.refused(upload(self.server, turn.name, audio_sample=turn.rng.randbytes(999)), 400)
            case 4:
                with self.server.socket() as connection:
                    connection.sendall(
                        f"POST {SPEECH} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n".encode()
                    )
                    connection.shutdown(socket.SHUT_WR)
                    assert not connection.recv(1)
                self.ledger.count("hung up")
            case _:
                self.refused(self.post(case, **turn.rng.choice(BAD_HTTP_FIELDS)), 400)

    def cut_short(self, turn):
        assert self.post(turn.case(buffered=True), ignore_eos=False).error(422)["code"] == "frame_limit"
        self.ledger.count("frame_limit")

    def save(self, name, clip):
        save(self.server, name, clip)
        self.ledger.count("voice saved or deleted")

    def voice_life(self, turn):
        """It is saved, replaced and deleted, and each change holds at once."""
        case = turn.case()._replace(voice=turn.name)
        for clip in (turn.one_off(), turn.rng.choice([*SAVED.values()])):
            self.save(turn.name, clip)
            self.ledger.heard(whole(self.post(case)), case._replace(voice=clip))
        whole(self.server.request("DELETE", f"{VOICES}/{turn.name}"))
        self.ledger.count("voice saved or deleted")
        self.refused(self.post(case), 400)

    def contested_voice(self, turn):
        """While others replace a voice, speech is wholly the old one's or the new one's."""
        self.save("contested", turn.rng.randrange(2))
        case = Case(turn.rng.randrange(10), "contested")
        self.ledger.heard(whole(self.post(case)), case._replace(voice=0), case._replace(voice=1))

    # The WebSocket

    def websocket(self, turn):
        with test_websocket.session(self.server) as client:
            for case in (formatted(turn.case(live=True)) for _ in range(turn.rng.randrange(1, 4))):
                client.start(keep_open=True, response_format=case.format, **options(case))
                self.ledger.heard(client.say(*case.pieces(turn.rng)), case)

    def speaking(self, client, case):
        client.start(**options(case))
        client.input("append", text=case.text)
        client.input("end")
        client.until_frames(1)

    def websocket_cancel(self, turn):
        case = turn.case(live=True, frames=ENDLESS)
        with test_websocket.session(self.server) as client:
            self.speaking(client, case)
            if turn.rng.random() < 0.5:
                client.send("response.cancel")
                assert client.until("response.done")["stop_reason"] == "cancelled"
        self.ledger.heard(client.audio[:FRAME_BYTES], case, outcome="cancelled")

    def websocket_stall(self, turn):
        case, stack = turn.case(live=True, frames=turn.rng.choice([STALLED, ENDLESS])), contextlib.ExitStack()
        client = stack.enter_context(
            test_websocket.session(self.server, max_queue=1, close_timeout=0, ping_interval=None)
        )
        self.speaking(client, case)

        def read_rest():
            assert client.until("response.done")["stop_reason"] == "stop"
            return client.audio

        self.stall(case, read_rest, stack.close)

    def websocket_bad(self, turn):
        start = json.dumps(test_websocket.START | turn.rng.choice(BAD_HTTP_FIELDS))
        with test_websocket.session(self.server) as client:
            client.connection.send(turn.rng.choice([start, start, start[:-3], turn.rng.randbytes(20)]))
            assert client.failure() == ("invalid_request", 1008)
        self.ledger.count("refused by the WebSocket")

    # gRPC

    def message(self, case):
        kind = "PCM_S16LE" if case.format == "pcm" else case.format.upper()
        return {"text": case.text, "audio_format": f"AUDIO_FORMAT_{kind}", **options(case)}

    def unary(self, turn):
        case = formatted(turn.case(recordings=False, buffered=True))
        answer = self.grpc.whole(request_id=turn.name, **self.message(case))
        assert answer.request_id == turn.name
        self.ledger.heard(answer.audio_data, case)

    def grpc_stream(self, turn):
        """On a channel of its own, where the other calls share one."""
        case, client = formatted(turn.case(recordings=False)), test_grpc.Client(self.server)
        with client.channel:
            self.ledger.heard(test_grpc.audio_of(client.stream(**self.message(case))), case)

    def grpc_live(self, turn):
        case = formatted(turn.case(recordings=False, live=True))
        first, second = case.pieces(turn.rng)
        chunks = self.grpc.live(self.message(case) | {"text": first}, {"text": second})
        self.ledger.heard(test_grpc.audio_of(chunks), case)

    def grpc_cancel(self, turn):
        case = turn.case(recordings=False, frames=ENDLESS, live=turn.rng.random() < 0.5)
        message = self.message(case)
        call = self.grpc.call("SynthesizeLive", iter([message])) if case.live else self.grpc.stream(**message)
        if turn.rng.random() < 0.3:
            self.ledger.count("hung up")
        else:
            self.ledger.heard(next(call).audio_data[:FRAME_BYTES], case, outcome="cancelled")
        call.cancel()

    def grpc_stall(self, turn):
        case = turn.case(recordings=False, frames=turn.rng.choice([STALLED, ENDLESS]))
        call = self.grpc.call("SynthesizeStream", self.message(case), timeout=ROUND_SECONDS)
        first = next(call)
        self.stall(case, lambda: test_grpc.audio_of([first, *call]), call.cancel)

    def grpc_bad(self, turn):
        message = self.message(turn.case(recordings=False)) | turn.rng.choice(BAD_FIELDS)
        calls = [
            self.grpc.whole,
            lambda **fields: next(self.grpc.stream(**fields)),
            lambda **fields: self.grpc.live(fields),
        ]
        with test_grpc.failing(grpc.StatusCode.INVALID_ARGUMENT, "invalid_request"):
            turn.rng.choice(calls)(**message)
        self.ledger.count("400")

    # Wyoming, which has no seed

    def wyoming_cases(self, turn, count):
        cases = [turn.case(recordings=False, seeded=False, live=turn.rng.random() < 0.5) for _ in range(count)]
        client = test_wyoming.Client(self.server)
        for case in cases:
            voice = SynthesizeVoice(case.voice)
            live = test_wyoming.streamed(*case.pieces(turn.rng), voice=voice)
            client.send(*live if case.live else [Synthesize(case.text, voice)])

        def listen():
            with client:
                for case in cases:
                    events = client.until("synthesize-stopped" if case.live else "audio-stop")
                    self.ledger.heard(test_wyoming.audio_of(events), case)

        return listen

    def wyoming(self, turn):
        self.wyoming_cases(turn, turn.rng.randrange(1, 3))()

    def wyoming_stall(self, turn):
        self.later.append(self.wyoming_cases(turn, 20))

    def wyoming_cancel(self, turn):
        with test_wyoming.Client(self.server, SynthesizeStart(), SynthesizeChunk(turn.name[:3]), Ping()) as client:
            client.until("pong")
        self.ledger.count("cancelled")

    def wyoming_bad(self, turn):
        event = turn.rng.choice([Synthesize("Hello.", SynthesizeVoice(turn.name)), SynthesizeChunk("Too soon.")])
        with test_wyoming.Client(self.server, event) as client:
            assert client.failure().code == "invalid_request"
        self.ledger.count("400")
