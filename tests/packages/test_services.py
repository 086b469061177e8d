"""The systemd unit and the compose file, before their own validators."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def test_systemd_accepts_the_unit_and_finds_it_confined(installed, tmp_path):
    unit = tmp_path / "quaver.service"
    text = (installed / "lib/systemd/system" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=", f"ExecStart={installed}/bin/"))
    analyze = program("systemd-analyze")
    variables = os.environ | {"MANPATH": str(installed / "share/man")}
    verified = subprocess.run([analyze, "verify", unit], env=variables, capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    subprocess.run([analyze, "security", "--offline=true", "--threshold=20", unit], check=True)


def test_compose_needs_a_key_and_stays_on_loopback(deploy):
    command = [program("docker-compose"), "--env-file", os.devnull, "-f", deploy / "docker/compose.yaml", "config"]
    keyless = subprocess.run(command, env={}, capture_output=True, text=True)
    assert keyless.returncode != 0
    assert "QUAVER_API_KEY" in keyless.stderr

    resolved = subprocess.check_output([*command, "--format", "json"], env={"QUAVER_API_KEY": "secret"})
    services = json.loads(resolved)["services"]
    assert services["open-webui"]["environment"]["AUDIO_TTS_OPENAI_API_KEY"] == "secret"
    assert {port["host_ip"] for service in services.values() for port in service["ports"]} == {"127.0.0.1"}
    assert Path(services["quaver"]["build"]["context"], services["quaver"]["build"]["dockerfile"]).is_file()
