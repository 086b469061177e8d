"""Saved voices and cloning, over HTTP and the WebSocket."""

import base64
import functools
import http.server
import io
import json
import resource
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import soundfile
from websockets.sync.client import connect

from program import quaver
from recordings import TRANSCRIPT, encoded, hum
from serving import FRAME_BYTES, SPEECH, eventually, serving, speech
from uploads import CLIP, VOICES, data_url, upload

OPTIONS = ["--fixed-frames", 4, "--max-wait", 30]
KEY = {"Authorization": "Bearer sesame"}


@pytest.fixture(scope="module")
def server(model, base_model, design_model, tmp_path_factory):
    others = ["--model", base_model, "--model", design_model, "--voices-dir", tmp_path_factory.mktemp("voices")]
    ids = ["--model-id", "presets", "--model-id", "base", "--model-id", "design"]
    with serving(model, *others, *ids, *OPTIONS, "--voice-alias", "narrator=serena") as running:
        yield running


def audio(server, **fields):
    answer = server.speak(**fields)
    assert (answer.status, len(answer.body)) == (200, 4 * FRAME_BYTES), answer.body[:300]
    return answer.body


def saved(server, headers=None):
    return {voice["name"]: voice for voice in server.get(VOICES, headers).json()["uploaded_voices"]}


def live(server, **fields):
    """The audio, or the error, for messages that are all sent at once."""
    with connect(f"ws://127.0.0.1:{server.port}{SPEECH}/ws", subprotocols=["nari.speech.v1"]) as socket:
        socket.send(json.dumps({"type": "request.start", "seed": 1, "trim_silence": False} | fields))
        socket.send(json.dumps({"type": "input_text.append", "sequence": 0, "text": "Hello there."}))
        socket.send(json.dumps({"type": "input_text.end", "sequence": 1}))
        sound = b""
        for message in socket:
            if isinstance(message, bytes):
                sound += message
            elif error := json.loads(message).get("error"):
                return error
        return sound


def test_a_voice_is_uploaded_listed_spoken_and_deleted(server):
    voice = upload(server, "Zoë K", ref_text=TRANSCRIPT, speaker_description="Warm").json()["voice"]
    expected = {"name": "zoë k", "consent": "c-1", "file_size": len(CLIP), "mime_type": "audio/wav"}
    assert voice.items() >= (expected | {"ref_text": TRANSCRIPT, "speaker_description": "Warm"}).items()
    assert saved(server)["zoë k"] == voice
    assert {"id": "zoë k", "name": "zoë k"} in server.get(VOICES).json()["voices"]
    assert audio(server, voice="ZOË K") == audio(server, ref_audio=data_url(CLIP), ref_text=TRANSCRIPT)
    assert audio(server, voice="zoë k", ref_text="Other words.") == audio(
        server, ref_audio=data_url(CLIP), ref_text="Other words."
    )

    assert server.request("DELETE", f"{VOICES}/Zo%C3%AB%20K").json()["success"] is True
    again = server.request("DELETE", f"{VOICES}/Zo%C3%AB%20K")
    assert (again.status, again.json()["success"]) == (404, False)
    assert "unknown voice" in server.speak(voice="zoë k").error(400)["message"]


def test_the_cloning_fields(server):
    clip = data_url(CLIP)
    in_context, vector = audio(server, ref_audio=clip, ref_text=TRANSCRIPT), audio(server, ref_audio=clip)
    assert in_context != vector
    assert audio(server, references=[{"audio_path": clip, "text": TRANSCRIPT}], task_type="Base") == in_context
    assert audio(server, ref_audio=clip, ref_text=TRANSCRIPT, stream=False) == in_context
    assert audio(server, ref_audio=clip, ref_text=TRANSCRIPT, x_vector_only_mode=True) == vector
    assert audio(server, ref_audio="data:;base64," + base64.urlsafe_b64encode(CLIP).decode().rstrip("=")) == vector
    from_openai = server.speak(model="tts-1", voice="alloy", instructions="Softly.", ref_audio=clip)
    assert (from_openai.body, from_openai.headers["X-Quaver-Ignored"]) == (vector, "instructions, voice")


def test_a_speaker_embedding_stands_for_a_recording(server, base_model):
    width = json.loads((base_model / "config.json").read_text())["talker_config"]["hidden_size"]
    assert upload(server, "vector", audio_sample=None, speaker_embedding=json.dumps([0.5] * width)).status == 200
    assert audio(server, voice="vector") == audio(server, speaker_embedding=[0.5] * width)
    assert audio(server, voice="vector") != audio(server, speaker_embedding=[-0.5] * width)
    assert str(width) in server.speak(speaker_embedding=[0.5] * 3).error(400)["message"]
    assert str(width) in upload(server, "v", audio_sample=None, speaker_embedding="[0.5]").error(400)["message"]


def test_the_voice_picks_the_model_unless_one_is_named(server):
    for fields, model in [({"voice": "aiden"}, "presets"), ({"ref_audio": data_url(CLIP)}, "base")]:
        answer = server.speak(**fields)
        assert answer.body == audio(server, model=model, **fields)
        assert server.logged(request_id=answer.headers["X-Request-ID"], event="speech")["model"] == model
    designed = audio(server, model="design", instructions="A calm man.")
    assert audio(server, instructions="A calm man.") == designed
    assert audio(server, instructions="A calm man.", voice="ryan", task_type="VoiceDesign") == designed
    assert "Base" in server.speak(model="presets", ref_audio=data_url(CLIP)).error(400)["message"]


def test_other_kinds_are_loaded_from_disk_and_never_downloaded(serve, hub_cache, server, tmp_path):
    variables = {"HF_HUB_CACHE": hub_cache("0.6B-CustomVoice"), "QUAVER_VOICES_DIR": str(tmp_path)}
    bare = serve(None, *OPTIONS, env=variables)
    assert "quaver pull --model 0.6b-base" in bare.speak(ref_audio=data_url(CLIP)).error(404)["message"]
    assert "quaver pull --model 0.6b-base" in upload(bare, "me").error(404)["message"]
    assert "quaver pull --model voicedesign" in bare.speak(instructions="A calm man.").error(404)["message"]
    hub_cache("0.6B-Base", "1.7B-VoiceDesign")
    assert upload(bare, "me").status == 200
    assert audio(bare, voice="me", model="Qwen/Qwen3-TTS-12Hz-0.6B-Base") == audio(server, ref_audio=data_url(CLIP))
    assert audio(bare, instructions="A calm man.") == audio(server, instructions="A calm man.")
    assert audio(bare, voice="serena") == audio(server, voice="serena")


def test_eight_clones_at_once_each_equal_their_solo_run(server, serve, base_model):
    clones = [{"ref_audio": data_url(encoded(hum(1 + n / 8, 100 + 20 * n))), "ref_text": TRANSCRIPT} for n in range(8)]
    fresh = serve(base_model, *OPTIONS)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda fields: audio(fresh, **fields), clones))
    assert together == [audio(server, **fields) for fields in clones]
    assert len(set(together)) == 8


def test_a_replaced_voice_changes_at_once_on_every_server_of_the_folder(serve, base_model, tmp_path, monkeypatch):
    monkeypatch.setenv("QUAVER_VOICES_DIR", str(tmp_path))
    (tmp_path / "a.wav").write_bytes(CLIP)
    quaver("voices", "add", "me", "--audio", tmp_path / "a.wav", "--model", base_model)
    first = serve(base_model, *OPTIONS, "--voices-dir", tmp_path, "--max-voices", 1)
    second = serve(base_model, *OPTIONS, "--voices-dir", tmp_path, "--voice-alias", "alloy=me", "--read-only-voices")
    heard = {audio(second, voice="alloy")}
    for pitch in (180, 260):
        clip = encoded(hum(pitch=pitch))
        assert upload(first, "me", audio_sample=clip, ref_text=TRANSCRIPT).status == 200
        heard |= {audio(first, voice="me"), audio(second, voice="alloy")}
        heard.add(audio(first, ref_audio=data_url(clip), ref_text=TRANSCRIPT))
    assert len(heard) == 3
    assert upload(first, "you").error(422)["code"] == "too_many_voices"
    assert second.request("DELETE", f"{VOICES}/me").error(403)["code"] == "voices_read_only"


def test_a_batch_item_may_have_its_own_speaker(server):
    own = [{}, {"voice": "serena"}, {"ref_audio": data_url(encoded(hum(pitch=220)))}, {"ref_audio": "data:,"}]
    shared = {"ref_audio": data_url(CLIP), "ref_text": TRANSCRIPT}
    batch = speech(items=[{"input": "Hello there."} | fields for fields in own], **shared)
    *good, bad = server.request("POST", f"{SPEECH}/batch", batch).json()["results"]
    expected = [audio(server, **(fields or shared)) for fields in own[:3]]
    assert ([base64.b64decode(result["audio_data"]) for result in good], bad["status"]) == (expected, "error")


def test_the_websocket_clones(server):
    upload(server, "live", ref_text=TRANSCRIPT)
    sound = live(server, voice="live")
    assert len(sound) == 4 * FRAME_BYTES
    assert live(server, ref_audio=data_url(CLIP), ref_text=TRANSCRIPT) == sound
    in_one_small_message = encoded(soundfile.read(io.BytesIO(CLIP), dtype="int16")[0], kind="FLAC")
    assert live(server, ref_audio=data_url(in_one_small_message), ref_text=TRANSCRIPT) == sound
    assert "silent" in live(server, ref_audio=data_url(encoded(0 * hum())))["message"]
    assert live(server, padding=" " * 100_000)["code"] == "input_too_large"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"ref_audio": "data:audio/wav;base64,!!!!"}, "not valid base64"),
        ({"ref_audio": data_url(b"Not a recording.")}, "not audio"),
        ({"ref_audio": data_url(encoded(hum(0.5)))}, "too short"),
        ({"ref_audio": data_url(CLIP), "ref_text": TRANSCRIPT * 6}, "far too long"),
        ({"ref_audio": data_url(CLIP), "speaker_embedding": [1]}, "both given"),
        ({"ref_audio": "me.wav"}, "expected a data URL"),
        ({"ref_audio": 7}, "expected a string"),
        ({"references": [{}, {}]}, "a list of one"),
        ({"references": [{}]}, "audio_path"),
        ({"speaker_embedding": ["a"]}, "a list of numbers"),
        ({"ref_text": TRANSCRIPT}, "needs ref_audio"),
        ({"task_type": "Base"}, "Base"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reference_is_refused_with_its_cause(server, fields, cause):
    assert cause in server.speak(**fields).error(400)["message"]


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("../bad", {}, "letters and digits"),
        ("Ryan", {}, "built-in"),
        ("nova", {}, "built-in"),
        ("narrator", {}, "built-in"),
        ("bad", {"audio_sample": None}, "audio_sample"),
        ("bad", {"audio_sample": CLIP[:30]}, "damaged"),
        ("bad", {"language": "klingon"}, "unknown language"),
        ("bad", {"headers": {"Content-Type": "application/json"}}, "multipart/form-data"),
        ("bad", {"headers": {"Content-Type": "multipart/form-data; boundary=other"}}, "boundary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_saves_nothing(server, name, fields, cause):
    before = saved(server)
    assert cause in upload(server, name, **fields).error(400)["message"]
    assert saved(server) == before


def test_a_full_disk_keeps_the_old_voice(serve, base_model, tmp_path):
    full = serve(base_model, *OPTIONS, "--voices-dir", tmp_path)
    upload(full, "me")
    before = audio(full, voice="me")
    resource.prlimit(full.process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))
    assert upload(full, "me", audio_sample=encoded(hum(pitch=220))).error(500)
    assert audio(full, voice="me") == before
    assert [path.name for path in tmp_path.iterdir()] == ["me.qvoice"]


def test_the_key_and_the_origin_guard_the_voices(server, serve, base_model, tmp_path):
    assert upload(server, "theirs", {"Origin": "https://example.com"}).status == 403
    assert server.request("DELETE", f"{VOICES}/theirs", headers={"Origin": "https://example.com"}).status == 403
    guarded = serve(base_model, "--api-key", "sesame", "--voices-dir", tmp_path)
    assert (upload(guarded, "me").status, upload(guarded, "me", KEY).status) == (401, 200)
    assert guarded.request("DELETE", f"{VOICES}/me").status == 401
    assert guarded.get(VOICES).json() == {"voices": [], "uploaded_voices": []}
    assert list(saved(guarded, KEY)) == ["me"]


def test_large_bodies_arrive_a_few_at_a_time(serve, base_model):
    narrow = serve(base_model, *OPTIONS, "--max-uploads", 1)
    large = {"ref_audio": data_url(encoded(hum(rate=192000), 192000, subtype="FLOAT"))}
    with narrow.socket() as slow:
        slow.sendall(f"POST {VOICES} HTTP/1.1\r\nContent-Length: 2000000\r\nExpect: 100-continue\r\n\r\n".encode())
        assert b"100 Continue" in slow.recv(100)
        assert narrow.speak(**large).error(429)["code"] == "overloaded"
        assert audio(narrow, ref_audio=data_url(CLIP))
    eventually(lambda: narrow.speak(**large).status == 200)


@pytest.fixture
def media(tmp_path):
    """A web server of a folder with one recording. It keeps the paths that it was asked for."""
    (tmp_path / "open/more").mkdir(parents=True)
    (tmp_path / "open/my clip.wav").write_bytes(CLIP)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            self.server.asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path / "open")) as web:
        web.asked, web.host = [], f"127.0.0.1:{web.server_port}"
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield web
        web.shutdown()


def test_urls_and_paths_need_the_operators_leave(server, serve, base_model, media, tmp_path):
    clip = tmp_path / "open/my clip.wav"
    addresses = [f"http://{media.host}/my%20clip.wav", clip.as_uri(), str(clip)]
    for address in addresses:
        assert server.speak(ref_audio=address).error(400)["code"] == "media_not_allowed"
    assert media.asked == []

    lenient = serve(base_model, *OPTIONS, "--allow-media-host", media.host, "--allow-media-dir", clip.parent)
    assert {audio(lenient, ref_audio=address) for address in addresses} == {audio(server, ref_audio=data_url(CLIP))}
    assert "HTTP 301" in lenient.speak(ref_audio=f"http://{media.host}/more").error(400)["message"]
    outside = tmp_path / "open.wav"
    outside.write_bytes(CLIP)
    (tmp_path / "open/link.wav").symlink_to(outside)
    for address in [
        outside,
        clip.parent / "../open.wav",
        clip.parent / "link.wav",
        f"http://localhost:{media.server_port}/",
    ]:
        assert lenient.speak(ref_audio=str(address)).error(400)["code"] == "media_not_allowed"
    assert media.asked == ["/my%20clip.wav", "/more"]
