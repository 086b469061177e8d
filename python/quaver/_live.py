"""Live text over the server's WebSocket, for the voice agent frameworks."""

import asyncio
import contextlib
import itertools
import json
import logging
import os
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from typing import Any

from websockets import ConnectionClosed, InvalidStatus, State, Subprotocol, WebSocketException
from websockets.asyncio.client import ClientConnection, connect

from .errors import Error

DEFAULT_URL = "http://127.0.0.1:8000"
# The model cannot finish a sentence that has no end, and the server gives up on text that has stopped coming.
PAUSE_SECONDS = 2.0
PING_SECONDS = 10.0
CONNECT_SECONDS = 10.0
CLOSE_SECONDS = 2.0
# As JSON a character takes up to 12 bytes, and a message holds 65,536.
PIECE_CHARACTERS = 4096
FIXED_FIELDS = {"response_format": "pcm", "keep_open": True, "sentence_events": True}

OnAudio = Callable[[bytes], Awaitable[None]]
OnProgress = Callable[[], Awaitable[None]]
logger = logging.getLogger("quaver")


class ServerError(Error):
    """Speech that was refused or cut short. `status` is the nearest one of HTTP, or None for a failed connection."""

    def __init__(self, message: str, status: int | None = None, request_id: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.request_id = request_id

    @property
    def transient(self) -> bool:
        return self.status is None or self.status == 429 or self.status >= 500


def _error_from(event: dict[str, Any]) -> ServerError:
    error = event["error"]
    other = 500 if error["type"] == "server_error" else 400
    status = {"overloaded": 429, "shutting_down": 503}.get(error["code"], other)
    return ServerError(f"{error['message']} ({error['code']})", status, event["request_id"])


async def _ignore(*_: bytes) -> None:
    pass


class _Response:
    """The client's half of one response. Its messages are kept, so that they can be sent again."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.sample_rate: int = fields["sample_rate"]
        self.heard = False
        self._start = json.dumps({**fields, "type": "request.start", **FIXED_FIELDS})
        self._inputs: list[str] = []
        self._grown = asyncio.Event()

    def add(self, action: str, **members: str) -> None:
        self._inputs.append(json.dumps({"type": f"input_text.{action}", "sequence": len(self._inputs), **members}))
        self._grown.set()

    async def send(self, socket: ClientConnection) -> None:
        with contextlib.suppress(ConnectionClosed):  # the reader finds the reason
            await socket.send(self._start)
            for sequence in itertools.count():
                if sequence == len(self._inputs):
                    self._grown.clear()
                    await self._grown.wait()
                await socket.send(self._inputs[sequence])

    async def receive(self, socket: ClientConnection, on_audio: OnAudio, on_sentence: OnProgress) -> None:
        """Reads up to the response's end, or raises why there is none."""
        try:
            while True:
                message = await socket.recv()
                if isinstance(message, bytes):
                    self.heard = True
                    await on_audio(message)
                    continue
                event = json.loads(message)
                if event["type"] == "response.done":
                    return
                if event["type"] == "error":
                    raise _error_from(event)
                if event["type"] == "response.sentence":
                    await on_sentence()
                if "ignored" in event:
                    logger.warning("Quaver ignored these settings: %s", ", ".join(event["ignored"]))
        except ConnectionClosed as closed:
            raise ServerError(f"the connection to Quaver was lost: {closed}") from closed


class Client:
    """The sockets to one server. Each carries one response at a time, and stays open for the next."""

    def __init__(self, base_url: str, api_key: str | None, *, one_at_a_time: bool = False) -> None:
        address = re.fullmatch(r"(?:http|ws)(s?://.+?)(?:/v1)?/?", base_url)
        if not address:
            raise ValueError(f"expected a base_url such as {DEFAULT_URL}")
        self._url = f"ws{address[1]}/v1/audio/speech/ws"
        key = (os.environ.get("QUAVER_API_KEY", "") if api_key is None else api_key).strip()
        if not re.fullmatch("[!-~]*", key):
            raise ValueError("the API key must be printable ASCII without spaces")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._one_at_a_time = asyncio.Lock() if one_at_a_time else contextlib.nullcontext()
        self._connecting = asyncio.Lock()
        self._idle: list[ClientConnection] = []
        self._chores: set[asyncio.Task[None]] = set()
        self._warming: asyncio.Task[None] | None = None

    async def connect(self, timeout: float = CONNECT_SECONDS) -> None:
        """Sees that a socket is open and idle."""
        async with self._connecting:
            self._idle = [socket for socket in self._idle if socket.state is State.OPEN]
            if self._idle:
                return
            try:
                socket = await connect(
                    self._url,
                    subprotocols=[Subprotocol("nari.speech.v1")],
                    additional_headers=self._headers,
                    compression=None,
                    max_size=None,
                    open_timeout=timeout,
                    ping_interval=PING_SECONDS,
                    close_timeout=CLOSE_SECONDS,
                )
            except InvalidStatus as refusal:
                status = refusal.response.status_code
                reason = bytes(refusal.response.body or b"")[:300].decode(errors="replace")
                raise ServerError(f"Quaver refused the connection with {status}: {reason}", status) from refusal
            except (OSError, WebSocketException) as error:
                raise ServerError(f"cannot connect to Quaver: {error!r}") from error
            self._idle.append(socket)

    def warm(self) -> None:
        """Connects in the background. A failure is left for the next speech to meet and report."""

        async def try_to_connect() -> None:
            with contextlib.suppress(ServerError):
                await self.connect()

        if not self._warming or self._warming.done():
            self._warming = self._start(try_to_connect())

    async def close(self) -> None:
        if self._warming:
            self._warming.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        while self._idle:
            await self._idle.pop().close()

    async def respond(self, response: _Response, on_audio: OnAudio, on_sentence: OnProgress, timeout: float) -> None:
        async with self._one_at_a_time:
            # A socket may lead to a replica that is full, leaving or gone, and a new one to another.
            for last_try in (False, True):
                await self.connect(timeout)
                try:
                    await self._exchange(self._idle.pop(), response, on_audio, on_sentence)
                    return
                except ServerError as error:
                    if last_try or response.heard or not error.transient:
                        raise
                    while self._idle:
                        self._idle.pop().transport.abort()

    async def _exchange(
        self, socket: ClientConnection, response: _Response, on_audio: OnAudio, on_sentence: OnProgress
    ) -> None:
        sending = asyncio.create_task(response.send(socket))
        try:
            await response.receive(socket, on_audio, on_sentence)
            self._idle.append(socket)
        except asyncio.CancelledError:
            self._start(self._cancel(socket, response))
            raise
        except Exception:
            socket.transport.abort()
            raise
        finally:
            sending.cancel()

    async def _cancel(self, socket: ClientConnection, response: _Response) -> None:
        """The socket is used again only once the last audio of the response has been read and dropped."""
        try:
            async with asyncio.timeout(CLOSE_SECONDS):
                await socket.send(json.dumps({"type": "response.cancel"}))
                await response.receive(socket, _ignore, _ignore)
            self._idle.append(socket)
        except (ServerError, ConnectionClosed, TimeoutError):
            socket.transport.abort()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._chores.discard)
        return chore


class Turn:
    """One turn of an agent. Its text is written as it comes, and goes out as one response, or one after each pause."""

    def __init__(self, client: Client, fields: Mapping[str, Any]) -> None:
        self.ended = asyncio.Event()
        self.sentences_begun = 0
        self._client = client
        self._fields = fields
        self._responses: asyncio.Queue[_Response | None] = asyncio.Queue()
        self._begun = self._finished = 0  # responses
        self._failed = False
        self._open: _Response | None = None
        self._pause_timer: asyncio.TimerHandle | None = None

    @property
    def busy(self) -> bool:
        """Whether audio is still to come for the text so far."""
        return self._finished < self._begun and not self._failed

    @property
    def spoken(self) -> bool:
        """Whether there has been text, and all of its audio has come."""
        return 0 < self._begun == self._finished

    def write(self, text: str) -> None:
        if not self._open:
            if not text.strip():
                return
            self._open = _Response(self._fields)
            self._responses.put_nowait(self._open)
            self._begun += 1
        for start in range(0, len(text), PIECE_CHARACTERS):
            self._open.add("append", text=text[start : start + PIECE_CHARACTERS])
        if self._pause_timer:
            self._pause_timer.cancel()
        self._pause_timer = asyncio.get_running_loop().call_later(PAUSE_SECONDS, self._end_response)

    def flush(self) -> None:
        """Ends the sentence."""
        if self._open:
            self._open.add("flush")

    def configure(self, fields: Mapping[str, Any]) -> None:
        """Sets how the text from here on is spoken."""
        self._end_response()
        self._fields = fields

    def end(self) -> None:
        self._end_response()
        self._responses.put_nowait(None)
        self.ended.set()

    async def play(
        self, on_audio: OnAudio, on_progress: OnProgress = _ignore, timeout: float = CONNECT_SECONDS
    ) -> None:
        """Passes on 16-bit samples until all is said, or raises ServerError. Cancelling it cancels the speech.

        `on_progress` is awaited before each sentence and after each response.
        """

        async def on_sentence() -> None:
            self.sentences_begun += 1
            await on_progress()

        while response := await self._responses.get():
            try:
                await self._client.respond(response, on_audio, on_sentence, timeout)
            except Exception:
                self._failed = True
                raise
            if not response.heard:
                # Text such as an emoji has no sound, and both frameworks take no audio for a failure.
                await on_audio(bytes(2 * (response.sample_rate // 100)))
            self._finished += 1
            await on_progress()

    def _end_response(self) -> None:
        if self._open:
            self._open.add("end")
            self._open = None
