"""POST /v1/audio/speech: what comes back."""

import base64
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from program import FRAME_SAMPLES, parse_wav, quaver
from serving import FRAME_BYTES, SPEECH, frames, read_answer, speech


def events(answer):
    parsed = []
    for block in answer.body.decode().split("\n\n")[:-1]:
        name, data = block.split("\n")
        parsed.append(json.loads(data.removeprefix("data: ")))
        assert name == f"event: {parsed[-1]['type']}"
    return parsed


def audio_of(deltas):
    assert {delta["type"] for delta in deltas} == {"speech.audio.delta"}
    return b"".join(base64.b64decode(delta["audio"], validate=True) for delta in deltas)


def decode(data, *input_options):
    command = ["ffmpeg", "-v", "error", *input_options, "-i", "-", "-ar", "24000", "-f", "s16le", "-"]
    result = subprocess.run(command, input=data, capture_output=True, check=True)
    assert not result.stderr
    return np.frombuffer(result.stdout, "<i2")


def test_it_streams_what_the_command_line_says(server, model):
    answer = server.speak(trim_silence=True, voice="serena", language="de")
    options = ["--seed", 1, "--max-frames", 4, "--ignore-eos", "--voice", "serena", "--language", "de"]
    assert answer.body == quaver("say", "Hello there.", "-m", model, *options, "-o", "-", "--format", "pcm").stdout
    assert answer.complete
    assert answer.headers["Transfer-Encoding"] == "chunked"
    assert answer.headers["Content-Type"] == "audio/pcm"
    assert answer.headers["X-Sample-Rate"] == answer.headers["X-Audio-Sample-Rate"] == "24000"
    assert answer.headers["X-Request-ID"] == answer.headers["X-Nari-Request-ID"]


def test_the_default_is_streamed_mp3(server):
    answer = server.request("POST", SPEECH, {"model": "tts-1", "voice": "alloy", "input": "Hello."})
    assert answer.headers["Content-Type"] == "audio/mpeg"
    assert answer.headers["Transfer-Encoding"] == "chunked"
    assert len(decode(answer.body, "-f", "mp3")) > 3 * FRAME_SAMPLES


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("name", ["mp3", "opus", "aac", "flac", "wav", "mulaw", "alaw"])
def test_each_format_holds_all_of_the_audio(server, name, stream):
    answer = server.speak(response_format=name, stream=stream, **frames(12))
    headerless = ["-f", name, "-ar", answer.headers["X-Sample-Rate"]] if name.endswith("law") else []
    samples = decode(answer.body, *headerless)
    # A lossy encoder pads both ends.
    assert 12 * FRAME_SAMPLES <= len(samples) <= 12 * FRAME_SAMPLES + 4096
    if name in ("flac", "wav"):
        assert samples.tobytes() == server.speak(**frames(12)).body


def test_wav_sizes_are_exact_only_in_a_buffered_reply(server):
    assert parse_wav(server.speak(response_format="wav").body).data_size == 0xFFFFFFFF
    whole = server.speak(response_format="wav", stream=False)
    assert parse_wav(whole.body).data_size == 4 * FRAME_BYTES
    assert whole.headers["Content-Length"] == str(len(whole.body))
    assert whole.headers["X-Audio-Duration-Seconds"] == "0.320"


@pytest.mark.parametrize("name", ["pcm", "mp3"])
def test_events_carry_the_same_bytes(server, name):
    answer = server.speak(response_format=name, stream_format="sse", stream=False)
    *deltas, done = events(answer)
    assert answer.headers["Content-Type"] == "text/event-stream"
    assert audio_of(deltas) == server.speak(response_format=name, stream=True).body
    usage = done["usage"]
    assert (done["type"], usage["output_tokens"]) == ("speech.audio.done", 4)
    assert usage["total_tokens"] == usage["input_tokens"] + 4 > 4


def test_speed_and_sample_rate(server):
    assert len(server.speak(speed=2, **frames(20)).body) == pytest.approx(10 * FRAME_BYTES, rel=0.05)
    wide = server.speak(sample_rate=48000)
    assert (len(wide.body), wide.headers["X-Sample-Rate"]) == (8 * FRAME_BYTES, "48000")
    assert server.speak(response_format="mulaw").headers["X-Sample-Rate"] == "8000"


def test_the_seed_that_was_drawn_gives_the_same_audio_again(server):
    first = server.speak(seed=None)
    assert server.speak(seed=int(first.headers["X-Quaver-Seed"])).body == first.body != server.speak(seed=None).body


def test_audio_is_the_same_alone_and_among_others(serve, model):
    server = serve(model, "--io-threads", 3, "--max-wait", 30)

    def speak(seed):
        return server.speak(seed=seed, stream=seed % 2 == 0, **frames(10)).body

    with ThreadPoolExecutor(8) as clients:
        together = list(clients.map(speak, range(8)))
    assert together == [speak(seed) for seed in range(8)]
    assert len(set(together)) == 8


@pytest.mark.parametrize(
    "field",
    [
        {"do_sample": False},
        {"temperature": 0.1},
        {"top_k": 2},
        {"top_p": 0.1},
        {"repetition_penalty": 0.01},
        {"subtalker_dosample": False},
        {"subtalker_temperature": 0.1},
        {"subtalker_top_k": 2},
        {"subtalker_top_p": 0.1},
        {"non_streaming_mode": False},
        {"language": "French"},
        {"speaker": "vivian"},
        {"extra_params": {"top_k": 2}},
    ],
    ids=str,
)
def test_a_field_reaches_the_model(server, field):
    usual, changed = server.speak().body, server.speak(**field).body
    assert len(changed) == len(usual)
    assert changed != usual


def test_fields_without_effect(server):
    answer = server.speak(
        unknown={"a": [1]}, speed=None, word_timestamps=False, stream_chunk_frames=4, initial_codec_chunk_frames=2
    )
    assert answer.body == server.speak().body
    assert answer.headers["X-Quaver-Ignored"] == "initial_codec_chunk_frames, stream_chunk_frames"


def test_speech_that_ends_by_itself(echo_server):
    answer = echo_server.speak(non_streaming_mode=False, stream_format="sse")
    *deltas, done = events(answer)
    assert answer.complete
    assert len(audio_of(deltas)) == done["usage"]["input_tokens"] * FRAME_BYTES


def test_speech_that_is_cut_short_is_no_success(server):
    cut = {"max_new_tokens": 3, "ignore_eos": False}
    streamed = server.speak(**cut)
    assert (streamed.complete, len(streamed.body)) == (False, 3 * FRAME_BYTES)
    server.logged(event="speech", request_id=streamed.headers["X-Request-ID"], outcome="frame_limit")

    with_events = server.speak(stream_format="sse", **cut)
    *deltas, last = events(with_events)
    assert (with_events.complete, audio_of(deltas)) == (False, streamed.body)
    assert (last["type"], last["error"]["code"]) == ("speech.audio.error", "frame_limit")

    assert server.speak(stream=False, **cut).error(422)["param"] == "max_new_tokens"


def test_a_runaway_is_the_servers_failure(serve, model):
    assert serve(model).speak(input="Hi", stream=False).error(500)["code"] == "frame_limit"


def test_a_connection_serves_one_request_after_another(server):
    with server.connect() as connection:
        ports, statuses = set(), []
        for fields in [{}, {"voice": "nobody"}, {"stream": False}, {"stream_format": "sse"}]:
            connection.request("POST", SPEECH, json.dumps(speech(**fields)))
            ports.add(connection.sock.getsockname())
            statuses.append(read_answer(connection.getresponse()).status)
    assert (len(ports), statuses) == (1, [200, 400, 200, 200])


@pytest.mark.parametrize(
    ("fields", "param", "words"),
    [
        ({"input": None}, "input", "expected a string, got nothing"),
        ({"input": " \n\u3000"}, "input", "empty"),
        ({"input": ["a"]}, "input", "got an array"),
        ({"input": "é" * 16385}, "input", "16384 characters at most, got 16385"),
        ({"voice": "nobody"}, None, "serena"),
        ({"voice": {"name": "ryan"}}, "voice", "an object with an id"),
        ({"voice": "ryan", "speaker": "aiden"}, "speaker", "differ"),
        ({"language": "klingon"}, None, "russian"),
        ({"response_format": "midi"}, "response_format", "mp3"),
        ({"stream_format": "json"}, "stream_format", "audio, sse"),
        ({"stream": "yes"}, "stream", "true or false"),
        ({"speed": 4.1}, None, "0.25 to 4"),
        ({"speed": 1e300}, "speed", "a number"),
        ({"sample_rate": 96000}, None, "48000"),
        ({"sample_rate": 12345, "response_format": "mp3"}, None, "44100"),
        ({"seed": -1}, "seed", "from 0"),
        ({"max_new_tokens": 1.5}, "max_new_tokens", "1 to 32768"),
        ({"top_p": 2}, None, "top-p"),
        ({"instructions": "Whisper."}, None, "no instruction"),
        ({"task_type": "VoiceDesign"}, "task_type", "voice_design"),
        ({"word_timestamps": True}, "word_timestamps", "not supported"),
        ({"ref_audio": "data:audio/wav;base64,"}, "ref_audio", "is empty"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_field_gets_one_clear_error(server, fields, param, words):
    error = server.speak(**fields).error(400)
    assert (error["type"], error["param"]) == ("invalid_request_error", param)
    assert words in error["message"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "expected JSON"),
        (b'{"input": "a', "expected JSON"),
        (b'{"input": "\xff"}', "UTF-8"),
        (b'{"input": "\\ud800"}', "UTF-8"),
        (b'{"input": "a", "speed": 1e999}', "too large"),
        (b'["a"]', "a JSON object"),
        (b'{"input": "a", "x": ' + b"[" * 16 + b"]" * 16 + b"}", "16 levels"),
    ],
)
def test_a_bad_body_gets_one_clear_error(server, body, words):
    assert words in server.request("POST", SPEECH, body).error(400)["message"]


def test_brackets_in_the_text_are_not_nesting(server):
    assert len(server.speak(input='Say \\" ' + "[{" * 20).body) == 4 * FRAME_BYTES
