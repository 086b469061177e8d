"""The Debian packages in a fresh minimal Debian, set up by the last stage of the CPU's Dockerfile."""

import contextlib
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from program import BINARY
from serving import Server, frames

pytestmark = pytest.mark.slow

PATH = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}


@pytest.fixture(scope="module")
def packages(deploy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run([deploy / "package", BINARY.parent, folder], check=True)
    return folder


@pytest.fixture(scope="module")
def image(deploy):
    """The instructions of the last stage, each of which it has once."""
    stage = (deploy / "docker/Dockerfile.cpu").read_text().replace("\\\n", "").rpartition("\nFROM")[2]
    return dict(re.findall(r"^([A-Z]+) (.*)", stage, re.MULTILINE))


@pytest.fixture(scope="module")
def root(superuser, packages, image, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("debian")
    subprocess.run(["debootstrap", "--variant=minbase", "bookworm", folder], check=True)
    for package in packages.glob(image["COPY"].split()[1].rpartition("/")[2]):
        shutil.copy(package, folder / "tmp")
    shell(folder, image["RUN"])
    shutil.copytree(packages, folder / "packages")
    shutil.copytree(model, folder / "model")
    subprocess.run(["chmod", "-R", "a+rX", folder / "model", folder / "packages"], check=True)
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


def shell(root, script):
    return subprocess.check_output(["chroot", root, "sh", "-ec", script], env=PATH, text=True)


@contextlib.contextmanager
def container(root, image, arguments=None, **variables):
    variables = PATH | dict(pair.split("=") for pair in image["ENV"].split()) | variables
    command = ["chroot", f"--userspec={image['USER']}", root, *json.loads(image["ENTRYPOINT"])]
    options = arguments or [*json.loads(image["CMD"]), "--model", "/model", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, *options], env=variables, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.mark.parametrize("variables", [{}, {"QUAVER_API_KEY": ""}])
def test_the_image_needs_a_key(root, image, variables):
    with container(root, image, **variables) as process:
        assert process.stdout.readline() == ""
        assert "QUAVER_API_KEY" in process.stderr.read()
        assert process.wait() == 2


def test_the_image_serves(root, image):
    with container(root, image, QUAVER_API_KEY="secret", QUAVER_HOST="127.0.0.1") as process:
        server = Server(process, process.stdout.readline().split()[-1], None, {})
        assert server.speak(**frames(2)).status == 401
        assert server.speak({"Authorization": "Bearer secret"}, **frames(2)).status == 200
        check = f"export QUAVER_PORT={server.port}; {image['HEALTHCHECK'].partition(' CMD ')[2]}"
        shell(root, check)
    assert process.returncode == 0
    with pytest.raises(subprocess.CalledProcessError):
        shell(root, check)


def test_the_image_keeps_voices_in_its_volume(root, image):
    shutil.copyfile(Path(__file__).parents[1] / "cli/version-1.qvoice", root / "me.qvoice")
    with container(root, image, ["voices", "import", "/me.qvoice"]) as process:
        assert process.wait() == 0, process.stderr.read()
    assert [path.stat().st_uid for path in (root / image["VOLUME"].lstrip("/")).rglob("*.qvoice")] == [10001]


def test_a_server_gets_no_window(packages):
    [package] = packages.glob("quaver_*.deb")
    fields = subprocess.check_output(["dpkg-deb", "--field", package, "Depends", "Recommends"], text=True)
    assert "libc6" in fields
    assert not re.search("gtk|desktop|ffmpeg", fields)


def test_all_packages_resolve_and_the_library_installs(root):
    shell(root, "apt-get update; apt-get install --simulate /packages/*.deb")
    shell(root, "apt-get install --yes --no-install-recommends /packages/libquaver*.deb")
    assert "not found" not in shell(root, "ldd $(dpkg --listfiles libquaver-dev | grep '/libquaver.so$')")


def test_the_archive_unpacks_and_runs(packages, tmp_path):
    [archive] = packages.glob("*.tar.xz")
    with tarfile.open(archive) as contents:
        contents.extractall(tmp_path, filter="data")
    [program] = tmp_path.glob("*/bin/quaver")
    assert subprocess.check_output([program, "normalize", "I have 2 cats."], env={}) == b"I have two cats.\n"
