"""`./run bench-all` fails if any call does, so one small round shows that its clients still fit every interface."""

import json
import os
import subprocess
import sys

import pytest

from installing import BUILD, ROOT


def test_every_feature_runs_through_every_interface(tmp_path):
    if not list(BUILD.glob("python/_native.*")):
        pytest.skip("this build was not configured with QUAVER_PYTHON")
    report = tmp_path / "report.json"
    command = [sys.executable, "bench/features.py", "--build", BUILD, "--scales=1", "--rounds=1", "--seed=1"]
    variables = os.environ | {"PYTHONPATH": "tools:tests/cli"}
    printed = subprocess.check_output([*command, "--json", report], cwd=ROOT, env=variables, text=True)

    rows = json.loads(report.read_text())["results"]
    assert len(printed.splitlines()) == 3 + len(rows)
    speech = [row["interface"] for row in rows if row["feature"] == "speech"]
    assert speech == ["CLI", "HTTP", "WebSocket", "gRPC", "Wyoming", "C", "Python"]
    assert len({row["feature"] for row in rows}) == 32
