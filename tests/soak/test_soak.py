"""Mixed requests over every interface at once: nothing is lost or crossed, and nothing grows."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from installing import install, run
from limits import is_sanitized
from server_callers import ROUND_SECONDS, ServerCallers, alone
from serving import serving
from soaking import FRAMES, Case, Gauges, Ledger, assert_level, soak
from test_grpc import GRPC
from test_wyoming import WYOMING


def sizes(quick, slow):
    return pytest.mark.parametrize("requests", [quick, pytest.param(slow, marks=pytest.mark.slow)])


def greedy(model, copy):
    """Wyoming takes no seed, so only greedy speech can be made again."""
    file = shutil.copytree(model, copy) / "generation_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"do_sample": False, "subtalker_dosample": False}))
    return copy


@sizes(300, 20_000)
def test_the_server(model, base_model, tmp_path, requests):
    options = [greedy(model, tmp_path / "presets"), "--model", greedy(base_model, tmp_path / "base")]
    options += ["--voices-dir", tmp_path / "voices", "--fixed-frames", FRAMES]
    patient = [f"--{limit}={ROUND_SECONDS}" for limit in ("max-wait", "stall-timeout", "idle-timeout", "input-timeout")]
    with serving(*options, *patient, *GRPC, *WYOMING, "--io-threads", 2) as server:
        callers = ServerCallers(server)
        samples = soak(callers, requests, server.process.pid)
        callers.assert_metrics_agree()
        assert not [line for line in server.log() if line["level"] == "error"]
    with serving(*options, *patient) as fresh:
        callers.ledger.compare(lambda case: alone(fresh, case))
    assert_level(samples)


@sizes(200, 6000)
def test_python_and_c(model, base_model, tmp_path, tmp_path_factory, requests):
    if is_sanitized():
        pytest.skip("Python cannot load a library that needs a sanitizer")
    prefix = install(tmp_path_factory, "library", "development", "python")
    [library] = prefix.rglob("libquaver.so")
    variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(prefix), *sys.path])}
    program = Path(__file__).with_name("library_callers.py")
    print(run(sys.executable, program, library, tmp_path, requests, model, base_model, env=variables).decode())


def test_a_crossing_is_caught():
    ledger = Ledger()
    for number, audio in enumerate([b"0", b"2", b"1"]):
        ledger.heard(audio, Case(number, "ryan"))
    with pytest.raises(AssertionError, match="2 replies differ"):
        ledger.compare(lambda case: b"%d" % case.number)


@pytest.mark.parametrize(
    ("leak", "name"), [((500, 0, 0), "memory"), ((0, 1, 0), "threads"), ((0, 0, 1), "descriptors")]
)
def test_a_leak_in_every_thousand_requests_is_caught(leak, name):
    with pytest.raises(AssertionError, match=f"{name} grow"):
        assert_level([Gauges(1000 * index, *(50 + index * step for step in leak)) for index in range(20)])
