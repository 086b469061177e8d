import json
import shutil
import socket

import numpy as np
import pytest

from serving import serving


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fails a test whose client looks up or dials another machine, even if the client swallows the error."""
    outside = []

    def guard(owner, name, host_in):
        real = getattr(owner, name)

        def guarded(*arguments, **options):
            if host_in(*arguments) not in ("127.0.0.1", b"127.0.0.1"):
                outside.append(arguments)
                raise OSError("these tests use only the loopback address")
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, guarded)

    guard(socket, "getaddrinfo", lambda host, *rest: host)
    guard(socket.socket, "connect", lambda self, address: address[0])
    monkeypatch.setenv("no_proxy", "*")
    yield
    assert not outside


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    """Gives 12 frames for any text. These clients send no seed, so its checkpoint does not sample."""
    greedy = shutil.copytree(model, tmp_path_factory.mktemp("greedy") / "model")
    config = greedy / "generation_config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"do_sample": False, "subtalker_dosample": False}))
    with serving(greedy, "--fixed-frames", 12, "--max-wait", 30) as running:
        yield running


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def echo_server(echo_model):
    with serving(echo_model, "--max-wait", 30) as running:
        yield running


@pytest.fixture(scope="module")
def failing_server(model):
    """Its speech never ends, so it breaks each stream part-way."""
    with serving(model, "--max-wait", 30) as running:
        yield running


@pytest.fixture
def assert_speech(server):
    """Checks that samples are the server's speech for these fields, from sample `skip` to the end, and little more."""

    def check(samples, lossy=False, skip=0, **fields):
        expected = np.frombuffer(server.speak(trim_silence=True, **fields).body, "<i2")[skip:].astype(int)
        assert expected.std() > 100
        if not lossy:
            assert np.array_equal(samples, expected)
            return
        # An encoder adds silence at both ends.
        assert 0 <= len(samples) - len(expected) <= 4096
        start = np.correlate(samples.astype(int), expected).argmax()
        for part in [slice(None), slice(-480, None)]:
            assert np.corrcoef(samples[start : start + len(expected)][part], expected[part])[0, 1] > 0.6

    return check
