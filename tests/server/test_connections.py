"""Limits, slow and vanishing clients, overload and shutdown."""

import contextlib
import http.client
import json
import os
import socket
import subprocess

import pytest

from serving import FRAME_BYTES, PATIENCE, SPEECH, eventually, frames, read_answer, speech

LONG = frames(2000)  # far more than the sockets' buffers hold


def post(body, path=SPEECH, version="1.1", headers=""):
    text = json.dumps(body)
    return (
        f"POST {path} HTTP/{version}\r\nHost: localhost\r\n{headers}Content-Length: {len(text)}\r\n\r\n{text}".encode()
    )


def response_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def exchange(server, data):
    with server.socket() as connection:
        connection.sendall(data)
        return read_answer(response_on(connection))


def read_to_end(connection):
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


@contextlib.contextmanager
def unread(server, **fields):
    """A reply that has begun, and whose client reads no further."""
    with server.socket() as connection:
        connection.sendall(post(speech(**fields)))
        with response_on(connection) as response:
            assert response.status == 200
            yield response


def test_a_request_may_arrive_in_any_pieces(server):
    with server.socket() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in post(speech()):
            connection.send(bytes([byte]))
        assert read_answer(response_on(connection)).body == server.speak().body
    text = json.dumps(speech()).encode()
    assert server.request("POST", SPEECH, iter([text[:9], text[9:]])).body == server.speak().body


def test_requests_sent_ahead_are_answered_in_order(server):
    with server.socket() as connection:
        last = b"GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
        connection.sendall(post(speech(stream=False)) + b"HEAD /ready HTTP/1.1\r\nHost: localhost\r\n\r\n" + last)
        _, audio, head, health = read_to_end(connection).split(b"HTTP/1.1 200 OK\r\n")
    assert audio.endswith(server.speak().body)
    assert head.endswith(b"\r\n\r\n")
    assert b'"alive":true' in health


def test_a_client_that_waits_for_leave_to_send_its_body(server):
    head, body = post(speech(), headers="Expect: 100-continue\r\n").split(b"\r\n\r\n")
    with server.socket() as connection:
        connection.sendall(head + b"\r\n\r\n")
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(body)
        assert len(read_answer(response_on(connection)).body) == 4 * FRAME_BYTES


def test_http_1_0_has_no_chunks_and_learns_of_a_failure_by_a_reset(server):
    answer = exchange(server, post(speech(), version="1.0"))
    assert (answer.headers["Transfer-Encoding"], answer.body) == (None, server.speak().body)
    with pytest.raises(ConnectionResetError):
        exchange(server, post(speech(ignore_eos=False), version="1.0"))


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (f"POST {SPEECH} HTTP/1.1\r\nContent-Length: {2**24 + 1}\r\n\r\n".encode(), 413),
        (f"POST {SPEECH} HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1000001\r\n".encode(), 413),
        (b"GET /health HTTP/1.1\r\nContent-Length: 2097152\r\n\r\n" + b"a" * 2**21, 413),
        (b"GET /health HTTP/1.1\r\nCookie: " + b"a" * 17000 + b"\r\n\r\n", 431),
        (b"GET /health HTTP/1.1\r\n" + b"X-Filler: abcdefghij\r\n" * 2000 + b"\r\n", 431),
        (b"Hello there.\r\n\r\n", 400),
    ],
    ids=["declared", "chunked", "sent", "long header", "many headers", "not HTTP"],
)
def test_a_request_past_a_limit_is_refused_unread(server, data, status):
    answer = exchange(server, data)
    assert answer.error(status)["message"]
    assert answer.headers["Connection"] == "close"


def test_silent_connections_are_closed(serve, model):
    server = serve(model, "--input-timeout", 0.5, "--idle-timeout", 0.2)
    with server.socket() as mute, server.socket() as unfinished, server.socket() as idle:
        unfinished.sendall(post(speech())[:-1])
        idle.sendall(b"GET /health HTTP/1.1\r\n\r\n")
        assert read_to_end(mute) == b""
        assert read_answer(response_on(unfinished)).error(408)["code"] == "input_timeout"
        assert read_to_end(idle).startswith(b"HTTP/1.1 200")


def test_too_many_connections(serve, model):
    server = serve(model, "--max-connections", 2)
    with server.socket(), server.socket():
        answer = server.get("/health")
        assert (answer.error(429)["code"], answer.headers["Retry-After"]) == ("overloaded", "1")
    eventually(lambda: server.get("/health").status == 200)


def test_a_disconnect_ends_the_speech(server):
    with unread(server, **LONG) as response:
        request_id = response.headers["X-Request-ID"]
    assert server.logged(request_id=request_id, outcome="cancelled")["frames"] < 2000


@pytest.mark.parametrize(
    ("path", "body"), [(SPEECH, speech(stream=False, **LONG)), (f"{SPEECH}/batch", {"items": [speech(**LONG)] * 3})]
)
def test_a_disconnect_is_noticed_before_anything_is_sent(serve, model, path, body):
    server = serve(model)
    with server.socket() as connection:
        connection.sendall(post(body, path))
        eventually(lambda: server.metric("quaver_streams_running"))
    assert server.logged(event="speech")["outcome"] == "cancelled"
    eventually(lambda: server.metric("quaver_streams_running") == 0)


def test_used_capacity_is_that_of_real_time_or_of_the_slots(serve, model):
    server = serve(model, "--max-streams", 2)
    assert server.metric("quaver_capacity_used") == 0
    with server.socket() as first, server.socket() as second, server.socket() as third:
        for connection in [first, second, third]:
            connection.sendall(post(speech(stream=False, **LONG)))
        eventually(lambda: server.metric("quaver_capacity_used") == 1.5)

    server = serve(model, "--max-streams", 1000)
    with unread(server, **LONG):
        lines = (line.split() for line in server.get("/metrics").body.decode().splitlines() if line[0] != "#")
        values = {name: float(value) for name, value in lines}
    assert values["quaver_capacity_used"] == pytest.approx(values["quaver_real_time_share"] / 0.9)


def test_a_slow_reader_holds_up_nobody_and_loses_nothing(server):
    with unread(server, **frames(300)) as slow:
        meanwhile = server.speak(**frames(300))
        assert read_answer(slow).body == meanwhile.body
    assert len(meanwhile.body) == 300 * FRAME_BYTES


def test_a_reader_that_has_stopped_is_dropped(serve, model):
    server = serve(model, "--stall-timeout", 0.3)
    with unread(server, **LONG) as response:
        assert server.logged(event="speech", outcome="cancelled")["frames"] < 500
        assert not read_answer(response).complete


def test_a_log_that_nobody_reads_holds_up_nothing(serve, model):
    server = serve(model, stderr=subprocess.PIPE)
    for _ in range(1000):
        assert server.get("/v1").status == 404
    kept = os.read(server.process.stderr.fileno(), 1 << 20).count(b'"request"')
    server.process.terminate()
    later = [json.loads(line) for line in server.process.stderr]
    assert 0 < kept < 1000
    assert kept + sum(line.get("lines_dropped", 0) + (line["event"] == "request") for line in later) == 1000
    assert server.process.wait(PATIENCE) == 0


def test_overload_is_a_429(serve, model):
    server = serve(model, "--max-streams", 1, "--max-wait", 0.1, "--max-buffered-wait", 0.1, "--fixed-frames", 2)
    with unread(server, **LONG):
        batch = server.request("POST", f"{SPEECH}/batch", {"items": [speech()] * 2})
        for answer in [server.speak(), server.speak(stream_format="sse"), server.speak(stream=False), batch]:
            assert (answer.error(429)["type"], answer.headers["Retry-After"]) == ("rate_limit_error", "1")
    eventually(lambda: server.speak().status == 200)


def test_a_full_queue_refuses_at_once(serve, model):
    server = serve(model, "--max-streams", 1, "--max-waiting", 1, "--max-wait", PATIENCE, "--fixed-frames", 2)
    with server.socket() as waiting:
        with unread(server, **LONG):
            waiting.sendall(post(speech()))
            eventually(lambda: server.metric("quaver_streams_waiting") == 1)
            assert "queue" in server.speak().error(429)["message"]
        assert len(read_answer(response_on(waiting)).body) == 2 * FRAME_BYTES


def test_sigterm_lets_speech_finish_and_refuses_more(serve, model):
    server = serve(model, "--io-threads", 2)
    with server.socket(), unread(server, **frames(400)) as response:
        server.process.terminate()
        server.logged(event="draining", requests=1)
        assert (server.get("/health").status, server.get("/ready").status) == (200, 503)
        assert server.speak().error(503)["code"] == "shutting_down"
        answer = read_answer(response)
        assert (answer.complete, len(answer.body)) == (True, 400 * FRAME_BYTES)
        assert server.process.wait(PATIENCE) == 0


def test_a_drain_that_runs_out_of_time_is_a_failure(serve, model):
    server = serve(model, "--drain-timeout", 0.1)
    with unread(server, **LONG) as response:
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 1
        assert not read_answer(response).complete
    server.logged(event="stopped", requests_cut_short=1)


def test_a_second_signal_does_not_wait(serve, model):
    server = serve(model)
    with unread(server, **LONG):
        server.process.terminate()
        server.logged(event="draining")
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 143
