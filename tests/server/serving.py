"""Runs `quaver serve` on a free loopback port, and talks to it."""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from program import FRAME_SAMPLES, command_line

SPEECH = "/v1/audio/speech"
FRAME_BYTES = 2 * FRAME_SAMPLES
PATIENCE = 60  # seconds; only a test that fails waits this long


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    complete: bool  # false if the connection broke in the body

    def json(self):
        return json.loads(self.body)

    def error(self, status):
        """The error object of an answer that must have this status."""
        assert self.status == status, self.body[:300]
        return self.json()["error"]


def read_answer(response):
    try:
        return Answer(response.status, response.headers, response.read(), complete=True)
    except http.client.IncompleteRead as broken:
        return Answer(response.status, response.headers, broken.partial, complete=False)


def eventually(condition):
    """Waits until `condition()` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@dataclass
class Server:
    process: subprocess.Popen
    url: str  # OpenAI's clients take url + "/v1"
    log_file: Path
    others: dict  # the addresses of "gRPC" and "Wyoming"

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def connect(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE))

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE)

    def request(self, method, path, body=None, headers=None):
        """A dictionary is sent as JSON."""
        with self.connect() as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            return read_answer(connection.getresponse())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def speak(self, headers=None, **fields):
        """Reproducible PCM, unless the fields say otherwise."""
        return self.request("POST", SPEECH, speech(**fields), headers)

    def metric(self, name):
        """The value of one series, named with its labels; 0 if it has none yet."""
        lines = (line.rpartition(" ") for line in self.get("/metrics").body.decode().splitlines())
        return next((float(value) for series, _, value in lines if series == name), 0)

    def megabytes(self, kind):
        """A figure of memory from /proc/PID/status."""
        return int(re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) / 1000

    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().split("\n")[:-1]]

    def logged(self, **fields):
        """Waits for a line of the log that has these fields."""
        return eventually(lambda: next((line for line in self.log() if fields.items() <= line.items()), None))


def speech(**fields):
    return {"input": "Hello there.", "response_format": "pcm", "seed": 1, "trim_silence": False} | fields


def frames(count):
    """The fields for exactly this many frames."""
    return {"max_new_tokens": count, "ignore_eos": True}


def environment(variables=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("QUAVER_")}
    return inherited | {"HF_HUB_OFFLINE": "1", "QUAVER_CACHE_DIR": "off"} | (variables or {})


@contextlib.contextmanager
def serving(model, *options, env=None, stderr=None, port=0):
    """A server of `model` or, for None, of the default. Unless the test stops it, it must exit cleanly."""
    # One engine thread leaves a core to the client.
    arguments = command_line("serve", *(["--model", model] if model else []), "--port", port, "--threads", 1, *options)
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=stderr or log, text=True, env=environment(env)
        ) as process,
    ):
        try:
            announcement = process.stdout.readline()
            assert announcement.startswith("Listening on "), Path(log.name).read_text()
            more = (process.stdout.readline().split() for flag in ("--grpc", "--wyoming") if flag in options)
            yield Server(process, announcement.split()[-1], Path(log.name), {words[2]: words[-1] for words in more})
            if process.returncode is None:
                process.terminate()
                assert process.wait(PATIENCE) == 0, Path(log.name).read_text()[-2000:]
        finally:
            process.kill()
