"""quaver.pipecat in a real pipeline, whose output transport is a telephone line."""

import asyncio
import contextlib
import itertools
import signal

import pytest
from pipecat.frames import frames
from pipecat.metrics.metrics import TTFBMetricsData, TTSUsageMetricsData
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.tts_service import TextAggregationMode
from pipecat.transcriptions.language import Language
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.utils.errors import ErrorCategory
from pipecat.workers.runner import WorkerRunner

from agent_calls import RATE, STORY, outcomes, said, until
from quaver import _live
from quaver.pipecat import QuaverTTSService

pytestmark = pytest.mark.anyio
START, END = frames.LLMFullResponseStartFrame, frames.LLMFullResponseEndFrame
Text = frames.LLMTextFrame


class Tap(FrameProcessor):
    """Notes what the service sends on."""

    def __init__(self):
        super().__init__()
        self.frames = []

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if direction == FrameDirection.DOWNSTREAM:
            self.frames.append(frame)
        await self.push_frame(frame, direction)


class Line(BaseOutputTransport):
    """Plays at `pace` times the audio's length."""

    def __init__(self):
        super().__init__(TransportParams(audio_out_enabled=True, audio_out_end_silence_secs=0))
        self.played = b""
        self.pace = 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame):
        assert frame.sample_rate == RATE
        self.played += frame.audio
        await asyncio.sleep(self.pace * frame.num_frames / RATE)
        return True


class Call:
    def __init__(self, url, **options):
        settings = QuaverTTSService.Settings(language=Language.EN_US, extra={"seed": 1})
        self.service = QuaverTTSService(base_url=url, settings=settings, **options)
        self.tap, self.line, self.errors = Tap(), Line(), []
        self.service.add_event_handler("on_error", lambda _, error: self.errors.append(error))
        params = PipelineParams(audio_out_sample_rate=RATE, enable_metrics=True, enable_usage_metrics=True)
        self.worker = PipelineWorker(Pipeline([self.service, self.tap, self.line]), params=params, enable_rtvi=False)

    def seen(self, kind):
        return [frame for frame in self.tap.frames if isinstance(frame, kind)]

    @property
    def audio(self):
        return b"".join(frame.audio for frame in self.seen(frames.TTSAudioRawFrame))

    async def send(self, *sent):
        await self.worker.queue_frames(sent)

    async def turn(self, *sent):
        """The audio of these frames, up to the service's stop."""
        self.tap.frames.clear()
        await self.send(*sent)
        await until(lambda: self.seen(frames.TTSStoppedFrame))
        return self.audio

    async def reply(self, *pieces):
        return await self.turn(START(), *map(Text, pieces), END())


@contextlib.asynccontextmanager
async def calling(url, **options):
    call = Call(url, **options)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(call.worker)
    running = asyncio.create_task(runner.run())
    await until(lambda: call.seen(frames.StartFrame))
    try:
        yield call
        await call.send(frames.EndFrame())
        await until(running.done)
    finally:
        await call.worker.cancel()
        await running


async def test_a_call_at_8_khz_with_an_interruption(serve, echo_model):
    server = serve(echo_model, "--max-wait", 30)
    answer = said(server, "Of course.")
    async with calling(server.url) as call:
        call.line.pace = 1
        await call.send(START(), Text(STORY))
        await until(lambda: call.line.played)
        await call.send(frames.InterruptionFrame())
        await until(lambda: call.seen(frames.InterruptionFrame))
        await until(lambda: "cancelled" in outcomes(server))
        call.tap.frames[: call.tap.frames.index(call.seen(frames.InterruptionFrame)[0])] = []
        call.line.played, call.line.pace = b"", 0
        await call.send(START(), Text("Of cour"), Text("se."), END())
    assert call.audio == answer
    assert call.line.played.rstrip(b"\0") == answer.rstrip(b"\0")
    assert not call.errors


async def test_audio_in_flight_at_an_interruption_stays_out_of_the_next_turn(echo_server):
    answer = said(echo_server, "Of course.")
    async with calling(echo_server.url) as call:
        for awaited in [frames.TTSStartedFrame, frames.TTSAudioRawFrame] * 3:
            call.tap.frames.clear()
            await call.send(START(), Text(STORY), END())
            await until(lambda awaited=awaited: call.seen(awaited))
            await call.send(frames.InterruptionFrame())
            await until(lambda: call.seen(frames.InterruptionFrame))
            assert await call.reply("Of course.") == answer
    assert not call.errors


async def test_words_are_spoken_before_their_sentence_ends_and_a_flush_ends_it(echo_server, monkeypatch):
    monkeypatch.setattr(_live, "PAUSE_SECONDS", 600)
    text = "Let me look that up for you right now"
    whole = said(echo_server, text)
    async with calling(echo_server.url) as call:
        await call.send(START(), Text(text))
        await until(lambda: call.audio)
        assert len(call.audio) < len(whole) * 0.95
        await call.service.flush_audio()
        await until(lambda: len(call.audio) > len(whole) * 0.95)
    assert call.audio == whole


async def test_turns_share_one_socket_and_have_their_text_and_metrics(serve, echo_model):
    server = serve(echo_model)
    async with calling(server.url + "/v1") as call:
        for text in ["Good morning.", "Good night."]:
            await call.reply(text[:3], text[3:])
            await until(lambda: call.seen(END))
            assert [frame.text for frame in call.seen(frames.TTSTextFrame)] == [text]
            metrics = [data for frame in call.seen(frames.MetricsFrame) for data in frame.data]
            assert [data.value for data in metrics if isinstance(data, TTSUsageMetricsData)] == [len(text)]
            assert any(isinstance(data, TTFBMetricsData) and data.value > 0 for data in metrics)
    assert server.metric('quaver_http_requests_total{route="/v1/audio/speech/ws",status="101"}') == 1
    await until(lambda: server.metric("quaver_connections") == 1)


async def test_a_sentences_text_comes_with_its_audio_so_an_interruption_leaves_out_the_rest(echo_server):
    texts = ["First we open the door.", "Then we go inside.", "And last we sit down."]
    async with calling(echo_server.url) as call:
        await call.reply(" ".join(texts))
    order = call.seen(frames.TTSTextFrame | frames.TTSAudioRawFrame)
    runs = [list(run) for _, run in itertools.groupby(order, type)]
    assert [[frame.text for frame in run] for run in runs[::2]] == [[text] for text in texts]
    assert len(runs) == 6


async def test_announcements_are_spoken_in_order_and_one_may_outlast_an_interruption(echo_server):
    texts = [STORY[:81], "Please hold."]
    async with calling(echo_server.url) as call:
        announcements = [frames.TTSSpeakFrame(text) for text in texts]
        for announcement in announcements:
            announcement.interruptible = False
        await call.send(*announcements)
        await until(lambda: call.audio)
        await call.send(frames.InterruptionFrame())
    assert call.audio == b"".join(said(echo_server, text) for text in texts)


@pytest.mark.parametrize("upstream", [False, True])
async def test_whole_sentences_stay_apart(echo_server, upstream):
    texts = ["First point", "Second point"]
    mode = TextAggregationMode.TOKEN if upstream else TextAggregationMode.SENTENCE
    async with calling(echo_server.url, text_aggregation_mode=mode) as call:
        audio = await call.turn(START(), *(frames.AggregatedTextFrame(text, "sentence") for text in texts), END())
    assert audio.startswith(said(echo_server, texts[0])[:-800])
    assert len(audio) >= sum(len(said(echo_server, text)) for text in texts)


async def test_the_voice_changes_in_mid_turn(echo_server):
    change = frames.TTSUpdateSettingsFrame(delta=QuaverTTSService.Settings(voice="serena", speed=1.5))
    async with calling(echo_server.url) as call:
        audio = await call.turn(START(), Text("I am Ryan."), change, Text("I am Serena."), END())
    assert audio == said(echo_server, "I am Ryan.") + said(echo_server, "I am Serena.", voice="serena", speed=1.5)


async def test_a_turn_goes_on_after_a_pause_longer_than_every_timeout(serve, echo_model, monkeypatch):
    monkeypatch.setattr(_live, "PAUSE_SECONDS", 0.05)
    server = serve(echo_model, "--input-timeout", 1, "--idle-timeout", 0.2)
    async with calling(server.url, stop_frame_timeout_s=0.3) as call:
        assert await call.turn(START(), Text("Let me check")) == said(server, "Let me check")
        await until(lambda: server.metric("quaver_connections") == 1)
        assert await call.turn(Text(" It is sunny."), END()) == said(server, "It is sunny.")
    assert not call.errors


async def test_audio_that_is_slow_to_come_is_not_dropped(echo_server):
    async with calling(echo_server.url, stop_frame_timeout_s=0.2) as call:
        echo_server.process.send_signal(signal.SIGSTOP)
        asyncio.get_running_loop().call_later(0.6, echo_server.process.send_signal, signal.SIGCONT)
        assert await call.reply("Sorry for the wait.") == said(echo_server, "Sorry for the wait.")
    assert not call.errors


async def test_a_server_that_dies_is_reported_and_its_successor_speaks(serve, echo_model):
    server = serve(echo_model)
    async with calling(server.url) as call:
        await call.send(START(), Text(STORY))
        await until(lambda: call.audio)
        server.process.kill()
        server.process.wait()
        await until(lambda: call.errors)
        await call.turn(Text(" The end."), END())
        assert [error.category for error in call.errors] == [ErrorCategory.CONNECTIVITY]
        for _ in range(3):
            call.errors.clear()
            assert await call.reply("Hello?") == b""
            assert "cannot connect" in call.errors[0].error
            assert not call.seen(frames.TTSTextFrame)
        successor = serve(echo_model, port=server.port)
        assert await call.reply("I am back.") == said(successor, "I am back.")


async def test_a_restart_between_turns_goes_unnoticed(serve, echo_model):
    server = serve(echo_model)
    async with calling(server.url) as call:
        # The loop does not run meanwhile, so the service still takes its socket for open.
        server.process.kill()
        server.process.wait()
        successor = serve(echo_model, port=server.port)
        assert await call.reply("Hello.") == said(successor, "Hello.")
    assert not call.errors


async def test_speech_that_is_cut_short_is_an_error(failing_server):
    async with calling(failing_server.url) as call:
        assert await call.reply("Hello there.")
    [error] = call.errors
    assert error.category == ErrorCategory.SERVER
    assert failing_server.logged(event="speech", request_id=error.exception.request_id)["outcome"] in error.error


async def test_a_wrong_voice_is_named_and_can_be_put_right(echo_server):
    def voice(name):
        return frames.TTSUpdateSettingsFrame(delta=QuaverTTSService.Settings(voice=name))

    async with calling(echo_server.url) as call:
        assert await call.turn(voice("nobody"), frames.TTSSpeakFrame("Hello.")) == b""
        assert "nobody" in call.errors[0].error
        assert await call.turn(voice(None), frames.TTSSpeakFrame("Hello.")) == said(echo_server, "Hello.")


async def test_the_key_comes_from_the_environment_and_a_wrong_one_shows_at_the_start(serve, echo_model, monkeypatch):
    server = serve(echo_model, "--api-key", "sesame")
    monkeypatch.setenv("QUAVER_API_KEY", "sesame\n")
    async with calling(server.url) as call:
        assert await call.reply("Hello.")
    async with calling(server.url, api_key="barley") as call:
        assert [error.category for error in call.errors] == [ErrorCategory.AUTHENTICATION]
        assert not call.service.is_usable
