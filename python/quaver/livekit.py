"""A LiveKit Agents plugin that speaks through a Quaver server."""

import asyncio
from typing import Any

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    APIConnectionError,
    APIConnectOptions,
    APIStatusError,
    tts,
    utils,
)

from ._live import DEFAULT_URL, Client, ServerError, Turn

__all__ = ["TTS"]


class TTS(tts.TTS):
    """Speaks a language model's reply while it is being written."""

    def __init__(
        self, *, base_url: str = DEFAULT_URL, api_key: str | None = None, sample_rate: int = 24000, **fields: Any
    ) -> None:
        """`api_key` is by default QUAVER_API_KEY. `fields` are a request's: `voice`, `language`, `speed` and so on."""
        super().__init__(capabilities=tts.TTSCapabilities(streaming=True), sample_rate=sample_rate, num_channels=1)
        self._client = Client(base_url, api_key)
        self._fields = fields

    @property
    def model(self) -> str:
        return self._fields.get("model") or "qwen3-tts"

    @property
    def provider(self) -> str:
        return "Quaver"

    def update_options(self, **fields: Any) -> None:
        """Changes these fields for the turns that start from now on. None restores a default."""
        if "sample_rate" in fields:
            raise ValueError("the sample rate cannot be changed")
        self._fields |= fields

    def prewarm(self) -> None:
        self._client.warm()

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return _WholeText(tts=self, input_text=text, conn_options=conn_options)

    def stream(self, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS) -> tts.SynthesizeStream:
        self.prewarm()
        return _LiveText(tts=self, conn_options=conn_options)

    async def aclose(self) -> None:
        await self._client.close()

    def _begin(self, emitter: tts.AudioEmitter, stream: bool) -> Turn:
        request_id = utils.shortuuid()
        emitter.initialize(
            request_id=request_id, sample_rate=self.sample_rate, num_channels=1, mime_type="audio/pcm", stream=stream
        )
        if stream:
            emitter.start_segment(segment_id=request_id)
        return Turn(self._client, self._fields | {"sample_rate": self.sample_rate})


async def _play(turn: Turn, emitter: tts.AudioEmitter, options: APIConnectOptions) -> None:
    heard = False

    async def on_audio(audio: bytes) -> None:
        nonlocal heard
        heard = True
        emitter.push(audio)

    try:
        await turn.play(on_audio, timeout=options.timeout)
    except ServerError as error:
        # Another try would repeat what has been heard.
        retryable = error.transient and not heard
        if error.status is None:
            raise APIConnectionError(str(error), retryable=retryable) from error
        raise APIStatusError(
            str(error), status_code=error.status, request_id=error.request_id, retryable=retryable
        ) from error


class _WholeText(tts.ChunkedStream):
    _tts: TTS

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        turn = self._tts._begin(output_emitter, stream=False)
        turn.write(self.input_text)
        turn.end()
        await _play(turn, output_emitter, self._conn_options)


class _LiveText(tts.SynthesizeStream):
    _tts: TTS

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        turn = self._tts._begin(output_emitter, stream=True)
        writing = asyncio.create_task(self._write(turn))
        try:
            await _play(turn, output_emitter, self._conn_options)
        finally:
            await utils.aio.cancel_and_wait(writing)

    async def _write(self, turn: Turn) -> None:
        try:
            async for piece in self._input_ch:
                if isinstance(piece, str):
                    self._mark_started()
                    turn.write(piece)
                else:
                    turn.flush()
        finally:
            turn.end()
