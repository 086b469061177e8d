"""A Pipecat service that speaks through a Quaver server."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Any

from pipecat.frames.frames import (
    AggregatedTextFrame,
    CancelFrame,
    EndFrame,
    Frame,
    TextType,
    TTSAudioRawFrame,
    TTSTextFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessorSetup
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TextAggregationMode, TTSService
from pipecat.utils.context.word_timestamp_tracker import WordTimestamp
from pipecat.utils.errors import ErrorCategory, classify_http_status_code
from pipecat.utils.tracing.service_decorators import traced_tts
from pipecat.utils.types import NOT_GIVEN, NotGiven

from ._live import DEFAULT_URL, Client, ServerError, Turn

__all__ = ["QuaverTTSService", "QuaverTTSSettings", "ServerError"]


@dataclass
class QuaverTTSSettings(TTSSettings):
    """Pipecat's `model`, `voice` and `language`, and these. `extra` holds any other field of a request."""

    instructions: str | None | NotGiven = field(default_factory=lambda: NOT_GIVEN)
    speed: float | None | NotGiven = field(default_factory=lambda: NOT_GIVEN)


@dataclass
class _Context:
    turn: Turn
    playing: asyncio.Task[None]
    held_text: deque[AggregatedTextFrame] = field(default_factory=deque)
    sentences_released: int = 0


class QuaverTTSService(TTSService):
    """Speaks a language model's reply while it is being written, at the pipeline's sample rate."""

    Settings = QuaverTTSSettings

    def __init__(
        self,
        *,
        base_url: str = DEFAULT_URL,
        api_key: str | None = None,
        settings: QuaverTTSSettings | None = None,
        text_aggregation_mode: TextAggregationMode = TextAggregationMode.TOKEN,
        max_consecutive_zero_audio_contexts: int = 0,
        **options: Any,
    ) -> None:
        """`api_key` is by default QUAVER_API_KEY. `options` are those of Pipecat's TTSService."""
        chosen = QuaverTTSSettings(model=None, voice=None, language=None, instructions=None, speed=None)
        chosen.apply_update(settings or QuaverTTSSettings())
        super().__init__(
            settings=chosen,
            text_aggregation_mode=text_aggregation_mode,
            max_consecutive_zero_audio_contexts=max_consecutive_zero_audio_contexts,
            push_start_frame=True,
            push_stop_frames=True,
            **options,
        )
        # Pipecat plays its contexts in turn, so making them together would only take other callers' capacity.
        self._client = Client(base_url, api_key, one_at_a_time=True)
        self._contexts: dict[str | None, _Context] = {}

    def can_generate_metrics(self) -> bool:
        return True

    @property
    def supports_processing_metrics(self) -> bool:
        return False

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        try:
            await self._client.connect()
            await self._call_event_handler("on_connected")
        except ServerError as error:
            await self._report(error)

    async def stop(self, frame: EndFrame) -> None:
        for context in self._contexts.values():
            context.turn.end()
        await super().stop(frame)

    async def cancel(self, frame: CancelFrame) -> None:
        await super().cancel(frame)
        await self._drop(*self._contexts)

    async def cleanup(self) -> None:
        await self._drop(*self._contexts)
        await self._client.close()
        await self._call_event_handler("on_disconnected")
        await super().cleanup()

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        # Sentences from an aggregator upstream come without the spaces between them.
        if isinstance(frame, AggregatedTextFrame) and frame.text_type != TextType.TOKEN:
            await self.flush_audio()

    @traced_tts
    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        turn = self._contexts[context_id].turn
        turn.write(text)
        if context_id != self._turn_context_id:  # no end of a turn will follow
            turn.end()
        elif self._text_aggregation_mode == TextAggregationMode.SENTENCE:
            turn.flush()
        await self.start_tts_usage_metrics(text)
        yield None

    async def flush_audio(self, context_id: str | None = None) -> None:
        """With a context, as Pipecat calls it, ends that turn's text. With none, ends the current sentence."""
        if context := self._contexts.get(context_id or self._turn_context_id):
            context.turn.end() if context_id else context.turn.flush()

    async def create_audio_context(self, context_id: str) -> None:
        await super().create_audio_context(context_id)
        if context_id not in self._contexts:
            turn = Turn(self._client, self._fields())
            self._contexts[context_id] = _Context(turn, self.create_task(self._play(context_id, turn)))

    async def append_to_audio_context(self, context_id: str | None, frame: Frame | WordTimestamp | None) -> None:
        if isinstance(frame, AggregatedTextFrame) and context_id in self._contexts:
            self._contexts[context_id].held_text.append(frame)
            await self._release_text(context_id)
        else:
            await super().append_to_audio_context(context_id, frame)

    async def on_turn_context_created(self, context_id: str) -> None:
        if not self._contexts:
            self._client.warm()

    async def on_audio_context_interrupted(self, context_id: str) -> None:
        await self._drop(context_id)

    async def on_audio_context_completed(self, context_id: str) -> None:
        context = self._contexts.get(context_id)
        if context and context.turn.busy:  # text came just as the context timed out
            await self._start_audio_context(context_id)
        else:
            await self._drop(context_id)

    async def _update_settings(self, delta: TTSSettings) -> dict[str, Any]:  # type: ignore[override]
        changed = await super()._update_settings(delta)
        if changed and (context := self._contexts.get(self._turn_context_id)):
            context.turn.configure(self._fields())
        return changed

    def _fields(self) -> dict[str, Any]:
        return self._settings.given_fields() | {"sample_rate": self.sample_rate}

    async def _play(self, context_id: str, turn: Turn) -> None:
        async def on_audio(audio: bytes) -> None:
            frame = TTSAudioRawFrame(audio, self.sample_rate, 1, context_id=context_id)
            await self.append_to_audio_context(context_id, frame)

        holding = self.create_task(self._hold_open(context_id, turn))
        try:
            await turn.play(on_audio, lambda: self._release_text(context_id))
        except ServerError as error:
            await self._report(error)
        finally:
            await self.cancel_task(holding)
        # The rest of a failed turn is dropped, as it would start in mid-sentence.
        await turn.ended.wait()
        await self.remove_audio_context(context_id)

    async def _release_text(self, context_id: str | None) -> None:
        """Text that passes the output counts as said, so a sentence's waits for its audio."""
        context = self._contexts[context_id]
        while context.held_text:
            if isinstance(context.held_text[0], TTSTextFrame):
                if context.sentences_released >= context.turn.sentences_begun and not context.turn.spoken:
                    return
                context.sentences_released += 1
            await super().append_to_audio_context(context_id, context.held_text.popleft())

    async def _hold_open(self, context_id: str, turn: Turn) -> None:
        """Pipecat closes a context that gets no audio for a while, and a slow machine sends whole sentences."""
        while True:
            await asyncio.sleep(self._stop_frame_timeout_s / 4)
            if turn.busy:
                self._refresh_audio_context(context_id)

    async def _drop(self, *context_ids: str | None) -> None:
        for context_id in context_ids:
            if context := self._contexts.pop(context_id, None):
                context.turn.end()
                await self.cancel_task(context.playing)

    async def _report(self, error: ServerError) -> None:
        if error.status is None:
            category = ErrorCategory.CONNECTIVITY
            await self._call_event_handler("on_connection_error", str(error))
        else:
            # After an invalid request Pipecat never uses a service again, but one turn's text may be all that is wrong.
            category = ErrorCategory.APPLICATION if error.status == 400 else classify_http_status_code(error.status)
        await self.push_error(str(error), exception=error, category=category)
