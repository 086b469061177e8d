"""A model hub on a loopback port."""

import contextlib
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

COMMIT = "c" * 40


@contextlib.contextmanager
def http_server(handler):
    """Gives its URL."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def listing_entry(model, path):
    name = str(path.relative_to(model))
    if path.is_dir():
        return {"type": "directory", "path": name}
    data = path.read_bytes()
    return {
        "type": "file",
        "path": name,
        "size": len(data),
        "oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest(),
    }


@dataclass
class Hub:
    models: dict  # folders by id; any other is a 404
    requested: list = field(default_factory=list)
    flowing: threading.Event = field(default_factory=threading.Event)  # while it is clear, weights stop halfway


@contextlib.contextmanager
def mock_hub(models, monkeypatch):
    """Programs that are started meanwhile download from it."""
    hub = Hub(models)
    hub.flowing.set()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            hub.requested.append(urlsplit(self.path).path)
            route, _, name = hub.requested[-1].partition(COMMIT)
            model = hub.models.get(re.match(r"(?:/api/models)?/([^/]+/[^/]+)", route)[1])
            if model is None:
                return self.send_error(404)
            path = model / name.lstrip("/")
            if route.endswith("/revision/main"):
                body = json.dumps({"sha": COMMIT}).encode()
            elif route.endswith("/tree/"):
                body = json.dumps([listing_entry(model, entry) for entry in path.iterdir()]).encode()
            else:
                body = path.read_bytes()
            self.send_response(200)
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body[: len(body) // 2])
                if name.endswith(".safetensors"):
                    hub.flowing.wait()
                self.wfile.write(body[len(body) // 2 :])
            return None

    with http_server(Handler) as url:
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        try:
            yield hub
        finally:
            hub.flowing.set()
