"""Sends recordings to a server."""

import base64

from recordings import encoded, hum

VOICES = "/v1/audio/voices"
CLIP = encoded(hum())


def data_url(data):
    return "data:audio/wav;base64," + base64.b64encode(data).decode()


def upload(server, name, headers=None, **fields):
    body = b""
    for field, value in ({"name": name, "consent": "c-1", "audio_sample": CLIP} | fields).items():
        file = '; filename="a;name=b.wav"\r\nContent-Type: audio/wav' if isinstance(value, bytes) else ""
        if value is not None:
            body += f'--edge\r\nContent-Disposition: form-data; name="{field}"{file}\r\n\r\n'.encode()
            body += (value if file else value.encode()) + b"\r\n"
    form = {"Content-Type": "multipart/form-data; boundary=edge"}
    return server.request("POST", VOICES, body + b"--edge--\r\n", form | (headers or {}))
