import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from recordings import encoded, hum
from serving import PATIENCE

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone hums."""
    sound = tmp_path_factory.mktemp("microphone") / "hum.wav"
    sound.write_bytes(encoded(hum()))
    chromium = shutil.which("chromium") or pytest.skip("there is no chromium on PATH")
    with sync_playwright() as playwright:
        flags = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--no-proxy-server"]
        flags.append(f"--use-file-for-fake-audio-capture={sound}")
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def page(browser):
    """The test fails if a script throws, the page breaks its own policy, or it asks another host for anything."""
    faults = []
    with browser.new_context(locale="en-US", reduced_motion="reduce") as context:
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        local = ("http://127.0.0.1:", "file:", "blob:")
        page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        yield page
    assert faults == []
