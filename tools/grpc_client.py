"""A client of proto/tts.proto, for the tests and the benchmark. It needs protoc, and no generated code."""

import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

PROTO = Path(__file__).parents[1] / "proto"
SERVICE = "tts.v1.TtsService"


@functools.cache
def service() -> Any:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["protoc", f"-I{PROTO}", f"--descriptor_set_out={file.name}", "tts.proto"], check=True)
        [described] = descriptor_pb2.FileDescriptorSet.FromString(file.read()).file
    pool = descriptor_pool.DescriptorPool()
    pool.Add(described)
    return pool.FindServiceByName(SERVICE)


@functools.lru_cache(8)
def method(channel: grpc.Channel, name: str) -> Any:
    """A call whose requests are dictionaries."""
    described = service().methods_by_name[name]
    request, answer = map(message_factory.GetMessageClass, (described.input_type, described.output_type))
    kind = "_".join("stream" if many else "unary" for many in (described.client_streaming, described.server_streaming))
    return getattr(channel, kind)(
        f"/{SERVICE}/{name}", lambda fields: request(**fields).SerializeToString(), answer.FromString
    )
