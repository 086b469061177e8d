"""Three replicas behind a real HAProxy, with only the addresses and paths of the shipped configuration changed."""

import asyncio
import contextlib
import csv
import http.client
import json
import re
import shutil
import socket
import ssl
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import grpc
import pytest
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from grpc_client import method
from quaver._live import Client, Turn
from recordings import encoded, hum
from serving import FRAME_BYTES, PATIENCE, SPEECH, Server, eventually, frames, read_answer, serving, speech

CONFIG = Path(__file__).parents[2] / "deploy/haproxy/haproxy.cfg"
HAPROXY = shutil.which("haproxy") or shutil.which("haproxy", path="/usr/sbin")
KEY = {"Authorization": "Bearer sesame"}
# So many bytes a frame soon fill the sockets of a client that is not reading, and the speech then waits.
ENDLESS = {"response_format": "wav-f32", "sample_rate": 48000, "speed": 0.25} | frames(30_000)

pytestmark = pytest.mark.skipif(not HAPROXY, reason="haproxy is not installed")


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "quaver.pem"
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-keyout", "-"]
    names = ["-subj", "/CN=quaver", "-addext", "subjectAltName=IP:127.0.0.1"]
    path.write_bytes(subprocess.run(["openssl", "req", "-x509", *key, *names], capture_output=True, check=True).stdout)
    return path


@dataclass
class Proxy(Server):
    tls: ssl.SSLContext
    admin_socket: str

    def connect(self):
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=PATIENCE, context=self.tls)
        return contextlib.closing(connection)

    def websocket(self):
        url = f"wss://127.0.0.1:{self.port}{SPEECH}/ws"
        return connect(
            url, ssl=self.tls, subprotocols=["nari.speech.v1"], additional_headers=KEY, proxy=None, max_queue=None
        )

    def admin(self, command):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self.admin_socket)
            connection.sendall(command.encode() + b"\n")
            return connection.makefile().read()

    def statistic(self, replica, column):
        """For HTTP, and for gRPC."""
        return [row[column] for row in csv.DictReader(self.admin("show stat").splitlines()) if row["svname"] == replica]


def running(replica):
    return replica.get("/info", KEY).json()["load"]["running"]


class Cluster:
    def __init__(self, stack, certificate, model, *options):
        self.stack = stack
        self.certificate = certificate
        # A Unix socket's path has to be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.arguments = [model, "--api-key", "sesame", "--voices-dir", folder / "voices", "--max-wait", 60, *options]
        self.replicas = [self.start() for _ in range(3)]

        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        changes = {
            "bind :443": f"bind fd@{listener.fileno()}",
            "/etc/haproxy/quaver.pem": str(certificate),
            "/run/haproxy": str(folder),
        }
        for number, replica in enumerate(self.replicas, 1):
            changes[f"10.0.0.{number}:8000"] = f"127.0.0.1:{replica.port}"
            changes[f"10.0.0.{number}:50051"] = replica.others["gRPC"]
        config = CONFIG.read_text()
        for shipped, ours in changes.items():
            assert shipped in config
            config = config.replace(shipped, ours)
        assert set(re.findall(r"^ +server \S+ (\S+):", config, re.MULTILINE)) == {"127.0.0.1"}
        (folder / "haproxy.cfg").write_text(config)

        log = stack.enter_context((folder / "log").open("w"))
        command = [HAPROXY, "-db", "-dW", "-f", folder / "haproxy.cfg"]  # -dW makes a warning an error
        process = stack.enter_context(subprocess.Popen(command, stderr=log, pass_fds=[listener.fileno()]))
        stack.callback(process.kill)
        eventually(lambda: (folder / "admin.sock").exists() or process.poll() is not None)
        assert process.poll() is None, (folder / "log").read_text()
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        tls = ssl.create_default_context(cafile=certificate)
        self.proxy = Proxy(process, url, folder / "log", {}, tls, str(folder / "admin.sock"))
        trust = grpc.ssl_channel_credentials(certificate.read_bytes())
        channel = grpc.secure_channel(url.removeprefix("https://"), trust, [("grpc.enable_http_proxy", 0)])
        self.channel = stack.enter_context(channel)

    def start(self, port=0, grpc_port=0):
        return self.stack.enter_context(serving(*self.arguments, "--grpc", "--grpc-port", grpc_port, port=port))

    def restart(self, index, drain):
        old, name = self.replicas[index], f"replica{index + 1}"
        if drain:
            self.proxy.admin(f"set server replicas/{name} state drain")
            eventually(lambda: self.proxy.statistic(name, "scur") == ["0", "0"])
        old.process.terminate()
        assert old.process.wait(PATIENCE) == 0
        eventually(lambda: self.proxy.statistic(name, "status") == ["DOWN", "DOWN"])
        self.replicas[index] = self.start(old.port, old.others["gRPC"].rpartition(":")[2])
        if drain:
            self.proxy.admin(f"set server replicas/{name} state ready")

    def kill(self, index):
        self.replicas[index].process.kill()
        self.replicas[index].process.wait()

    def load(self):
        return [running(replica) for replica in self.replicas]

    def http_client(self, **fields):
        """Makes this request on one connection, each time that it is called."""
        connection = self.stack.enter_context(self.proxy.connect())

        def ask():
            connection.request("POST", SPEECH, json.dumps(speech(**fields)), KEY)
            return connection.getresponse().read()

        return ask

    def grpc_stream(self, **fields):
        request = {"text": speech()["input"], "seed": 1, "trim_silence": False} | fields
        metadata = [("authorization", KEY["Authorization"])]
        return method(self.channel, "SynthesizeStream")(request, timeout=PATIENCE, metadata=metadata)

    def open_stream(self):
        connection = self.stack.enter_context(self.proxy.connect())
        connection.request("POST", SPEECH, json.dumps(speech(**ENDLESS)), KEY)
        response = connection.getresponse()
        assert response.status == 200
        return response

    def open_sentence(self):
        """A WebSocket that has spoken the start of a sentence, and waits for the rest."""
        websocket = self.stack.enter_context(self.proxy.websocket())
        send(websocket, "request.start", seed=1, language="en")
        send(websocket, "input_text.append", sequence=0, text="This sentence has many words but no end and so it ")
        while not isinstance(websocket.recv(PATIENCE), bytes):
            pass
        return websocket


@pytest.fixture
def start_cluster(certificate):
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: Cluster(stack, certificate, *arguments)


def send(websocket, kind, **fields):
    websocket.send(json.dumps({"type": kind, **fields}))


def end_sentence(websocket):
    send(websocket, "input_text.end", sequence=1)
    *messages, done = websocket
    assert json.loads(done)["stop_reason"] == "stop"
    return b"".join(message for message in messages if isinstance(message, bytes))


def audio_through_a_rolling_restart(cluster, requests, drain):
    """Each request is made again and again by a client of its own, until every new replica has spoken."""
    stop = threading.Event()

    def repeat(request):
        return [request() for _ in iter(lambda: stop.wait(0.01), True)]

    with ThreadPoolExecutor(len(requests)) as pool:
        clients = [pool.submit(repeat, request) for request in requests]
        try:
            for index in range(3):
                cluster.replicas[index].logged(event="speech")
                cluster.restart(index, drain)
                cluster.replicas[index].logged(event="speech")
        finally:
            stop.set()
        return {audio for client in clients for audio in client.result()}


def test_a_rolling_restart_loses_no_request(start_cluster, model):
    cluster = start_cluster(model, "--fixed-frames", 2)
    expected = cluster.replicas[0].speak(KEY).body
    assert len(expected) == 2 * FRAME_BYTES
    # An unknown field makes a request as large as the longest text can.
    requests = [{}, {}, {"stream": False}, {"padding": "\N{MUSICAL NOTE}" * 16384}]
    clients = [cluster.http_client(**fields) for fields in requests]
    assert audio_through_a_rolling_restart(cluster, clients, drain=False) == {expected}


def test_draining_first_also_spares_grpc_and_large_requests(start_cluster, model):
    cluster = start_cluster(model, "--fixed-frames", 2)
    expected = cluster.replicas[0].speak(KEY).body

    def over_grpc():
        return b"".join(chunk.audio_data for chunk in cluster.grpc_stream())

    clients = [over_grpc, over_grpc, cluster.http_client(padding="x" * 300_000)]
    assert audio_through_a_rolling_restart(cluster, clients, drain=True) == {expected}


def test_a_replica_that_is_leaving_finishes_its_speech_and_passes_on_what_is_new(start_cluster, echo_model):
    cluster = start_cluster(echo_model)
    proxy, leaving = cluster.proxy, cluster.replicas[0]
    websockets = [cluster.open_sentence() for _ in range(3)]
    # As if the next check were still far off, and this replica the least busy.
    proxy.admin("disable health replicas/replica1; set weight replicas/replica1 256")
    leaving.process.terminate()
    leaving.logged(event="draining")
    assert proxy.speak(KEY, padding="x" * 200_000, **frames(1)).status == 200
    leaving.logged(route=SPEECH, status=503)
    assert end_sentence(cluster.open_sentence())
    leaving.logged(route=f"{SPEECH}/ws", status=503)

    proxy.admin("enable health replicas/replica1")
    eventually(lambda: proxy.statistic("replica1", "status") == ["DOWN", "DOWN"])
    assert all(end_sentence(websocket) for websocket in websockets)
    assert leaving.process.wait(PATIENCE) == 0


def test_a_killed_replica_breaks_its_own_streams_and_no_others(start_cluster, echo_model):
    cluster = start_cluster(echo_model)
    streams, websockets, homes = [], [], []
    for turn in range(6):
        before = cluster.load()
        if turn < 3:
            streams.append(cluster.open_stream())
        else:
            websockets.append(cluster.open_sentence())
        homes.append([now - then for now, then in zip(cluster.load(), before, strict=True)].index(1))
    assert sorted(homes[:3]) == sorted(homes[3:]) == [0, 1, 2]

    cluster.kill(0)
    assert [cluster.proxy.speak(KEY, **frames(1)).status for _ in range(6)] == [200] * 6
    assert not read_answer(streams[homes.index(0)]).complete
    assert [running(replica) for replica in cluster.replicas[1:]] == [2, 2]
    for websocket, home in zip(websockets, homes[3:], strict=True):
        with pytest.raises(ConnectionClosedError) if home == 0 else contextlib.nullcontext():
            assert end_sentence(websocket)


def test_a_grpc_stream_of_a_killed_replica_ends_with_an_error(start_cluster, model):
    cluster = start_cluster(model)
    chunks = cluster.grpc_stream(**frames(30_000))
    assert next(chunks).audio_data
    cluster.kill(cluster.load().index(1))
    with pytest.raises(grpc.RpcError) as failure:
        list(chunks)
    assert failure.value.code() != grpc.StatusCode.DEADLINE_EXCEEDED
    assert all(list(cluster.grpc_stream(**frames(1)))[-1].is_final for _ in range(4))


def test_a_voice_agents_call_moves_to_another_replica(start_cluster, echo_model, monkeypatch):
    cluster = start_cluster(echo_model)
    monkeypatch.setenv("SSL_CERT_FILE", str(cluster.certificate))
    monkeypatch.setenv("no_proxy", "*")

    async def say(client):
        turn, audio = Turn(client, {"sample_rate": 8000, "seed": 1}), asyncio.Queue()
        turn.write("Hello there.")
        turn.end()
        await turn.play(audio.put)
        return b"".join(audio.get_nowait() for _ in range(audio.qsize()))

    async def call():
        client = Client(cluster.proxy.url, "sesame")
        first = await say(client)
        cluster.kill([cluster.proxy.statistic(f"replica{number}", "scur")[0] for number in (1, 2, 3)].index("1"))
        assert any(first)
        assert await say(client) == first
        await client.close()

    asyncio.run(call())


def test_new_requests_go_to_the_replica_with_the_fewest_and_end_with_their_client(start_cluster, model):
    cluster = start_cluster(model)
    with contextlib.ExitStack() as clients:
        for stream in [True, False]:
            connection = clients.enter_context(cluster.proxy.connect())
            connection.request("POST", SPEECH, json.dumps(speech(stream=stream, **ENDLESS)), KEY)
        eventually(lambda: sorted(cluster.load()) == [0, 1, 1])
        free = cluster.replicas[cluster.load().index(0)]
        for _ in range(4):
            free.logged(request_id=cluster.proxy.speak(KEY, **frames(1)).headers["X-Request-ID"])
    for replica in cluster.replicas:
        assert replica is free or replica.logged(event="speech")["outcome"] == "cancelled"


def test_a_voice_that_is_uploaded_once_is_spoken_by_all(start_cluster, base_model):
    cluster = start_cluster(base_model, "--fixed-frames", 2)
    heard = set()
    for pitch in [140, 220]:
        form = ["-F", "name=me", "-F", "audio_sample=@-;filename=me.wav", f"{cluster.proxy.url}/v1/audio/voices"]
        curl = [
            "curl",
            "--http2",
            "--fail",
            "--noproxy",
            "*",
            "--cacert",
            cluster.certificate,
            "--oauth2-bearer",
            "sesame",
        ]
        subprocess.run([*curl, *form], input=encoded(hum(6, pitch)), capture_output=True, check=True)
        [answer] = {(a.status, a.body) for a in (replica.speak(KEY, voice="me") for replica in cluster.replicas)}
        assert answer[0] == 200
        heard.add(answer)
    assert len(heard) == 2
    assert cluster.proxy.request("DELETE", "/v1/audio/voices/me", headers=KEY).status == 200
    assert [replica.speak(KEY, voice="me").status for replica in cluster.replicas] == [400] * 3


def test_the_key_and_http_1_1_are_required(start_cluster, model):
    proxy = start_cluster(model).proxy
    assert proxy.speak().error(401)["code"] == "invalid_api_key"
    with proxy.tls.wrap_socket(proxy.socket(), server_hostname="127.0.0.1") as connection:
        connection.sendall(f"POST {SPEECH} HTTP/1.0\r\n\r\n".encode())
        assert b" 505 " in connection.recv(100)
