"""What the tests of the Pipecat and LiveKit services share."""

import asyncio
import json

from websockets.sync.client import connect

from serving import PATIENCE, SPEECH

RATE = 8000
SEEDED = {"seed": 1, "language": "en"}
# With the echo model, about half a minute.
STORY = " ".join(["Once upon a time there was a very long story that went on and on without any end."] * 8)


def said(server, text, **fields):
    """The 8 kHz samples of one sentence, by the bare protocol."""
    with connect(f"ws://127.0.0.1:{server.port}{SPEECH}/ws", subprotocols=["nari.speech.v1"]) as socket:
        socket.send(json.dumps({"type": "request.start", "sample_rate": RATE} | SEEDED | fields))
        socket.send(json.dumps({"type": "input_text.append", "sequence": 0, "text": text}))
        socket.send(json.dumps({"type": "input_text.end", "sequence": 1}))
        audio = b"".join(message for message in socket if isinstance(message, bytes))
    assert any(audio)
    return audio


def outcomes(server):
    return [line["outcome"] for line in server.log() if line["event"] == "speech"]


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.005)
