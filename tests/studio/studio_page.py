"""What a user does in the studio."""

import numpy as np
from playwright.sync_api import expect

from program import parse_wav
from recordings import encoded, hum, read_voice

CLIP = {"name": "me.wav", "mimeType": "audio/wav", "buffer": encoded(hum())}


def field(place, label):
    return place.get_by_label(label, exact=True)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def speak(page, text="Hello there.", status="Finished"):
    field(page, "Text").fill(text)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#status")).to_have_text(status)


def download(page):
    """The file's name, and its audio."""
    with page.expect_download() as saving:
        page.keyboard.press("Control+s")
    return saving.value.suggested_filename, parse_wav(saving.value.path().read_bytes())


def open_dialog(page, name):
    button(page, name).click()
    return page.get_by_role("dialog")


def choose_file(dialog, file=CLIP):
    with dialog.page.expect_file_chooser() as choosing:
        button(dialog, "Choose a file").click()
    choosing.value.set_files(file)


def save_voice(dialog, name):
    field(dialog, "Name").fill(name)
    for consent in dialog.get_by_role("checkbox").all():
        consent.check()
    button(dialog, "Save voice").click()


def pitch_of(voice_file):
    """Of a recording, which must be mostly sound."""
    _, samples = read_voice(voice_file)
    assert np.count_nonzero(samples) > len(samples) / 2
    return np.abs(np.fft.rfft(samples)).argmax() * 24000 / len(samples)
