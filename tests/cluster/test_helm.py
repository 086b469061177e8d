"""The chart, installed by helm into a real API server. There are no nodes, so no pod runs."""

import contextlib
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest
import yaml

from serving import PATIENCE, serving

CHART = Path(__file__).parents[2] / "deploy/helm/quaver"
MISSING = [program for program in ["helm", "etcd", "kube-apiserver"] if not shutil.which(program)]
REQUIRED = {"image": {"repository": "quaver"}, "apiKey": {"secret": "key"}}
EVERYTHING = {
    "image": {"repository": "quaver", "tag": "cuda", "pullSecrets": ["registry"]},
    "apiKey": {"secret": "key"},
    "models": ["1.7b", "1.7b-base"],
    "extraArgs": ['--instruct=Calm: no "drama" # please'],
    "env": [{"name": "HF_HUB_OFFLINE", "value": "1"}],
    "grpc": {"enabled": True},
    "gpu": {"enabled": True, "runtimeClassName": "nvidia"},
    "cache": {"existingClaim": "models"},
    "voices": {"storageClass": "nfs"},
    "autoscaling": {"capacityUsed": 0.55},
    "tolerations": [{"key": "nvidia.com/gpu", "operator": "Exists"}],
    "nodeSelector": {"pool": "speech"},
}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(bool(MISSING), reason=f"not on PATH: {', '.join(MISSING)}")]


class Kubernetes:
    def __init__(self, folder, port):
        self.folder = folder
        self.url = f"https://127.0.0.1:{port}"
        self.token = secrets.token_hex()
        self.authority = folder / "apiserver.crt"

    def api(self, path, body=None):
        """GET, or POST with a body."""
        handlers = [
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.authority)),
        ]
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), headers)
        try:
            with urllib.request.build_opener(*handlers).open(request, timeout=PATIENCE) as response:
                return json.load(response)
        except urllib.error.HTTPError as refusal:
            raise OSError(refusal.read()) from None

    def helm(self, *arguments, values=None):
        variables = {
            "HOME": str(self.folder),
            "HELM_KUBEAPISERVER": self.url,
            "HELM_KUBETOKEN": self.token,
            "HELM_KUBECAFILE": str(self.authority),
        }
        command = [shutil.which("helm"), *arguments, *([CHART, "--values", "-"] if values is not None else [])]
        return subprocess.run(command, input=json.dumps(values), env=variables, capture_output=True, text=True)

    def install(self, release, values):
        """What the API server then holds, by kind."""
        result = self.helm("upgrade", "--install", release, values=values)
        assert (result.returncode, result.stderr) == (0, "")
        objects = {}
        for sent in yaml.safe_load_all(self.helm("get", "manifest", release).stdout):
            group = "/api/v1" if sent["apiVersion"] == "v1" else f"/apis/{sent['apiVersion']}"
            collection = f"{group}/namespaces/default/{sent['kind'].lower()}s"
            objects[sent["kind"]] = self.api(f"{collection}/{sent['metadata']['name']}")
        # A pod is checked further than its template is, and here against the strictest security standard.
        template = objects["Deployment"]["spec"]["template"]
        pod = {"metadata": template["metadata"] | {"name": release}, "spec": template["spec"]}
        objects["Pod"] = self.api("/api/v1/namespaces/restricted/pods?dryRun=All&fieldValidation=Strict", pod)
        return objects


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    client_port, peer_port, port = free_ports(3)
    cluster = Kubernetes(folder, port)
    (folder / "tokens").write_text(f"{cluster.token},admin,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key"], check=True, capture_output=True)
    store, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    etcd = f"""etcd --listen-client-urls={store} --advertise-client-urls={store} --listen-peer-urls={peer}
        --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"""
    api_server = f"""kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 --secure-port={port} --cert-dir=.
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --token-auth-file=tokens --authorization-mode=RBAC
        --service-account-issuer={cluster.url} --service-account-key-file=accounts.key
        --service-account-signing-key-file=accounts.key --disable-admission-plugins=ServiceAccount"""
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for command in [etcd, api_server]:
            process = stack.enter_context(subprocess.Popen(command.split(), cwd=folder, stdout=log, stderr=log))
            stack.callback(process.kill)
        for _ in range(4 * PATIENCE):
            assert process.poll() is None, (folder / "log").read_text()[-2000:]
            with contextlib.suppress(OSError):
                cluster.api("/api/v1/namespaces/default")
                break
            time.sleep(0.5)
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.api("/api/v1/namespaces", {"metadata": {"name": "restricted", "labels": labels}})
        cluster.api("/apis/node.k8s.io/v1/runtimeclasses", {"metadata": {"name": "nvidia"}, "handler": "nvidia"})
        yield cluster


def test_the_defaults_install_and_their_parts_fit_together(kubernetes):
    assert kubernetes.helm("lint", "--strict", values=REQUIRED).returncode == 0
    objects = kubernetes.install("quaver", REQUIRED)
    assert set(objects) == {"Deployment", "Pod", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"}
    labels = objects["Pod"]["metadata"]["labels"].items()
    assert objects["Service"]["spec"]["selector"].items() <= labels
    assert objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"].items() <= labels
    assert (
        objects["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"]
        == objects["Deployment"]["metadata"]["name"]
    )
    assert "--read-only-voices" in objects["Pod"]["spec"]["containers"][0]["args"]


def test_every_option_installs_and_the_voices_outlive_the_release(kubernetes):
    objects = kubernetes.install("speech", EVERYTHING)
    [container] = objects["Pod"]["spec"]["containers"]
    assert container["resources"]["limits"]["nvidia.com/gpu"] == "1"
    assert {"--device=cuda", "--grpc", "--grpc-host=0.0.0.0", *EVERYTHING["extraArgs"]} <= set(container["args"])
    claims = [volume.get("persistentVolumeClaim", {}).get("claimName") for volume in objects["Pod"]["spec"]["volumes"]]
    assert claims == [None, "models", objects["PersistentVolumeClaim"]["metadata"]["name"]]
    assert objects["HorizontalPodAutoscaler"]["spec"]["metrics"][0]["pods"]["target"]["averageValue"] == "550m"

    fixed = kubernetes.install("speech", EVERYTHING | {"autoscaling": {"enabled": False}, "replicas": 5})
    assert (fixed["Deployment"]["spec"]["replicas"], "HorizontalPodAutoscaler" in fixed) == (5, False)
    assert kubernetes.helm("uninstall", "speech").returncode == 0
    claim = kubernetes.api(f"/api/v1/namespaces/default/persistentvolumeclaims/{claims[-1]}")
    assert "deletionTimestamp" not in claim["metadata"]


def test_the_server_takes_the_pods_arguments_and_has_its_probes_and_metric(kubernetes, model):
    objects = kubernetes.install("local", REQUIRED | {"models": [str(model)]})
    [container] = objects["Pod"]["spec"]["containers"]
    options = [option for option in container["args"][1:] if not option.startswith(("--host=", "--port="))]
    [key] = container["env"]
    monitor = kubernetes.helm(
        "template",
        "--api-versions=monitoring.coreos.com/v1/PodMonitor",
        "-s",
        "templates/pod-monitor.yaml",
        values=REQUIRED,
    )
    [endpoint] = yaml.safe_load(monitor.stdout)["spec"]["podMetricsEndpoints"]
    assert endpoint["authorization"]["credentials"] == key["valueFrom"]["secretKeyRef"]
    with serving(None, *options, env={key["name"]: "sesame"}) as server:
        for probe in ["startupProbe", "readinessProbe", "livenessProbe"]:
            assert server.get(container[probe]["httpGet"]["path"]).status == 200
        authorized = {"Authorization": "Bearer sesame"}
        metric = objects["HorizontalPodAutoscaler"]["spec"]["metrics"][0]["pods"]["metric"]["name"]
        assert f"\n{metric} " in server.get("/metrics", authorized).body.decode()
        drain = server.get("/info", authorized).json()["limits"]["drain_seconds"]
    stopping = container["lifecycle"]["preStop"]["sleep"]["seconds"] + drain
    assert objects["Pod"]["spec"]["terminationGracePeriodSeconds"] > stopping


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"apiKey": {"secret": "key"}}, "image.repository"),
        ({"image": {"repository": "quaver"}}, "apiKey.secret"),
        (REQUIRED | {"voices": {"claim": "mine"}}, "claim"),
        (REQUIRED | {"autoscaling": {"capacityUsed": 70}}, "capacityUsed"),
        (REQUIRED | {"replicas": 9}, "maxReplicas"),
    ],
)
def test_a_wrong_value_is_named(kubernetes, values, named):
    result = kubernetes.helm("install", "--generate-name", values=values)
    assert result.returncode != 0
    assert named in result.stderr
