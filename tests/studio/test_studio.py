"""The web studio, in Chromium."""

import json
import os
import re
import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from mock_hub import http_server
from program import FRAME_SAMPLES, parse_wav
from serving import SPEECH, serving
from studio_page import button, choose_file, download, field, open_dialog, pitch_of, save_voice, speak

FRAMES = 15
OPTIONS = ["--fixed-frames", FRAMES, "--max-wait", 30]
AWKWARD = 'It\'s <img src=x> "$(touch mark)" `id` \\ ! 12 km,\nПривет.'


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    return tmp_path_factory.mktemp("voices")


@pytest.fixture(scope="module")
def server(model, base_model, design_model, voices):
    """It has every kind of model, and no ffmpeg."""
    others = ["--model", base_model, "--model", design_model, "--voices-dir", voices]
    ids = ["--model-id", "presets", "--model-id", "base", "--model-id", "design"]
    with serving(model, *others, *ids, *OPTIONS, env={"PATH": ""}) as running:
        yield running


@pytest.fixture
def studio(page, server):
    page.goto(server.url)
    return page


def saved(server):
    return {voice["name"]: voice for voice in server.get("/v1/audio/voices").json()["uploaded_voices"]}


def run_curl(page, folder, **variables):
    command = page.locator("#curl").text_content()
    subprocess.run(["sh", "-c", command], cwd=folder, env=os.environ | {"no_proxy": "*"} | variables, check=True)
    return parse_wav((folder / "speech.wav").read_bytes()).samples


def test_the_files_are_those_of_the_folder_and_need_no_key(serve, model):
    server = serve(model, env={"QUAVER_API_KEY": "sesame"})
    files = {f"/studio/{path.name}": path for path in (Path(__file__).parents[2] / "web").iterdir()}
    for route, path in (files | {"/": files["/studio/index.html"]}).items():
        answer = server.get(route)
        assert (answer.status, answer.body) == (200, path.read_bytes())
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert server.get("/studio/other.js").status == 404
    assert server.get("/studio/api/state").status == 401
    refused = server.request("POST", "/studio/api/downloads/base", headers={"Authorization": "Bearer sesame"})
    assert "quaver pull" in refused.error(404)["message"]


def test_speech_is_played_whole_and_its_download_is_what_curl_gives(studio, tmp_path):
    studio.evaluate("""() => {
        window.played = [];
        const {start} = AudioBufferSourceNode.prototype;
        AudioBufferSourceNode.prototype.start = function(when) {
          played.push(...this.buffer.getChannelData(0));
          start.call(this, when);
        };
    }""")
    field(studio, "Voice").select_option("serena")
    field(studio, "Language").select_option("english")
    studio.get_by_text("Sampling").click()
    field(studio, "Temperature").fill("0.7")
    field(studio, "Seed").fill(str(2**64 - 1))
    speak(studio, AWKWARD)
    expect(studio.locator("#spoken")).to_contain_text("twelve kilometers")
    expect(studio.locator(".figures dd")).to_have_text(
        [re.compile(r"\d+ ms"), re.compile(r"\d\.\d\d"), re.compile(r"1\.\d s"), str(2**64 - 1)]
    )
    assert studio.locator("#take .heard path").get_attribute("d").count("M") > 50
    expect(button(studio, "Play")).to_be_visible()

    name, wav = download(studio)
    assert (name, wav.rate, wav.data_size) == ("it-s-img-src-x.wav", 24000, 2 * len(wav.samples))
    assert len(wav.samples) > (FRAMES - 2) * FRAME_SAMPLES
    assert np.array_equal(np.array(studio.evaluate("played")) * 32768, wav.samples)
    assert np.array_equal(run_curl(studio, tmp_path), wav.samples)
    assert '"voice":"serena","language":"english","speed":1,"temperature":0.7' in studio.text_content("#curl")
    assert [path.name for path in tmp_path.iterdir()] == ["speech.wav"]
    expect(studio.locator("#takes .words")).to_have_text(AWKWARD)


def test_history_survives_a_reload_and_is_bounded(studio):
    speak(studio, "The first.")
    _, first = download(studio)
    speak(studio, "The second.")
    takes = studio.locator("#takes .words")
    expect(takes).to_have_text(["The second.", "The first."])
    studio.reload()
    expect(field(studio, "Text")).to_have_value("The second.")
    takes.last.click()
    expect(button(studio, "Download")).to_be_enabled()
    assert np.array_equal(download(studio)[1].samples, first.samples)
    button(studio, "Edit again").last.click()
    expect(field(studio, "Text")).to_have_value("The first.")
    button(studio, "Delete").first.click()
    expect(takes).to_have_text(["The first."])

    kept = """async ([count, samples]) => {
        const {addTake, listTakes} = await import('./studio/history.js');
        for (let i = 0; i < count; ++i) await addTake({number: i}, new Int16Array(samples));
        return (await listTakes()).map((take) => take.number);
    }"""
    assert studio.evaluate(kept, [52, 1]) == list(range(51, 1, -1))
    assert studio.evaluate(kept, [2, 33 << 20]) == [1]


def test_a_history_of_version_1_is_read(page, server):
    page.goto(server.url + "/studio/icon.svg")
    page.evaluate("""() => new Promise((resolve) => {
        const opening = indexedDB.open('quaver:/:history', 1);
        opening.onupgradeneeded = () => {
          opening.result.createObjectStore('takes', {keyPath: 'id', autoIncrement: true}).add({
            request: {input: 'Kept.', voice: 'ryan'}, time: 0, status: 'finished', seed: '7', spoken: 'Kept.',
            seconds: 0.1, firstAudioMs: 20, totalMs: 50, bytes: 4800});
          opening.result.createObjectStore('audio').put(new Int16Array(2400).fill(5), 1);
        };
        opening.onsuccess = () => resolve(opening.result.close());
    })""")
    page.goto(server.url)
    page.get_by_text("Kept.").click()
    expect(page.locator(".figures dd")).to_have_text(["20 ms", "0.50", "0.1 s", "7"])
    assert list(download(page)[1].samples) == [5] * 2400


def test_speech_that_is_stopped_or_cut_off_is_not_called_finished(page, serve, model):
    server = serve(model, "--fixed-frames", 20_000, "--max-wait", 30)
    page.goto(server.url)
    speak(page, status="Speaking")
    expect(page.locator("#length")).to_contain_text("s")
    page.keyboard.press("Escape")
    server.logged(event="speech", outcome="cancelled")
    expect(page.locator("#takes .badge")).to_have_text(["Stopped"])

    speak(page, status="Speaking")
    expect(page.locator("#length")).to_contain_text("s")
    server.process.kill()
    server.process.wait()
    expect(page.locator("#takes .badge")).to_have_text(["Failed", "Stopped"])
    expect(page.get_by_role("alert")).to_contain_text("cut off")
    assert download(page)[0] == "hello-there-incomplete.wav"


def test_a_stream_that_a_proxy_ends_tidily_has_failed_too(studio, server):
    def without_the_end(route):
        events = server.request("POST", SPEECH, route.request.post_data).body
        route.fulfill(body=events[: events.index(b"event: speech.audio.done")])

    studio.route("**" + SPEECH, without_the_end)
    speak(studio, status="Failed")


def test_a_refusal_shows_its_reason_and_keeps_the_text(studio):
    speak(studio, "a" * 16_385, status="Failed")
    expect(studio.get_by_role("alert")).to_contain_text("16384")
    expect(field(studio, "Text")).to_have_value("a" * 16_385)


@pytest.fixture
def proxy(serve, model):
    """The URL of a proxy that has a server with a key at /tts/, and nothing else."""
    server = serve(model, *OPTIONS, env={"QUAVER_API_KEY": "sesame"})

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/tts/"):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = server.request(self.command, self.path.removeprefix("/tts"), body, dict(self.headers))
            self.send_response(answer.status)
            del answer.headers["Transfer-Encoding"]
            for header in answer.headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.body)

        do_POST = do_GET

    with http_server(Forwarder) as url:
        yield url + "/tts/"


def test_it_asks_for_the_key_and_works_under_a_prefix(page, proxy, tmp_path):
    page.goto(proxy)
    field(page, "API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not accept")
    field(page, "API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(field(page, "Text")).to_be_visible()
    page.reload()
    speak(page)
    assert "sesame" not in page.content() + page.url + json.dumps(page.evaluate("({...localStorage})"))
    assert np.array_equal(run_curl(page, tmp_path, QUAVER_API_KEY="sesame"), download(page)[1].samples)


def expect_disabled(control, reason):
    expect(control).to_be_disabled()
    expect(control).to_have_accessible_description(re.compile(reason))


def test_what_a_model_cannot_take_is_disabled_with_the_reason(studio, serve, hub_cache):
    expect_disabled(field(studio, "Instruction"), "takes no instruction")
    field(studio, "Model").select_option("design")
    expect_disabled(field(studio, "Voice"), "describe one")
    field(studio, "Instruction").fill("A low voice.")
    speak(studio)
    field(studio, "Model").select_option("presets")
    speak(studio)
    assert "A low voice." not in studio.text_content("#curl")

    studio.goto(serve(None, "--read-only-voices", env={"HF_HUB_CACHE": hub_cache("0.6B-CustomVoice")}).url)
    expect_disabled(button(studio, "Clone"), "read-only")
    expect_disabled(button(studio, "Design"), "quaver pull Qwen/Qwen3-TTS-12Hz-1.7B-VoiceDesign")


def test_a_file_is_cloned_and_no_voice_is_replaced_unasked(studio, server):
    dialog = open_dialog(studio, "Clone")
    choose_file(dialog, {"name": "notes.wav", "mimeType": "audio/wav", "buffer": b"Not a recording."})
    save_voice(dialog, "Анна")
    expect(dialog.get_by_role("alert")).to_contain_text("audio_sample")
    choose_file(dialog)
    expect(button(dialog, "Play")).to_be_enabled()
    save_voice(dialog, "Анна")
    expect(field(studio, "Voice")).to_have_value("анна")
    expect_disabled(field(studio, "Instruction"), "cloned voice")
    speak(studio)
    server.logged(event="speech", model="base", outcome="finished")

    before = saved(server)
    choose_file(open_dialog(studio, "Clone"))
    field(dialog, "Transcript").fill("These are other words.")
    with studio.expect_event("dialog") as asked:
        studio.once("dialog", lambda question: question.dismiss())
        save_voice(dialog, "АННА")
    assert "Replace" in asked.value.message
    button(dialog, "Cancel").click()
    assert saved(server) == before

    studio.once("dialog", lambda question: question.accept())
    button(studio, "Delete this voice").click()
    expect(field(studio, "Voice")).not_to_have_value("анна")
    assert "анна" not in saved(server)


def test_the_microphone_is_cloned_without_ffmpeg(studio, voices):
    dialog = open_dialog(studio, "Clone")
    button(dialog, "Record").click()
    expect(dialog.locator(".clock")).to_have_text(re.compile("0:0[2-9]|0:[1-5]"))
    button(dialog, "Stop recording").click()
    save_voice(dialog, "heard")
    expect(field(studio, "Voice")).to_have_value("heard")
    assert pitch_of(voices / "heard.qvoice") == pytest.approx(140, abs=3)


def test_a_designed_voice_is_saved_as_it_was_heard(studio, server):
    dialog = open_dialog(studio, "Design")
    field(dialog, "Description").fill("A low voice.")
    dialog.get_by_label("Sample text").fill("Take 2 of them.")
    save_voice(dialog, "low")
    expect(dialog.get_by_role("alert")).to_contain_text("Try the voice first")
    button(dialog, "Try it").click()
    expect(button(dialog, "Play")).to_be_enabled()
    save_voice(dialog, "low")
    expect(field(studio, "Voice")).to_have_value("low")
    voice = saved(server)["low"]
    assert (voice["ref_text"], voice["speaker_description"]) == ("Take two of them.", "A low voice.")


def test_dark_mode_phone_width_and_labels(studio):
    def is_dark():
        colour = studio.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    assert not is_dark()
    studio.emulate_media(color_scheme="dark")
    expect(button(studio, "Dark mode")).to_have_attribute("aria-pressed", "true")
    assert is_dark()
    button(studio, "Dark mode").press("Enter")
    studio.reload()
    assert not is_dark()

    studio.set_viewport_size({"width": 320, "height": 640})
    speak(studio, "Longword" * 30)
    for summary in ["Request as curl", "Sampling"]:
        studio.get_by_text(summary).press("Enter")
    expect(studio.locator("#takes li")).to_have_count(1)
    assert studio.evaluate("document.documentElement.scrollWidth") <= 320

    unnamed = re.compile(r"- (button|textbox|combobox|slider|spinbutton|checkbox)\b(?! \")")
    assert not unnamed.search(studio.locator("body").aria_snapshot())
    for name in ["Clone", "Design"]:
        assert not unnamed.search(open_dialog(studio, name).aria_snapshot())
        studio.keyboard.press("Escape")
