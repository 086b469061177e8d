"""quaver.livekit in a real AgentSession, whose audio output is a telephone line."""

import asyncio
import contextlib
import time

import pytest
from livekit import agents
from livekit.agents.voice import io

from agent_calls import RATE, SEEDED, STORY, outcomes, said, until
from quaver import _live
from quaver.livekit import TTS

pytestmark = pytest.mark.anyio
ONCE = agents.APIConnectOptions(max_retry=0)


class Line(io.AudioOutput):
    def __init__(self):
        super().__init__(label="line", capabilities=io.AudioOutputCapabilities(pause=False), sample_rate=RATE)
        self.played = b""
        self.playing = False

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        assert frame.sample_rate == RATE
        self.played += bytes(frame.data)
        if not self.playing:
            self.playing = True
            self.on_playback_started(created_at=time.time())

    def flush(self):
        super().flush()
        self.finish(interrupted=False)

    def clear_buffer(self):
        self.finish(interrupted=True)

    def finish(self, interrupted):
        if self.playing:
            self.playing = False
            self.on_playback_finished(playback_position=len(self.played) / 2 / RATE, interrupted=interrupted)


def plugin(server, **options):
    return TTS(base_url=server.url, sample_rate=RATE, **SEEDED | options)


@contextlib.asynccontextmanager
async def calling(server):
    """The session, its line, and the errors that it reports."""
    async with (
        plugin(server) as tts,
        agents.AgentSession(tts=tts, vad=None, turn_handling={"turn_detection": "manual"}) as session,
    ):
        line = session.output.audio = Line()
        errors = []
        session.on("error", lambda event: errors.append(event.error))
        await session.start(agents.Agent(instructions=""), record=False)
        yield session, line, errors


async def writing(*pieces):
    """A language model that writes the strings, and awaits the rest."""
    for piece in pieces:
        if isinstance(piece, str):
            yield piece
        else:
            await piece


def same_sound(audio, expected):
    """LiveKit may close a turn with 10 ms of silence."""
    return audio in (expected, expected + bytes(2 * RATE // 100))


async def test_a_call_at_8_khz_with_an_interruption(serve, echo_model):
    server = serve(echo_model, "--max-wait", 30)
    answer = said(server, "Of course.")
    async with calling(server) as (session, line, errors):
        for turn in range(1, 4):
            story = session.say(writing(STORY, asyncio.Future()))
            await until(lambda: line.playing)
            await session.interrupt()
            line.played = b""
            await session.say(writing("Of cour", "se."))
            assert story.interrupted
            assert same_sound(line.played, answer)
            await until(lambda turn=turn: outcomes(server).count("cancelled") == turn)
    assert not errors


async def test_turns_share_a_socket_that_is_opened_ahead_and_have_metrics(serve, echo_model):
    server = serve(echo_model)
    handshakes = 'quaver_http_requests_total{route="/v1/audio/speech/ws",status="101"}'
    async with calling(server) as (session, line, _):
        metrics = []
        session.tts.on("metrics_collected", metrics.append)
        await until(lambda: server.metric(handshakes))
        await session.say("Good morning.")
        await session.say("Good night.")
    assert server.metric(handshakes) == 1
    assert [turn.characters_count for turn in metrics] == [13, 11]
    assert all(0 < turn.ttfb <= turn.duration for turn in metrics)
    assert sum(turn.audio_duration for turn in metrics) == pytest.approx(len(line.played) / 2 / RATE)
    await until(lambda: server.metric("quaver_connections") == 1)


async def test_words_are_spoken_before_their_sentence_ends_and_a_flush_ends_it(echo_server, monkeypatch):
    monkeypatch.setattr(_live, "PAUSE_SECONDS", 600)
    text = "Let me look that up for you right now"
    whole = said(echo_server, text)
    async with plugin(echo_server) as tts, tts.stream() as stream, asyncio.timeout(60):
        stream.push_text(text)
        audio = bytes((await anext(stream)).frame.data)
        stream.flush()
        while len(audio) < len(whole) * 0.95:
            audio += bytes((await anext(stream)).frame.data)
        stream.end_input()
        audio += b"".join([bytes(event.frame.data) async for event in stream])
    assert same_sound(audio, whole)


async def test_a_turn_goes_on_after_a_pause_longer_than_every_timeout(serve, echo_model, monkeypatch):
    monkeypatch.setattr(_live, "PAUSE_SECONDS", 0.05)
    server = serve(echo_model, "--input-timeout", 1, "--idle-timeout", 0.2)
    async with calling(server) as (session, line, errors):
        tool = until(lambda: line.played and server.metric("quaver_connections") == 1)
        await session.say(writing("Let me check.\n", tool, "It is sunny."))
    assert same_sound(line.played, said(server, "Let me check.") + said(server, "It is sunny."))
    assert not errors


async def test_new_options_apply_to_the_next_text(echo_server):
    async with plugin(echo_server) as tts:
        tts.update_options(voice="serena", speed=1.5)
        frame = await tts.synthesize("Hello.").collect()
    assert same_sound(bytes(frame.data), said(echo_server, "Hello.", voice="serena", speed=1.5))


async def test_a_text_larger_than_a_message_and_one_with_no_sound(echo_server):
    async with plugin(echo_server) as tts:
        frame = await tts.synthesize("Hello." + "\N{EM SPACE}" * 20_000, conn_options=ONCE).collect()
        assert any(frame.data)
        frame = await tts.synthesize("\N{THUMBS UP SIGN}", conn_options=ONCE).collect()
        assert not any(frame.data)


async def test_a_server_that_dies_is_reported_and_its_successor_speaks(serve, echo_model):
    server = serve(echo_model)
    async with calling(server) as (session, line, errors):
        story = session.say(writing(STORY, asyncio.Future()))
        await until(lambda: line.playing)
        server.process.kill()
        server.process.wait()
        await until(lambda: errors)
        assert [(type(error.error), error.recoverable) for error in errors] == [(agents.APIConnectionError, False)]
        story.interrupt()
        successor = serve(echo_model, port=server.port)
        line.played = b""
        await session.say("I am back.")
    assert same_sound(line.played, said(successor, "I am back."))


async def test_speech_that_is_cut_short_is_an_error_and_is_not_said_again(failing_server):
    before = len(outcomes(failing_server))
    async with plugin(failing_server) as tts:
        with pytest.raises(agents.APIStatusError) as failure:
            await tts.synthesize("Hello there.").collect()
    assert (failure.value.status_code, failure.value.retryable) == (500, False)
    assert failing_server.logged(event="speech", request_id=failure.value.request_id)["outcome"] in str(failure.value)
    assert len(outcomes(failing_server)) == before + 1


async def test_a_full_server_is_tried_again(serve, echo_model, monkeypatch):
    monkeypatch.setattr(_live, "PAUSE_SECONDS", 600)
    server = serve(echo_model, "--max-streams", 1, "--max-wait", 0)
    async with plugin(server) as other, plugin(server) as tts, other.stream() as occupying:
        occupying.push_text("This sentence has many words but no end and so it ")
        await anext(occupying)
        errors = []
        tts.on("error", lambda event: (errors.append(event), occupying.end_input()))
        patient = agents.APIConnectOptions(max_retry=500, retry_interval=0.1)
        async with tts.stream(conn_options=patient) as stream:
            stream.push_text("Hello.")
            stream.end_input()
            audio = b"".join([bytes(event.frame.data) async for event in stream])
    assert (errors[0].error.status_code, errors[0].recoverable) == (429, True)
    assert same_sound(audio, said(server, "Hello."))


async def test_wrong_settings_are_named_and_not_tried_again(echo_server):
    async with plugin(echo_server, voice="nobody") as tts:
        with pytest.raises(agents.APIStatusError, match="retryable=False") as failure:
            await tts.synthesize("Hello.").collect()
    assert "nobody" in failure.value.message
    with pytest.raises(ValueError, match="base_url"):
        TTS(base_url="127.0.0.1:8000")
