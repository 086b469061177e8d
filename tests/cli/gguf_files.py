"""Reads and writes the files that the GGUF tests compare, without Quaver."""

import json
import struct

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type


def read_safetensors(path):
    """Every tensor, as float32."""
    data = path.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    tensors = {}
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            raw = np.frombuffer(data[start + entry["data_offsets"][0] : start + entry["data_offsets"][1]], np.uint8)
            tensors[name] = gguf.dequantize(raw, Type[entry["dtype"]]).reshape(entry["shape"]).copy()
    return tensors


def write_safetensors(path, tensors, change_header=lambda header: None):
    header, data = {}, bytearray()
    for name, values in tensors.items():
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [len(data), len(data) + 4 * values.size]}
        data += values.astype("<f4").tobytes()
    change_header(header)
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def read_gguf(path):
    """The keys' values, and each tensor's type and stored data."""
    reader = gguf.GGUFReader(path, "c")
    keys = {name: field.contents() for name, field in reader.fields.items() if not name.startswith("GGUF.")}
    return keys, {tensor.name: (tensor.tensor_type, np.array(tensor.data)) for tensor in reader.tensors}


def write_gguf(path, keys, tensors):
    writer = gguf.GGUFWriter(path, "")
    writer.kv_data[0].clear()
    for key, value in keys.items():
        writer.add_key_value(key, value, gguf.GGUFValueType.get_type(value))
    for name, (kind, data) in tensors.items():
        writer.add_tensor(name, data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def stored(tensors, matrices=Type.F32):
    """In the form that write_gguf takes."""
    kinds = {name: matrices if values.ndim == 2 else Type.F32 for name, values in tensors.items()}
    return {name: (kinds[name], gguf.quantize(values, kinds[name])) for name, values in tensors.items()}


def edit_json(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))
