"""A client of each of the server's protocols. Options are named as in the C API, and each call yields its answer."""

import base64
import http.client
import json
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc
from websockets.sync.client import connect
from wyoming.event import Eventable, read_event, write_event
from wyoming.info import Describe
from wyoming.tts import Synthesize, SynthesizeChunk, SynthesizeStart, SynthesizeStop, SynthesizeVoice

from grpc_client import method

HOST = "127.0.0.1"
Answer = Iterator[bytes]


def fields(options: dict[str, Any], format_field: str = "response_format") -> dict[str, Any]:
    renamed = {"format": format_field, "instruct": "instructions", "max_frames": "max_new_tokens"}
    given: dict[str, Any] = {renamed.get(name, name): value for name, value in ({"format": "pcm"} | options).items()}
    if "layout" in given:
        given["non_streaming_mode"] = given.pop("layout") == "whole"
    if "dictionary" in given:
        given["dictionary"] = given["dictionary"].read_text()
    if "ref_audio" in given:
        given["ref_audio"] = "data:audio/wav;base64," + base64.b64encode(given["ref_audio"].read_bytes()).decode()
    return given


class Http:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection(HOST, port)

    def ask(
        self, route: str, body: dict[str, Any] | bytes | None = None, media_type: str = "application/json"
    ) -> Answer:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        self.connection.request("POST" if data else "GET", f"/v1/audio/{route}", data, {"Content-Type": media_type})
        with self.connection.getresponse() as response:
            if response.status != 200:
                raise RuntimeError(response.read().decode())
            yield from iter(response.read1, b"")

    def speak(self, text: str, **options: Any) -> Answer:
        return self.ask("speech", {"input": text} | fields(options))

    def batch(self, texts: list[str], **options: Any) -> Answer:
        answer = json.loads(
            b"".join(self.ask("speech/batch", {"items": [{"input": t} for t in texts]} | fields(options)))
        )
        return (base64.b64decode(result["audio_data"]) for result in answer["results"])

    def normalize(self, text: str) -> Answer:
        return self.ask("normalize", {"input": text})

    def add_voice(self, name: str, ref_audio: Path, ref_text: str) -> Answer:
        parts = {b"name": name.encode(), b"ref_text": ref_text.encode(), b"audio_sample": ref_audio.read_bytes()}
        part = b'--boundary\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
        form = b"".join(part % each for each in parts.items()) + b"--boundary--\r\n"
        return self.ask("voices", form, "multipart/form-data; boundary=boundary")

    def list_voices(self) -> Answer:
        return self.ask("voices")


class WebSocket:
    def __init__(self, port: int) -> None:
        self.url = f"ws://{HOST}:{port}/v1/audio/speech/ws"

    def speak(self, text: str, **options: Any) -> Answer:
        return self.live([text], **options)

    def live(self, pieces: list[str], **options: Any) -> Answer:
        with connect(self.url, subprotocols=["nari.speech.v1"], proxy=None, max_queue=None) as session:  # type: ignore[list-item]
            session.send(json.dumps({"type": "request.start"} | fields(options)))
            for sequence, text in enumerate(pieces):
                session.send(json.dumps({"type": "input_text.append", "sequence": sequence, "text": text}))
            session.send(json.dumps({"type": "input_text.end", "sequence": len(pieces)}))
            for message in session:
                if isinstance(message, bytes):
                    yield message
                elif json.loads(message)["type"] == "error":
                    raise RuntimeError(message)


class Grpc:
    def __init__(self, port: int) -> None:
        # By default the client starts a thread for each call.
        options = [("SingleThreadedUnaryStream", 1), ("grpc.enable_http_proxy", 0)]
        self.channel = grpc.insecure_channel(f"{HOST}:{port}", options)

    @staticmethod
    def request(options: dict[str, Any]) -> dict[str, Any]:
        given = fields(options, "audio_format")
        return given | {"audio_format": "AUDIO_FORMAT_" + given["audio_format"].upper().replace("PCM", "PCM_S16LE")}

    def speak(self, text: str, **options: Any) -> Answer:
        chunks = method(self.channel, "SynthesizeStream")({"text": text} | self.request(options))
        return (chunk.audio_data for chunk in chunks)

    def live(self, pieces: list[str], **options: Any) -> Answer:
        requests = [self.request(options), *({"text": text} for text in pieces)]
        return (chunk.audio_data for chunk in method(self.channel, "SynthesizeLive")(iter(requests)))

    def list_voices(self) -> Answer:
        return map(str.encode, method(self.channel, "GetInfo")({}).saved_voices)


class Wyoming:
    def __init__(self, port: int) -> None:
        connection = socket.create_connection((HOST, port))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # as asyncio's clients do
        self.file: Any = connection.makefile("rwb")

    def ask(self, requests: list[Eventable], last: str) -> Answer:
        for request in requests:
            write_event(request.event(), self.file)
        while (event := read_event(self.file)) and event.type != "error":
            if event.payload or event.type == "info":
                yield event.payload or event.data["tts"]
            if event.type == last:
                return
        raise RuntimeError(f"the request failed: {event}")

    def speak(self, text: str, layout: str = "whole", **options: Any) -> Answer:
        """Only streamed text has the streaming layout here."""
        return self.ask([Synthesize(text)], "audio-stop") if layout == "whole" else self.live([text], **options)

    def live(self, pieces: list[str], voice: str | None = None) -> Answer:
        start = SynthesizeStart(SynthesizeVoice(voice) if voice else None)
        return self.ask([start, *map(SynthesizeChunk, pieces), SynthesizeStop()], "synthesize-stopped")

    def list_voices(self) -> Answer:
        return self.ask([Describe()], "info")
