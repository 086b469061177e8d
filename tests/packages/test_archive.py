"""The self-contained archive, in a root that holds nothing else: no shell, no /proc, no /dev and no /etc."""

import os
import platform
import re
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from program import BINARY, quaver
from recordings import encoded, hum
from serving import Server, frames

PLACE = "my apps: new/quaver"  # the loader splits its path at a colon
CHROOT = shutil.which("chroot", path="/usr/sbin:/usr/bin")
SAY = ["say", "It costs $5.", "--seed", "1", "--max-frames", "6", "--ignore-eos"]

# The source packages whose libraries have been checked. None is under the GPL alone, without GCC's runtime exception.
PERMISSIVE = """abseil brotli bzip2 c-ares ca-certificates cli11 curl cyrus-sasl2 e2fsprogs flac fmtlib gcc-12
    grpc highway icu krb5 libffi libogg libpsl libssh2 libvorbis libzip libzstd md4c musl nghttp2 nlohmann-json3
    openldap openssl opus p11-kit portaudio19 prometheus-cpp protobuf pugixml re2 sonic spdlog vo-aacenc xxhash zlib"""
LGPL = """alsa-lib glibc gmp gnutls28 keyutils lame libidn2 libsndfile libsoxr libtasn1-6 libunistring mpg123 nettle
    rtmpdump"""


@pytest.fixture(scope="module")
def archive(deploy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive") / "quaver"
    subprocess.run([deploy / "archive/assemble", BINARY.parent, folder], check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def root(superuser, archive, model, tmp_path):
    shutil.copytree(archive, tmp_path / PLACE, copy_function=os.link)
    shutil.copytree(model, tmp_path / "model")
    (tmp_path / "quaver").symlink_to(f"{PLACE}/bin/quaver")
    yield tmp_path
    shutil.rmtree(tmp_path)


def inside(root, *arguments, **variables):
    return subprocess.run([CHROOT, root, "/quaver", *arguments], env=variables, capture_output=True, timeout=120)


@pytest.mark.parametrize("kind", ["wav", "mp3", "opus"])
def test_it_speaks_as_the_build_does(root, model, kind):
    options = [*SAY, "--speed", "1.5", "--format", kind, "-o"]
    result = inside(root, *options, "/out", "--model", "/model")
    assert result.returncode == 0, result.stderr
    quaver(*options, root / "expected", "--model", model)
    assert (root / "out").read_bytes() == (root / "expected").read_bytes()


def test_it_serves(root):
    command = [CHROOT, root, "/quaver", "serve", "--model", "/model", "--port", "0", "--threads", "1"]
    with subprocess.Popen(command, env={}, stdout=subprocess.PIPE, text=True) as process:
        try:
            answer = Server(process, process.stdout.readline().split()[-1], None, {}).speak(**frames(3))
        finally:
            process.terminate()
    assert (answer.status, len(answer.body), process.returncode) == (200, 3 * 3840, 0)


def test_no_sound_device_is_one_error(root):
    result = inside(root, *SAY, "--model", "/model")
    assert result.returncode == 1
    assert re.fullmatch(rb"quaver: .*no sound device.*\n", result.stderr)


def test_it_plays_with_its_own_alsa_configuration(root):
    (root / PLACE).rename(root / "plain")  # ALSA splits a path at a space
    (root / "quaver").unlink()
    (root / "quaver").symlink_to("plain/bin/quaver")
    (root / ".asoundrc").write_text('pcm.!default { type file; slave.pcm { type null }; file "/heard"; format raw }')
    (root / "dev").mkdir()
    (root / "dev/null").touch()
    result = inside(root, *SAY, "--model", "/model", HOME="/")
    assert result.returncode == 0, result.stderr
    assert any((root / "heard").read_bytes())


@pytest.fixture
def hub(root):
    """The address of a hub that knows no model, under a name that only the root's hosts file has."""

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    subject = ["-subj", "/CN=hub.test", "-keyout", root / "hub.key", "-out", root / "hub.pem"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", *subject], check=True)
    (root / "etc").mkdir()
    (root / "etc/hosts").write_text("127.0.0.1 hub.test\n")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(root / "hub.pem", root / "hub.key")
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://hub.test:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("place", "variables", "outcome"),
    [
        (f"{PLACE}/share/quaver/certificates.pem", {}, b"HTTP 404"),
        ("etc/pki/tls/certs/ca-bundle.crt", {}, b"HTTP 404"),
        ("mine.pem", {"SSL_CERT_FILE": "/mine.pem"}, b"HTTP 404"),
        ("mine.pem", {}, b"self-signed certificate"),
    ],
)
def test_names_and_certificates(root, hub, place, variables, outcome):
    (root / place).parent.mkdir(parents=True, exist_ok=True)
    (root / "hub.pem").replace(root / place)
    assert outcome in inside(root, "pull", "someone/model", HF_ENDPOINT=hub, HOME="/home", **variables).stderr


def test_the_hosts_ffmpeg_keeps_its_own_libraries(archive, base_model, tmp_path):
    (tmp_path / "ffmpeg").write_text(f'#!/bin/sh\nenv >{tmp_path}/variables\nexec {shutil.which("ffmpeg")} "$@"\n')
    (tmp_path / "ffmpeg").chmod(0o755)
    subprocess.run(["ffmpeg", "-v", "error", "-i", "-", tmp_path / "me.m4a"], input=encoded(hum()), check=True)
    command = [archive / "bin/quaver", "encode", "me.m4a", "-o", "codes.npy", "--model", base_model]
    subprocess.run(command, cwd=tmp_path, env={"PATH": f"{tmp_path}:/usr/bin"}, check=True)
    assert "LD_" not in (tmp_path / "variables").read_text()


def test_every_library_has_a_known_licence(archive):
    licenses = archive / "share/doc/quaver/licenses"
    sources = dict(re.findall(r"(\S+) (\S+)=", (licenses / "SOURCES").read_text()))
    assert {"libc6", "libcli11-dev", "libsndfile1"} <= sources.keys()
    assert all((licenses / package).stat().st_size > 0 for package in sources)
    if platform.freedesktop_os_release().get("VERSION_CODENAME") != "bookworm":
        pytest.skip("the list of checked packages is Debian 12's")
    assert set(sources.values()) <= {*PERMISSIVE.split(), *LGPL.split()}
