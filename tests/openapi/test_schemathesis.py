"""Requests that schemathesis makes up from /openapi.json, valid and not, and the answers held to that document."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.skipif(
    not shutil.which("schemathesis"), reason="schemathesis is not on PATH; ./run test-slow puts it there"
)
def test_the_server_keeps_to_its_document(serve, model, base_model, design_model, tmp_path):
    others = ["--model", base_model, "--model", design_model, "--voices-dir", tmp_path]
    ids = ["--model-id", "presets", "--model-id", "base", "--model-id", "design"]
    server = serve(model, *others, *ids, "--api-key", "sesame", "--fixed-frames", 2, "--max-wait", 60)
    command = ["schemathesis", "--config-file", HERE / "schemathesis.toml", "run", f"{server.url}/openapi.json"]
    result = subprocess.run(
        [*command, "--header", "Authorization: Bearer sesame"],
        cwd=tmp_path,
        env=os.environ | {"SCHEMATHESIS_HOOKS": str(HERE / "hooks.py")},
        capture_output=True,
        text=True,
        timeout=1200,
    )
    assert result.returncode == 0, result.stdout
    assert sum(line.get("outcome") == "finished" for line in server.log()) > 20
